"""The forms of one term, such as lung cancer, lung cancers and cancer of the lung."""

import re
import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.db.connection import Database
from indexer.phrases.candidates import LONGEST
from indexer.phrases.segments import LINKS

FOLDS = 5
_OF = re.compile(r"(.+?) of (?:the )?(.+)")


class Forms(NamedTuple):
    """Units with the same stems are forms of one term. Terms are numbered."""

    numbers: dict[str, int]  # by their stems
    term: NDArray[np.intp]  # of each unit
    fold: NDArray[np.intp]  # of each unit; were a term's forms in several folds, each would give the others away
    gold_stems: set[str]
    british_words: set[str]

    @classmethod
    def of(cls, database: Database, units: Sequence[str], gold: Collection[str]) -> Forms:
        vocabulary = [word for word in set(" ".join([*units, *gold]).split()) if len(word) <= LONGEST]
        [[stems, respelled]] = database.rows(
            "SELECT medline._stem_of_each_line(%s), medline._us_spelled(%s)",
            ["\n".join(vocabulary), " ".join(vocabulary) + " "],
        )
        stem = {
            word: found
            for word, found in zip(vocabulary, stems.split("."), strict=False)
            if found and word not in LINKS
        }
        numbers, term = numbered(_stemmed(units, stem))
        folds = np.fromiter(map(fold_of, numbers), np.intp)
        return cls(numbers, term, folds[term], set(_stemmed(gold, stem)), set(vocabulary) - set(respelled.split()))

    def in_gold(self) -> NDArray[np.bool_]:
        """For each unit, whether the gold list has it in some form."""
        return np.fromiter(map(self.gold_stems.__contains__, self.numbers), bool)[self.term]


def fold_of(stems: str) -> int:
    return zlib.crc32(stems.encode()) % FOLDS


def numbered(names: Iterable[str]) -> tuple[dict[str, int], NDArray[np.intp]]:
    """A number for each distinct name, and the number of each name."""
    numbers: dict[str, int] = {}
    return numbers, np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)


def _stemmed(phrases: Iterable[str], stem: dict[str, str]) -> list[str]:
    turned = (_OF.sub(r"\2 \1", phrase) if " of " in phrase else phrase for phrase in phrases)
    return [" ".join([stem.get(word, word) for word in phrase.split()]) for phrase in turned]
