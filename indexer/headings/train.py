"""Training: from stored citations to a new current model."""

from dataclasses import dataclass
from functools import partial

from psycopg import sql

from indexer import parallel, progress
from indexer.db.connection import Database, Lock
from indexer.db.copy import table
from indexer.db.vectors import halfvecs, vectors
from indexer.headings import corpus, lsa, store
from indexer.headings.settings import Training


@dataclass(frozen=True)
class Trained:
    model: int
    documents: int
    held_out: int


def train(database: Database, training: Training) -> Trained:
    with database.locked(Lock.TRAIN) as connection:
        store.retire_models(connection)
        pmids, held_out = corpus.choose(database, training)
        sample = corpus.read(database, pmids, training)
        with progress.step("Fitting LSA"):
            space = lsa.fit(sample, training.dimensions, training.seed)
        draft = store.Draft(database, training, len(sample.pmids), space.term_vectors.shape[1])
        with progress.step("Indexing neighbours"):
            draft.add("_held_out", {"pmid": held_out})
            draft.add("_label", {"ui": sample.uis, "documents": sample.labels.sum(axis=0).astype(int).tolist()})
            draft.add("_lsa_term", {"term": space.terms, "embedding": vectors(space.term_vectors)})
            known = space.document_vectors.any(axis=1)
            pool = {"pmid": sample.pmids[known].tolist(), "embedding": halfvecs(space.document_vectors[known])}
            draft.add("_document_vector", pool, shard=0)
        _fold_in_the_rest(draft)
        draft.publish()
    return Trained(draft.id, len(sample.pmids), len(held_out))


def _fold_in_the_rest(draft: store.Draft) -> None:
    """Give a vector to each citation outside the pool, a shard at a time."""
    for shard in range(1, draft.shards + 1):
        insert = sql.SQL(
            """INSERT INTO {} (pmid, embedding)
               SELECT * FROM (SELECT pmid, medline._fold({}, medline._words(concat_ws(' ', title, abstract))) AS vector
                              FROM medline._citation WHERE pmid = ANY(%b::bigint[]) OFFSET 0) folded
               WHERE vector IS NOT NULL"""
        ).format(table(draft.create("_document_vector", shard)), draft.id)
        [[pmids]] = draft.database.rows(
            """SELECT ARRAY(SELECT pmid FROM medline._citation WHERE 1 + pmid %% %s = %s
                            EXCEPT SELECT pmid FROM medline._document_vector WHERE model_id = %s AND shard = 0 ORDER BY 1)""",
            [draft.shards, shard, draft.id],
        )
        with progress.step(f"Folding in other citations, part {shard} of {draft.shards}", len(pmids)) as advance:
            batches = ([batch] for batch in parallel.batched(pmids, 500))
            for done, _ in enumerate(parallel.in_threads(partial(draft.database.rows, insert), batches), 1):
                advance(500 * done)
            draft.attach("_document_vector", "pmid", shard)
