"""The objects of a JSON file of any size: JSON Lines, an array, or BioASQ's {"articles": [...]}."""

import json
import re
from collections.abc import Iterator
from typing import Any

from indexer.errors import InputError
from indexer.formats.source import MAX_RECORD_BYTES, Source
from indexer.formats.tables import column_key

MAX_CHARACTERS = MAX_RECORD_BYTES // 8  # a parsed object can take twenty times the room of its text
# BioASQ's files of 2014 and 2015 begin {'articles'=[
_OPENING = re.compile(r"""\s*(?:\{\s*["'](?:articles|documents)["']\s*[:=]\s*)?\[""")
_BETWEEN = re.compile(r"[\s,]*")


def objects(source: Source) -> Iterator[dict[str, Any]]:
    """Each with its keys as column keys."""
    decoder, number = json.JSONDecoder(strict=False), 0
    with source.decoded() as file:
        text = file.read(2 * MAX_CHARACTERS)
        opening = _OPENING.match(text)
        at = opening.end() if opening else 0
        while True:
            if len(text) - at < MAX_CHARACTERS and (more := file.read(MAX_CHARACTERS)):
                text, at = text[at:] + more, 0
            if (skipped := _BETWEEN.match(text, at)) and skipped.end() > at:
                at = skipped.end()
            elif at == len(text) or text[at] == "]":
                break
            else:
                number += 1
                try:
                    record, at = decoder.raw_decode(text, at)
                    keyed = {column_key(key): value for key, value in record.items()}
                except RecursionError:
                    raise InputError(f"record {number} is nested deeper than the limit of 900 levels") from None
                except (ValueError, AttributeError) as error:
                    if _failed_at(error, text) - at >= MAX_CHARACTERS:
                        raise InputError(
                            f"record {number} is larger than the limit of {MAX_CHARACTERS >> 20} MB"
                        ) from None
                    raise InputError(f"record {number} is not a whole JSON object") from None
                yield keyed
    if not re.fullmatch(r"\]\s*\}?\s*" if opening else "", text[at:]):
        raise InputError(f"the JSON is cut short or damaged after record {number}")


def _failed_at(error: Exception, text: str) -> int:
    """How far the decoder had read. For a string without an end, it reports where the string began."""
    if not isinstance(error, json.JSONDecodeError):
        return 0
    return len(text) if error.msg.startswith("Unterminated string") else error.pos


def text_of(value: Any) -> str | None:
    """A value as text that PostgreSQL can store."""
    written = " ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return written.replace("\0", " ").encode(errors="replace").decode().strip() or None
