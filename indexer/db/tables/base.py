"""What all table declarations share."""

from typing import Any

from sqlalchemy import Boolean, CheckConstraint, Column, Integer, MetaData, Table, Text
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


def partitioned(owner: str, name: str, comment: str, *columns: Any, by: str | None = None) -> None:
    """A table with a partition for each model or build."""
    by = by or f"LIST ({owner}_id)"
    table(name, comment, required(f"{owner}_id", Integer, f"The {owner}."), *columns, postgresql_partition_by=by)


def pointer(owner: str, comment: str) -> None:
    table(
        f"_current_{owner}",
        comment,
        key("only_row", Boolean, "Keeps the table to one row."),
        required(f"{owner}_id", Integer, f"The {owner}."),
        CheckConstraint("only_row", name=f"_current_{owner}_only_row"),
    )
