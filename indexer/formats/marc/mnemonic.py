"""MarcEdit's text, .mrk, in which a backslash is a blank and {name} a character."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html.entities import html5

import pymarc

from indexer.errors import InputError
from indexer.formats import tagged
from indexer.formats.marc.layout import CODING_SCHEME, is_control_field, whole_leader
from indexer.formats.marc.meaning import SUBJECT_TAGS
from indexer.formats.marc.runs import Damaged, Edit, encoded, place_of, with_subfield

END = re.compile(rb"[\r\n](?=(?:\xef\xbb\xbf)?[ \t]*=(?:LDR|000) )")
_STYLE = tagged.Style(r"=(\w{3})(?: {1,2}|$)", "LDR", "245")
_FIELD = re.compile(rb"(?:\A|(?<=[\r\n]))[ \t]*=(\w{3})(?:[^\r\n]|(?:\r\n?|\n)(?=[ \t]*[^=\s]))*")
_NEWLINE = re.compile(rb"\r\n?|\n")
_MNEMONIC = re.compile(r"\{(\w+)\}")
_ACCENTS = {"acute", "grave", "uml", "circ", "tilde", "cedil", "caron", "macr", "breve", "ring", "dot", "ogon"}
_ESCAPES = str.maketrans({"$": "{dollar}", "{": "{lcub}", "}": "{rcub}", "\n": " ", "\r": " "})


@dataclass
class Mnemonic:
    content: bytes
    encoding: str

    @property
    def is_record(self) -> bool:
        return bool(re.search(rb"=(LDR|000) ", self.content))

    def parse(self) -> pymarc.Record:
        try:
            return next(records(_NEWLINE.sub(b"\n", self.content).decode(self.encoding).split("\n")))
        except InputError as error:
            raise Damaged(str(error)) from None

    def with_fields(self, added: Sequence[pymarc.Field]) -> bytes:
        content, newline = self.content, (_NEWLINE.findall(self.content) or [b"\n"])[0]
        for field in added:
            present = list(_FIELD.finditer(content))
            at = present[place_of(field.tag, [found[1].decode() for found in present]) - 1].end()
            content = content[:at] + newline + encoded(line_of(field), is_unicode=False) + content[at:]
        return content

    def with_edits(self, edits: Sequence[Edit]) -> bytes:
        content = self.content
        for edit in edits:
            field = [found for found in _FIELD.finditer(content) if found[1].decode() in SUBJECT_TAGS][edit.field]
            edited = with_subfield(field[0], b"$", edit, encoded(edit.value.translate(_ESCAPES), is_unicode=False))
            content = content[: field.start()] + edited + content[field.end() :]
        return content


def records(lines: Iterable[str]) -> Iterator[pymarc.Record]:
    for fields in tagged.records(map(_with_usual_leader_tag, lines), _STYLE):
        record = pymarc.Record()
        for tag, value in fields:
            if tag == "LDR":
                record.leader = pymarc.Leader(whole_leader(value.replace("\\", " ")))
            elif is_control_field(tag):
                record.fields.append(pymarc.Field(tag, data=value.replace("\\", " ")))
            else:
                marks, *parts = value.split("$")
                subfields = [pymarc.Subfield(part[0], _MNEMONIC.sub(_character, part[1:])) for part in parts if part]
                record.fields.append(
                    pymarc.Field(tag, pymarc.Indicators(*marks.replace("\\", " ").rjust(2)[:2]), subfields)
                )
        yield record


def _with_usual_leader_tag(line: str) -> str:
    return line.replace("000", "LDR", 1) if line.startswith("=000 ") else line


def _character(mnemonic: re.Match[str]) -> str:
    """MarcEdit's names are mostly HTML's. An accent stands alone before its letter, and is dropped, as reading would do."""
    return "" if mnemonic[1] in _ACCENTS else html5.get(f"{mnemonic[1]};", mnemonic[0])


def line_of(field: pymarc.Field) -> str:
    if field.control_field:
        return f"={field.tag}  {(field.data or '').replace(' ', '\\')}"
    marks = (field.indicator1 + field.indicator2).replace(" ", "\\")
    return f"={field.tag}  {marks}" + "".join(f"${code}{value.translate(_ESCAPES)}" for code, value in field.subfields)


def lines_of(fields: Iterable[pymarc.Field]) -> str:
    """In the order of their tags."""
    return "\n".join(map(line_of, sorted(fields, key=lambda field: field.tag)))


def text_of(record: pymarc.Record) -> bytes:
    """In UTF-8, as its leader then says."""
    leader = list(str(record.leader))
    leader[CODING_SCHEME] = "a"
    return "\r\n".join([f"=LDR  {''.join(leader)}", *map(line_of, record.fields), "", ""]).encode()
