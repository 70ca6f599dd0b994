"""Tables as people save them: Excel or any usual separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from indexer.errors import InputError
from indexer.formats import excel
from indexer.formats.source import MAX_RECORD_BYTES, Format, Source

Row = dict[str, str]
HeaderScore = Callable[[list[str]], int]
_HEADER_WITHIN = 30
csv.field_size_limit(MAX_RECORD_BYTES)


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def rows(source: Source, score_header: HeaderScore) -> Iterator[Row] | None:
    """Rows by column key, or None if there is no header. `score_header` gives 0 to a row that cannot be the header."""
    if source.format in (Format.XLSX, Format.XLS):
        sheets = [(list(islice(sheet, _HEADER_WITHIN)), sheet) for sheet in excel.sheets(source)]
        found = [(_find_header(start, score_header), chain(start, rest)) for start, rest in sheets]
        tables = [_keyed(islice(sheet, place, None), place) for (score, place), sheet in found if score]
        return chain(*tables) if tables else None

    head = source.head.replace("\0", " ")
    scores = {
        mark: _find_header(_cells(io.StringIO(head, newline=None), mark, strict=False), score_header)
        for mark in ",\t;|"
    }
    separator = max(scores, key=lambda mark: scores[mark][0])
    score, place = scores[separator]
    return _keyed(islice(_cells(source.lines(), separator), place, None), place) if score else None


def is_headless(source: Source) -> bool:
    """Whether a text begins with short names between separators, and its next rows have as many cells."""
    for separator in ",\t;|":
        start = list(islice(filter(None, _cells(io.StringIO(source.head, newline=None), separator, strict=False)), 4))
        if (
            len(start) > 1
            and len(start[0]) > 1
            and len(set(map(len, start))) == 1
            and all(re.fullmatch(r"\w+( \w+)?", c) for c in start[0])
        ):
            return True
    return False


def _cells(lines: Iterable[str], separator: str, strict: bool = True) -> Iterator[list[str]]:
    """With `strict`, a quotation mark that would swallow the rows after it is an error."""
    spanned: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            spanned.append(line)
            yield line

    for row in csv.reader(noted(), delimiter=separator, skipinitialspace=True):
        if strict and len(spanned) > 1:
            try:
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                raise InputError(f"a quotation mark is not closed in the row {spanned[0][:60]!r}") from None
        spanned.clear()
        yield row


def _find_header(rows: Iterable[list[str]], score_header: HeaderScore) -> tuple[int, int]:
    """The best score among the first rows, and the place of the first row that has it."""
    scores = [score_header(list(map(column_key, row))) for row in islice(rows, _HEADER_WITHIN)] or [0]
    return max(scores), scores.index(max(scores))


def _keyed(rows: Iterator[list[str]], skipped: int) -> Iterator[Row]:
    try:
        header = next(rows)
        if header[0] == "TITLE" and len(header) > 1 and len(header[1].split()) > 2 and not header[1].isupper():
            yield from _by_field(chain([header], rows))
            return
        keys = list(map(column_key, header))
        for number, row in enumerate(rows, skipped + 2):
            if any(cell.strip() for cell in row[len(keys) :]):
                raise InputError(
                    f"row {number} has {len(row)} cells and the header {len(keys)}; is a quotation mark missing?"
                )
            if any(cell.strip() for cell in row) and row != header:
                # Of two columns with one name, the first counts.
                yield dict(reversed([(key, cell.strip()) for key, cell in zip(keys, row, strict=False)]))
    except csv.Error as error:
        raise InputError(f"the table is damaged: {error}") from None


def _by_field(rows: Iterable[list[str]]) -> Iterator[Row]:
    """Embase's other layout: a row for each field, with its name first."""
    record: Row = {}
    for name, *cells in filter(None, rows):
        if name == "TITLE" and record:
            yield record
            record = {}
        record.setdefault(column_key(name), " ".join(cells).strip())
    yield record
