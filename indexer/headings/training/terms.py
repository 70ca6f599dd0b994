"""Counting the hashed terms of many citations into one matrix."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer.errors import InputError

MOST_TERMS = 600_000  # bounds the memory of training, and the table that suggestions look terms up in
_LARGE_CORPUS = 10_000  # citations, from which a term must be in three of them and not just two
_TERM = np.dtype([("key", ">i8"), ("kind", "S1")])  # as medline._packed_terms writes it


class TermKind:
    """As medline._terms marks them."""

    WORD, TITLE_WORD, PAIR = b"w", b"t", b"p"
    NAME, WHOLE_NAME, CENTRAL_NAME = b"m", b"l", b"c"
    JOURNAL, PERIOD, AGE = b"j", b"y", b"a"


class Terms(NamedTuple):
    """The terms of some citations, counted over a vocabulary of its own."""

    keys: NDArray[np.int64]
    kinds: NDArray[np.bytes_]
    counts: sparse.csr_array

    @classmethod
    def of(cls, packed: list[bytes]) -> "Terms":
        terms = np.frombuffer(b"".join(packed), _TERM)
        keys, columns = np.unique(terms["key"].astype(np.int64), return_inverse=True)
        kinds = np.empty(len(keys), "S1")
        kinds[columns] = terms["kind"]
        starts = np.cumsum([0, *(len(row) // _TERM.itemsize for row in packed)], dtype=np.int32)
        counts = sparse.csr_array(
            (np.ones(len(terms), np.float32), columns.astype(np.int32), starts), (len(packed), len(keys))
        )
        counts.sum_duplicates()
        return cls(keys, kinds, counts.copy())


def merged(batches: list[Terms]) -> Terms:
    """One vocabulary for all batches, without the terms that too few citations hold."""
    keys, frequency = np.unique(
        np.concatenate([batch.keys[batch.counts.indices] for batch in batches]), return_counts=True
    )
    name_kinds = [TermKind.WHOLE_NAME, TermKind.CENTRAL_NAME]
    names = np.concatenate([batch.keys[np.isin(batch.kinds, name_kinds)] for batch in batches])
    often = frequency >= (2 if sum(batch.counts.shape[0] for batch in batches) < _LARGE_CORPUS else 3)
    often[np.searchsorted(keys, np.unique(names))] = True  # one citation that names a heading already tells much
    keys, frequency = keys[often], frequency[often]
    if len(keys) < 2:
        raise InputError("the citations share too few words to learn from")
    keys = keys[np.argsort(-frequency, kind="stable")[:MOST_TERMS]]
    by_key = keys.argsort().astype(np.int32)
    kinds, parts, ordered = np.empty(len(keys), "S1"), [], keys[by_key]
    for batch in batches:
        places = by_key.take(np.searchsorted(ordered, batch.keys), mode="clip")
        kept = keys[places] == batch.keys
        kinds[places[kept]] = batch.kinds[kept]
        part = batch.counts[:, kept]
        parts.append(sparse.csr_array((part.data, places[kept][part.indices], part.indptr), (part.shape[0], len(keys))))
        parts[-1].sort_indices()
    return Terms(keys, kinds, sparse.vstack(parts, format="csr"))
