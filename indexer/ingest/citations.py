"""Storing the citations of one file."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from indexer import parallel
from indexer.db.connection import Connection
from indexer.db.copy import array_of, copy_lines
from indexer.formats.records import Citation, Deletion
from indexer.ingest import mesh, rows
from indexer.ingest.precedence import Copy
from indexer.ingest.rows import Entry

_HEADING_TABLES = "_heading", "_named_heading"
_COLUMNS = rows.COLUMNS | {"_deletion": ["pmid", "version", "file_id"], "_change": ["pmid", "change", "file_id"]}


class File(NamedTuple):
    id: int
    sequence: int | None
    richness: int


def store(
    connection: Connection, file: File, parse: Callable[[Any], Iterable[Citation | Deletion]], pieces: Iterable[Any]
) -> tuple[int, int]:
    """Parse pieces on all cores and write them in order. Returns the numbers of citations and of deletions."""
    writer = _Writer(connection, file)
    seen: set[str] = set()
    entries = deletions = 0
    may_resolve = False
    for batch in parallel.on_cluster_or_processes(partial(rows.batch, parse, file.id), pieces):
        writer.write(batch.entries)
        if new := batch.names.keys() - seen:
            may_resolve |= mesh.store_names(connection, {ui: batch.names[ui] for ui in sorted(new)})
            seen |= new
        may_resolve |= any(entry.lines.get("_named_heading") for entry in batch.entries)
        entries += len(batch.entries)
        deletions += sum(entry.digest is None for entry in batch.entries)
    if may_resolve:
        connection.execute(f"CALL medline._retire({file.id}, 'descriptor'); CALL medline._resolve_headings()")
    connection.execute("UPDATE medline._file SET as_of = %s WHERE id = %s", [writer.as_of, file.id])
    return entries - deletions, deletions


class _Writer:
    def __init__(self, connection: Connection, file: File) -> None:
        self.connection = connection
        self.file = file
        self.as_of: date | None = None  # a deletion has no date of its own, and takes the file's
        # The tables grow within this transaction, so a plan made while they were empty must use the keys.
        connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")

    def write(self, entries: list[Entry]) -> None:
        found = self.connection.execute("SELECT * FROM medline._stored_copies(%s)", [array_of(e.pmid for e in entries)])
        stored = {pmid: Copy(*copy) for pmid, *copy in found}
        lines: dict[str, list[bytes]] = {name: [] for name in _COLUMNS}
        repeated, replaced, keeping_headings, given_headings = (list[int]() for _ in range(4))
        for pmid, (entry, copy) in self._last_words(entries).items():
            old = stored.get(pmid)
            if old and not copy.replaces(old):
                if copy.lends_headings_to(old):
                    given_headings.append(pmid)
                    lines["_change"].append(self._line(pmid, "revised"))
                    for name in _HEADING_TABLES:
                        lines[name].append(entry.lines[name])
            elif old and copy.digest is not None and copy.digest == old.digest:
                repeated += [pmid] * (copy.sequence is not None)
            else:
                (keeping_headings if old and old.lends_headings_to(copy) else replaced).append(pmid)
                for change in _changes(old, copy):
                    lines["_change"].append(self._line(pmid, change))
                for name, written in (entry.lines or {"_deletion": self._line(pmid, entry.version)}).items():
                    lines[name].append(written)
        if self.file.sequence is None:
            self._call("_own(%s)", (entry.pmid for entry in entries if entry.digest is not None))
        self._call(f"_seen_again(%s, {self.file.id})", repeated)
        self._call("_queue(%s)", replaced + keeping_headings + given_headings)
        self._call("_remove(%s, with_headings => true)", stored.keys() & replaced)
        self._call("_remove(%s, with_headings => false)", keeping_headings)
        for name, listed in lines.items():
            if content := b"".join(listed):
                copy_lines(self.connection, name, _COLUMNS[name], content)

    def _line(self, pmid: int, value: object) -> bytes:
        return f"{pmid}\t{value}\t{self.file.id}\n".encode()

    def _last_words(self, entries: list[Entry]) -> dict[int, tuple[Entry, Copy]]:
        """What this batch finally says of each PMID."""
        standing: dict[int, tuple[Entry, Copy]] = {}
        for entry in entries:
            if entry.revised and (not self.as_of or entry.revised > self.as_of):
                self.as_of = entry.revised
            revised = self.as_of if entry.digest is None else entry.revised
            has = bool(entry.lines.get("_author")), any(map(entry.lines.get, _HEADING_TABLES))
            copy = Copy(
                entry.version,
                self.file.sequence,
                revised,
                entry.digest,
                self.file.id,
                self.file.richness,
                *has,
                entry.retracted,
            )
            if entry.pmid not in standing or copy.replaces(standing[entry.pmid][1]):
                standing[entry.pmid] = entry, copy
        return standing

    def _call(self, procedure: str, pmids: Iterable[int]) -> None:
        if (array := array_of(pmids)) != "{}":
            self.connection.execute(f"CALL medline.{procedure}", [array])


def _changes(old: Copy | None, new: Copy) -> list[str]:
    was_stored = old is not None and old.digest is not None
    if new.digest is None:
        return ["deleted"] * was_stored
    return ["revised" if was_stored else "added"] + ["retracted"] * (new.retracted and not (old and old.retracted))
