"""MARCXML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import pymarc
from lxml import etree

from indexer.errors import InputError
from indexer.formats.marc.layout import whole_leader
from indexer.formats.marc.meaning import SUBJECT_TAGS
from indexer.formats.marc.runs import Damaged, Edit, place_of
from indexer.formats.xml import parse

END = re.compile(rb"</(?:\w+:)?record\s*>")
_START = re.compile(rb"<(\w+:)?record[\s>]")
# Each matches comments too, without a group, so that nothing is found inside one.
_FIELD = re.compile(
    rb"""<!--.*?-->|<(?:\w+:)?datafield\s[^>]*?tag=["'](\w*)[^>]*?(?:/>|>.*?</(?:\w+:)?datafield\s*>)""", re.S
)
_SUBFIELD = re.compile(rb"<!--.*?-->|(<(?:\w+:)?subfield\b)[^>]*?(?:/>|>(.*?)</(?:\w+:)?subfield\s*>)", re.S)


@dataclass
class Xml:
    content: bytes  # a record, and whatever stands before it
    encoding: str

    @property
    def is_record(self) -> bool:
        return bool(
            _START.search(self.content) and re.search(rb"<(\w+:)?(leader|controlfield|datafield)", self.content)
        )

    def parse(self) -> pymarc.Record:
        start = list(_START.finditer(self.content))[-1].start()
        if re.search(rb"<(\w+:)?leader", self.content[:start]):
            raise Damaged("the record before it is not closed")
        prefixes = set(re.findall(rb"[<\s](?!xml)(\w+):\w+[\s>=]", self.content[start:]))
        # The file's root, which declares the prefixes, is not in this run.
        declarations = b" ".join(b'xmlns:%s="%s"' % (prefix, prefix) for prefix in prefixes if prefix[:1].isalpha())
        wrapped = b"<any %s>%s</any>" % (declarations, self.content[start:])
        try:
            root = parse(wrapped, self.encoding)[0]
        except InputError as error:
            raise Damaged(str(error)) from None
        record = pymarc.Record()
        for part in root.iterchildren(etree.Element):
            name, tag = etree.QName(part).localname, part.get("tag", "")
            if name == "leader":
                record.leader = pymarc.Leader(whole_leader(part.text or ""))
            elif re.fullmatch("[0-9]{3}", tag):
                subfields = [
                    pymarc.Subfield(sub.get("code", ""), sub.text or "") for sub in part.iterchildren(etree.Element)
                ]
                indicators = pymarc.Indicators(part.get("ind1", " "), part.get("ind2", " "))
                record.fields.append(pymarc.Field(tag, indicators, subfields, part.text or ""))
        return record

    def with_fields(self, added: Sequence[pymarc.Field]) -> bytes:
        content, prefix = self.content, self._prefix()
        for field in added:
            present = list(re.finditer(rb"""(\s*)<(?:\w+:)?datafield\s[^>]*?tag=["'](\w*)""", content))
            place = place_of(field.tag, [found[2].decode() for found in present])
            at = present[place].start() if place < len(present) else len(content[: content.rfind(b"<")].rstrip())
            subfields = "".join(_subfield(prefix, code, value) for code, value in field.subfields)
            attributes = f'tag="{field.tag}" ind1="{field.indicator1}" ind2="{field.indicator2}"'
            element = f"<{prefix}datafield {attributes}>{subfields}</{prefix}datafield>"
            content = content[:at] + (present[0][1] if present else b"") + _ascii(element) + content[at:]
        return content

    def with_edits(self, edits: Sequence[Edit]) -> bytes:
        content = self.content
        for edit in edits:
            fields = [found for found in _FIELD.finditer(content) if (found[1] or b"").decode() in SUBJECT_TAGS]
            subfields = [found for found in _SUBFIELD.finditer(content, *fields[edit.field].span()) if found[1]]
            if edit.subfield is None:
                start = end = subfields[-1].end()
                new = _subfield(self._prefix(), edit.code, edit.value)
            else:
                (start, end), new = subfields[edit.subfield].span(2), escape(edit.value, quote=False)
            content = content[:start] + _ascii(new) + content[end:]
        return content

    def _prefix(self) -> str:
        return (list(_START.finditer(self.content))[-1][1] or b"").decode()


def _subfield(prefix: str, code: str, value: str) -> str:
    return f'<{prefix}subfield code="{code}">{escape(value)}</{prefix}subfield>'


def _ascii(markup: str) -> bytes:
    return markup.encode("ascii", "xmlcharrefreplace")
