"""Records as table rows. This runs in worker processes, so it imports nothing of the database."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from datetime import date
from operator import attrgetter
from typing import Any, NamedTuple

import orjson
import xxhash

from indexer.formats.records import Author, Citation, Deletion, Heading, Reference

Row = tuple[Any, ...]
_CITATION_FIELDS = [field.name for field in fields(Citation) if field.name not in ("headings", "authors", "references")]
_citation_values = attrgetter(*_CITATION_FIELDS)

COLUMNS = {
    "_citation": [*_CITATION_FIELDS, "digest", "file_id"],
    "_heading": ["pmid", "ui", "major", "descriptor_major", "qualifiers"],
    "_named_heading": ["pmid", "name", "major", "descriptor_major", "qualifiers"],
    "_author": ["pmid", "position", *Author._fields],
    "_reference": ["pmid", "position", *Reference._fields],
}


class Entry(NamedTuple):
    """A citation with its rows for each table of COLUMNS, or a deletion, which has neither digest nor rows."""

    pmid: int
    version: int
    revised: date | None = None
    digest: int | None = None
    retracted: bool = False
    rows: Mapping[str, list[Row]] = {}


class Batch(NamedTuple):
    entries: list[Entry]
    names: dict[str, str]  # of the descriptors and qualifiers in use, by UI


def batch(parse: Callable[[Any], Iterable[Citation | Deletion]], file_id: int, piece: Any) -> Batch:
    names: dict[str, str] = {}
    entries = [
        Entry(*record) if isinstance(record, Deletion) else _entry(record, file_id, names) for record in parse(piece)
    ]
    return Batch(entries, names)


def _entry(citation: Citation, file_id: int, names: dict[str, str]) -> Entry:
    pmid, values = citation.pmid, _citation_values(citation)
    lists = (
        *_heading_rows(pmid, citation.headings, names),
        [(pmid, position, *author) for position, author in enumerate(citation.authors, 1)],
        [(pmid, position, *reference) for position, reference in enumerate(citation.references, 1)],
    )
    digest = xxhash.xxh3_64_intdigest(orjson.dumps((values, lists))) >> 1
    rows: dict[str, Any] = dict(zip(COLUMNS, ([(*values, digest, file_id)], *lists), strict=True))
    return Entry(pmid, citation.version, citation.revised_date, digest, citation.retracted, rows)


def _heading_rows(pmid: int, headings: list[Heading], names: dict[str, str]) -> tuple[list[Row], list[Row]]:
    """One row for each descriptor, however often the record repeats it: those with UIs, and those without."""
    merged: dict[tuple[str, bool], tuple[bool, dict[str, bool]]] = {}
    for ui, name, major, qualifiers in headings:
        key = (ui, True) if ui else (name[:500], False)  # an index's key is limited
        was_major, flags = merged.get(key) or (False, {})
        merged[key] = major or was_major, flags
        if ui:
            names[ui] = name
        for qualifier_ui, qualifier_name, qualifier_major in qualifiers:
            label = qualifier_name
            if ui and qualifier_ui:
                label, names[qualifier_ui] = qualifier_ui, qualifier_name
            flags[label] = qualifier_major or flags.get(label, False)
    identified: list[Row] = []
    named: list[Row] = []
    for (label, has_ui), (major, flags) in merged.items():
        written = "/".join(["*" + name if flag else name for name, flag in flags.items()]) if flags else None
        (identified if has_ui else named).append((pmid, label, major or True in flags.values(), major, written))
    return identified, named
