"""For which citations each label is a plausible candidate. Its classifier needs to tell only those apart."""

from typing import Any

import numba
import numpy as np
from scipy import sparse

from indexer import parallel
from indexer.headings.training import lsa
from indexer.headings.training.corpus import Corpus, Rows
from indexer.headings.training.lsa import Floats

CARRIED = 2  # and 1 for a hard negative
# About as a suggestion finds its candidates, so that a classifier has met the kind of text that it will be asked about.
_NEIGHBOURS, _FEWEST_VOTES = 30, 0.025
_SHARPNESS = 6  # as in medline._weighted
_LEAST_SIMILARITY = 1e-3  # as in medline._passage_of
_ROWS = 256  # whose similarities are worked out at once


def candidates(corpus: Corpus, topics: lsa.Space) -> sparse.csr_array:
    """Citations by labels: CARRIED where a citation carries the label, 1 where it only names it or its neighbours carry it.

    Neighbours are sought within blocks, so that the time grows with the corpus and not with its square.
    """
    blocks = lsa.blocks(np.arange(len(corpus.pmids)))
    return sparse.vstack([_in_block(corpus, rows, topics.document_vectors(rows)) for rows in blocks], format="csr")


def _in_block(corpus: Corpus, rows: Rows, vectors: Floats) -> sparse.csr_array:
    carried = corpus.carried[rows]
    is_candidate = (_votes(vectors, carried) > _FEWEST_VOTES) + (corpus.named[rows] > 0)
    plausible = is_candidate.astype(np.int8).maximum(CARRIED * carried)
    qualifiers = sparse.diags_array(corpus.flagged[rows], dtype=np.int8) @ plausible[:, corpus.descriptors :]
    return sparse.hstack([plausible[:, : corpus.descriptors], qualifiers], format="csr")


def _votes(vectors: Floats, carried: sparse.csr_array) -> sparse.csr_array:
    count = min(_NEIGHBOURS, len(vectors) - 1)
    parts = list(
        parallel.in_threads(
            lambda at: _largest(vectors[at : at + _ROWS] @ vectors.T, at, count), range(0, len(vectors), _ROWS)
        )
    )
    places, similarities = map(np.vstack, zip(*parts, strict=True))
    weights = similarities.clip(_LEAST_SIMILARITY) ** _SHARPNESS
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(len(places) + 1, dtype=np.int32) * count
    return sparse.csr_array((weights.ravel(), places.ravel(), starts), (len(places),) * 2) @ carried


@numba.njit(cache=True, nogil=True)
def _largest(similarities: Any, first_row: int, count: int) -> Any:
    """The places and values of each row's largest entries, leaving out the diagonal."""
    places = np.zeros((len(similarities), count), np.int32)
    values = np.full((len(similarities), count), -2, np.float32)  # below any cosine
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
