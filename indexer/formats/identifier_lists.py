"""Lists of nothing but PMIDs, PMCIDs and DOIs, with any number on a line."""

import re
from collections.abc import Iterator

from indexer import identifiers, progress
from indexer.errors import InputError
from indexer.formats.fields import Row
from indexer.formats.row_readers import Rows
from indexer.formats.source import Source

_LINES_LOOKED_AT = 200
_LABEL = re.compile(r"\b(pmids?|pmcid|doi)\b(?!\.org):?\s*", re.I)
_PMCID = re.compile(r"\bpmc\d", re.I)
_SEPARATOR = re.compile(r'[\s",;]+')
_SEPARATOR_OF_DOIS = re.compile(r'[\s"]+|[,;]+(?=[\s"]|10\.\d{4}|$)')  # a DOI may itself hold a comma or a semicolon


def is_list(source: Source) -> bool:
    """Most lines hold only identifiers, and at most a title stands above them."""
    lines = [line for line in source.head.splitlines()[:_LINES_LOOKED_AT] if line.strip()]
    are_listed = [bool(_identifiers_in(line)) for line in lines]
    return any(are_listed[:2]) and sum(are_listed) > len(lines) / 2


def rows(source: Source) -> Iterator[Rows]:
    yield Rows(enumerate(_identifiers(source)))


def _identifiers(source: Source) -> Iterator[Row]:
    for number, line in enumerate(source.lines(), 1):
        if (listed := _identifiers_in(line)) is not None:
            yield from listed
        elif number == 1:
            progress.log.warning(f"{source.name}: the first line was taken for the title of the list")
        else:
            raise InputError(
                f"this is a list of identifiers, but line {number} holds something else: {line.strip()[:60]!r}"
            )


def _identifiers_in(line: str) -> list[Row] | None:
    """None if the line holds anything else."""
    unlabelled = _LABEL.sub("", line.strip("\ufeff"))
    separator = _SEPARATOR_OF_DOIS if "/" in unlabelled else _SEPARATOR
    found = []
    for item in filter(None, separator.split(unlabelled)):
        if identifiers.doi(item):
            found.append({"doi": [item]})
        elif _PMCID.search(item):
            found.append({"pmcid": [item]})
        elif identifiers.pmid(item):
            found.append({"pmid": [item]})
        else:
            return None
    return found
