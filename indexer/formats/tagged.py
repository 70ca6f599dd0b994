"""MEDLINE text and RIS: records of lines that each begin with a tag, or else continue the line before."""

import re
from collections.abc import Iterable, Iterator

from indexer.errors import InputError
from indexer.formats.source import MAX_RECORD_BYTES, TOO_LARGE

Fields = list[tuple[str, str]]
MAX_LINES = 500_000
_MEDLINE_TAG = re.compile(r"([A-Z]{2,4})\s*[-–](?:\s|$)")
_RIS_TAG = re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)")


def medline(lines: Iterable[str]) -> Iterator[Fields]:
    return _records(lines, _MEDLINE_TAG, "PMID", None)


def ris(lines: Iterable[str]) -> Iterator[Fields]:
    return _records(lines, _RIS_TAG, "TY", "ER")


def _records(lines: Iterable[str], tagged: re.Pattern[str], first: str, last: str | None) -> Iterator[Fields]:
    """Whatever stands between records is passed over."""
    fields: list[list[str]] = []
    size = count = 0

    def joined() -> Iterator[Fields]:
        if fields:
            yield [(tag, " ".join(filter(None, parts))) for tag, *parts in fields]

    for line in lines:
        found = tagged.match(line := line.lstrip("\ufeff"))  # files are joined with their byte-order marks
        if found and found[1] in (first, last):
            yield from joined()
            fields, size, count = [], 0, 0
        if found and (fields or found[1] == first):
            fields.append([found[1], line[found.end() :].strip()])
        elif fields:
            fields[-1].append(line.strip())
        size, count = size + len(line), count + 1
        if size > MAX_RECORD_BYTES:
            raise InputError(TOO_LARGE)
        if count > MAX_LINES:
            raise InputError(f"a record has more than the limit of {MAX_LINES:,} lines")
    yield from joined()
