"""Exact counts of given words and phrases in a chunk of citations. A build adds them up; an update also subtracts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer.phrases import contexts
from indexer.phrases.corpus import Document, segment
from indexer.phrases.keys import KeyTable, Places
from indexer.phrases.segments import Segmenter

DOCUMENTS, OCCURRENCES, ENDS = range(3)  # the first columns; from ENDS on they are contexts.NAMES
_BITS = 64  # in a block of a bitmap
Counts = NDArray[np.int32]


class Postings(NamedTuple):
    pmids: list[int]
    phrases: sparse.csr_array  # citations by units, without single words


class Tally(NamedTuple):
    postings: Postings
    present: Places
    counts: Counts  # a row for each unit present
    cooccurrences: Counts  # for every unit


@dataclass
class Counter:
    segmenter: Segmenter
    table: KeyTable
    first: Places  # the two parts of each unit
    rest: Places
    with_contexts: bool = False

    @property
    def columns(self) -> int:
        return ENDS + (len(contexts.NAMES) if self.with_contexts else 1)

    def __call__(self, documents: Sequence[Document]) -> Tally:
        _, words, runs = segment(self.segmenter, documents)
        places, owners = self.table.find(runs.keys), words.texts[runs.firsts] // 2  # each has two texts
        bits = (contexts.every if self.with_contexts else contexts.ends)(words, runs)
        present = np.flatnonzero(np.bincount(places + 1)[1:]).astype(np.int32)
        rows = np.full(len(self.table) + 1, -1, np.int32)
        rows[present] = np.arange(len(present))
        counts = np.zeros((len(present), self.columns), np.int32)
        holders = np.zeros((len(present), len(documents) // _BITS + 1), np.uint64)
        listed = _count(rows[places], owners, bits, counts, holders) & (runs.lasts > runs.firsts)
        starts = np.searchsorted(owners[listed], np.arange(len(documents) + 1))
        phrases = sparse.csr_array((listed[listed], places[listed], starts), (len(documents), len(self.table)))
        together = _together(holders, rows[self.first], rows[self.rest])
        return Tally(Postings([document.pmid for document in documents], phrases), present, counts, together)


@numba.njit(cache=True, nogil=True)
def _count(rows: Any, owners: Any, bits: Any, counts: Any, holders: Any) -> Any:
    """Fill `counts`, and a bitmap of the citations that hold each unit. Returns which runs are the first in theirs."""
    is_first = np.zeros(len(rows), np.bool_)
    for at, row in enumerate(rows):
        if row >= 0:
            block, bit = owners[at] // _BITS, np.uint64(1) << np.uint64(owners[at] % _BITS)
            is_first[at] = not holders[row, block] & bit
            holders[row, block] |= bit
            counts[row, DOCUMENTS] += is_first[at]
            counts[row, OCCURRENCES] += 1
            for context in range(counts.shape[1] - ENDS):
                counts[row, ENDS + context] += bits[at] >> context & 1
    return is_first


@numba.njit(cache=True, nogil=True)
def _together(holders: Any, firsts: Any, rests: Any) -> Any:
    both = np.zeros(len(firsts), np.int32)
    for unit in range(len(firsts)):
        if firsts[unit] >= 0 and rests[unit] >= 0:
            for block in range(holders.shape[1]):
                common = holders[firsts[unit], block] & holders[rests[unit], block]
                while common:  # compiles to one instruction
                    common &= common - np.uint64(1)
                    both[unit] += 1
    return both
