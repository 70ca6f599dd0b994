"""Writing rows as CSV, JSON or JSON Lines."""

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from io import BufferedIOBase
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any, BinaryIO, TextIO

import msgspec

from indexer.errors import InputError

_JSON = msgspec.json.Encoder(enc_hook=str, decimal_format=float)
_ROWS_IN_SHEET = 1 << 20  # Excel's limit, with the header
_ROWS_MEASURED = 200  # for the widths of columns
_MARGIN, _WIDEST_COLUMN = 2, 60  # characters


class Layout(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    JSONL = "jsonl"


def to_json(value: Any) -> str:
    return _JSON.encode(value).decode()


def write_json(file: TextIO, objects: Iterable[Any], layout: Layout) -> None:
    file.writelines(json_pieces(objects, layout))


def json_pieces(objects: Iterable[Any], layout: Layout) -> Iterator[str]:
    if layout is Layout.JSONL:
        yield from (to_json(item) + "\n" for item in objects)
        return
    separator = "["
    for item in objects:
        yield separator + to_json(item)
        separator = ",\n "
    yield "[]\n" if separator == "[" else "]\n"


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    file.writelines(csv_lines(columns, rows))


def csv_lines(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """The first row is fetched before the header is given, so that an early error leaves nothing behind."""
    writer = csv.writer(SimpleNamespace(write=str))  # writerow returns what `write` does
    remaining = iter(rows)
    for row in chain([columns, *islice(remaining, 1)], remaining):
        yield writer.writerow(map(_cell, row))


def csv_writer(file: BufferedIOBase, columns: Sequence[str]) -> Callable[[Sequence[Any]], object]:
    """Begins CSV that Excel knows for UTF-8, and gives a function that writes a row."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(columns)
    return lambda row: writer.writerow(map(_cell, row))


def as_text(cell: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return to_json(value) if isinstance(value, list | dict) else value


def write_sheet(file: BinaryIO, suffix: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A workbook if the suffix is .xlsx, and else CSV that Excel knows for UTF-8."""
    if suffix.lower() != ".xlsx":
        file.writelines(codecs.iterencode(csv_lines(columns, rows), "utf-8-sig"))
        return
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.utils import get_column_letter

    rows = list(rows)
    if len(rows) >= _ROWS_IN_SHEET:
        raise InputError(f"{len(rows):,} rows are more than a workbook holds; write CSV")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"  # never a formula
        return text

    for number, values in enumerate(zip(columns, *rows[:_ROWS_MEASURED], strict=True), 1):
        longest = max(len(str(value)) for value in values)
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + _MARGIN, _WIDEST_COLUMN)
    for row in columns, *rows:
        sheet.append(list(map(cell, row)))
    book.save(file)
