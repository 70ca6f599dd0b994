"""What stands around each occurrence of a word or phrase, as bits."""

from functools import cache, reduce
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.phrases.keys import KeyTable
from indexer.phrases.segments import Gap, Role, Runs, Words, word_keys

# Function words hint at the part of speech of what stands beside them.
_NEIGHBOURS = [
    "the",
    "a an",
    "of",
    "with without",
    "in",
    "and or",
    "for by on from",
    "to",
    "is are was were be been has have",
]
NAMES = [
    *("ends", "begins", "fills", "in title", "hyphenated", "capitalised", "acronym"),
    *("after break", "tied left", "before break", "tied right", "defines acronym"),
    *(f"{side} {words}" for side in ("after", "before") for words in _NEIGHBOURS),
]
Bits = NDArray[np.uint32]


def ends(words: Words, runs: Runs) -> Bits:
    """Only the first bit, which is all that Kim and Wilbur's scores need."""
    return boundaries(words)[runs.lasts + 1].astype(np.uint32)


def every(words: Words, runs: Runs) -> Bits:
    gaps, in_title = words.gaps, words.texts % 2 == 0
    bounds, tied = boundaries(words), (gaps >= Gap.HYPHEN) & (gaps <= Gap.GLUED)
    table, groups = _neighbours()
    beside = groups[table.find(words.keys)]
    left = _bits({
        "begins": bounds,
        "in title": in_title,
        "capitalised": (words.capitals > 0) & (gaps < Gap.BRACKET) & ~in_title,
        "acronym": words.capitals > 1,
        "after break": gaps >= Gap.BRACKET,
        "tied left": tied,
    }) | np.roll(beside, 1) * (gaps == Gap.SPACE) << NAMES.index("after the")  # fmt: skip
    right = _bits({
        "ends": bounds,
        "before break": gaps == Gap.BREAK,
        "tied right": tied,
        "defines acronym": (gaps == Gap.BRACKET) & (words.capitals > 1),
    }) | beside * (gaps == Gap.SPACE) << NAMES.index("before the")  # fmt: skip
    bits = left[runs.firsts] | right[runs.lasts + 1]
    both_ends = _bits({"begins": True, "ends": True})
    return bits | _bits({"fills": bits & both_ends == both_ends, "hyphenated": gaps[runs.lasts] == Gap.HYPHEN})


def boundaries(words: Words) -> NDArray[np.bool_]:
    """Whether a segment ends just before each word."""
    stopped = words.roles != Role.CONTENT
    return (words.gaps >= Gap.POSSESSIVE) | stopped | np.roll(stopped, 1)


def _bits(flags: dict[str, Any]) -> Bits:
    return reduce(or_, (flag * np.uint32(1 << NAMES.index(name)) for name, flag in flags.items()))


@cache
def _neighbours() -> tuple[KeyTable, Bits]:
    """The function words, and the bit of each one's group. A last 0 is for all other words."""
    table = KeyTable(word_keys(" ".join(_NEIGHBOURS).split()))
    groups = np.zeros(len(table) + 1, np.uint32)
    for bit, group in enumerate(_NEIGHBOURS):
        groups[table.find(word_keys(group.split()))] = 1 << bit
    return table, groups
