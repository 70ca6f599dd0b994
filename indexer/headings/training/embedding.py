"""Tuning the space of topics, so that a citation's vector tells its headings from its hard negatives.

Each label has a vector and a bias, and is a logistic regression on the citation's vector. Gradient descent moves those
and the terms' vectors, starting from LSA.
"""

from typing import Any

import numba
import numpy as np
from scipy import sparse

from indexer.headings.training.corpus import Corpus, Rows
from indexer.headings.training.hard_negatives import CARRIED
from indexer.headings.training.lsa import Floats, Space, blocks, document_frequency, unit_rows

# The best of five settings that were tried, by the log loss of fusion on a split of the training citations.
_EPOCHS = 5
_TERM_RATE, _LABEL_RATE = 0.1, 0.015  # they fall to a quarter over the epochs
_DROPOUT = 0.5  # of a citation's terms, or the space would learn each citation by heart
_SHARPNESS = 8  # a cosine times this is a logit
FIRST_BIAS = -5.5
_LEAST_ERROR = 0.01  # worth a step
_SCALE_SAMPLE = 2000  # citations


class Embedding:
    def __init__(self, corpus: Corpus, start: Space, plausible: sparse.csr_array, known: int, seed: int) -> None:
        """Learns from the first `known` citations."""
        self._corpus, self._plausible, self._random = corpus, plausible, np.random.default_rng(seed)
        self._counts, some = start.counts, start.counts[:_SCALE_SAMPLE]
        usual_length = np.linalg.norm(some @ start.term_vectors, axis=1).mean()
        self._terms = np.ascontiguousarray(start.term_vectors / usual_length, np.float32)
        # A term moves as if its count were weighted by IDF, as in LSA.
        squared_idf = np.log((len(corpus.pmids) + 1) / corpus.terms.documents[start.terms]) ** 2
        self._term_rates = (_TERM_RATE * squared_idf / (some.power(2) @ squared_idf).mean()).astype(np.float32)
        self.label_vectors = self._centres(np.arange(known), start)
        self.label_biases = np.full(len(corpus.labels), FIRST_BIAS, np.float32)
        for epoch in range(_EPOCHS):
            self._descend(self._random.permutation(known), 1 - 0.9 * epoch / _EPOCHS, move_terms=True)
        self.space = start._replace(term_vectors=self._terms)

    def learn_the_rest(self, known: int) -> None:
        """Only the labels learn from the citations after `known`, since the neighbours are indexed by now."""
        rest = np.arange(known, len(self._corpus.pmids))
        is_new = document_frequency(self._corpus.carried[:known]) == 0
        self.label_vectors[is_new] += self._centres(rest, self.space)[is_new]
        self._descend(self._random.permutation(rest), 1, move_terms=False)

    def _centres(self, rows: Rows, space: Space) -> Floats:
        totals = sum(self._corpus.carried[block].T @ space.document_vectors(block) for block in blocks(rows))
        return np.ascontiguousarray(unit_rows(totals), np.float32)

    def _descend(self, rows: Any, pace: float, move_terms: bool) -> None:
        counts, plausible = ((matrix.indptr, matrix.indices, matrix.data) for matrix in (self._counts, self._plausible))
        term_rates = self._term_rates * np.float32(pace if move_terms else 0)
        weights = self._terms, self.label_vectors, self.label_biases
        _epoch(rows, counts, plausible, weights, term_rates, pace * _LABEL_RATE, int(self._random.integers(2**31)))


@numba.njit(cache=True, nogil=True, fastmath=True)
def _epoch(rows: Any, counts: Any, plausible: Any, weights: Any, term_rates: Any, label_rate: float, seed: int) -> None:
    (term_starts, terms, uses), (label_starts, labels, marks) = counts, plausible
    term_vectors, label_vectors, biases = weights
    dimensions = range(term_vectors.shape[1])
    vector, gradient = np.zeros(len(dimensions), np.float32), np.zeros(len(dimensions), np.float32)
    np.random.seed(seed)
    for row in rows:
        entries = np.arange(term_starts[row], term_starts[row + 1])
        entries = entries[np.random.random(len(entries)) > _DROPOUT]
        vector[:] = gradient[:] = 0
        for entry in entries:
            term, use = term_vectors[terms[entry]], np.float32(uses[entry])
            for at in dimensions:
                vector[at] += use * term[at]
        length = np.float32(np.sqrt((vector * vector).sum()))
        if length == 0:
            continue
        vector /= length
        for entry in range(label_starts[row], label_starts[row + 1]):
            label, cosine = label_vectors[labels[entry]], np.float32(0)
            for at in dimensions:
                cosine += label[at] * vector[at]
            error = np.float32(
                (marks[entry] == CARRIED) - 1 / (1 + np.exp(-_SHARPNESS * cosine - biases[labels[entry]]))
            )
            if abs(error) > _LEAST_ERROR:
                step = np.float32(label_rate * error)
                biases[labels[entry]] += 2 * step
                for at in dimensions:
                    gradient[at] += error * label[at]
                    label[at] += step * vector[at]
        gradient -= (gradient * vector).sum() * vector  # the vector keeps its length
        for entry in entries:
            term, step = term_vectors[terms[entry]], term_rates[terms[entry]] * np.float32(uses[entry]) / length
            for at in dimensions:
                term[at] += step * gradient[at]
