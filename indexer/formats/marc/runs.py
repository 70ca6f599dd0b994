"""What the three forms of MARC have in common."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import pymarc

from indexer.errors import InputError


class Damaged(InputError):
    """A record cannot be read or changed, and should be passed on as it is."""


class Edit(NamedTuple):
    field: int  # its place among the record's fields with SUBJECT_TAGS
    subfield: int | None  # None appends one
    code: str
    value: str


class Run(Protocol):
    """The bytes of a record, or of what stands between two."""

    content: bytes

    @property
    def is_record(self) -> bool: ...

    def parse(self) -> pymarc.Record: ...

    def with_fields(self, added: Sequence[pymarc.Field]) -> bytes: ...

    def with_edits(self, edits: Sequence[Edit]) -> bytes: ...


def place_of(new: str, tags: list[str]) -> int:
    """After the last field that sorts before it. Fields are often only roughly in order."""
    return next((at + 1 for at in reversed(range(len(tags))) if "100" <= tags[at] <= new), len(tags))


def encoded(text: str, is_unicode: bool) -> bytes:
    """ASCII is also MARC-8, and any other encoding that a catalogue may have."""
    return text.encode() if is_unicode else unicodedata.normalize("NFKD", text).encode("ascii", "ignore")


def with_subfield(field: bytes, delimiter: bytes, edit: Edit, value: bytes) -> bytes:
    """For a field without its terminator, in which a delimiter comes before each code."""
    start, *subfields = field.split(delimiter)
    filled = [place for place, subfield in enumerate(subfields) if subfield]
    at = len(subfields) if edit.subfield is None else filled[edit.subfield]
    subfields[at : at + 1] = [edit.code.encode() + value]
    return delimiter.join([start, *subfields])
