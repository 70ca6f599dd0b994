"""Saying which records got no suggestions because their text was not read."""

from collections.abc import Sequence
from typing import NamedTuple

from indexer import progress

_NAMED = 5  # in a message


class Unread(NamedTuple):
    record: str
    reason: str


def warn_of(unread: Sequence[Unread]) -> None:
    if unread:
        records = "1 record" if len(unread) == 1 else f"{len(unread):,} records"
        named = ", ".join(f"{record} ({reason})" for record, reason in unread[:_NAMED])
        more = f" and {len(unread) - _NAMED:,} more" if len(unread) > _NAMED else ""
        progress.log.warning(f"No suggestions for {records} whose text was not read: {named}{more}")
