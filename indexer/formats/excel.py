"""The cells of Excel workbooks, as text."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from indexer.errors import InputError
from indexer.formats import archives
from indexer.formats.source import Source

OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OLD_WORD_STREAM = "WordDocument".encode("utf-16-le")


def is_workbook(source: Source) -> bool:
    return is_old_workbook(source) or archives.zip_kind(source) == "workbook"


def is_old_workbook(source: Source) -> bool:
    return source.start.startswith(OLD_OFFICE) and _OLD_WORD_STREAM not in source.start


def sheets(source: Source) -> list[tuple[str, bool, Iterator[list[str]]]]:
    """The name of each, whether it is visible, and its rows."""
    with readable(), warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles that it does not know
        return [
            (name, is_visible, _as_text(rows))
            for name, is_visible, rows in (_xls(source) if is_old_workbook(source) else _xlsx(source))
        ]


def _xlsx(source: Source) -> Iterator[tuple[str, bool, Iterable[Iterable[Any]]]]:
    import openpyxl

    for sheet in openpyxl.load_workbook(source.stream, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        yield sheet.title, sheet.sheet_state == "visible", sheet.iter_rows(values_only=True)


def _xls(source: Source) -> Iterator[tuple[str, bool, Iterable[Iterable[Any]]]]:
    import xlrd

    source.stream.seek(0)
    book = xlrd.open_workbook(file_contents=source.stream.read(), logfile=io.StringIO(), ragged_rows=True)
    for sheet in book.sheets():
        yield sheet.name, not sheet.visibility, map(sheet.row_values, range(sheet.nrows))


def _as_text(rows: Iterable[Iterable[Any]]) -> Iterator[list[str]]:
    with readable():
        for row in rows:
            yield list(map(_cell_text, row))


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


@contextmanager
def readable() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # both libraries raise whatever a damaged file leads them into
        raise InputError(f"this is not an Excel workbook, or a damaged one ({error})") from error
