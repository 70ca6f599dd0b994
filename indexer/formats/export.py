"""Writing rows as CSV, JSON or JSON Lines."""

import csv
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import Any, TextIO

import orjson


class Layout(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    JSONL = "jsonl"


def to_json(value: Any) -> str:
    return orjson.dumps(value, default=lambda v: float(v) if isinstance(v, Decimal) else str(v)).decode()


def write_json(file: TextIO, objects: Iterable[Any], layout: Layout) -> None:
    if layout is Layout.JSONL:
        file.writelines(to_json(item) + "\n" for item in objects)
        return
    separator = "["
    for item in objects:
        file.write(separator + to_json(item))
        separator = ",\n "
    file.write("[]\n" if separator == "[" else "]\n")


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):  # a spreadsheet would run these as formulas
        return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return to_json(value) if isinstance(value, list | dict) else value
