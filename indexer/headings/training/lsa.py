"""Latent semantic analysis: Adams and Bedrick's space of words, and the ranked method's, which headings help to shape."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from indexer.errors import InputError
from indexer.headings.training.corpus import Corpus, Rows
from indexer.headings.training.terms import TermKind

MOST_WORDS = 100_000  # in a space; each takes a vector in the database
TOPICS = 200  # the width of medline._example.embedding
# For each count of a term, as in medline._encode, which can add vectors but not scale them.
_COPIES = np.digitize(np.arange(256), [1, 2, 5]).astype(np.uint8)
_WORDS_SAMPLE = 60_000  # citations enough to fix the directions of a space
_TOPICS_SAMPLE = 15_000  # this space is only a start, and is tuned on all citations; three times as many gained nothing
_BLOCK = 12_500  # citations
_EXTRA_DIMENSIONS, _POWER_ITERATIONS = 10, 1  # of the randomised SVD; 40 and 2 took twice as long, and gained nothing
Floats = NDArray[np.float32]


class Space(NamedTuple):
    """A text's vector is the sum of its terms' vectors, scaled to length 1."""

    terms: NDArray[np.intp]  # their places among the corpus's terms
    term_vectors: Floats
    counts: sparse.csr_array  # how many times each citation adds each of those vectors

    def document_vectors(self, rows: Rows) -> Floats:
        """Zero for a citation with no known term."""
        vectors: Floats = unit_rows(self.counts[rows] @ self.term_vectors)
        return vectors


def blocks(rows: Rows) -> list[Rows]:
    """Parts of about equal size, whose vectors take little memory."""
    return np.array_split(rows, max(math.ceil(len(rows) / _BLOCK), 1))


def of_words(corpus: Corpus, rows: Rows, dimensions: int, seed: int) -> Space:
    """Its citations are only those of `rows`."""
    words, idf = _commonest(corpus, corpus.is_content)
    counts = corpus.counts[rows][:, words]
    basis, _ = _svd(unit_rows(counts[:_WORDS_SAMPLE] @ sparse.diags_array(idf)), dimensions, seed)
    return Space(words, basis * idf[:, None], counts)


def of_topics(corpus: Corpus, known: int, dimensions: int, seed: int) -> Space:
    """The headings of the first `known` citations are extra columns, which draws together what is indexed alike."""
    terms, idf = _commonest(
        corpus, corpus.is_content | np.isin(corpus.terms.kinds, [TermKind.TITLE_WORD, TermKind.WHOLE_NAME])
    )
    counts = corpus.counts[:, terms]
    counts.data = _COPIES[counts.data]
    known = min(known, _TOPICS_SAMPLE)
    weighted = unit_rows(counts[:known] @ sparse.diags_array(idf))
    carried = corpus.carried[:known, : corpus.descriptors]
    used = document_frequency(carried)
    headings = unit_rows(carried[:, used > 0] @ sparse.diags_array(np.log1p(known / used[used > 0], dtype=np.float32)))
    basis, strengths = _svd(sparse.hstack([weighted, headings]), min(dimensions, TOPICS), seed)
    basis = basis[: len(terms)] / np.sqrt(strengths + 1e-3 * strengths[0], dtype=np.float32)
    basis = np.pad(basis, [(0, 0), (0, TOPICS - len(strengths))])
    return Space(terms, basis * idf[:, None], counts)


def _commonest(corpus: Corpus, eligible: NDArray[np.bool_]) -> tuple[NDArray[np.intp], Floats]:
    """The places of the terms that a space is made of, and their IDF."""
    documents, frequency = len(corpus.pmids), corpus.terms.documents
    terms = np.flatnonzero(eligible & (frequency < documents))[:MOST_WORDS]
    if len(terms) < 2:
        raise InputError("the citations share too few words to learn from")
    return terms, np.log2(documents / frequency[terms], dtype=np.float32)


def _svd(matrix: sparse.csr_array, dimensions: int, seed: int) -> tuple[Floats, Floats]:
    """The directions of a matrix's rows, as columns, and their singular values."""
    rank = min(dimensions, *matrix.shape)
    _, strengths, directions = randomized_svd(
        matrix, rank, n_oversamples=_EXTRA_DIMENSIONS, n_iter=_POWER_ITERATIONS, transpose=False, random_state=seed
    )
    return directions.T, strengths


def document_frequency(matrix: sparse.csr_array) -> NDArray[np.intp]:
    counts = np.zeros(matrix.shape[1], np.intp)
    np.add.at(counts, matrix.indices, 1)  # bincount would copy the indices
    return counts


def unit_rows(matrix: Any) -> Any:
    """Scales each row of a dense or sparse matrix to length 1, in place."""
    return normalize(matrix, copy=False)
