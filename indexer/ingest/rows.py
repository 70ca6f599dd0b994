"""Records as lines of COPY's text format. This runs in worker processes, so it imports nothing of the database."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import xxhash

from indexer.formats.conventions import MAX_KEY_CHARACTERS
from indexer.formats.kinds import Kind
from indexer.formats.records import Author, Citation, Deletion, Entries, Heading, Reference

_TEXTS = [
    *("title", "abstract", "original_title", "copyright", "doi", "pmcid", "status", "indexing_method"),
    *("journal", "journal_abbreviation", "journal_id", "issn_print", "issn_electronic", "issn_linking"),
    *("volume", "issue", "pages", "publication_date"),
]
_PLAIN = ["pmid", "version", "year", "retracted", "electronic_date", "entry_date", "completed_date", "revised_date"]
_ARRAYS = ["languages", "publication_types"]
_JSON = ["section_labels", "keywords", "substances", "grants", "links"]
_texts, _plain, _arrays, _json = (attrgetter(*names) for names in (_TEXTS, _PLAIN, _ARRAYS, _JSON))
_INDEXED = ["pmcid", "issn_print", "issn_electronic", "issn_linking"]
NULL = r"\N"

Lines = dict[str, bytes]  # by table
HEADING_TABLES = "_heading", "_named_heading"
COLUMNS = {
    "_citation": [
        *_TEXTS,
        *_PLAIN,
        *_ARRAYS,
        *_JSON,
        "other_abstracts",
        "listed_date",
        "mesh_date",
        "digest",
        "file_id",
    ],
    "_heading": ["pmid", "ui", "major", "descriptor_major", "qualifiers"],
    "_named_heading": ["pmid", "name", "major", "descriptor_major", "qualifiers"],
    "_author": ["pmid", "position", *Author.__struct_fields__],
    "_reference": ["pmid", "position", *Reference.__struct_fields__],
}

Names = dict[str, tuple[Kind, str]]


class Entry(NamedTuple):
    """A citation with its lines for each table of COLUMNS, or a deletion, which has neither digest nor lines."""

    pmid: int
    version: int
    revised: date | None
    digest: int | None
    retracted: bool
    lines: Lines


class Batch(NamedTuple):
    entries: list[Entry]
    names: Names  # of the descriptors and qualifiers in use, by UI
    overlong: list[int]  # the PMIDs that lost an identifier for its length


def batch(parse: Callable[[Any], Iterable[Citation | Deletion]], file_id: int, piece: Any) -> Batch:
    names: Names = {}
    entries, overlong = [], []
    for record in parse(piece):
        if isinstance(record, Citation) and _drop_overlong_identifiers(record):
            overlong.append(record.pmid)
        entries.append(_entry(record, file_id, names))
    return Batch(entries, names, overlong)


def _drop_overlong_identifiers(record: Citation) -> bool:
    """No index could hold them. A heading that loses its UIs is then resolved by its names."""
    dropped = False
    for column in _INDEXED:
        if len(getattr(record, column) or "") > MAX_KEY_CHARACTERS:
            setattr(record, column, None)
            dropped = True
    for heading in record.headings:
        if len(heading.ui or "") > MAX_KEY_CHARACTERS:
            heading.ui, dropped = None, True
        for qualifier in heading.qualifiers:
            if len(qualifier.ui or "") > MAX_KEY_CHARACTERS:
                heading.ui, dropped = None, True
    return dropped


def _entry(record: Citation | Deletion, file_id: int, names: Names) -> Entry:
    if isinstance(record, Deletion):
        return Entry(record.pmid, record.version, None, None, False, {})
    pmid = str(record.pmid)
    own = "\t".join([
        *map(_escaped, _texts(record)),
        *map(_written, _plain(record)),
        *map(_array, map(tuple, _arrays(record))),
        *map(_jsonb, _json(record)),
    ]).encode()  # fmt: skip
    identified, named = _heading_lines(pmid, record.headings, names)
    authors, references = _author_lines(pmid, record.authors), _reference_lines(pmid, record.references)
    other_abstracts = _jsonb(record.other_abstracts).encode()
    # A digest that changes makes the next baseline rewrite its citation, so a part that was added counts only if present.
    parts = [own, identified, named, authors, references]
    if record.other_abstracts:
        parts.append(other_abstracts)
    digest = xxhash.xxh3_64_intdigest(b"\0".join(parts)) >> 1  # to fit a bigint
    # For the same reason these do not count. NLM changes them only together with the date of revision.
    dates = f"{_written(record.listed_date)}\t{_written(record.mesh_date)}".encode()
    lines = {
        "_citation": b"%b\t%b\t%b\t%d\t%d\n" % (own, other_abstracts, dates, digest, file_id),
        "_heading": identified,
        "_named_heading": named,
        "_author": authors,
        "_reference": references,
    }
    return Entry(record.pmid, record.version, record.revised_date, digest, record.retracted, lines)


def _heading_lines(pmid: str, headings: list[Heading], names: Names) -> tuple[bytes, bytes]:
    """One line for each descriptor, however often the record repeats it: those with UIs, and those without."""
    merged: dict[str, Heading] = {}
    for heading in headings:
        key = heading.ui or " " + heading.name[:MAX_KEY_CHARACTERS]  # the space keeps a name from being a UI
        if earlier := merged.get(key):
            qualifiers = earlier.qualifiers + heading.qualifiers
            heading = Heading(heading.ui, heading.name, heading.major or earlier.major, qualifiers)
        merged[key] = heading
    identified = named = ""
    for heading in merged.values():
        flags: dict[str, bool] = {}
        for qualifier in heading.qualifiers:
            label = qualifier.name
            if heading.ui and qualifier.ui:
                label, names[qualifier.ui] = qualifier.ui, (Kind.QUALIFIER, qualifier.name)
            flags[label] = qualifier.major or flags.get(label, False)
        major = descriptor_major = "t" if heading.major else "f"
        written = NULL
        if flags:
            written = _escaped("/".join([f"*{label}" if starred else label for label, starred in flags.items()]))
            if any(flags.values()):
                major = "t"
        if heading.ui:
            names[heading.ui] = Kind.DESCRIPTOR, heading.name
            identified += f"{pmid}\t{_escaped(heading.ui)}\t{major}\t{descriptor_major}\t{written}\n"
        else:
            named += f"{pmid}\t{_escaped(heading.name[:MAX_KEY_CHARACTERS])}\t{major}\t{descriptor_major}\t{written}\n"
    return identified.encode(), named.encode()


def _author_lines(pmid: str, authors: list[Author]) -> bytes:
    return b"".join([
        f"{pmid}\t{position}\t{_escaped(a.last_name)}\t{_escaped(a.fore_name)}\t{_escaped(a.initials)}\t"
        f"{_escaped(a.collective_name)}\t{a.orcid or NULL}\t{_escaped(a.affiliations)}\n".encode()
        for position, a in enumerate(authors, 1)
    ])  # fmt: skip


def _reference_lines(pmid: str, references: list[Reference]) -> bytes:
    return b"".join([
        f"{pmid}\t{position}\t{r.cited_pmid or NULL}\t{_escaped(r.cited_doi)}\t{_escaped(r.citation)}\n".encode()
        for position, r in enumerate(references, 1)
    ])  # fmt: skip


def _escaped(text: str | None) -> str:
    if text is None:
        return NULL
    if "\\" in text or "\n" in text or "\t" in text or "\r" in text:
        return text.replace("\\", r"\\").replace("\n", r"\n").replace("\t", r"\t").replace("\r", r"\r")
    return text


@lru_cache(20_000, typed=True)
def _written(value: int | date | None) -> str:
    return NULL if value is None else str(value)


@lru_cache(1000)
def _array(texts: tuple[str, ...]) -> str:
    quoted = ('"' + text.replace("\\", r"\\").replace('"', r"\"") + '"' for text in texts)
    return _escaped("{" + ",".join(quoted) + "}")


def _jsonb(entries: Entries | None) -> str:
    return NULL if entries is None else _escaped(msgspec.json.encode(entries).decode())
