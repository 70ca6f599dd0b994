"""TF-IDF and latent semantic analysis."""

from typing import NamedTuple

import numpy as np
from gensim.models.lsimodel import stochastic_svd
from gensim.models.tfidfmodel import df2idf
from numpy.typing import NDArray
from scipy import sparse

from indexer.errors import InputError
from indexer.headings.corpus import Corpus

MOST_TERMS = 150_000
Floats = NDArray[np.float32]


class Space(NamedTuple):
    """A text's vector is the sum of its words' vectors, scaled to length 1."""

    terms: list[str]
    term_vectors: Floats
    document_vectors: Floats  # zero for a citation with no known word


def fit(corpus: Corpus, dimensions: int, seed: int) -> Space:
    counts = corpus.counts()
    documents = counts.shape[0]
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    useful = np.flatnonzero(
        corpus.is_content & (frequency >= (2 if documents < 10_000 else 3)) & (frequency < documents)
    )
    if len(useful) < 2:
        raise InputError("the citations share too few words to learn from")
    kept = np.sort(useful[np.argsort(-frequency[useful], kind="stable")[:MOST_TERMS]])
    idf = df2idf(frequency[kept], documents).astype(np.float32)
    weighted = unit_rows(counts[:, kept] @ sparse.diags_array(idf))
    basis, _ = stochastic_svd(
        sparse.csc_matrix(weighted.T),
        rank=min(dimensions, *weighted.shape),
        num_terms=len(kept),
        extra_dims=50,
        power_iters=2,
        dtype=np.float32,
        random_seed=seed,
    )
    return Space([corpus.vocabulary[word] for word in kept], basis * idf[:, None], unit_rows(weighted @ basis))


def unit_rows(matrix: sparse.csr_array | Floats) -> sparse.csr_array | Floats:
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    return sparse.diags_array(1 / np.maximum(lengths, np.float32(1e-12))) @ matrix
