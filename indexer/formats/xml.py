"""Cutting a large XML file into small documents that can be parsed apart."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from lxml import etree

from indexer.errors import InputError
from indexer.formats.source import MAX_RECORD_BYTES, TOO_LARGE, Source
from indexer.formats.xml_elements import Element

PIECE_BYTES = 2 << 20
_TREE_BYTES = 256 << 10
_MAX_STREAMED_BYTES = MAX_RECORD_BYTES // 4  # of one record, whose nodes are not counted
MAX_NODES = 1_500_000  # tags and attributes; each takes some hundred bytes once parsed
_SAFELY: dict[str, Any] = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}
_MIXED = b" ANY>"  # ends the declaration of an element that may hold both text and others


class Piece(NamedTuple):
    """A run of whole records, inside the file's own root."""

    document: bytes
    encoding: str | None
    lines_before: int
    opening: bytes
    closing: bytes
    record_end: bytes  # empty if the root is itself the only record

    def records(self) -> Iterator[Element]:
        if self.record_end and self.document.count(self.closing) > 1:
            yield from self._replace(document=self._without_seams())._records_in_parts()
        else:
            yield from self._records_in_parts()

    def _without_seams(self) -> bytes:
        """Replies of efetch that were joined into one file each bring their own root."""
        seam = (
            re.escape(self.closing) + rb"(?:\xef\xbb\xbf|\s|<[?!][^\[>]*>)*<" + re.escape(self.closing[2:-1]) + rb"\s*>"
        )
        return re.sub(seam, lambda found: b"\n" * found[0].count(b"\n"), self.document)

    def _records_in_parts(self) -> Iterator[Element]:
        """Parsed a few at a time: a tree that stays in the processor's cache is read a quarter faster."""
        start, prefix = 0, b""
        while self.record_end and (at := self.document.find(self.record_end, start + _TREE_BYTES)) >= 0:
            stop = at + len(self.record_end)
            yield from self._parse(prefix + self.document[start:stop] + self.closing, start)
            start, prefix = stop, self.opening
        root = self._parse(prefix + self.document[start:], start)
        yield from root if self.record_end else [root]

    def _parse(self, part: bytes, start: int) -> Element:
        def lines_before() -> int:
            return self.lines_before + self.document.count(b"\n", 0, start)

        declares_markup = _MIXED in self.opening and part.startswith(self.opening)
        return parse(part, self.encoding, lines_before, drop_indentation=declares_markup)


def parse(
    document: bytes, encoding: str | None, lines_before: Callable[[], int] = lambda: 0, drop_indentation: bool = False
) -> Element:
    is_oversized = len(document) > 3 * PIECE_BYTES  # an ordinary piece is not worth counting
    if is_oversized and document.count(b"<") + document.count(b"=") > MAX_NODES:
        raise InputError(f"a record has more than the limit of {MAX_NODES:,} tags and attributes")
    try:
        return etree.fromstring(
            document, etree.XMLParser(encoding=encoding, remove_blank_text=drop_indentation, **_SAFELY)
        )
    except etree.XMLSyntaxError as error:
        raise _damage(error, lines_before()) from None


def pieces(source: Source, record_tags: Sequence[str], tags_with_markup: Sequence[str] = ()) -> Iterator[Piece]:
    """The first keeps the file's own beginning, and the last its ending.

    Given all the tags whose text may hold markup, the parser can drop the indentation between others, which is half of the nodes.
    """
    assert source.xml_root
    _refuse_entities(source)
    remaining = blocks(source)
    opening = _opening(source.xml_root[0], tags_with_markup)
    closing = f"</{source.xml_root[1]}>".encode()
    ends = [f"</{tag}>".encode() for tag in record_tags if source.xml_root[1] not in record_tags]
    encoding = "utf-8" if source.is_utf16 else None
    frame = opening, closing, ends[0] if ends else b""
    prefix, pending, lines = b"", next(remaining).lstrip(), 0
    for block in remaining:
        if len(pending) > MAX_RECORD_BYTES:
            raise InputError(TOO_LARGE)
        cut = next((at + len(end) for end in ends if (at := pending.rfind(end)) >= 0), 0)
        if cut:
            yield Piece(b"".join((prefix, memoryview(pending)[:cut], closing)), encoding, lines, *frame)
            lines += pending.count(b"\n", 0, cut)
            prefix = opening
        pending = pending[cut:] + block
    yield Piece(prefix + pending, encoding, lines, *frame)


def _opening(through_root: str, tags_with_markup: Sequence[str]) -> bytes:
    """What later pieces begin with. It is on one line, so that line numbers hold."""
    opening = " ".join(through_root.split()).encode()
    if not tags_with_markup or re.search(rb"<!--|\[", opening):
        return opening
    declarations = b"".join(b"<!ELEMENT " + tag.encode() + _MIXED for tag in tags_with_markup)
    before, _, root = opening.rpartition(b"<")
    doctype = before.rstrip(b"> ") if b"<!DOCTYPE" in before else before + b"<!DOCTYPE any"
    return b"%b [%b]><%b" % (doctype, declarations, root)


def streamed(source: Source, *names: str) -> Iterator[Element]:
    """The elements of these names in any namespace, each of which is dropped when the next is asked for."""
    _refuse_entities(source)
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{name}" for name in names], encoding="utf-8" if source.is_utf16 else None, **_SAFELY
    )
    unfinished = 0
    try:
        for block in blocks(source):
            if (unfinished := unfinished + len(block)) > _MAX_STREAMED_BYTES:
                raise InputError(f"a record is larger than the limit of {_MAX_STREAMED_BYTES >> 20} MB")
            parser.feed(block)
            for _, element in parser.read_events():
                yield element
                element.clear()
                unfinished = 0
                while (parent := element.getparent()) is not None and element.getprevious() is not None:
                    del parent[0]
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _damage(error, 0) from None


def _refuse_entities(source: Source) -> None:
    if source.xml_root and "<!ENTITY" in source.xml_root[0]:
        raise InputError("the XML declares entities, which are never expanded; NLM's files declare none")


def _damage(error: etree.XMLSyntaxError, lines_before: int) -> InputError:
    cause = re.sub(r",? line \d+(, column \d+)?", "", error.msg or "")
    return InputError(f"the XML is cut short or damaged at line {(error.lineno or 0) + lines_before}: {cause}")


def blocks(source: Source) -> Iterator[bytes]:
    """The content, in UTF-8 if it was in UTF-16."""
    read = iter(lambda: source.stream.read(PIECE_BYTES), b"")
    return (
        (text.encode() for text in codecs.iterdecode(read, source.unicode_form, "replace")) if source.is_utf16 else read
    )
