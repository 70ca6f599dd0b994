"""The paper's part of a model: LSA vectors for words and citations. `similar_documents` uses it too."""

from functools import partial

import numpy as np
from psycopg import sql

from indexer import parallel, progress
from indexer.db.copy import table
from indexer.db.vectors import halfvecs, vectors
from indexer.headings.settings import Training
from indexer.headings.training import lsa, store
from indexer.headings.training.corpus import Corpus, Rows


def add_space(draft: store.Draft, corpus: Corpus, rows: Rows, training: Training) -> int:
    """Store the words, and the pool of citations that vote. Returns the number of dimensions."""
    space = lsa.of_words(corpus, rows, training.dimensions, training.seed)
    draft.add("_word", {"key": corpus.terms.keys[space.terms].tolist(), "embedding": vectors(space.term_vectors)})
    dimensions = space.term_vectors.shape[1]
    pool = draft.partition("_document_vector", shard=0)
    for block in lsa.blocks(np.arange(len(rows))):
        directions = space.document_vectors(block)
        placed = directions.any(axis=1)
        pool.write({"pmid": corpus.pmids[rows[block][placed]].tolist(), "embedding": halfvecs(directions[placed])})
    store.attach_vectors(pool, f"(embedding::halfvec({dimensions}))")
    draft.describe(dimensions=dimensions)
    return int(dimensions)


def fold_in_the_rest(draft: store.Draft, dimensions: int) -> None:
    """Give a vector to each citation outside the pool, a shard at a time."""
    for shard in range(1, draft.shards + 1):
        part = draft.partition("_document_vector", shard)
        insert = sql.SQL(
            """INSERT INTO {} (pmid, embedding)
               SELECT * FROM (SELECT pmid, medline._fold({}, medline._words(concat_ws(' ', title, abstract))) AS vector
                              FROM medline._abridged WHERE pmid = ANY(%b::bigint[]) OFFSET 0) folded
               WHERE vector IS NOT NULL"""
        ).format(table(part.name), draft.id)
        [[pmids]] = draft.database.rows(
            """SELECT ARRAY(SELECT pmid FROM medline._citation WHERE 1 + pmid %% %s = %s
                            EXCEPT SELECT pmid FROM medline._example WHERE model_id = %s ORDER BY 1)""",
            [draft.shards, shard, draft.id],
        )
        with progress.step(f"Folding in other citations, part {shard} of {draft.shards}", len(pmids)) as advance:
            batches = ([batch] for batch in parallel.batched(pmids, 500))
            for done, _ in enumerate(parallel.in_threads(partial(draft.database.rows, insert), batches), 1):
                advance(500 * done)
            store.attach_vectors(part, f"(embedding::halfvec({dimensions}))")
