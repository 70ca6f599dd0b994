"""Opening a user's file, compressed or not, and telling its format from its content."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import charset_normalizer
from isal import igzip, isal_zlib

from indexer.errors import InputError

HEAD_BYTES = 1 << 16
_SAMPLE_BYTES = 4 << 20
MAX_RECORD_BYTES = 64 << 20
MAX_TEXT_CHARACTERS = 128 << 20  # of a file that is read whole: one text, or a list of words
MAX_EMPTY_LINES = 1 << 21  # in a row; twice what a spreadsheet can hold
FREE_BYTES = 16 << 20  # that any compressed file may expand to
MAX_EXPANSION = 150  # NLM's files expand 5 to 30 times
TOO_LARGE = f"a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MB"
_XML_ROOT = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<([\w:.-]+)[^>]*>", re.S | re.I)


class Format(Enum):
    PUBMED_XML = "PubMed XML"
    MESH_XML = "MeSH XML"
    MEDLINE = "MEDLINE text"
    RIS = "RIS"
    JSON = "JSON"
    MARC = "MARC 21"
    MARCXML = "MARCXML"
    XLSX = "an Excel workbook or another zip file"
    XLS = "an old Excel workbook"
    TEXT = "text"


_SIGNATURES = {b"PK\x03\x04": Format.XLSX, b"\xd0\xcf\x11\xe0": Format.XLS}
_PATTERNS = {
    Format.JSON: re.compile(r"""\A\[?\s*\{\s*["'}]"""),
    Format.MEDLINE: re.compile(r"(?:\A|[\r\n])PMID[-–]\s*\d+\s+[A-Z]{2,4}\s*[-–]\s"),
    Format.RIS: re.compile(r"(?:\A|[\r\n])TY\s{1,2}[-–]\s"),
}
_XML_FORMATS = {
    **dict.fromkeys(
        ["PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", "PubmedArticle", "PubmedBookArticle"],
        Format.PUBMED_XML,
    ),
    **dict.fromkeys(["DescriptorRecordSet", "QualifierRecordSet", "SupplementalRecordSet"], Format.MESH_XML),
}


class _Sipped(io.BufferedReader):
    """Gives its bytes a few at a time, so that its position shows how many have been unzipped."""

    def readinto(self, buffer: Any) -> int:
        return super().readinto(memoryview(buffer)[:HEAD_BYTES])


class _Unzipped(io.RawIOBase):
    """Gzip that refuses to expand beyond reason."""

    def __init__(self, raw: BinaryIO) -> None:
        self._raw, self._content = raw, igzip.open(raw)  # type: ignore[no-untyped-call]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._content.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        if self._content.tell() > max(FREE_BYTES, MAX_EXPANSION * self._raw.tell()):
            raise InputError(f"the compressed file expands more than the limit of {MAX_EXPANSION} times")
        return self._content.readinto(buffer)


class Source:
    """An open file. `stream` gives its content, uncompressed."""

    def __init__(self, name: str, raw: io.BufferedReader) -> None:
        self.name = name
        self.raw = raw
        self.stream: BinaryIO = io.BufferedReader(_Unzipped(raw), HEAD_BYTES) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        head = self._start(HEAD_BYTES)
        self.unicode_form = json.detect_encoding(head)
        self.is_utf16 = self.unicode_form.startswith("utf-16")
        self.head = head.decode(self.unicode_form, "replace")
        self.xml_root = _XML_ROOT.match(self.head)
        self.format = _SIGNATURES.get(head[:4]) or self._recognise()

    def _start(self, size: int) -> bytes:
        self.stream.seek(0)
        start = self.stream.read(size)
        self.stream.seek(0)
        return start

    def _recognise(self) -> Format:
        start = self.head.lstrip()
        if not start:
            raise InputError("the file is empty")
        if re.match(r"(?s).{5}[a-z ].{18}[0-9A-Za-z ]{12}", start) and "\x1e" in start and "\x1f" in start:
            return Format.MARC
        if "\0" in start:
            raise InputError("this is a binary file, in no format that can be read")
        if error := re.search(r"<ERROR>(.*?)</ERROR>", start, re.S):
            raise InputError(f"this is an error message from NCBI, not records: {error[1]}")
        if self.xml_root:
            root = self.xml_root[1]
            if root in _XML_FORMATS:
                return _XML_FORMATS[root]
            if re.search(r"<(\w+:)?(leader|controlfield|datafield)\b", start):
                return Format.MARCXML
            if root.lower() == "html" or start.lower().startswith("<!doctype html"):
                raise InputError("this is an HTML page, probably the error page of a failed download")
            if root.lower() not in ("i", "b", "p", "sub", "sup", "em"):  # a text may begin with markup
                raise InputError(f"this is XML with the root <{root}>, not PubMed or MeSH XML")
        elif start.startswith(("<?xml", "<!")):
            raise InputError("the XML ends before its first element")
        found = next((kind for kind, pattern in _PATTERNS.items() if pattern.search(start)), Format.TEXT)
        if found is Format.TEXT and re.match(r'.*\n\s*\[?\s*\{\s*"\w+":', start):
            raise InputError("this is JSON with a line of other text above it; remove that line")
        return found

    @contextmanager
    def decoded(self, newline: str | None = None) -> Iterator[TextIO]:
        """The content from its start, for formats that do not state their encoding."""
        sample = self._start(_SAMPLE_BYTES)
        if len(sample) == _SAMPLE_BYTES and self.unicode_form.startswith("utf-8"):
            sample = sample.rstrip(bytes(range(128, 256)))  # it may end in half a character
        likely = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
        match = charset_normalizer.from_bytes(sample, cp_isolation=likely, threshold=1).best()
        if match is None:
            raise InputError("the text's encoding is unknown; save it as UTF-8")
        text = io.TextIOWrapper(
            self.stream, "utf_8_sig" if match.encoding == "utf_8" else match.encoding, newline=newline
        )
        try:
            yield text
        finally:
            if not self.stream.closed:
                text.detach()

    def lines(self) -> Iterator[str]:
        with self.decoded() as text:
            empty = 0
            while line := text.readline(MAX_RECORD_BYTES):
                if len(line) == MAX_RECORD_BYTES:
                    raise InputError(TOO_LARGE)
                if (empty := empty + 1 if len(line) < 3 else 0) > MAX_EMPTY_LINES:
                    raise InputError(f"the file has more than the limit of {MAX_EMPTY_LINES:,} empty lines in a row")
                yield line.replace("\0", " ")

    def text(self) -> str:
        with self.decoded(newline="") as text:
            content = text.read(MAX_TEXT_CHARACTERS + 1)
        if len(content) > MAX_TEXT_CHARACTERS:
            raise InputError(f"the text is longer than the limit of {MAX_TEXT_CHARACTERS >> 20} MB")
        return content


@contextmanager
def opened(path: Path, name: str | None = None) -> Iterator[Source]:
    """Open a file. Whatever is wrong with it, up to the end of the block, is reported with its name."""
    try:
        with _Sipped(io.FileIO(path)) as raw:
            yield Source(path.name, raw)
    except InputError as error:
        raise InputError(f"{name or path}: {error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{name or path}: the text is not all {error.encoding}; save it as UTF-8") from error
    except EOFError as error:
        raise InputError(f"{name or path}: the compressed file is cut short; download it again") from error
    except (igzip.BadGzipFile, isal_zlib.IsalError) as error:  # type: ignore[misc]
        raise InputError(f"{name or path}: the compressed file is damaged ({error})") from error
    except OSError as error:
        raise InputError(f"{name or path}: {error.strerror or error}") from error
