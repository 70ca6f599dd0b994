"""Lists of words and names, a line each."""

import re
from collections.abc import Iterator
from pathlib import Path

from indexer.formats import known, tables
from indexer.formats.source import Source, opened

_MRCONSO_START = re.compile(r"C[L\d]\d{6}\|[A-Z]{3}\|")
_LAT, _STR, _SUPPRESS = 1, 14, 16  # its columns of the language and the name, and one that shows a line to be whole
_CHARACTERS_LOOKED_AT = 2000


def lines(path: Path) -> list[str]:
    with opened(path) as source:
        return [stripped for line in source.text().splitlines() if (stripped := line.strip()) and stripped[0] != "#"]


def stop_words(path: Path | None = None) -> list[str]:
    """The words of a stop list, however they are separated. Our own by default."""
    listed = " ".join(lines(path or Path(__file__).with_name("stop_words.txt")))
    return sorted(set(re.findall(r"""[^\s,;"]+""", listed.lower())))


def terms(path: Path) -> Iterator[str]:
    """The terms of a plain list or of a table, or the English names of UMLS's MRCONSO.RRF, which may be huge."""
    with opened(path) as source:
        if _MRCONSO_START.match(source.head):
            for line in source.lines():
                if len(fields := line.split("|")) > _SUPPRESS and fields[_LAT] == "ENG":
                    yield fields[_STR]
        else:
            known.require(source, [known.TEXT], "give a list of terms, and MeSH itself to `indexer load`")
            yield from _column(source, ["term", "phrase", "name", "label"])


def _column(source: Source, names: list[str]) -> Iterator[str]:
    """The column with one of these names, or else whole lines."""
    # A long list may well hold "name" as a term, so a column on its own must have its header first.
    start = source.head[:_CHARACTERS_LOOKED_AT]
    first_line = start.lstrip().partition("\n")[0]
    is_table = re.search(r"[,;\t]", start) or tables.column_key(first_line) in names
    found = tables.find(source, lambda keys: any(name in keys for name in names)) if is_table else []
    if not found:
        return (line.strip().strip(',;"') for line in source.lines() if not line.startswith("#"))
    rows = (row for table in found for _, row in table.keyed_rows())
    return (next((row[name] for name in names if name in row), "") for row in rows)
