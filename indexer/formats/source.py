"""Opening a user's file, compressed or not, and telling its format from its content."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import BinaryIO

import charset_normalizer
from isal import igzip, isal_zlib

from indexer.errors import InputError

HEAD_BYTES = 1 << 16
MAX_RECORD_BYTES = 64 << 20
MAX_TEXT_FILE_BYTES = 1 << 30
_XML_ROOT = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<([\w:.-]+)[^>]*>", re.S | re.I)


class Format(Enum):
    PUBMED_XML = "PubMed XML"
    MESH_XML = "MeSH XML"
    JSON = "JSON"
    TEXT = "text"


_XML_FORMATS = {
    **dict.fromkeys(
        ["PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", "PubmedArticle", "PubmedBookArticle"],
        Format.PUBMED_XML,
    ),
    **dict.fromkeys(["DescriptorRecordSet", "QualifierRecordSet", "SupplementalRecordSet"], Format.MESH_XML),
}


class Source:
    """An open file. `stream` gives its content, uncompressed."""

    def __init__(self, name: str, raw: io.BufferedReader) -> None:
        self.name = name
        self.raw = raw
        compressed = raw.peek(2)[:2] == b"\x1f\x8b"
        self.stream: BinaryIO = igzip.open(raw) if compressed else raw  # type: ignore[no-untyped-call]
        head = self.stream.read(HEAD_BYTES)
        self.stream.seek(0)
        self.unicode_form = json.detect_encoding(head)
        self.head = head.decode(self.unicode_form, "replace")
        self.xml_root = _XML_ROOT.match(self.head)
        self.format = self._recognise()

    def _recognise(self) -> Format:
        start = self.head.lstrip()
        if not start:
            raise InputError("the file is empty")
        if "\0" in start:
            raise InputError("this is a binary file, in no format that can be read")
        if error := re.search(r"<ERROR>(.*?)</ERROR>", start, re.S):
            raise InputError(f"this is an error message from NCBI, not records: {error[1]}")
        if self.xml_root:
            root = self.xml_root[1]
            if root in _XML_FORMATS:
                return _XML_FORMATS[root]
            if root.lower() == "html" or start.lower().startswith("<!doctype html"):
                raise InputError("this is an HTML page, probably the error page of a failed download")
            if root.lower() not in ("i", "b", "p", "sub", "sup", "em"):  # a text may begin with markup
                raise InputError(f"this is XML with the root <{root}>, not PubMed or MeSH XML")
        elif start.startswith(("<?xml", "<!")):
            raise InputError("the XML ends before its first element")
        return Format.JSON if re.match(r"""\[?\s*\{\s*["'}]""", start) else Format.TEXT

    def text(self) -> str:
        """The whole content, for formats that do not state their encoding."""
        content = self.stream.read(MAX_TEXT_FILE_BYTES + 1)
        if len(content) > MAX_TEXT_FILE_BYTES:
            raise InputError("a text file may hold 1 GB; split it")
        likely = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
        decoded = charset_normalizer.from_bytes(content, cp_isolation=likely, threshold=1).best()
        if decoded is None:
            raise InputError("the text's encoding is unknown; save it as UTF-8")
        return str(decoded)


@contextmanager
def opened(path: Path, name: str | None = None) -> Iterator[Source]:
    """Open a file. Whatever is wrong with it, up to the end of the block, is reported with its name."""
    try:
        with path.open("rb") as raw:
            yield Source(path.name, raw)
    except InputError as error:
        raise InputError(f"{name or path}: {error}") from error
    except EOFError as error:
        raise InputError(f"{name or path}: the compressed file is cut short; download it again") from error
    except (igzip.BadGzipFile, isal_zlib.IsalError) as error:  # type: ignore[misc]
        raise InputError(f"{name or path}: the compressed file is damaged ({error})") from error
    except OSError as error:
        raise InputError(f"{name or path}: {error.strerror or error}") from error
