"""One linear SVM for each label, trained only on the citations for which it is a plausible candidate."""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numba
import numpy as np
from scipy import sparse

from indexer import parallel
from indexer.headings.training.corpus import Corpus
from indexer.headings.training.hard_negatives import CARRIED
from indexer.headings.training.lsa import Floats, unit_rows
from indexer.headings.training.terms import TermKind

# All of these were chosen for micro-F on a split of the training citations, one at a time.
KIND_WEIGHTS = {TermKind.PAIR: 0.6, TermKind.NAME: 0.5, TermKind.AGE: 1.5, TermKind.PERIOD: 1.5, TermKind.JOURNAL: 0.7}
SOFTNESS = 0.35  # 1 / 2C
BIAS_FREEDOM = 0.1  # how freely the bias moves, where an ordinary SVM has 1
BASE_FREEDOM, TYPICAL_FREEDOM = 0.3, 5  # the same for a term, and what is added for one in all of a label's citations
_TYPICAL_RIGHT, _TYPICAL_WRONG = 3000, 500  # citations enough to tell which terms are typical
_FEWEST_WEIGHTS, _MOST_WEIGHTS = 180, 3000
_WEIGHTS_FACTOR, _WEIGHTS_EXPONENT = (
    45,
    0.6,
)  # a label with 10 citations keeps about 180 weights, and one with 100 about 700
_WEIGHTS_IN_ROW = 700  # more would be stored apart from the label's row, and take three times as long to read
_COMMON_LABEL, _COMMON_SHARE = 4000, 0.02  # a label with this number and share of citations keeps _MOST_WEIGHTS
FIRST_EPOCHS, LAST_EPOCHS = 6, 4  # the second fit starts from the first
_ENTRIES = 1 << 20  # of a matrix at a time, where all at once would double its memory
_GROUP = 250  # labels in a task


class Classifiers(NamedTuple):
    weights: sparse.csr_array  # labels by terms
    biases: Floats


def weights_to_keep(positives: int, common_from: float) -> int:
    """Suggesting spends much of its time reading them, and a rare label has few that matter."""
    if positives >= common_from:
        return _MOST_WEIGHTS
    return int(np.clip(_WEIGHTS_FACTOR * positives**_WEIGHTS_EXPONENT, _FEWEST_WEIGHTS, _WEIGHTS_IN_ROW))


def term_weights(corpus: Corpus) -> Floats:
    weights = np.log((len(corpus.pmids) + 2) / (corpus.terms.documents + 1)).astype(np.float32)
    for kind, weight in KIND_WEIGHTS.items():
        weights[corpus.terms.kinds == kind] *= weight
    return weights


def weighted(counts: sparse.csr_array, weights: Floats) -> sparse.csr_array:
    """The citations' features: what medline._encode gives for one text. They share the indices of `counts`."""
    values = np.log(counts.data, dtype=np.float32)
    values += 1
    features = sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)
    for start in range(0, len(values), _ENTRIES):
        values[start : start + _ENTRIES] *= weights[counts.indices[start : start + _ENTRIES]]
    return unit_rows(features)


class Trainer:
    """Each fit takes the first so many citations, and starts from where the last one ended."""

    def __init__(self, features: sparse.csr_array, plausible: sparse.csr_array) -> None:
        self._features, self._seen, by_label = features, 0, plausible.tocsc()
        groups = (by_label[:, at : at + _GROUP] for at in range(0, by_label.shape[1], _GROUP))
        self._groups = [(group, np.zeros(group.nnz, np.float32)) for group in groups]
        # A weight matters as much as its size and the use of its term.
        self._reach = np.zeros(features.shape[1], np.float32)
        for start in range(0, features.nnz, _ENTRIES):
            span = slice(start, start + _ENTRIES)
            np.add.at(self._reach, features.indices[span], features.data[span] ** 2)
        self._reach **= 0.25

    def fit(self, known: int, epochs: int) -> Classifiers:
        fitted = list(
            parallel.on_cluster_or_threads(
                partial(_fit_group, self._features, self._reach, self._seen, known, epochs), self._groups
            )
        )
        self._groups = [(group, duals) for (group, _), (_, duals) in zip(self._groups, fitted, strict=True)]
        self._seen = known
        weights, biases = zip(*(part for part, _ in fitted), strict=True)
        return Classifiers(sparse.vstack(weights, format="csr"), np.concatenate(biases))


def _fit_group(
    features: sparse.csr_array,
    reach: Floats,
    seen: int,
    known: int,
    epochs: int,
    state: tuple[sparse.csc_array, Floats],
) -> tuple[Classifiers, Floats]:
    """`state` has a column of candidates for each label, and their dual variables, which are returned anew."""
    group, duals = state[0], state[1].copy()
    scratch = np.zeros((features.shape[1], 2), np.float32)
    biases = np.full(group.shape[1], -1, np.float32)
    terms, weights = [np.empty(0, np.int32)] * len(biases), [np.empty(0, np.float32)] * len(biases)
    for label, (start, stop) in enumerate(pairwise(group.indptr.tolist())):
        span = slice(start, start + np.searchsorted(group.indices[start:stop], known))
        rows, signs = (
            group.indices[span].astype(np.int32),
            np.where(group.data[span] == CARRIED, 1, -1).astype(np.float32),
        )
        if positives := int(np.count_nonzero(signs > 0)):
            used, values, biases[label] = _svm(
                features.indptr, features.indices, features.data, rows, signs, duals[span], seen, epochs, scratch
            )
            size = weights_to_keep(positives, max(_COMMON_LABEL, _COMMON_SHARE * known))
            kept = (
                np.argpartition(np.abs(values) * reach[used], -size)[-size:]
                if len(used) > size
                else np.arange(len(used))
            )
            terms[label], weights[label] = used[kept], values[kept]
    parts = np.concatenate(weights), np.concatenate(terms), np.cumsum([0, *map(len, terms)])
    return Classifiers(sparse.csr_array(parts, (len(biases), features.shape[1])).sorted_indices(), biases), duals


@numba.njit(cache=True, nogil=True, fastmath=True)
def _svm(
    starts: Any, terms: Any, values: Any, rows: Any, signs: Any, duals: Any, seen: int, epochs: int, scratch: Any
) -> Any:
    """Dual coordinate descent on the squared hinge loss. Rows come in random order; `scratch` is zero before and after.

    Unlike scikit-learn's, it copies no rows, and lets the weights of the label's typical terms grow more freely.
    """
    weights, typical = scratch[:, 0], scratch[:, 1]
    _find_typical(starts, terms, rows, signs, typical)
    norms, changed, bias = np.zeros(len(rows), np.float32), duals > 0, 0.0
    np.random.seed(len(rows))
    for epoch in range(-1, epochs):  # the first round only turns the given duals into weights
        for at in np.random.permutation(len(rows)):  # a fixed order converges far more slowly
            is_new = epoch == 0 and rows[at] >= seen
            if duals[at] == 0 and not is_new and epoch != epochs - 1:  # one that is safely right is checked at the end
                continue
            span = range(np.uint64(starts[rows[at]]), np.uint64(starts[rows[at] + 1]))
            step = duals[at]
            if epoch >= 0:
                score = np.float32(0)
                for entry in span:
                    score += weights[np.uint32(terms[entry])] * values[entry]
                slope = signs[at] * (score + bias) - 1 + SOFTNESS * duals[at]
                if slope >= 0 and duals[at] == 0:
                    continue
                if norms[at] == 0:
                    for entry in span:
                        norms[at] += values[entry] ** 2 * _freedom(typical[np.uint32(terms[entry])])
                step = np.float32(max(-slope / (norms[at] + BIAS_FREEDOM + SOFTNESS), -duals[at]))
                duals[at], changed[at] = duals[at] + step, True
            step *= signs[at]
            bias += BIAS_FREEDOM * step
            for entry in span:
                term = np.uint32(terms[entry])
                weights[term] += step * values[entry] * _freedom(typical[term])
    used, found, count = np.empty(len(weights) + 1, np.int32), np.empty(len(weights) + 1, np.float32), 0
    for row in rows[changed | (signs > 0)]:
        for term in terms[starts[row] : starts[row + 1]]:
            used[count], found[count] = term, weights[term]
            count += weights[term] != 0
            weights[term] = typical[term] = 0
    return used[:count].copy(), found[:count].copy(), bias


@numba.njit(cache=True, nogil=True)
def _find_typical(starts: Any, terms: Any, rows: Any, signs: Any, typical: Any) -> None:
    """By how much each term's share of the right citations exceeds its share of (a sample of) the wrong ones."""
    right, wrong = rows[signs > 0][:_TYPICAL_RIGHT], rows[signs < 0][:_TYPICAL_WRONG]
    for row in right:
        for term in terms[starts[row] : starts[row + 1]]:
            typical[term] += 1 / len(right)
    for row in wrong:
        for term in terms[starts[row] : starts[row + 1]]:
            typical[term] = max(typical[term] - 1 / len(wrong), 0)


@numba.njit(cache=True, nogil=True, inline="always")
def _freedom(typical: Any) -> Any:
    return np.float32(BASE_FREEDOM) + np.float32(TYPICAL_FREEDOM) * typical
