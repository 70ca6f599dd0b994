"""The objects of a JSON file of any size: JSON Lines, an array, or BioASQ's {"articles": [...]}."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

import ijson

from indexer.errors import InputError
from indexer.formats.source import MAX_RECORD_BYTES, Source
from indexer.formats.tables import column_key

MAX_CHARACTERS = MAX_RECORD_BYTES // 8  # a parsed object can take twenty times the room of its text
MAX_DEPTH = 900
# BioASQ's files of 2014 and 2015 begin {'articles'=[
_WRAPPER = re.compile(r"""\A\s*\{\s*["'](?:articles|documents|records|results|data|items)["']\s*[:=]\s*\[""")
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(32)), b" " * 32)  # exports leave tabs and line ends in strings
_AT_TOP, _IN_ARRAY, _IN_WRAPPER = range(3)  # how deep the records lie
_DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


class _Feed:
    """The text as ijson takes it. It counts what is read, since the parser would hold a string of any length."""

    def __init__(self, text: TextIO) -> None:
        self._text, self._is_start = text, True
        self.since_last_record = 0
        self.number = 1  # of the record that is being read

    def read(self, size: int) -> bytes:
        if self.since_last_record > MAX_CHARACTERS + size:
            raise InputError(f"record {self.number} is larger than the limit of {MAX_CHARACTERS >> 20} MB")
        part = self._text.read(size)
        if part and self._is_start:
            part, self._is_start = _WRAPPER.sub('{"":[', part), False
        self.since_last_record += len(part)
        return part.encode().translate(_CONTROLS_AS_SPACES)


def objects(source: Source, keep_names: bool = False) -> Iterator[dict[str, Any]]:
    """Each with its keys as column keys, or else as they are written."""
    record_depth = _record_depth(source.head)
    depth, builder, in_list = 0, ijson.ObjectBuilder(), True
    with source.decoded() as text:
        feed = _Feed(text)
        try:
            for event, value in ijson.basic_parse(feed, multiple_values=True):
                if depth == record_depth and in_list and event not in ("start_map", "end_array"):
                    raise InputError(f"record {feed.number} is not a whole JSON object")
                if (depth := depth + _DEPTH_CHANGES.get(event, 0)) > MAX_DEPTH:
                    raise InputError(f"record {feed.number} is nested deeper than the limit of {MAX_DEPTH} levels")
                if depth < record_depth:
                    # A wrapper may have other keys than that of the records, which _Feed has made the empty one.
                    in_list = record_depth == _IN_ARRAY or value == "" or event == "start_map"
                elif in_list and depth > record_depth:
                    builder.event(event, value)
                elif in_list and event == "end_map":
                    yield builder.value if keep_names else {column_key(key): v for key, v in builder.value.items()}
                    builder, feed.since_last_record, feed.number = ijson.ObjectBuilder(), 0, feed.number + 1
        except ijson.JSONError, UnicodeEncodeError, ArithmeticError:
            where = f"record {feed.number} is not a whole JSON object" if depth > record_depth else None
            raise InputError(where or f"the JSON is cut short or damaged after record {feed.number - 1}") from None


def _record_depth(head: str) -> int:
    if _WRAPPER.match(head):
        return _IN_WRAPPER
    return _IN_ARRAY if head.lstrip().startswith("[") else _AT_TOP


def text_of(value: Any) -> str | None:
    """A value as text that PostgreSQL can store."""
    if value is None:
        return None
    written = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return written.replace("\0", " ").encode(errors="replace").decode().strip() or None
