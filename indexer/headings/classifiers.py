"""One linear SVM for each label, trained only on the citations for which it is a plausible candidate."""

from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
from scipy import sparse

from indexer import parallel
from indexer.headings.corpus import Corpus
from indexer.headings.lsa import Floats, document_frequency, unit_rows

KIND_WEIGHTS = {b"w": 1.0, b"p": 0.6, b"t": 0.7, b"m": 1.0, b"b": 0.6, b"a": 1.5}
_NEIGHBOURS = 30
_BLOCK = 25_000  # rivals are sought within blocks, so that the time grows with the corpus and not with its square
_EPOCHS = 5


class Classifiers(NamedTuple):
    weights: sparse.csr_array  # labels by terms
    biases: Floats


def weigh(corpus: Corpus) -> tuple[Floats, sparse.csr_array]:
    """The weight of each term, and the citations' features: what medline._encode gives for one text."""
    weights = np.log((len(corpus.pmids) + 2) / (document_frequency(corpus.counts) + 1)).astype(np.float32)
    for kind, weight in KIND_WEIGHTS.items():
        weights[corpus.kinds == kind] *= weight
    features = corpus.counts.copy()
    features.data = (1 + np.log(features.data)) * weights[features.indices]
    return weights, unit_rows(features).sorted_indices()


def candidates(corpus: Corpus, vectors: Floats) -> sparse.csr_array:
    """Citations by labels: 2 where a citation carries the label, 1 where it only names it or its neighbours carry it."""
    blocks = np.array_split(np.arange(len(vectors)), -(-len(vectors) // _BLOCK))
    votes = sparse.vstack([_votes(vectors[block], corpus.carried[block]) for block in blocks], format="csr")
    plausible = ((votes > 0.025) + (corpus.named > 0)).astype(np.float32).maximum(2 * corpus.carried)
    qualifiers = sparse.diags_array(corpus.flagged.astype(np.float32)) @ plausible[:, corpus.descriptors :]
    return sparse.hstack([plausible[:, : corpus.descriptors], qualifiers], format="csr")


def _votes(vectors: Floats, carried: sparse.csr_array) -> sparse.csr_array:
    count = min(_NEIGHBOURS, len(vectors) - 1)
    parts = [_largest(vectors[at : at + 256] @ vectors.T, at, count) for at in range(0, len(vectors), 256)]
    places, weights = np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts]).clip(1e-3) ** 6
    weights /= weights.sum(axis=1, keepdims=True)
    nearest = sparse.csr_array((weights.ravel(), places.ravel(), np.arange(len(places) + 1) * count), (len(places),) * 2)
    return nearest @ carried


@numba.njit(cache=True, nogil=True)
def _largest(similarities: Any, first_row: int, count: int) -> Any:
    """The places and values of each row's largest entries, leaving out the diagonal."""
    places = np.zeros((len(similarities), count), np.int32)
    values = np.full((len(similarities), count), -2, np.float32)
    for row in range(len(similarities)):
        line, least = similarities[row], values[row, count - 1]
        for column in range(len(line)):
            if line[column] > least and column != first_row + row:
                at = count - 1
                while at > 0 and values[row, at - 1] < line[column]:
                    values[row, at], places[row, at] = values[row, at - 1], places[row, at - 1]
                    at -= 1
                values[row, at], places[row, at] = line[column], column
                least = values[row, count - 1]
    return places, values


def fit(features: sparse.csr_array, plausible: sparse.csr_array, seed: int) -> Classifiers:
    by_label = plausible.tocsc()
    # A weight matters as much as its size and the use of its term.
    reach = np.asarray((features * features).sum(axis=0) ** 0.25, np.float32)
    groups = (by_label[:, at : at + 250] for at in range(0, by_label.shape[1], 250))
    parts = list(parallel.in_threads(partial(_fit_group, features, reach, seed), groups, 2 * parallel.cores()))
    return Classifiers(sparse.vstack([part.weights for part in parts], format="csr"), np.concatenate([part.biases for part in parts]))


def _fit_group(features: sparse.csr_array, reach: Floats, seed: int, group: sparse.csc_array) -> Classifiers:
    scratch = np.zeros(features.shape[1], np.float32)
    biases = np.full(group.shape[1], -1, np.float32)
    terms, weights = [np.empty(0, np.int32)] * len(biases), [np.empty(0, np.float32)] * len(biases)
    for label in np.flatnonzero(document_frequency((group > 1).tocsr())):
        span = slice(group.indptr[label], group.indptr[label + 1])
        order = np.random.default_rng(seed).permutation(span.stop - span.start)
        rows, signs = group.indices[span][order].astype(np.int32), 2 * group.data[span][order] - 3
        used, values, biases[label] = _svm(features.indptr, features.indices, features.data, rows, signs, scratch)
        size = int(np.clip(30 * np.count_nonzero(signs > 0) ** 0.6, 120, 3000))
        kept = np.argpartition(np.abs(values) * reach[used], -size)[-size:] if len(used) > size else np.arange(len(used))
        terms[label], weights[label] = used[kept], values[kept]
    parts = np.concatenate(weights), np.concatenate(terms), np.cumsum([0, *map(len, terms)])
    return Classifiers(sparse.csr_array(parts, (len(biases), features.shape[1])).sorted_indices(), biases)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _svm(starts: Any, terms: Any, values: Any, rows: Any, signs: Any, weights: Any) -> Any:
    """Dual coordinate descent on the squared hinge loss, with C = 1. `weights` is zero before and after.

    scikit-learn solves the same problem, but would copy the rows and allocate a dense vector for each label.
    """
    duals, bias = np.zeros(len(rows), np.float32), 0.0
    for epoch in range(_EPOCHS):
        for at in range(len(rows)):
            if duals[at] == 0 and 2 <= epoch < _EPOCHS - 1:  # one that is safely right is checked again only at the end
                continue
            span = range(np.uint64(starts[rows[at]]), np.uint64(starts[rows[at] + 1]))
            score = np.float32(0)
            for entry in span:
                score += weights[np.uint32(terms[entry])] * values[entry]
            dual = max(duals[at] - (signs[at] * (score + bias) - 1 + 0.5 * duals[at]) / 1.6, 0)
            step = np.float32((dual - duals[at]) * signs[at])
            if step != 0:
                duals[at] = dual
                bias += 0.1 * step
                for entry in span:
                    weights[np.uint32(terms[entry])] += step * values[entry]
    used, found, count = np.empty(len(weights), np.int32), np.empty(len(weights), np.float32), 0
    for row in rows:
        for term in terms[starts[row] : starts[row + 1]]:
            if weights[term] != 0:
                used[count], found[count], weights[term] = term, weights[term], 0
                count += 1
    return used[:count].copy(), found[:count].copy(), bias
