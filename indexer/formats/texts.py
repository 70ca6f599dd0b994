"""Texts to suggest headings for, from a file of any format."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from indexer.errors import InputError
from indexer.formats import conventions, pubmed_xml, tables
from indexer.formats.records import Citation, Text
from indexer.formats.source import Format, Source, opened

# What exports call each field, most telling first.
_COLUMNS = {
    "id": ["id", "pmid", "key", "recordid", "documentid"],
    "title": ["title", "articletitle"],
    "abstract": ["abstract", "abstracttext", "summary", "text"],
    "journal": ["journal"],
    "year": ["year"],
    "pmid": ["pmid", "pubmedid"],
}


def read(path: Path, name: str | None = None) -> Iterator[Text]:
    """One text for each record, in order. A record without an id gets its number, from 1."""
    with opened(path, name) as source:
        number = 0
        for number, text in enumerate(_texts(source), 1):
            yield text if text.id else replace(text, id=str(number))
        if not number:
            raise InputError("the file holds no records")


def from_plain(content: str) -> Text:
    """A first line that stands alone is taken for the title, and so is a whole text of a title's length."""
    first, _, rest = content.strip().replace("\0", " ").replace("\r", "\n").partition("\n")
    return Text(first, rest.strip() or None) if len(first) <= 300 else Text(None, f"{first}\n{rest}".strip())


def from_citation(citation: Citation) -> Text:
    journal = citation.journal or citation.journal_abbreviation
    return Text(citation.title, citation.abstract, str(citation.pmid), journal, citation.pmid, citation.year)


def citations(path: Path) -> Iterator[Citation]:
    with opened(path) as source:
        if source.format is not Format.PUBMED_XML:
            raise InputError(f"this is {source.format.value}, not citations with headings")
        yield from _citations(source)


def _citations(source: Source) -> Iterator[Citation]:
    records = (record for piece in pubmed_xml.pieces(source) for record in pubmed_xml.parse(piece))
    return (record for record in records if isinstance(record, Citation))


def _texts(source: Source) -> Iterable[Text]:
    match source.format:
        case Format.PUBMED_XML:
            return map(from_citation, _citations(source))
        case Format.JSON:
            return map(_from_row, _json_lines(source.text()))
        case Format.TEXT:
            content = source.text()
            rows = tables.delimited(content, _score_header)
            return [from_plain(content)] if rows is None else map(_from_row, rows)
    raise InputError(f"this is {source.format.value}, which holds no texts")


def _score_header(keys: list[str]) -> int:
    fields = [field for field, names in _COLUMNS.items() if any(name in keys for name in names)]
    return len(fields) if "title" in fields or "abstract" in fields else 0


def _json_lines(content: str) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(content.split("\n"), 1):
        if line.strip():
            try:
                row = {tables.column_key(key): value for key, value in json.loads(line).items()}
            except (ValueError, AttributeError, RecursionError):
                raise InputError(f"line {number} is not a JSON object") from None
            if not _score_header(list(row)):
                raise InputError(f"line {number} has neither a title nor an abstract")
            yield row


def _from_row(row: Mapping[str, Any]) -> Text:
    def value(field: str) -> str | None:
        return next(
            (str(row[key]).replace("\0", " ") for key in _COLUMNS[field] if row.get(key) not in (None, "")), None
        )

    return Text(
        value("title"),
        value("abstract"),
        value("id"),
        value("journal"),
        conventions.pmid(value("pmid")),
        conventions.year(value("year")),
    )


def verbatim(path: Path, name: str | None = None) -> Iterator[tuple[str | None, str]]:
    """The id and the whole text of each record. A plain text is given exactly as it is."""
    with opened(path, name) as source:
        content = source.text() if source.format is Format.TEXT else None
    if content is not None and tables.delimited(content, _score_header) is None:
        return iter([("1", content)])
    return ((text.id, "\n".join(filter(None, [text.title, text.abstract]))) for text in read(path, name))
