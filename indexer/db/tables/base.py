"""What all table declarations share."""

from typing import Any

from sqlalchemy import Column, MetaData, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY

metadata = MetaData(schema="medline")
Code = Text(collation="C")  # identifiers compare by bytes: faster, and alike on every server
Codes = ARRAY(Code)


def key(name: str, kind: Any, comment: str) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False, comment=comment)


def required(name: str, kind: Any, comment: str, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, comment=comment, **options)


def optional(name: str, kind: Any, comment: str) -> Column[Any]:
    return Column(name, kind, comment=comment)


def table(name: str, comment: str, *parts: Any, **options: Any) -> Table:
    return Table(name, metadata, *parts, comment=comment, **options)


table(
    "_scripts",
    "Which text of the functions and views is installed.",
    key("digest", Code, "SHA-256 of the SQL scripts."),
)
