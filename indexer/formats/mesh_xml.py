"""MeSH XML: descriptors, qualifiers and supplementary concepts."""

import re
from collections.abc import Iterator

from indexer.errors import InputError
from indexer.formats import xml
from indexer.formats.conventions import MAX_KEY_CHARACTERS
from indexer.formats.kinds import Kind
from indexer.formats.records import MeshRecord
from indexer.formats.source import Source
from indexer.formats.xml_elements import Element, children, text

# The kind of each record, and the tags of its UI and its name.
_LAYOUTS = {
    "DescriptorRecord": (Kind.DESCRIPTOR, "DescriptorUI", "DescriptorName"),
    "QualifierRecord": (Kind.QUALIFIER, "QualifierUI", "QualifierName"),
    "SupplementalRecord": (Kind.CONCEPT, "SupplementalRecordUI", "SupplementalRecordName"),
}


def _record_tag(source: Source) -> str:
    assert source.xml_root
    return source.xml_root[1].removesuffix("Set")


def kind(source: Source) -> str:
    return _LAYOUTS[_record_tag(source)][0].value


def edition(source: Source) -> int | None:
    """The year in NLM's name for the file, or else in the name of its DTD."""
    found = re.match(r"(?:desc|qual|supp)(20\d\d)", source.name) or re.search(r"_(20\d\d)\d{4}\.dtd", source.head)
    return int(found[1]) if found else None


def pieces(source: Source) -> Iterator[xml.Piece]:
    return xml.pieces(source, [_record_tag(source)])


def parse(piece: xml.Piece) -> list[MeshRecord]:
    return [_record(element) for element in piece.records()]


def _record(element: Element) -> MeshRecord:
    if element.tag not in _LAYOUTS:
        raise InputError(f"<{element.tag!s}> is not a MeSH record")
    _, ui_tag, name_tag = _LAYOUTS[str(element.tag)]
    parts = children(element)
    ui, name = text(parts.get(ui_tag)), text(parts.get(name_tag))
    if not ui or not name:
        raise InputError(f"a <{element.tag!s}> lacks its UI or its name")

    def inside(list_tag: str, tag: str) -> list[Element]:
        return list(parts[list_tag].iter(tag)) if list_tag in parts else []

    mesh_class = element.get("DescriptorClass") or element.get("SCRClass") or ""
    terms = (text(next(term.iterchildren("String"), None)) for term in inside("ConceptList", "Term"))
    allowed = zip(
        inside("AllowableQualifiersList", "QualifierUI"), inside("AllowableQualifiersList", "String"), strict=False
    )
    record = MeshRecord(
        ui=ui,
        name=name,
        mesh_class=int(mesh_class) if re.fullmatch("[0-9]", mesh_class) else None,
        note=text(parts.get("Note", next(element.iter("ScopeNote"), None))),
        entry_terms=[term for term in dict.fromkeys(terms) if term and term != name],
        tree_numbers=[number for item in parts.get("TreeNumberList", ()) if (number := text(item))],
        qualifiers={qualifier.text: label.text for qualifier, label in allowed if qualifier.text and label.text},
        mapped_to=[(mapped.text or "").lstrip("*") for mapped in inside("HeadingMappedToList", "DescriptorUI")],
        actions=[action.text for action in inside("PharmacologicalActionList", "DescriptorUI") if action.text],
    )
    if max(map(len, [ui, *record.qualifiers])) > MAX_KEY_CHARACTERS:
        raise InputError(f"the record {name[:80]!r} has a UI longer than the limit of {MAX_KEY_CHARACTERS} characters")
    return record
