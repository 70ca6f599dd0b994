"""TF-IDF and latent semantic analysis."""

from typing import Any, NamedTuple

import numpy as np
from gensim.models.lsimodel import stochastic_svd
from gensim.models.tfidfmodel import df2idf
from numpy.typing import NDArray
from scipy import sparse

from indexer.errors import InputError
from indexer.headings.corpus import Corpus

MOST_WORDS = 100_000
Floats = NDArray[np.float32]


class Space(NamedTuple):
    """A text's vector is the sum of its words' vectors, scaled to length 1."""

    words: NDArray[np.intp]  # their places among the corpus's terms
    word_vectors: Floats
    document_vectors: Floats  # zero for a citation with no known word


def fit(corpus: Corpus, dimensions: int, seed: int) -> Space:
    documents = len(corpus.pmids)
    frequency = document_frequency(corpus.counts)
    useful = np.flatnonzero(corpus.is_content & (frequency < documents))
    if len(useful) < 2:
        raise InputError("the citations share too few words to learn from")
    words = np.sort(useful[np.argsort(-frequency[useful], kind="stable")[:MOST_WORDS]])
    idf = df2idf(frequency[words], documents).astype(np.float32)
    weighted = unit_rows(corpus.counts[:, words] @ sparse.diags_array(idf))
    basis, _ = stochastic_svd(
        sparse.csc_matrix(weighted.T),
        rank=min(dimensions, *weighted.shape),
        num_terms=len(words),
        extra_dims=40,
        power_iters=2,
        dtype=np.float32,
        random_seed=seed,
    )
    return Space(words, basis * idf[:, None], unit_rows(weighted @ basis))


def document_frequency(matrix: sparse.csr_array) -> NDArray[np.intp]:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def unit_rows(matrix: Any) -> Any:
    """A dense or sparse matrix with each row scaled to length 1."""
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    return sparse.diags_array(1 / np.maximum(lengths, np.float32(1e-12))) @ matrix
