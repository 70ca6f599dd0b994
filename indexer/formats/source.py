"""Opening a user's file, compressed or not."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from isal import igzip, isal_zlib

from indexer.errors import InputError

HEAD_BYTES = 1 << 16
_GZIP_START = b"\x1f\x8b"
_SAMPLE_BYTES = 4 << 20  # by which the encoding is told
_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
MAX_RECORD_BYTES = 64 << 20
MAX_TEXT_CHARACTERS = 128 << 20  # of a file that is read whole: one text, or a list of words
MAX_EMPTY_LINES = 1 << 21  # in a row; twice what a spreadsheet can hold
_LONGEST_EMPTY_LINE = 2  # characters: its end, and a stray one
FREE_BYTES = 16 << 20  # that any compressed file may expand to
MAX_EXPANSION = 150  # NLM's files expand 5 to 30 times
TOO_LARGE = f"a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MB"
_XML_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<([^\W\d][\w:.-]*)[^>]*>", re.S | re.I
)


class _SmallReads(io.BufferedReader):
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
        is_gzip = raw.peek().startswith(_GZIP_START)
        self.stream: BinaryIO = io.BufferedReader(_Unzipped(raw), HEAD_BYTES) if is_gzip else raw
        self.size = os.fstat(raw.fileno()).st_size
        self.start = self._start(HEAD_BYTES)
        self.is_all_head = len(self.start) < HEAD_BYTES
        self.unicode_form = json.detect_encoding(self.start)
        self.is_utf16 = self.unicode_form.startswith("utf-16")
        self.head = self.start.decode(self.unicode_form, "replace")  # enough to tell the format by
        self.xml_root = _XML_ROOT.match(self.head)

    def _start(self, size: int) -> bytes:
        self.stream.seek(0)
        start = self.stream.read(size)
        self.stream.seek(0)
        return start

    @cached_property
    def encoding(self) -> str:
        """For formats that do not state it."""
        import chardet

        sample = self._start(_SAMPLE_BYTES)
        found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)["encoding"]
        return "utf-8" if found in ("ascii", None) else str(found)

    @contextmanager
    def decoded(self, newline: str | None = None) -> Iterator[TextIO]:
        """The content from its start."""
        text = io.TextIOWrapper(self.stream, self.encoding, newline=newline)
        text.seek(0)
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
                empty = empty + 1 if len(line) <= _LONGEST_EMPTY_LINE else 0
                if empty > MAX_EMPTY_LINES:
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
        with _SmallReads(io.FileIO(path)) as raw:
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
