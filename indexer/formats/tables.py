"""Tables as people save them: Excel or any usual separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from indexer import progress
from indexer.errors import InputError
from indexer.formats import delimited, excel
from indexer.formats.source import Source

HeaderScore = Callable[[list[str]], int]  # how many fields a row names, given its column keys
CONVINCING_SCORE = 2  # one known name in a row may be chance
SEPARATORS = ",\t;|"
_HEADER_WITHIN = 30  # rows
_MOST_WORDS_IN_NAME = 5
_ROWS_LOOKED_AT = 60
_PART_OF_A_SENTENCE = re.compile(r"^(?:and|or|but|as|which|while)\b|[a-z]{4}[.!]$")
_END_OF_A_PASTE = ["```"]  # from a chat or a Markdown page
_LABELS_OF_A_TEXT = {"abstract", "summary", "introduction", "background"}


@dataclass
class Table:
    header: list[str]
    header_place: int  # rows are counted from 0
    rest: Iterator[list[str]]
    separator: str | None = None
    sheet: int = 0

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Those that hold anything, each with its place."""
        try:
            for place, row in enumerate(self.rest, self.header_place + 1):
                if self.separator and any(cell.strip() for cell in row[len(self.header) :]):
                    raise InputError(
                        f"row {place + 1} has {len(row)} cells and the header {len(self.header)}; is a quotation mark missing?"
                    )
                if any(map(str.strip, row[: len(self.header)])) and row not in (self.header, _END_OF_A_PASTE):
                    yield place, row
        except csv.Error as error:
            raise InputError(f"the table is damaged: {error}") from None

    def keyed_rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """The same by column key. Of two columns with one name, the first counts."""
        keys = list(map(column_key, self.header))
        for place, row in self.rows():
            pairs = list(zip(keys, map(str.strip, row), strict=False))
            yield place, dict(reversed(pairs))


class _Header(NamedTuple):
    score: int = 0
    place: int = 0
    width: int = 0


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find(source: Source, score_header: HeaderScore) -> list[Table]:
    """The table of a text or of each sheet. `score_header` takes a row's column keys, and gives 0 if it cannot be the header."""
    if excel.is_workbook(source):
        return _in_workbook(source, score_header)
    headers = {mark: _find_header(_first_rows(source, mark), score_header, is_text=True) for mark in SEPARATORS}
    separator = max(headers, key=lambda mark: (headers[mark].score, headers[mark].width))
    header = headers[separator]
    if not header.score:
        return []
    rest = (row for row, _ in islice(delimited.rows(source.lines(), separator), header.place, None))
    return [Table(next(rest), header.place, rest, separator)]


def find_unnamed(source: Source) -> list[Table]:
    """A table whose columns have no name that we know: several rows with as many cells, under short names."""

    def is_name(cell: str) -> bool:
        is_short = len(cell.split()) <= _MOST_WORDS_IN_NAME or cell.endswith("?")
        return is_short and not cell.strip().isdigit() and not _PART_OF_A_SENTENCE.search(cell.strip())

    if excel.is_workbook(source):
        return _in_workbook(source, lambda keys: int(sum(map(bool, keys)) > 1))
    for separator in SEPARATORS:
        start = [row for row in _first_rows(source, separator) if any(row)]
        if len(start) < 2 or len(start[0]) < 2 or len(set(map(len, start))) > 1:
            continue
        # In prose a space follows each comma, and a tab only indents.
        is_machine_made = bool(start[0][0]) and f"{separator} " not in source.head.lstrip().partition("\n")[0]
        if all(map(is_name, start[0])) and (is_machine_made or len(start) > 2):
            return _under_header(source, start[0])
        if is_machine_made and len(start) > 2:
            raise InputError("this looks like a table without a header; add a first row such as id,title,abstract")
    return []


def _under_header(source: Source, header: list[str]) -> list[Table]:
    wanted = list(map(column_key, header))
    return find(source, lambda keys: int(keys == wanted))


def _first_rows(source: Source, separator: str) -> list[list[str]]:
    head = io.StringIO(source.head.replace("\0", " "), newline=None)
    found = [row for row, _ in islice(delimited.rows(head, separator, strict=False), _ROWS_LOOKED_AT + 1)]
    return found[:-1] if len(found) > 1 and not source.is_all_head else found


def _in_workbook(source: Source, score_header: HeaderScore) -> list[Table]:
    found, passed_over = [], []
    for number, (name, is_visible, sheet) in enumerate(excel.sheets(source)):
        start = list(islice(sheet, _HEADER_WITHIN))
        score, place, _ = _find_header(start, score_header, is_text=False)
        if score and is_visible:
            found.append(Table(start[place], place, chain(start[place + 1 :], sheet), sheet=number))
        elif any(map(any, start)):
            passed_over.append(name)
    if found and passed_over:
        progress.log.warning(
            f"{source.name}: passed over the sheets that are hidden or have no known columns: {', '.join(passed_over)}"
        )
    return found


def _find_header(start: list[list[str]], score_header: HeaderScore, is_text: bool) -> _Header:
    """The first of the rows with the best score."""
    best = _Header()
    for place, row in enumerate(start[:_HEADER_WITHIN]):
        score = score_header(list(map(column_key, row)))
        if score > best.score and (not is_text or _is_plausible(start, place, score)):
            best = _Header(score, place, len(row))
    return best


def _is_plausible(start: list[list[str]], place: int, score: int) -> bool:
    """Prose has commas too, and may have "text" or "title" between two of them."""
    header, below = start[place], [row for row in start[place + 1 :] if any(row)]
    if len(header) == 1:
        return not any(
            _LABELS_OF_A_TEXT.intersection(map(column_key, row)) for row in [header, *below] if len(row) == 1
        )
    is_worded = any(_PART_OF_A_SENTENCE.search(cell.strip()) for cell in header)
    as_wide = sum(len(row) == len(header) for row in below)
    if is_worded:  # a survey's columns may be questions
        return score >= CONVINCING_SCORE and as_wide == len(below) > 0
    is_first_row = not any(map(any, start[:place]))
    return score >= CONVINCING_SCORE or is_first_row or as_wide > len(below) / 2
