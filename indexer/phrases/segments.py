"""Texts to words, and words to the runs of them that may be phrases. Counting and marking both start here."""

import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from indexer.phrases import markup
from indexer.phrases.keys import KeyTable

MOST_WORDS = 6
LINKS = ("of", "the", "and", "in", "to", "for", "on", "with")  # stop words that may stand inside a phrase
_PRIME, _OTHER_PRIME = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)  # one hashes letters, one words
_SPACE, _HYPHEN, _APOSTROPHE, _BRACKET, _MARK = map(ord, " -'(.")


class Gap(IntEnum):
    """What stands before a word. From POSSESSIVE on, it ends a segment."""

    SPACE = 0
    HYPHEN = 1
    POSSESSIVE = 2  # the apostrophe of Crohn's
    GLUED = 3  # one other mark, as in 0.05
    BRACKET = 4
    BREAK = 5


class Role(IntEnum):
    CONTENT = 0
    LETTER = 1  # a stop word that names something, as in vitamin A
    LINK = 2
    STOP = 3


class Words(NamedTuple):
    """The words of some texts, end to end, and then a last one that is in none of them."""

    keys: NDArray[np.int64]
    starts: NDArray[np.int32]  # in the texts joined by line ends
    stops: NDArray[np.int32]
    gaps: NDArray[np.uint8]
    capitals: NDArray[np.uint8]  # how many it has
    roles: NDArray[np.uint8]
    texts: NDArray[np.int32]


class Runs(NamedTuple):
    """Occurrences of words and candidate phrases, in the order of the texts."""

    keys: NDArray[np.int64]
    firsts: NDArray[np.int32]  # places among the words
    lasts: NDArray[np.int32]
    plain: NDArray[np.bool_]  # within one segment


class Spelling(NamedTuple):
    folded: str  # the clean texts, joined and in lower case
    starts: NDArray[np.int32]  # of each word in that
    stops: NDArray[np.int32]

    def between(self, firsts: NDArray[Any], lasts: NDArray[Any]) -> list[str]:
        spans = zip(self.starts[firsts].tolist(), self.stops[lasts].tolist(), strict=True)
        return [self.folded[start:stop] for start, stop in spans]


class Segmented(NamedTuple):
    spelling: Spelling
    words: Words
    runs: Runs

    def phrases(self, chosen: NDArray[Any]) -> list[str]:
        spelled = self.spelling.between(self.runs.firsts[chosen], self.runs.lasts[chosen])
        return [" ".join(phrase.replace("-", " ").split()) for phrase in spelled]


class Segmenter:
    """With `paper`, it finds only the pairs and triples of a segment."""

    def __init__(self, stop_words: Iterable[str], paper: bool = False) -> None:
        self.paper = paper
        self._stop_words = KeyTable(word_keys(list(stop_words)))
        self._links = word_keys(LINKS)

    def __call__(self, texts: Sequence[str]) -> Segmented:
        """The texts must be free of markup."""
        folded, words = _read(texts)
        stopped = np.flatnonzero(self._stop_words.find(words.keys) >= 0)
        words.roles[stopped] = np.where(np.isin(words.keys[stopped], self._links), Role.LINK, Role.STOP)
        letters = stopped[(words.stops - words.starts)[stopped] == 1]
        named = (
            (words.capitals[letters] == 1)
            & (words.gaps[letters] <= Gap.HYPHEN)
            & (words.roles[letters - 1] == Role.CONTENT)
        )
        words.roles[letters[named]] = Role.LETTER
        return Segmented(Spelling(folded, words.starts, words.stops), words, self.runs(words))

    def runs(self, words: Words) -> Runs:
        return Runs(*_runs(words.keys, words.gaps, words.roles, self.paper))


def word_keys(words: Sequence[str]) -> NDArray[np.int64]:
    """The keys of those that are one word each."""
    found = _read(words)[1]
    return found.keys[np.bincount(found.texts)[found.texts] == 1][:-1]


def normalise(phrases: Sequence[str]) -> list[str]:
    """Phrases as they are stored: in lower case, with spaces for hyphens. Other punctuation becomes a full stop."""
    folded = _read([markup.plain(phrase).replace("\n", " ") for phrase in phrases])[0]
    return [" ".join(line.split()) for line in folded.replace("-", " ").replace("(", ".").split("\n")[: len(phrases)]]


def _read(texts: Sequence[str]) -> tuple[str, Words]:
    characters = np.frombuffer("\n".join([*texts, "x"]).encode("utf-32-le", "surrogatepass"), np.uint32)
    folded = np.empty_like(characters)
    keys, starts, stops, gaps, capitals = _words(characters, _folding(), folded)
    sizes = np.diff(np.searchsorted(starts, np.cumsum([0, *(len(text) + 1 for text in texts), 1])))
    owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return str(folded.data, "utf-32-le"), Words(keys, starts, stops, gaps, capitals, np.zeros_like(gaps), owners)


@cache
def _folding() -> NDArray[np.uint32]:
    """Each letter and digit in lower case, and any other character as one of a few marks, all below '0'."""
    table = np.arange(sys.maxunicode + 1, dtype=np.uint32)
    characters = table.view("U1")
    is_word, spaces, capitals = (
        np.strings.isalnum(characters),
        np.strings.isspace(characters),
        np.strings.isupper(characters),
    )
    is_word[0x300:0x370] = True  # accents that are written apart from their letter
    table[capitals] = [ord(chr(code).lower()[0]) for code in table[capitals].tolist()]
    table[~is_word], table[spaces] = _MARK, _SPACE
    for marks in "-‐‑", "'’", "(", "\n":
        table[list(map(ord, marks))] = ord(marks[0])
    return table


@numba.njit(cache=True, nogil=True)
def _words(characters: Any, folding: Any, folded: Any) -> Any:
    room = len(characters) // 2 + 1
    keys, starts, stops = np.empty(room, np.uint64), np.empty(room, np.int32), np.empty(room, np.int32)
    gaps, capitals = np.empty(room, np.uint8), np.empty(room, np.uint8)
    for at in range(len(characters)):
        folded[at] = folding[characters[at]]
    count = at = 0
    while at < len(folded):
        after, only_spaces = at, count > 0
        while folded[at] < ord("0"):
            only_spaces &= folded[at] == _SPACE
            at += 1
        start, mark, key, upper = at, folded[at - 1], np.uint64(0), 0
        while at < len(folded) and folded[at] >= ord("0"):
            key = (key ^ (key >> np.uint64(29)) ^ np.uint64(folded[at])) * _PRIME
            upper += folded[at] != characters[at]
            at += 1
        if only_spaces:
            gaps[count] = Gap.SPACE
        elif count == 0 or start - after > 1 or mark == ord("\n"):
            gaps[count] = Gap.BRACKET if mark == _BRACKET else Gap.BREAK
        elif mark == _APOSTROPHE and at - start == 1 and folded[start] == ord("s"):
            gaps[count] = Gap.POSSESSIVE
        else:
            gaps[count] = Gap.HYPHEN if mark == _HYPHEN else Gap.GLUED
        keys[count], starts[count], stops[count], capitals[count] = key, start, at, min(upper, 255)
        count += 1
    return keys[:count].view(np.int64), starts[:count], stops[:count], gaps[:count], capitals[:count]


@numba.njit(cache=True, nogil=True)
def _runs(words: Any, gaps: Any, roles: Any, paper: bool) -> Any:
    longest = 3 if paper else MOST_WORDS
    keys, plain = np.empty(len(words) * longest, np.int64), np.empty(len(words) * longest, np.bool_)
    firsts, lasts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    count = 0
    for first in range(len(words) - 1):
        if roles[first] > Role.LETTER:
            continue
        key, links, within = np.uint64(words[first]), 0, roles[first] == Role.CONTENT
        for last in range(first, first + longest):
            possessive = last > first and gaps[last] == Gap.POSSESSIVE
            if last > first:
                links += roles[last] == Role.LINK
                within &= roles[last] == Role.CONTENT and not possessive
                if gaps[last] > Gap.POSSESSIVE or roles[last] == Role.STOP or links > 2:
                    break
                key = (key ^ (key >> np.uint64(29))) * _OTHER_PRIME + np.uint64(words[last]) + np.uint64(possessive)
            if paper and not within:
                break
            if roles[last] != Role.LINK and not possessive:
                keys[count], firsts[count], lasts[count], plain[count] = key, first, last, within
                count += 1
    return keys[:count], firsts[:count], lasts[:count], plain[:count]
