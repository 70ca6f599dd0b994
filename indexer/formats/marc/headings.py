"""MeSH headings as fields: new ones, and the edits that bring old ones up to date."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import count
from typing import NamedTuple

import pymarc
from pymarc import Field, Indicators, Subfield

from indexer.formats.marc.runs import Edit

MESH_URI = "https://id.nlm.nih.gov/mesh/"
PUBLICATION_TYPE, PLACE = 2, 4  # classes of descriptors
_TOPIC_TAG = "650"
_OTHER_TAGS: dict[int | None, str] = {PUBLICATION_TYPE: "655", PLACE: "651"}  # by class
_MESH_THESAURUS = "2"  # the second indicator
_LEVELS = {True: "1", False: "2", None: " "}  # primary, secondary, and not said
_LINK_NUMBER = re.compile(r"\d{1,9}")
_MESH_ID = re.compile(r"(?<![A-Z])D\d{6,9}(Q\d{6,9})?")


class MeshField(NamedTuple):
    ui: str
    name: str
    mesh_class: int | None
    major: bool | None
    qualifiers: dict[str, str]  # names by UI
    score: float | None = None
    is_reviewed: bool = False
    is_by_machine: bool = True


def fields_for(
    headings: Sequence[MeshField], record: pymarc.Record | None = None, agency: str | None = None
) -> list[Field]:
    """A field for each descriptor and qualifier, and an 883 for each descriptor that a machine chose."""
    links = count(1 + (_highest_link(record) if record else 0))
    fields = []
    for heading in headings:
        tag = _OTHER_TAGS.get(heading.mesh_class, _TOPIC_TAG)
        link = [Subfield("8", f"{next(links)}\\p")] if heading.is_by_machine else []
        indicators = Indicators(_LEVELS[heading.major] if tag == _TOPIC_TAG else " ", _MESH_THESAURUS)
        for qualifier_ui, name in heading.qualifiers.items() or [("", "")]:
            named = [Subfield("a", heading.name), *([Subfield("x", name)] if name else [])]
            fields.append(Field(tag, indicators, [*link, *named, Subfield("0", MESH_URI + heading.ui + qualifier_ui)]))
        if link:
            fields.append(
                Field("883", Indicators("1" if heading.is_reviewed else "0", " "), link + _provenance(heading, agency))
            )
    return fields


def _highest_link(record: pymarc.Record) -> int:
    """Of the numbers in $8, by which fields are linked."""
    numbers = (_LINK_NUMBER.match(link) for field in record.fields for link in field.get_subfields("8"))
    return max((int(number[0]) for number in numbers if number), default=0)


def _provenance(heading: MeshField, agency: str | None) -> list[Subfield]:
    facts = {
        "a": "medline-indexer",
        "c": heading.score and f"{heading.score:.2f}",
        "d": f"{date.today():%Y%m%d}",
        "q": agency,
    }
    return [Subfield(code, str(value)) for code, value in facts.items() if value]


def edits_for(place: int, field: Field, name: str, qualifiers: Sequence[str], identifier: str) -> Iterator[Edit]:
    """What gives a field these names and this $0. Its punctuation stays, and so does the way in which its $0 is written."""
    names = {"a": iter([name]), "x": iter(qualifiers)}
    has_identifier = False
    for at, (code, old) in enumerate(field.subfields):
        new = old
        if code in names and (written := old.strip(" .,")):
            new = old.replace(written, next(names[code], written), 1)
        elif code == "0" and _MESH_ID.search(old):
            new, has_identifier = _MESH_ID.sub(identifier, old), True
        if new != old:
            yield Edit(place, at, code, new)
    if not has_identifier:
        yield Edit(place, None, "0", MESH_URI + identifier)
