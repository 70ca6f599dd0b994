"""Texts to suggest headings for, from a file of any format."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from indexer.errors import InputError
from indexer.formats import citations, conventions, json_records, tables, tagged
from indexer.formats.records import Citation, Text
from indexer.formats.source import Format, Source, opened

# What exports call each field, most telling first. The short names are the tags of RIS and of Ovid.
_PMID = "pmid pubmedid medlinepmid pm"
_SPREADSHEET_MARKS = re.compile(r"\.0$|[,.\s](?=\d{3})")  # as in 123.0 and 1,234
_LONGEST_TITLE, _NARROWEST_PAGE, _WIDEST_PAGE = 300, 40, 200  # characters
_LABEL = re.compile(r"(?:(?P<abstract>abstract|summary|background|introduction)|title)[ \t]*(?::|\.?\n|\.?$)", re.I)
_UNFINISHED = re.compile(r"(?:[-,;:(]|\b(?:a|an|the|of|in|on|at|to|by|for|from|with|and|or|is|are|was|were|that))$")
_SENTENCE_END = re.compile(r"[a-z]{3}\.(?:\s+[A-Z]|$)")
COLUMNS = {
    "id": f"id recordid documentid key {_PMID} eid pui embaseaccessionid ui an accessionnumber".split(),
    "title": ["title", "articletitle", "documenttitle", "primarytitle", "ti", "t1", "originaltitle"],
    "abstract": ["abstract", "abstracttext", "abstractnote", "ab", "n2", "summary", "text"],
    "journal": [
        "journal",
        "journalbook",
        "sourcetitle",
        "publicationtitle",
        "journalname",
        "jf",
        "jn",
        "t2",
        "jo",
        "ja",
    ],
    "year": ["year", "publicationyear", "pubyear", "py", "y1", "yr", "date"],
    "pmid": _PMID.split(),
}


def read(path: Path, name: str | None = None) -> Iterator[Text]:
    """One text for each record, in order. A record without an id gets its number, from 1."""
    with opened(path, name) as source:
        number = 0
        for number, text in enumerate(_texts(source), 1):
            yield text if text.id else replace(text, id=str(number))
        if not number:
            raise InputError("the file holds no records")


def verbatim(path: Path, name: str | None = None) -> Iterator[tuple[str | None, str]]:
    """The id and the whole text of each record. A plain text is given exactly as it is."""
    with opened(path, name) as source:
        if source.format is Format.TEXT and rows(source) is None:
            return iter([("1", source.text())])
    return ((text.id, "\n".join(filter(None, [text.title, text.abstract]))) for text in read(path, name))


def from_plain(content: str) -> Text:
    """The first lines are the title if they stand apart from the rest, and so is a whole text of a title's length."""
    content = content.replace("\0", " ").replace("\r\n", "\n").replace("\r", "\n").strip()
    if label := _LABEL.match(content):
        content = content[label.end() :].strip() or content
        if label["abstract"]:
            return Text(None, content)
    lines = content.split("\n")
    ends = (n for n in range(1, len(lines)) if _ends_title(lines[n - 1].strip(), lines[n : n + 2]))
    size = next(ends, len(lines))
    title = "\n".join(lines[:size]).strip()
    if len(title) > _LONGEST_TITLE or (size > 1 and _SENTENCE_END.search(title)):
        return Text(None, content)
    return Text(title, "\n".join(lines[size:]).strip() or None)


def _ends_title(line: str, rest: list[str]) -> bool:
    """Whether the line end after this line is the writer's, and not that of a page too narrow for the sentence."""
    following = rest[0].strip()
    if not following or line.endswith((".", "?", "!")) or _LABEL.match(following) or len(following) > _WIDEST_PAGE:
        return True
    if following[0].islower() or _UNFINISHED.search(line):
        return False
    # A capital may begin the body, or go on with a title, whose last line is short and ends no sentence.
    is_last = len(rest) == 1 or not rest[1].strip()
    return not (is_last and len(following) < len(line) > _NARROWEST_PAGE and not following.endswith("."))


def from_citation(citation: Citation) -> Text:
    journal = citation.journal or citation.journal_abbreviation
    return Text(citation.title, citation.abstract, str(citation.pmid), journal, citation.pmid, citation.year)


def rows(source: Source) -> Iterable[Mapping[str, Any]] | None:
    """The records of JSON, RIS or a table, by column key. None for a plain text."""
    match source.format:
        case Format.JSON:
            return map(_with_text, json_records.objects(source))
        case Format.RIS:
            return map(_ris_row, tagged.ris(source.lines()))
        case Format.TEXT:
            return tables.rows(source, _score_header)
        case Format.XLSX | Format.XLS:
            if found := tables.rows(source, _score_header):
                return found
            raise InputError("no sheet has a column named title or abstract")
    raise InputError(f"this is {source.format.value}, which holds no texts")


def from_row(row: Mapping[str, Any]) -> Text:
    title, abstract, label, journal, pmid, year = (
        value(row, COLUMNS[f]) for f in ("title", "abstract", "id", "journal", "pmid", "year")
    )
    abstract = None if abstract == "[No abstract available]" else abstract
    number = conventions.pmid(_SPREADSHEET_MARKS.sub("", pmid or ""))
    return Text(
        title, abstract, str(number) if number and label == pmid else label, journal, number, conventions.year(year)
    )


def value(row: Mapping[str, Any], names: Iterable[str]) -> str | None:
    return next((text for name in names if name in row and (text := json_records.text_of(row[name]))), None)


def _texts(source: Source) -> Iterable[Text]:
    if source.format in (Format.PUBMED_XML, Format.MEDLINE):
        return map(from_citation, citations.of(source))
    found = rows(source)
    if found is None and tables.is_headless(source):
        raise InputError("this looks like a table, but no column is named title or abstract")
    return [from_plain(source.text())] if found is None else map(from_row, found)


def _score_header(keys: list[str]) -> int:
    fields = [field for field, names in COLUMNS.items() if any(name in keys for name in names)]
    is_heading_of_a_text = len(keys) == 1 and keys[0] in ("abstract", "summary")
    return len(fields) if ("title" in fields or "abstract" in fields) and not is_heading_of_a_text else 0


def _with_text(row: dict[str, Any]) -> dict[str, Any]:
    if row.keys().isdisjoint(COLUMNS["title"] + COLUMNS["abstract"] + ["id"]):
        raise InputError(f"a record has neither a title nor an abstract, but {', '.join(list(row)[:9]) or 'nothing'}")
    return row


def _ris_row(fields: tagged.Fields) -> dict[str, str]:
    row = {tag.lower(): text for tag, text in reversed(fields)}
    row["ab"] = " ".join(text for tag, text in fields if tag == "AB")
    if row.get("db") in ("PubMed", "Ovid MEDLINE(R)") or row.get("dp") == "NLM":
        row.setdefault("pmid", row.get("an") or row.get("id", ""))
    return row
