"""COPY into our tables."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import msgspec
from psycopg import sql
from psycopg.types.json import set_json_dumps

from indexer.db.connection import Connection


def table(name: str) -> sql.Identifier:
    return sql.Identifier("medline", name)


def column_list(columns: Sequence[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, columns))


class Copier:
    """Writes rows that hold the given columns of a table. Vectors, and `packed` columns, come in their binary form."""

    def __init__(self, connection: Connection, name: str, columns: Sequence[str], packed: Collection[str] = ()) -> None:
        self._connection = connection
        set_json_dumps(msgspec.json.encode, connection)
        names = column_list(columns)
        described = connection.execute(sql.SQL("SELECT {} FROM {} LIMIT 0").format(names, table(name))).description
        known = connection.adapters.types
        self._types = [
            column.type_code if known.get(column.type_code) and column.name not in packed else known["bytea"].oid
            for column in described or ()
        ]
        self._statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT BINARY)").format(table(name), names)

    def write(self, rows: Iterable[Sequence[Any]]) -> None:
        with self._connection.cursor().copy(self._statement) as copy:
            copy.set_types(self._types)
            for row in rows:
                copy.write_row(row)


def copy_lines(connection: Connection, name: str, columns: Sequence[str], lines: bytes) -> None:
    """Writes rows that are already in the text format."""
    with connection.cursor().copy(sql.SQL("COPY {} ({}) FROM STDIN").format(table(name), column_list(columns))) as copy:
        copy.write(lines)


def json_of(value: Any) -> str:
    """JSON without NUL, which PostgreSQL refuses. Backslashes are respelled first, or one could pass for the start of a NUL."""
    return msgspec.json.encode(value).decode().replace(r"\\", r"\u005c").replace(r"\u0000", " ")


def array_of(numbers: Iterable[int]) -> str:
    """An array's text, which spares psycopg adapting each element of a list."""
    return "{" + ",".join(map(str, numbers)) + "}"
