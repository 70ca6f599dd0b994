"""MARC 21 in its exchange format, ISO 2709."""

import io
import re
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass

import pymarc

from indexer.formats.marc.layout import BASE_ADDRESS, CODING_SCHEME, LEADER_LENGTH, RECORD_LENGTH, is_control_field
from indexer.formats.marc.meaning import SUBJECT_TAGS
from indexer.formats.marc.runs import Damaged, Edit, encoded, place_of, with_subfield
from indexer.formats.source import Source

END = re.compile(rb"\x1d[\s\x00\x1a]*")
_RECORD_END, _FIELD_END, _DELIMITER, _ESCAPE = b"\x1d", b"\x1e", b"\x1f", b"\x1b"
_ENTRY_BYTES, _MOST_FIELD_BYTES, _MOST_RECORD_BYTES = 12, 9_999, 99_999
# Some systems write Latin-1 and call it MARC-8. Its letters are then unassigned codes, or accents on what never has them.
_NOT_MARC8 = re.compile(
    rb"[\x91-\x97\xc9-\xdf\xfc]|[\xe0-\xea\xed-\xf6][ ,.:;\x1e\x1f]"
    rb"|[\xe1\xe3\xe8\xe9][bfmpqv]|[\xe1\xe4\xe8][dklrt]|\xf6(?:[bcfmpvw]|g(?!\xf6))"
)

type _Fields = list[tuple[str, bytes]]  # each tag, and its content without the terminator


def is_binary(source: Source) -> bool:
    start = source.head.lstrip()
    return bool(re.match(r"(?s).{5}[a-z ].{18}[0-9A-Za-z ]{12}", start)) and "\x1e" in start and "\x1f" in start


@dataclass
class Binary:
    content: bytes

    @property
    def is_record(self) -> bool:
        return bool(self.content.strip())

    def parse(self) -> pymarc.Record:
        data, record = self._bare(), pymarc.Record()
        fields, decode = _fields(data), _decoder(data)
        record.leader = pymarc.Leader(data[:LEADER_LENGTH].decode("latin-1"))
        for tag, content in fields:
            if is_control_field(tag):
                record.fields.append(pymarc.Field(tag, data=decode(content)))
                continue
            marks, *parts = content.split(_DELIMITER)
            subfields = [pymarc.Subfield(chr(part[0]), decode(part[1:])) for part in parts if part]
            record.fields.append(pymarc.Field(tag, pymarc.Indicators(*marks.decode("latin-1").ljust(2)[:2]), subfields))
        return record

    def with_fields(self, added: Sequence[pymarc.Field]) -> bytes:
        fields = _fields(self._bare())
        for field in added:
            content = self._encoded(field.as_marc("utf-8").decode()).removesuffix(_FIELD_END)
            fields.insert(place_of(field.tag, [tag for tag, _ in fields]), (field.tag, content))
        return self._rebuilt(fields)

    def with_edits(self, edits: Sequence[Edit]) -> bytes:
        fields = _fields(self._bare())
        places = [place for place, (tag, _) in enumerate(fields) if tag in SUBJECT_TAGS]
        for edit in edits:
            tag, content = fields[places[edit.field]]
            fields[places[edit.field]] = tag, with_subfield(content, _DELIMITER, edit, self._encoded(edit.value))
        return self._rebuilt(fields)

    def _bare(self) -> bytes:
        return self.content[: self.content.rfind(_RECORD_END) + 1].lstrip(b"\xef\xbb\xbf \r\n")

    def _encoded(self, text: str) -> bytes:
        data = self._bare()
        return encoded(text, data[CODING_SCHEME] == b"a" and _is_utf8(data))

    def _rebuilt(self, fields: _Fields) -> bytes:
        data, directory, body = self._bare(), b"", b""
        for tag, content in fields:
            directory += b"%s%04d%05d" % (tag.encode("latin-1"), len(content) + 1, len(body))
            body += content + _FIELD_END
        base = LEADER_LENGTH + len(directory) + 1
        size = base + len(body) + 1
        if size > _MOST_RECORD_BYTES or any(len(content) >= _MOST_FIELD_BYTES for _, content in fields):
            raise Damaged("its headings would take it past MARC's limit of 99,999 bytes, or 9,999 for a field")
        leader = bytearray(data[:LEADER_LENGTH])
        leader[RECORD_LENGTH], leader[BASE_ADDRESS] = b"%05d" % size, b"%05d" % base
        return self.content.replace(data, leader + directory + _FIELD_END + body + _RECORD_END, 1)


def _fields(data: bytes) -> _Fields:
    if data[RECORD_LENGTH] != b"%05d" % len(data) or not data[BASE_ADDRESS].isdigit():
        raise Damaged("its leader is wrong, or it is cut short")
    base = int(data[BASE_ADDRESS])
    entries = re.findall(rb"(?s)(...)(\d{4})(\d{5})", data[LEADER_LENGTH : base - 1])
    fields = [(tag, data[base + int(start) : base + int(start) + int(size)]) for tag, size, start in entries]
    is_whole = _ENTRY_BYTES * len(entries) == base - LEADER_LENGTH - 1
    if not is_whole or not all(content.endswith(_FIELD_END) for _, content in fields):
        raise Damaged("its directory does not match its fields")
    return [(tag.decode("latin-1"), content[:-1]) for tag, content in fields]


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _decoder(data: bytes) -> Callable[[bytes], str]:
    """The leader can be wrong, but MARC-8 beyond ASCII is hardly ever valid UTF-8."""
    if _is_utf8(data) and not (data.isascii() and _ESCAPE in data):
        return lambda text: text.decode(errors="replace")
    if _ESCAPE not in data and _NOT_MARC8.search(data):
        return lambda text: text.decode("cp1252", "replace")
    return _from_marc8


def _from_marc8(text: bytes) -> str:
    try:
        with redirect_stderr(io.StringIO()):  # pymarc prints what it cannot map
            return pymarc.marc8_to_unicode(text, hide_utf8_warnings=True)
    except UnicodeDecodeError:
        raise Damaged("its text is neither UTF-8 nor MARC-8") from None
