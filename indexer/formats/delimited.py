"""Cutting delimited text, such as CSV, into rows and cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from indexer.errors import InputError
from indexer.formats.source import MAX_RECORD_BYTES

# How their headers begin.
_WEB_OF_SCIENCE = "PT\t"  # it quotes nothing
_KBART = "publication_title\t"  # it quotes nothing either, unless a spreadsheet has saved it
_OPENS_WITH_QUOTE = re.compile(r'(?<![^\t]) *("[^\t]*)(?=\t)')  # a cell, other than the last of its line
_QUOTED = re.compile(r'"(?:[^"]|"")*" *')
csv.field_size_limit(MAX_RECORD_BYTES)


def rows(lines: Iterable[str], separator: str, strict: bool = True) -> Iterator[tuple[list[str], str]]:
    """The cells and the text of each. With `strict`, a quotation mark that would swallow later rows is an error."""
    remaining = iter(lines)
    header = next(remaining, "")
    is_kbart = header.lower().startswith(_KBART)
    quote = None if header.startswith(_WEB_OF_SCIENCE) else '"'
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True, quotechar=quote)
    written: list[str] = []  # the lines of the row that is being read
    parsed: list[str] = []  # the same, as the reader got them

    def feed() -> Iterator[str]:
        for line in chain([header], remaining):
            parsed.append(_escape_stray_quotes(line) if is_kbart and not written else line)
            written.append(line)
            yield parsed[-1]

    for cells in reader(feed()):
        if strict and len(parsed) > 1:
            try:
                list(reader(parsed, strict=True))
            except csv.Error:
                raise InputError(f"a quotation mark is not closed in the row {written[0][:60]!r}") from None
        yield cells, "".join(written)
        written.clear()
        parsed.clear()


def _escape_stray_quotes(line: str) -> str:
    """No cell of KBART holds a tab, so a quotation mark that is not closed just before the next is part of the text."""

    def escaped(cell: re.Match[str]) -> str:
        return cell[0] if _QUOTED.fullmatch(cell[1]) else '"' + cell[1].replace('"', '""') + '"'

    return _OPENS_WITH_QUOTE.sub(escaped, line)
