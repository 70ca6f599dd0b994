"""Keeping the versions of a citation that are not current. They are rare, and each is kept as one JSON value."""

from psycopg import sql
from psycopg.types.json import Jsonb

from indexer.db.connection import Connection
from indexer.db.copy import column_list, table
from indexer.ingest.precedence import Copy
from indexer.ingest.rows import COLUMNS, HEADING_TABLES, NULL, Lines

# The rows of each table. Values go by the names of their columns, so that a table can gain one.
Content = dict[str, list[dict[str, str]]]


def keep(connection: Connection, pmid: int, copy: Copy) -> None:
    lines = copy.lines or _read_back(connection, pmid, copy.has_headings)
    content = {name: [_row(name, line) for line in text.splitlines()] for name, text in lines.items() if text}
    content["_citation"][0]["file_id"] = str(copy.file_id)  # a later file may have repeated it
    connection.execute(
        "INSERT INTO medline._superseded (pmid, version, file_id, content) VALUES (%s, %s, %s, %s)",
        [pmid, copy.version, copy.file_id, Jsonb(content)],
    )


def lines_of(content: Content) -> Lines:
    return {name: b"".join(_line(name, row) for row in content.get(name, ())) for name in COLUMNS}


def _row(name: str, line: bytes) -> dict[str, str]:
    values = zip(COLUMNS[name], line.decode().split("\t"), strict=True)
    return {column: value for column, value in values if value != NULL}


def _line(name: str, row: dict[str, str]) -> bytes:
    return "\t".join(row.get(column, NULL) for column in COLUMNS[name]).encode() + b"\n"


def _read_back(connection: Connection, pmid: int, with_headings: bool) -> Lines:
    connection.execute("SET LOCAL DateStyle = ISO")
    lines = {}
    for name, columns in COLUMNS.items():
        if with_headings or name not in HEADING_TABLES:
            query = sql.SQL("COPY (SELECT {} FROM {} WHERE pmid = {}) TO STDOUT")
            with connection.cursor().copy(query.format(column_list(columns), table(name), pmid)) as stored:
                lines[name] = b"".join(stored)
    return lines
