"""Storing citations: which copy of a PMID stands, and writing it."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from psycopg import sql

from indexer import parallel
from indexer.db.connection import Connection
from indexer.db.copy import Copier, table
from indexer.formats.records import Citation, Deletion
from indexer.ingest import mesh, rows


class Copy(NamedTuple):
    """What decides between two statements about one PMID. A deletion has no digest."""

    version: int
    sequence: int | None
    revised: date | None
    digest: int | None
    file_id: int

    def replaces(self, stored: "Copy") -> bool:
        if self.version < stored.version and stored.digest is not None:
            return False
        if self.file_id == stored.file_id:
            return True
        if self.version > stored.version and self.digest is not None and stored.digest is not None:
            return True
        if self.sequence and stored.sequence:
            return self.sequence >= stored.sequence
        return not (self.revised and stored.revised and self.revised < stored.revised)


def store(
    connection: Connection,
    file_id: int,
    sequence: int | None,
    parse: Callable[[Any], Iterable[Citation | Deletion]],
    pieces: Iterable[Any],
) -> tuple[int, int]:
    """Parse pieces on all cores and write them in order. Returns the numbers of citations and of deletions."""
    writer = _Writer(connection, file_id, sequence)
    names: dict[str, str] = {}
    entries = deletions = 0
    for batch in parallel.in_processes(partial(rows.batch, parse, file_id), pieces):
        writer.write(batch.entries)
        names |= batch.names
        entries += len(batch.entries)
        deletions += sum(entry.digest is None for entry in batch.entries)
    mesh.store_names(connection, names)
    connection.execute("UPDATE medline._file SET as_of = %s WHERE id = %s", [writer.as_of, file_id])
    return entries - deletions, deletions


class _Writer:
    def __init__(self, connection: Connection, file_id: int, sequence: int | None) -> None:
        self.connection = connection
        self.file_id = file_id
        self.sequence = sequence
        self.as_of: date | None = None  # a deletion has no date of its own, and takes the file's
        self.copiers = [Copier(connection, name, columns) for name, columns in rows.COLUMNS.items()]
        # The tables grow within this transaction, so a plan made while they were empty must use the keys.
        connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")

    def write(self, entries: list[rows.Entry]) -> None:
        found = self.connection.execute(
            "SELECT * FROM medline._stored_copies(%b::bigint[])", [[e.pmid for e in entries]]
        )
        stored = {pmid: Copy(*copy) for pmid, *copy in found}
        winners = self._winners(entries, dict(stored))
        repeats = {
            e.pmid for e in winners if e.digest is not None and e.pmid in stored and stored[e.pmid].digest == e.digest
        }
        changes = [entry for entry in winners if entry.pmid not in repeats]
        if repeats:
            self.connection.execute(
                "UPDATE medline._citation SET file_id = %s WHERE pmid = ANY(%b::bigint[])",
                [self.file_id, list(repeats)],
            )
        if outdated := [entry.pmid for entry in changes if entry.pmid in stored]:
            for name in (*rows.COLUMNS, "_deletion"):
                delete = sql.SQL("DELETE FROM {} WHERE pmid = ANY(%b::bigint[])").format(table(name))
                self.connection.execute(delete, [outdated])
        for place, copier in enumerate(self.copiers):
            if new_rows := [row for entry in changes if entry.rows for row in entry.rows[place]]:
                copier.write(new_rows)
        if deleted := [(entry.pmid, entry.version, self.file_id) for entry in changes if entry.digest is None]:
            Copier(self.connection, "_deletion", ["pmid", "version", "file_id"]).write(deleted)

    def _winners(self, entries: list[rows.Entry], standing: dict[int, Copy]) -> list[rows.Entry]:
        winners = {}
        for entry in entries:
            if entry.revised and (not self.as_of or entry.revised > self.as_of):
                self.as_of = entry.revised
            revised = self.as_of if entry.digest is None else entry.revised
            copy = Copy(entry.version, self.sequence, revised, entry.digest, self.file_id)
            if entry.pmid not in standing or copy.replaces(standing[entry.pmid]):
                standing[entry.pmid], winners[entry.pmid] = copy, entry
        return list(winners.values())
