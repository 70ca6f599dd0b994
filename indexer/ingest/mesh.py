"""Storing MeSH."""

from collections.abc import Iterable

import orjson

from indexer import parallel
from indexer.db.connection import Connection, scalar
from indexer.formats import mesh_xml
from indexer.formats.xml import Piece

# Indexing names is slow, and NLM renews the supplementary concepts daily with few changes.
_NAMES = "SELECT ui, hash_record_extended((name, entry_terms, tree_numbers, mapped_to), 0) FROM medline._mesh WHERE kind = %s"


def store(connection: Connection, file_id: int, kind: str, edition: int | None, pieces: Iterable[Piece]) -> int:
    """Add or replace the records of one file. Returns their number."""
    is_first = not scalar(connection, "SELECT true FROM medline._mesh WHERE kind = %s AND in_mesh LIMIT 1", [kind])
    names_before = set(connection.execute(_NAMES, [kind]))
    # Plans are made while the table may be empty.
    connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
    count = 0
    qualifiers: dict[str, str] = {}
    for records in parallel.on_cluster_or_processes(mesh_xml.parse, pieces):
        unique = orjson.dumps(list({record.ui: record for record in records}.values())).decode()
        connection.execute("CALL medline._store_mesh(%s, %s, %s, %s, %s)", [file_id, kind, edition, is_first, unique])
        count += len(records)
        for record in records:
            qualifiers |= record.qualifiers
    connection.execute("RESET enable_seqscan")
    store_names(connection, qualifiers)
    renewed = [row[0] for row in connection.execute(_NAMES, [kind]) if row not in names_before]
    if names_before:
        connection.execute("DELETE FROM medline._name WHERE ui IN (SELECT unnest(%b::text[]))", [renewed])
    connection.execute("CALL medline._index_names(%b)", [renewed])
    connection.execute("CALL medline._retire(%s, %s)", [file_id, kind])
    connection.execute("CALL medline._resolve_headings()")
    return count


def store_names(connection: Connection, names: dict[str, str]) -> bool:
    """Note descriptors and qualifiers that a file mentions, so that they have names before their own file comes."""
    added = connection.execute(
        """INSERT INTO medline._mesh (ui, kind, name)
           SELECT key, CASE WHEN key LIKE 'Q%%' THEN 'qualifier' ELSE 'descriptor' END, value FROM json_each_text(%s)
           ON CONFLICT DO NOTHING RETURNING ui""",
        [orjson.dumps(names).decode()],
    ).fetchall()
    if added:
        connection.execute("CALL medline._index_names(%s)", [[ui for (ui,) in added]])
    return bool(added)
