"""Tables as people save them: any usual separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from indexer.errors import InputError
from indexer.formats.source import MAX_RECORD_BYTES

Row = dict[str, str]
_HEADER_WITHIN = 30
csv.field_size_limit(MAX_RECORD_BYTES)


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def delimited(text: str, score_header: Callable[[list[str]], int]) -> Iterator[Row] | None:
    """Rows by column key, or None if there is no header. `score_header` gives 0 to a row that cannot be the header."""

    def reader(content: str, separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(content, newline=None), delimiter=separator, skipinitialspace=True)

    scores = {separator: _find_header(reader(text[:200_000], separator), score_header)[0] for separator in ",\t;|"}
    separator = max(scores, key=scores.__getitem__)
    if not scores[separator]:
        return None
    _, place = _find_header(reader(text[:200_000], separator), score_header)
    return _keyed(islice(reader(text, separator), place, None), place)


def _find_header(rows: Iterable[list[str]], score_header: Callable[[list[str]], int]) -> tuple[int, int]:
    """The best score among the first rows, and the place of the first row that has it."""
    scores = [score_header(list(map(column_key, row))) for row in islice(rows, _HEADER_WITHIN)] or [0]
    return max(scores), scores.index(max(scores))


def _keyed(rows: Iterator[list[str]], skipped: int) -> Iterator[Row]:
    try:
        header = next(rows)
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
