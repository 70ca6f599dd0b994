"""Counting the hashed terms of many citations into one matrix, in little more memory than that matrix takes."""

import pickle
from functools import cached_property
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer.errors import InputError

# The vocabulary grows with the sample. Its limit bounds the table in which suggestions look their terms up.
_FEWEST_TERMS, _TERMS_FOR_A_CITATION, _MOST_TERMS = 600_000, 2, 5_000_000
_LARGE_CORPUS = 10_000  # citations, from which a term must be in three of them and not just two
_UNMERGED_TERMS = 4_000_000  # may always wait to be added to the totals
_TERM = np.dtype([("key", ">i8"), ("kind", "S1")])  # as medline._packed_terms writes it


class TermKind:
    """As medline._terms marks them."""

    WORD, TITLE_WORD, PAIR = b"w", b"t", b"p"
    NAME, WHOLE_NAME, CENTRAL_NAME = b"m", b"l", b"c"
    JOURNAL, PERIOD, AGE = b"j", b"y", b"a"


class Vocabulary:
    def __init__(self, keys: NDArray[np.int64], kinds: NDArray[np.bytes_], documents: NDArray[np.int32]) -> None:
        self.keys, self.kinds, self.documents = keys, kinds, documents

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, places: NDArray[np.intp]) -> Vocabulary:
        return Vocabulary(self.keys[places], self.kinds[places], self.documents[places])

    def places_of(self, keys: NDArray[np.int64]) -> NDArray[np.int32]:
        """-1 for a key that it lacks."""
        order, ordered = self._by_key
        found = np.searchsorted(ordered, keys).clip(max=len(self) - 1)
        return np.where(ordered[found] == keys, order[found], -1)

    @cached_property
    def _by_key(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        order = self.keys.argsort().astype(np.int32)
        return order, self.keys[order]


class Batch(NamedTuple):
    """The terms of some citations, counted over a vocabulary of their own."""

    vocabulary: Vocabulary
    counts: sparse.csr_array

    @classmethod
    def of(cls, packed: list[bytes]) -> Batch:
        terms = np.frombuffer(b"".join(packed), _TERM)
        keys, columns = np.unique(terms["key"].astype(np.int64), return_inverse=True)
        kinds = np.empty(len(keys), "S1")
        kinds[columns] = terms["kind"]
        starts = np.cumsum([0, *(len(row) // _TERM.itemsize for row in packed)], dtype=np.int32)
        counts = sparse.csr_array(
            (np.ones(len(terms), np.int32), columns.astype(np.int32), starts), (len(packed), len(keys))
        )
        counts.sum_duplicates()
        counts.data = counts.data.clip(max=np.iinfo(np.uint8).max).astype(np.uint8)
        return cls(Vocabulary(keys, kinds, np.bincount(counts.indices, minlength=len(keys)).astype(np.int32)), counts)

    def counts_in(self, vocabulary: Vocabulary) -> sparse.csr_array:
        places = vocabulary.places_of(self.vocabulary.keys)
        kept = self.counts[:, places >= 0]
        shape = kept.shape[0], len(vocabulary)
        return sparse.csr_array((kept.data, places[places >= 0][kept.indices], kept.indptr), shape).sorted_indices()


class TermCounter:
    """The batches wait in a file until it is known which terms are common enough to keep."""

    def __init__(self, spill: IO[bytes]) -> None:
        self._spill, self._citations = spill, 0
        self._totals: list[Vocabulary] = []  # all but the first are yet to be merged

    def add(self, batch: Batch) -> None:
        pickle.dump(batch, self._spill)
        self._citations += batch.counts.shape[0]
        self._totals.append(batch.vocabulary)
        if sum(map(len, self._totals[1:])) > max(len(self._totals[0]), _UNMERGED_TERMS):
            self._merge()

    def result(self) -> tuple[Vocabulary, sparse.csr_array]:
        """The terms, commonest first: LSA takes the first ones, and in _term they share pages. And their counts."""
        self._merge()
        vocabulary = _worth_keeping(self._totals.pop(), self._citations)
        entries = int(vocabulary.documents.sum(dtype=np.int64))
        index_type = np.int32 if entries < 2**31 else np.int64
        counts, terms = np.empty(entries, np.uint8), np.empty(entries, index_type)
        starts, row = np.zeros(self._citations + 1, index_type), 0
        self._spill.seek(0)
        while row < self._citations:
            part, first = pickle.load(self._spill).counts_in(vocabulary), starts[row]
            counts[first : first + part.nnz], terms[first : first + part.nnz] = part.data, part.indices
            starts[row : row + len(part.indptr)] = first + part.indptr
            row += part.shape[0]
        return vocabulary, sparse.csr_array((counts, terms, starts), (self._citations, len(vocabulary)))

    def _merge(self) -> None:
        keys, kinds, documents = (
            np.concatenate([getattr(part, name) for part in self._totals]) for name in ("keys", "kinds", "documents")
        )
        self._totals.clear()
        order = keys.argsort()
        keys = keys[order]
        firsts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
        totals = np.add.reduceat(documents[order], firsts, dtype=np.int32)
        self._totals.append(Vocabulary(keys[firsts], kinds[order[firsts]], totals))


def _worth_keeping(found: Vocabulary, citations: int) -> Vocabulary:
    often = np.flatnonzero(found.documents >= (2 if citations < _LARGE_CORPUS else 3))
    room = np.clip(_TERMS_FOR_A_CITATION * citations, _FEWEST_TERMS, _MOST_TERMS)
    commonest = often[np.argsort(-found.documents[often], kind="stable")[:room]]
    # One citation that names a heading already tells much.
    names = np.flatnonzero(np.isin(found.kinds, [TermKind.WHOLE_NAME, TermKind.CENTRAL_NAME]))
    kept = np.concatenate([commonest, np.setdiff1d(names, commonest)])
    if len(kept) < 2:
        raise InputError("the citations share too few words to learn from")
    return found.take(kept)
