"""The cells of Excel workbooks, as text."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from indexer.errors import InputError
from indexer.formats.source import FREE_BYTES, MAX_EXPANSION, Format, Source


def sheets(source: Source) -> list[Iterator[list[str]]]:
    with _readable(), warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles that it does not know
        return [_as_text(sheet) for sheet in (_xlsx(source) if source.format is Format.XLSX else _xls(source))]


def _xlsx(source: Source) -> Iterator[Iterable[Iterable[Any]]]:
    import openpyxl

    if any(
        part.file_size > max(FREE_BYTES, MAX_EXPANSION * part.compress_size)
        for part in zipfile.ZipFile(source.stream).filelist
    ):
        raise InputError(f"the workbook expands more than the limit of {MAX_EXPANSION} times")
    for sheet in openpyxl.load_workbook(source.stream, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        yield sheet.iter_rows(values_only=True)


def _xls(source: Source) -> Iterator[Iterable[Iterable[Any]]]:
    import xlrd

    for sheet in xlrd.open_workbook(
        file_contents=source.stream.read(), logfile=io.StringIO(), ragged_rows=True
    ).sheets():
        yield map(sheet.row_values, range(sheet.nrows))


def _as_text(rows: Iterable[Iterable[Any]]) -> Iterator[list[str]]:
    with _readable():
        for row in rows:
            yield [
                "" if cell is None else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
                for cell in row
            ]


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # both libraries raise whatever a damaged file leads them into
        raise InputError(f"this is not an Excel workbook, or a damaged one ({error})") from error
