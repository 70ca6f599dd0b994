"""Storing MeSH."""

from collections.abc import Iterable

import orjson

from indexer import parallel
from indexer.db.connection import Connection
from indexer.formats import mesh_xml
from indexer.formats.xml import Piece


def store(connection: Connection, kind: str, edition: int | None, pieces: Iterable[Piece]) -> int:
    """Add or replace the records of one file. Returns their number."""
    uis: list[str] = []
    qualifiers: dict[str, str] = {}
    for records in parallel.in_processes(mesh_xml.parse, pieces):
        unique = list({record.ui: record for record in records}.values())
        connection.execute("CALL medline._store_mesh(%s, %s, %s)", [kind, edition, orjson.dumps(unique).decode()])
        uis += [record.ui for record in records]
        for record in records:
            qualifiers |= record.qualifiers
    store_names(connection, qualifiers)
    connection.execute("DELETE FROM medline._name WHERE ui IN (SELECT unnest(%b::text[]))", [uis])
    connection.execute("CALL medline._index_names(%b)", [uis])
    return len(uis)


def store_names(connection: Connection, names: dict[str, str]) -> None:
    """Note descriptors and qualifiers that a file mentions, so that they have names before their own file comes."""
    added = connection.execute(
        """INSERT INTO medline._mesh (ui, kind, name)
           SELECT key, CASE WHEN key LIKE 'Q%%' THEN 'qualifier' ELSE 'descriptor' END, value FROM json_each_text(%s)
           ON CONFLICT DO NOTHING RETURNING ui""",
        [orjson.dumps(names).decode()],
    )
    connection.execute("CALL medline._index_names(%s)", [[ui for (ui,) in added]])
