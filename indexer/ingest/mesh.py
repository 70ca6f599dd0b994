"""Storing MeSH."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from indexer import parallel, progress
from indexer.db.connection import Connection, scalar
from indexer.formats.kinds import Kind
from indexer.formats.records import MeshRecord
from indexer.ingest import ledger

_BATCH = 5000  # records in a query
# Indexing names is slow, and NLM renews the supplementary concepts daily with few changes.
_NAMES = "SELECT ui, hash_record_extended((name, entry_terms, tree_numbers, mapped_to), 0) FROM medline._mesh WHERE kind = %s"
_IS_WHOLE = """SELECT medline._is_whole(%s, count(*)) FROM medline._mesh
               WHERE kind = %s AND in_mesh AND NOT retired AND edition IS NOT DISTINCT FROM %s"""


def store(
    connection: Connection, file_id: int, kind: str, edition: int | None, batches: Iterable[list[MeshRecord]]
) -> tuple[int, int]:
    """Add or replace the records of one file. Returns their number, and how many of them were skipped."""
    connection.execute("LOCK TABLE medline._phrase_decision IN SHARE MODE")  # local names are indexed with MeSH's
    is_first = not scalar(connection, "SELECT true FROM medline._mesh WHERE kind = %s AND in_mesh LIMIT 1", [kind])
    names_before = set(connection.execute(_NAMES, [kind]))

    def write(records: dict[str, MeshRecord], known_whole: bool) -> list[tuple[str, str]]:
        return connection.execute(
            "SELECT * FROM medline._store_mesh(%s, %s, %s, %s, %s, %s)",
            [file_id, kind, edition, is_first, known_whole, msgspec.json.encode(list(records.values())).decode()],
        ).fetchall()

    # Plans are made while the table may be empty.
    connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
    count = skipped = 0
    qualifiers: dict[str, str] = {}
    held_back: dict[str, MeshRecord] = {}  # changes within an edition, until the file proves to be whole
    for records in batches:
        by_ui = {record.ui: record for record in records}
        for ui, outcome in write(by_ui, known_whole=False):
            if outcome == "held back":
                held_back[ui] = by_ui[ui]
            else:
                skipped += 1
        count += len(records)
        for record in records:
            qualifiers |= record.qualifiers
    if held_back and scalar(connection, _IS_WHOLE, [count, kind, edition]):
        write(held_back, known_whole=True)
    else:
        skipped += len(held_back)
    connection.execute("RESET enable_seqscan")
    store_names(connection, {ui: (Kind.QUALIFIER, name) for ui, name in qualifiers.items()})
    connection.execute(
        "CALL medline._rename_qualifiers(%s, %s, %s)", [file_id, edition, msgspec.json.encode(qualifiers).decode()]
    )
    renewed = [row[0] for row in connection.execute(_NAMES, [kind]) if row not in names_before]
    if names_before:
        connection.execute("CALL medline._forget_names(%b)", [renewed])
    connection.execute("CALL medline._index_names(%b)", [renewed])
    connection.execute("CALL medline._retire(%s, %s)", [file_id, kind])
    if kind == Kind.DESCRIPTOR:
        for (change,) in connection.execute("SELECT medline._renew_local_names()"):
            progress.log.warning(change)
    connection.execute("CALL medline._resolve_headings()")
    return count, skipped


def merge(connection: Connection, source: Path, rows: Iterable[dict[str, Any]]) -> None:
    """Take in the rows of another database's _mesh, as if the files that they came from were loaded."""
    current = {row["ui"]: row for row in rows if not row["retired"]}
    editions: dict[tuple[str, int | None], list[MeshRecord]] = defaultdict(list)
    for ui, row in current.items():
        if row["in_mesh"]:
            allowed = {qualifier: current[qualifier]["name"] for qualifier in row["qualifiers"] if qualifier in current}
            described = row["name"], row["class"], row["note"], row["entry_terms"], row["tree_numbers"]
            editions[row["kind"], row["edition"]].append(
                MeshRecord(ui, *described, allowed, row["mapped_to"], row["actions"])
            )
    file_id = scalar(
        connection,
        "INSERT INTO medline._file (name, digest, richness, records) VALUES (%s, %s, 0, %s) RETURNING id",
        [source.name, ledger.md5(source), len(current)],
    )
    for (kind, edition), records in editions.items():
        store(connection, file_id, kind, edition, parallel.batched(records, _BATCH))
    store_names(connection, {ui: (row["kind"], row["name"]) for ui, row in current.items() if not row["in_mesh"]})


def store_names(connection: Connection, names: dict[str, tuple[Kind, str]]) -> bool:
    """Note descriptors and qualifiers that a file mentions, so that they have names before their own file comes."""
    added = connection.execute(
        """INSERT INTO medline._mesh (ui, kind, name)
           SELECT key, value ->> 0, value ->> 1 FROM json_each(%s)
           ON CONFLICT DO NOTHING RETURNING ui""",
        [msgspec.json.encode(names).decode()],
    ).fetchall()
    if added:
        connection.execute("CALL medline._index_names(%s)", [[ui for (ui,) in added]])
    return bool(added)
