"""Counts and lists, as messages give them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(items: Sequence[object], most: int, total: int | None = None) -> str:
    """Such as: 1, 2, 3 and 40 more. Give `total` if only the first items were kept."""
    named = ", ".join(map(str, items[:most]))
    others = (total or len(items)) - most
    return f"{named} and {others:,} more" if others > 0 else named
