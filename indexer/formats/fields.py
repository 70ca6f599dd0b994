"""From a row, whatever format it came in, to a record."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from indexer import identifiers
from indexer.formats.records import Entries, Record

Row = dict[str, list[str]]  # the values under each tag or column key


class Only(NamedTuple):
    """A tag that holds a field only for some vendors: in rows where another tag, or the same, matches a pattern."""

    tag: str
    where: str
    pattern: str


FieldTags = Mapping[str, Sequence[str | Only]]  # for each field of Record, the most telling first
_PLACEHOLDERS = {"[no abstract available]", "[no title available]", "n/a", "na", "#n/a", "null", "nan", "-"}
_LONGEST_PLACEHOLDER = max(map(len, _PLACEHOLDERS))
_ORIGINAL_TITLE = re.compile(r"; \[[^][]+\]$")  # Scopus puts it after the English one
_PARSERS: dict[str, Callable[[str], object]] = {
    "pmid": identifiers.pmid,
    "doi": identifiers.doi,
    "pmcid": identifiers.pmcid,
}
_JOINED = {
    "abstract": " ",
    "issn": "; ",
    "headings": "\n",
    "subjects": "\n",
    "class_numbers": "\n",
    "other_titles": "\n",
}
_JOINED_ACROSS_TAGS = "issn", "subjects", "class_numbers"


def tags(**fields: str | Sequence[str | Only]) -> FieldTags:
    """Tags may be given as one string, with spaces between them."""
    return {field: given.split() if isinstance(given, str) else given for field, given in fields.items()}


def row_of(pairs: Iterable[tuple[str, str | None]]) -> Row:
    row: Row = {}
    for key, value in pairs:
        values = row.setdefault(key, [])
        if value and (value := value.strip()):
            values.append(value)
    return row


def lists_serials(fields: Collection[str]) -> bool:
    """Whether a table with these fields lists journals, and not articles."""
    return "issn" in fields and (
        "first_year" in fields or "last_year" in fields or not {"year", "pmid", "doi", "pmcid"} & set(fields)
    )


def record(row: Row, field_tags: FieldTags, used: dict[str, dict[str, None]]) -> Record:
    """`used` gains the tag that gave each field."""
    found: dict[str, str] = {}
    for field, candidates in field_tags.items():
        if held := [tag for candidate in candidates if (tag := _tag_held(row, candidate))]:
            tag, found[field] = _value(row, field, held)
            used.setdefault(field, {})[tag] = None
    headings, kind, link, isbn = (found.pop(field, None) for field in ("headings", "type", "link", "isbn"))
    made = Record(**found, headings=_headings(headings or ""))  # type: ignore[arg-type]
    made.title, made.abstract = _unless_placeholder(made.title), _unless_placeholder(made.abstract)
    if made.title and made.title.endswith("]"):
        made.title = _ORIGINAL_TITLE.sub("", made.title)
    if made.id == made.pmid and (pmid := identifiers.pmid(made.pmid)):
        made.id = str(pmid)
    if link and not identifiers.doi(made.doi):
        made.doi = link
    made.form = made.form or kind or ("book" if isbn and not made.journal else None)
    if "type" in field_tags:
        made.serial = bool(made.issn) and kind == "JFULL"  # RIS's type for a whole journal
    elif not made.title and (made.issn or made.journal) and not made.year:
        _as_holding(made, row, field_tags, used)
    elif made.issn and not made.year:
        made.serial = lists_serials(_fields_of(row, field_tags))
    return made


def _unless_placeholder(text: str | None) -> str | None:
    return None if text and len(text) <= _LONGEST_PLACEHOLDER and text.lower() in _PLACEHOLDERS else text


def _headings(written: str) -> Entries:
    """Without their qualifiers."""
    names = (heading.partition("/")[0] for heading in re.split(r"[;|\n]", written))
    return [{"name": name.strip("* "), "major": "*" in name} for name in names if name.strip("* ")]


def _fields_of(row: Row, field_tags: FieldTags) -> list[str]:
    return [field for field, keys in field_tags.items() if not set(keys).isdisjoint(row)]


def _as_holding(made: Record, row: Row, field_tags: FieldTags, used: dict[str, dict[str, None]]) -> None:
    """In a list of holdings, such as KBART, the publication is the record, and it may be a book."""
    if lists_serials(_fields_of(row, field_tags)):
        made.serial = (made.form or "").lower() != "monograph"
        made.title, made.journal = made.journal, None
        used.setdefault("title", {}).update(used.get("journal", {}))


def _tag_held(row: Row, candidate: str | Only) -> str | None:
    if isinstance(candidate, str):
        return candidate if row.get(candidate) else None
    is_meant = row.get(candidate.tag) and re.search(
        candidate.pattern, "\n".join(row.get(candidate.where, ())), re.I | re.M
    )
    return candidate.tag if is_meant else None


def _value(row: Row, field: str, held: list[str]) -> tuple[str, str]:
    """The tag that gives a field, and its value."""
    if field in _JOINED:
        values = (value for tag in (held if field in _JOINED_ACROSS_TAGS else held[:1]) for value in row[tag])
        return held[0], _JOINED[field].join(dict.fromkeys(values))
    if field == "id" and row[held[0]] == ["0"] and len(held) > 1:  # screening tools write 0 for a PMID that they lack
        held = held[1:]
    if parse := _PARSERS.get("doi" if field == "link" else field):
        return next(((tag, v) for tag in held for v in row[tag] if parse(v)), (held[0], row[held[0]][0]))
    return held[0], row[held[0]][0]
