"""Storing the citations of one file."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from indexer import parallel, progress
from indexer.db.connection import Connection
from indexer.db.copy import array_of, copy_lines
from indexer.formats.conventions import MAX_KEY_CHARACTERS
from indexer.formats.records import Citation, Deletion
from indexer.ingest import mesh, rows, superseded
from indexer.ingest.precedence import Copy, Loan, Standing
from indexer.ingest.rows import HEADING_TABLES, Entry
from indexer.wording import first_few

_COLUMNS = rows.COLUMNS | {
    "_deletion": ["pmid", "version", "file_id"],
    "_change": ["pmid", "change", "file_id"],
    "_loan": ["pmid", "richness", "revised_date"],
}
_UNKNOWN = Standing()
_PMIDS_NAMED = 5  # in a message


class File(NamedTuple):
    id: int
    name: str
    sequence: int | None
    richness: int


def store(
    connection: Connection, file: File, parse: Callable[[Any], Iterable[Citation | Deletion]], pieces: Iterable[Any]
) -> tuple[int, int]:
    """Parse pieces on all cores and write them in order. Returns the numbers of citations and of deletions."""
    writer = _Writer(connection, file)
    seen: set[str] = set()
    overlong: list[int] = []
    entries = deletions = 0
    has_new_names = False
    for batch in parallel.on_cluster_or_processes(partial(rows.batch, parse, file.id), pieces):
        writer.write(batch.entries)
        if new := batch.names.keys() - seen:
            has_new_names |= mesh.store_names(connection, {ui: batch.names[ui] for ui in sorted(new)})
            seen |= new
        overlong += batch.overlong
        entries += len(batch.entries)
        deletions += sum(entry.digest is None for entry in batch.entries)
    for item, added in writer.added.items():
        connection.execute("CALL medline._count(%s, %s)", [item, added])
    if has_new_names or writer.added["unresolved_headings"]:
        connection.execute(f"CALL medline._retire({file.id}, 'descriptor'); CALL medline._resolve_headings()")
    connection.execute("UPDATE medline._file SET as_of = %s WHERE id = %s", [writer.as_of, file.id])
    if overlong:
        progress.log.warning(
            f"{file.name}: left out identifiers of over {MAX_KEY_CHARACTERS} characters in {named(overlong)}"
        )
    return entries - deletions, deletions


def named(pmids: list[int]) -> str:
    return f"PMID {pmids[0]}" if len(pmids) == 1 else f"PMIDs {first_few(pmids, _PMIDS_NAMED)}"


class _Writer:
    def __init__(self, connection: Connection, file: File) -> None:
        self.connection = connection
        self.file = file
        self.as_of: date | None = None  # a deletion has no date of its own, and takes the file's
        self.added = {"documents": 0, "indexed_documents": 0, "unresolved_headings": 0}  # removals count themselves
        # The tables grow within this transaction, so a plan made while they were empty must use the keys.
        connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")

    def write(self, entries: list[Entry]) -> None:
        stored = self._stored(entry.pmid for entry in entries)
        standing = stored.copy()
        for entry in entries:
            standing[entry.pmid] = standing.get(entry.pmid, _UNKNOWN).after(self._copy(entry))
        edits = _Edits(self.file.id)
        for pmid, new in standing.items():
            edits.add(pmid, stored.get(pmid, _UNKNOWN), new)
        if self.file.sequence is None:
            self._run("CALL medline._own(%s)", [entry.pmid for entry in entries if entry.digest is not None])
        self._apply(edits)

    def _stored(self, pmids: Iterable[int]) -> dict[int, Standing]:
        stored: dict[int, Standing] = defaultdict(Standing)
        found = self.connection.execute("SELECT * FROM medline._stored_copies(%s) ORDER BY 1, 2", [array_of(pmids)])
        for pmid, *facts, content, lender_richness, lender_revised in found.fetchall():
            copy = Copy._make([*facts, content and superseded.lines_of(content)])
            if content or copy.digest is None:
                stored[pmid].others += (copy,)
            else:
                stored[pmid].current = copy
                stored[pmid].loan = Loan(lender_richness, lender_revised, None) if lender_richness else None
        return dict(stored)

    def _copy(self, entry: Entry) -> Copy:
        if entry.revised and (not self.as_of or entry.revised > self.as_of):
            self.as_of = entry.revised
        return Copy(
            version=entry.version,
            sequence=self.file.sequence,
            revised=self.as_of if entry.digest is None else entry.revised,
            digest=entry.digest,
            file_id=self.file.id,
            richness=self.file.richness,
            has_authors=bool(entry.lines.get("_author")),
            has_headings=any(map(entry.lines.get, HEADING_TABLES)),
            retracted=entry.retracted,
            lines=entry.lines,
        )

    def _apply(self, edits: _Edits) -> None:
        self._run(f"CALL medline._seen_again(%s, {self.file.id})", edits.repeated)
        self._run("CALL medline._queue(%s)", edits.changed)
        self._run("DELETE FROM medline._deletion WHERE pmid = ANY (%s)", edits.old_versions)
        self._run("DELETE FROM medline._superseded WHERE pmid = ANY (%s)", edits.old_versions)
        for pmid, copy in edits.superseded:  # while a version that was current is still in the tables
            superseded.keep(self.connection, pmid, copy)
        self._run("CALL medline._remove_citations(%s)", edits.old_citations)
        self._run("CALL medline._remove_headings(%s)", edits.old_headings)
        self._run("DELETE FROM medline._loan WHERE pmid = ANY (%s)", edits.old_loans)
        for name, listed in edits.lines.items():
            if content := b"".join(listed):
                copy_lines(self.connection, name, _COLUMNS[name], content)
        self.added["documents"] += len(edits.lines["_citation"])
        self.added["indexed_documents"] += sum(map(bool, edits.lines["_heading"]))
        self.added["unresolved_headings"] += b"".join(edits.lines["_named_heading"]).count(b"\n")

    def _run(self, statement: str, pmids: list[int]) -> None:
        if pmids:
            self.connection.execute(statement, [array_of(pmids)])


class _Edits:
    """What takes the tables from one standing of some PMIDs to another. The `old_` lists name whose rows must go."""

    def __init__(self, file_id: int) -> None:
        self.file_id = file_id
        self.changed: list[int] = []
        self.repeated: list[int] = []
        self.old_citations: list[int] = []
        self.old_headings: list[int] = []
        self.old_loans: list[int] = []
        self.old_versions: list[int] = []
        self.superseded: list[tuple[int, Copy]] = []
        self.lines: dict[str, list[bytes]] = {name: [] for name in _COLUMNS}

    def add(self, pmid: int, old: Standing, new: Standing) -> None:
        is_rewritten = (old.current and old.current.digest) != (new.current and new.current.digest)
        lent_lines = new.loan and new.loan.lines
        # Deleted and sent again as it was: only the lent headings go.
        loses_loan = old.loan and not new.loan and new.current and not new.current.has_headings
        if is_rewritten:
            self._rewrite(pmid, old, new)
        elif new.current and new.current is not old.current and new.current.sequence:
            self.repeated.append(pmid)
        if old.current and (lent_lines or loses_loan or (is_rewritten and not new.loan)):
            self.old_headings.append(pmid)
        if lent_lines:
            for name in HEADING_TABLES:
                self.lines[name].append(lent_lines[name])
        if is_rewritten or lent_lines or loses_loan:
            self.changed.append(pmid)
            for change in _changes(old.current, new.current):
                self._add_line("_change", pmid, change, self.file_id)
        if new.loan is not old.loan:
            self.old_loans.append(pmid)
            if new.loan:
                self._add_line("_loan", pmid, new.loan.richness, new.loan.revised or rows.NULL)
        if new.others != old.others:
            self._set_other_versions(pmid, new.others)

    def _rewrite(self, pmid: int, old: Standing, new: Standing) -> None:
        if old.current:
            self.old_citations.append(pmid)
        if new.current and new.current.lines:
            for name, written in new.current.lines.items():
                self.lines[name].append(written)

    def _set_other_versions(self, pmid: int, others: Iterable[Copy]) -> None:
        self.old_versions.append(pmid)
        for copy in others:
            if copy.digest is None:
                self._add_line("_deletion", pmid, copy.version, copy.file_id)
            else:
                self.superseded.append((pmid, copy))

    def _add_line(self, name: str, *values: object) -> None:
        self.lines[name].append("\t".join(map(str, values)).encode() + b"\n")


def _changes(old: Copy | None, new: Copy | None) -> list[str]:
    if not new:
        return ["deleted"]
    change = "revised" if old else "added"
    return [change, "retracted"] if new.retracted and not (old and old.retracted) else [change]
