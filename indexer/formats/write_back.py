"""A user's own file again, with headings added and all else as it was."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, NamedTuple, cast

from indexer import progress
from indexer.errors import InputError
from indexer.formats import archives, delimited, excel, export, known, reading
from indexer.formats.columns import Columns
from indexer.formats.records import Record
from indexer.formats.replacing import replacing
from indexer.formats.source import Source, opened
from indexer.formats.tables import Table

_DSPACE_MESH = "dc.subject.mesh"
_DSPACE_SEPARATOR = "||"
_TABLE_SUFFIXES = ".csv", ".xlsx"
_WORKBOOK_SUFFIXES = ".xlsx", ".xlsm"


class Added(NamedTuple):
    """What is added to one record."""

    headings: list[str]
    cells: dict[str, str]  # by the names of new columns, which are the same for all records


type Answered = Iterable[tuple[Record, Added]]
type Answerer = Callable[[Iterator[Record]], Answered]


def write(path: Path, name: str | None, asked: Columns, target: Path, answer: Answerer) -> None:
    """Tables and RIS come back as they are. Any other format gives a new table."""
    with replacing(target, path) as draft:
        output = cast(BinaryIO, draft)
        with opened(path, name) as source, opened(path, name) as original:
            read = None if archives.zip_kind(source) == "archive" else reading.Reading(source, asked)
            if read and (read.format is known.RIS or any(part.table for part in read.parts)):
                _write_same_format(read, original, target, output, answer)
                progress.log.info(f"{name or path}: {read.summary()}")
                return
        _write_new_table(answer(reading.records(path, name, asked)), target, output)


def _write_same_format(
    read: reading.Reading, original: Source, target: Path, output: BinaryIO, answer: Answerer
) -> None:
    is_workbook, suffix = read.format is known.WORKBOOK, target.suffix.lower()
    if excel.is_old_workbook(original):
        raise InputError("an old .xls workbook cannot be written back; save it as .xlsx first")
    if is_workbook != (suffix in _WORKBOOK_SUFFIXES) or (read.format is known.RIS and suffix == ".csv"):
        raise InputError(f"it comes back in its own format, so the output cannot be named {target.name}")
    if is_workbook:
        sheets = [(part.table, answer(read.records_of(part))) for part in read.parts if part.table]
        return _write_workbook(original, sheets, output, keeps_macros=suffix == ".xlsm")
    table, answered = read.parts[0].table, answer(iter(read))
    with original.decoded(newline="") as lines:
        if not table:
            written = _ris_lines(lines, answered)
        elif read.format is known.DSPACE:
            written = _dspace_rows(lines, table, answered)
        else:
            written = _table_rows(lines, table, answered)
        text = io.TextIOWrapper(output, original.encoding, errors="replace", newline="")
        text.writelines(written)
        text.detach()


def _beside[Item](items: Iterable[Item], answered: Answered, first: int) -> Iterator[tuple[Item, Added | None]]:
    """Each row or line, with what is added at its place."""
    pending = iter(answered)
    upcoming = next(pending, None)
    for place, item in enumerate(items, first):
        if upcoming and upcoming[0].place == place:
            yield item, upcoming[1]
            upcoming = next(pending, None)
        else:
            yield item, None


def _split_ending(text: str) -> tuple[str, str]:
    body = text.removesuffix("\n").removesuffix("\r")
    return body, text[len(body) :]


def _joined(cells: Iterable[str], separator: str) -> str:
    return str(csv.writer(SimpleNamespace(write=str), delimiter=separator).writerow(cells)).removesuffix("\r\n")


def _new_columns(header: Sequence[str], answered: Answered) -> tuple[list[str], Answered]:
    """The names that the first answer has, and all the answers."""
    remaining = iter(answered)
    if (first := next(remaining, None)) is None:
        return [], []
    if taken := [name for name in header if name.strip().lower() in first[1].cells]:
        raise InputError(f'it already has a column "{taken[0]}"; rename or delete that, so that nothing is overwritten')
    return list(first[1].cells), chain([first], remaining)


def _table_rows(lines: Iterable[str], table: Table, answered: Answered) -> Iterator[str]:
    """New cells are put after the text of each row, which is not written anew."""
    assert table.separator
    names, answered = _new_columns(table.header, answered)
    for place, ((cells, text), added) in enumerate(_beside(delimited.rows(lines, table.separator), answered, 0)):
        body, ending = _split_ending(text)
        if added or place == table.header_place:
            new = map(export.as_text, added.cells.values()) if added else names
            body = _to_width(body, len(cells), len(table.header), table.separator)
            body += table.separator + _joined(new, table.separator)
        elif len(cells) == len(table.header) and place > table.header_place:
            body += table.separator * len(names)
        yield body + ending


def _to_width(row: str, cells: int, width: int, separator: str) -> str:
    """The text of a row, with empty cells added or taken away at its end."""
    if cells <= width:
        return row + separator * (width - cells)
    return re.sub(f'(?:{re.escape(separator)} *(?:"")? *){{{cells - width}}}$', "", row)


def _dspace_rows(lines: Iterable[str], table: Table, answered: Answered) -> Iterator[str]:
    """DSpace refuses columns that it does not know, so the headings join those of its own field."""
    assert table.separator
    columns = [n for n, name in enumerate(table.header) if re.fullmatch(rf"{_DSPACE_MESH}(\[.*\])?", name.strip())]
    width = len(table.header) if columns else len(table.header) + 1
    for place, ((cells, text), added) in enumerate(_beside(delimited.rows(lines, table.separator), answered, 0)):
        if place == table.header_place and not columns:
            cells.append(_DSPACE_MESH)
        elif added:
            cells = (cells + [""] * width)[:width]
            present = {
                value.split("::")[0].strip().lower() for n in columns for value in cells[n].split(_DSPACE_SEPARATOR)
            }
            merged = columns[0] if columns else -1
            new = [name for name in added.headings if name.lower() not in present]
            cells[merged] = _DSPACE_SEPARATOR.join(filter(None, [cells[merged], *new]))
        else:
            yield text
            continue
        yield _joined(cells, table.separator) + _split_ending(text)[1]


def _ris_lines(lines: Iterable[str], answered: Answered) -> Iterator[str]:
    seen: set[str] = set()  # the record's own keywords, also those on lines of their own
    newline = "\n"
    for line, added in _beside(chain(lines, [""]), answered, 1):
        if added:
            yield from (f"KW  - {name}{newline}" for name in added.headings if name.lower() not in seen)
            seen = set()
        body, ending = _split_ending(line)
        newline = ending or newline
        seen.add(re.sub(r"^\s*KW\s+-", "", body).strip(" *").lower())
        yield body + newline if body else line


def _write_workbook(
    original: Source, sheets: list[tuple[Table, Answered]], output: BinaryIO, keeps_macros: bool
) -> None:
    import openpyxl

    with excel.readable():
        book = openpyxl.load_workbook(original.stream, keep_vba=keeps_macros, rich_text=True)
    for table, answered in sheets:
        sheet: Any = book.worksheets[table.sheet]
        names, answered = _new_columns(table.header, answered)
        first_free = 1 + max(cell.column for row in sheet.iter_rows() for cell in row if cell.value is not None)
        rows = ((record.place, added.cells.values()) for record, added in answered)
        for place, values in chain([(table.header_place, names)], rows):
            for column, value in enumerate(values, first_free):
                if value:
                    sheet.cell(place + 1, column, value).data_type = "s"  # never a formula
    book.save(output)


def _write_new_table(answered: Answered, target: Path, output: BinaryIO) -> None:
    if target.suffix.lower() not in _TABLE_SUFFIXES:
        raise InputError(
            "only tables and RIS come back in their own format; name the output .csv or .xlsx for a new table"
        )
    names, answered = _new_columns([], answered)
    rows = ([r.id or str(number), r.title, *added.cells.values()] for number, (r, added) in enumerate(answered, 1))
    export.write_sheet(output, target.suffix, ["id", "title", *names], rows)
