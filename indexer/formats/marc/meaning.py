"""What the fields of a MARC record say of the work."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import pymarc
from pymarc import Field

from indexer.formats.marc.layout import BIBLIOGRAPHIC_LEVEL, DATE_1, DATE_2, LANGUAGE, LITERARY_FORM, TYPE_OF_RECORD
from indexer.formats.records import Record

SUBJECT_TAGS = "650", "651", "655"
_FORMS = dict.fromkeys("cdj", "music") | dict.fromkeys("ef", "map") | {"r": "object"}  # by type of record
_LANGUAGE_MATERIAL = "a"  # another type of record
_MONOGRAPH, _SERIAL, _INTEGRATING, _PART_OF_MONOGRAPH, _PART_OF_SERIAL = "m", "s", "i", "a", "b"  # bibliographic levels
_LITERARY_FORMS = tuple("1dfjp")  # fiction, drama, novels, short stories, poetry
# Second indicators and sources of subjects that are in other languages, or are booksellers' shelves.
_FRENCH_SUBJECTS = "6"
_UNREAD_SOURCES = re.compile(
    r"bi[cs]|thema|ram|rvm|gnd|swd|rswk|gtt|bcl|sao|ysa|yso/(?!eng)|noubo|embne|lemac|qlsp|nli"
)


class _Fields:
    """A record's fields by tag, since pymarc goes through them all at each look-up."""

    def __init__(self, record: pymarc.Record) -> None:
        self._by_tag: dict[str, list[Field]] = defaultdict(list)
        for field in record.fields:
            self._by_tag[field.tag].append(field)

    def tagged(self, tags: str) -> list[Field]:
        return [field for tag in tags.split() for field in self._by_tag.get(tag, ())]

    def values(self, tags: str, codes: str) -> list[str]:
        return [value.strip() for field in self.tagged(tags) for code, value in field.subfields if code in codes]

    def control(self, tag: str) -> str:
        return next((field.data or "" for field in self.tagged(tag)), "")


def described(record: pymarc.Record) -> Record:
    fields = _Fields(record)
    values, fixed = fields.values, fields.control("008")
    # A number alone is not taken for a PMID, so each keeps the label that its field gives it,
    # and a question mark goes before them all, in case there is only one, without a label.
    labelled = [f"{field.get('2', '')}: {field.get('a', '')}" for field in fields.tagged("024")]
    identifiers = " ".join(labelled + values("035", "a") + values("856", "u"))
    serial = record.leader[BIBLIOGRAPHIC_LEVEL] in (_SERIAL, _INTEGRATING)
    title = " ".join(dict.fromkeys(values("245", "abnp"))).rstrip(" /:;,")
    translated = [
        f"[{' '.join(f.get_subfields('a', 'b'))}]" for f in fields.tagged("242") if f.get("y", "eng") == "eng"
    ]
    return Record(
        id=fields.control("001").strip() or None,
        title=title or None,
        abstract=_lines(values("520", "ab") + values("505", "at")),
        year=None if serial else " ".join([fixed[DATE_1], *values("260 264", "c")]),
        pmid=f"? {identifiers}",
        doi=identifiers,
        pmcid=f"? {identifiers}",
        issn="; ".join(values("022", "al") + values("776" if serial else "773", "x")),
        first_year=fixed[DATE_1].replace("u", "0") if serial else None,
        last_year=fixed[DATE_2].replace("u", "9") if serial else None,
        author=next(iter(values("100", "a")), None),
        journal=next(iter(values("773", "t")), None),
        form=_form(str(record.leader), fixed, has_host="773" in record and bool(values("773", "gx"))),
        language=fixed[LANGUAGE].strip() or None,
        other_titles=_lines(translated + values("246 240 130", "ab") + values("765 767", "t") + title.split(" = ")[1:]),
        series=_lines(values("440 490 830", "a")),
        subjects=_lines(_subjects(fields)),
        class_numbers=_lines(values("060 096 050 090 055 082 092", "a")),
        serial=serial,
        headings=list(_headings(fields)),
    )


def _lines(texts: Iterable[str]) -> str | None:
    return "\n".join(dict.fromkeys(texts)) or None


def _form(leader: str, fixed: str, has_host: bool) -> str | None:
    kind, level = leader[TYPE_OF_RECORD], leader[BIBLIOGRAPHIC_LEVEL]
    if kind in _FORMS:
        return _FORMS[kind]
    if kind == _LANGUAGE_MATERIAL and level == _MONOGRAPH and fixed[LITERARY_FORM] in _LITERARY_FORMS:
        return "fiction"
    if level == _PART_OF_SERIAL or has_host:
        return "article"
    return None if level == _PART_OF_MONOGRAPH else "book"


def is_mesh(field: Field) -> bool:
    return field.tag in SUBJECT_TAGS and (field.indicator2 == "2" or field.get("2", "").strip(" .").lower() == "mesh")


def _subjects(fields: _Fields) -> Iterator[str]:
    for field in fields.tagged("650 690 651 653"):
        is_foreign = field.indicator2 == _FRENCH_SUBJECTS and field.tag != "653"
        if is_mesh(field) or is_foreign or _UNREAD_SOURCES.match(field.get("2", "")):
            continue
        parts = [part.strip(" .,") for part in field.get_subfields("a", "x", "z")]
        yield from parts if field.tag == "653" else [" -- ".join(parts)]


def _headings(fields: _Fields) -> Iterator[dict[str, Any]]:
    unreviewed = {
        link for field in fields.tagged("883") if field.indicator1 == "0" for link in field.get_subfields("8")
    }
    for field in filter(is_mesh, fields.tagged(" ".join(SUBJECT_TAGS))):
        yield heading(field) | ({"machine": True} if unreviewed.intersection(field.get_subfields("8")) else {})


def heading(field: Field) -> dict[str, Any]:
    """A MeSH field as it is written."""
    uis = re.search(r"(?<![A-Z])(D\d{6,9})(Q\d{6,9})?", " ".join(field.get_subfields("0")))
    return {
        "tag": field.tag,
        "ui": uis and uis[1],
        "name": field.get("a", "").strip(" .,"),
        "major": field.indicator1 == "1",
        "qualifier_ui": uis and uis[2],
        "qualifiers": [name.strip(" .,") for name in field.get_subfields("x")],
    }
