"""The LSA vectors of words and citations, for the method of Adams and Bedrick and for `similar_documents`."""

import numpy as np

from indexer.db.vectors import halfvecs, vectors
from indexer.headings.settings import Training
from indexer.headings.training import lsa, store
from indexer.headings.training.corpus import Corpus, Rows


def add_space(draft: store.Draft, corpus: Corpus, rows: Rows, training: Training) -> None:
    """Store the words, and the pool of citations that vote."""
    space = lsa.of_words(corpus, rows, training.dimensions, training.seed)
    draft.add("_word", {"key": corpus.terms.keys[space.terms].tolist(), "embedding": vectors(space.term_vectors)})
    draft.describe(dimensions=space.term_vectors.shape[1])
    pool = draft.partition("_document_vector", shard=0)
    for block in lsa.blocks(np.arange(len(rows))):
        directions = space.document_vectors(block)
        placed = directions.any(axis=1)
        pool.write({"pmid": corpus.pmids[rows[block][placed]].tolist(), "embedding": halfvecs(directions[placed])})
    draft.attach(pool)
