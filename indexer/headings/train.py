"""Training: from stored citations to a new current model."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from psycopg import sql

from indexer import parallel, progress
from indexer.db import partitions
from indexer.db.connection import Database, Lock
from indexer.db.copy import table
from indexer.db.vectors import halfvecs, vectors
from indexer.errors import InputError
from indexer.headings import classifiers, corpus, fusion, lsa, profiles, refresh, rivals, store
from indexer.headings.settings import Training

FUSION_CITATIONS = 6000


@dataclass(frozen=True)
class Trained:
    model: int
    documents: int
    held_out: int


def train(database: Database, training: Training) -> Trained:
    with database.locked(Lock.MODEL) as connection:
        partitions.drop_unused(connection, store.MODELS)
        pmids, held_out = corpus.choose(database, training)
        draft = store.Draft(database, training)
        draft.add("_held_out", {"pmid": held_out})
        sample = corpus.read(database, pmids, training)
        # Fusion must see how the rest does on new texts. Then the classifiers learn from those texts too.
        total = len(sample.pmids)
        known = total - min(FUSION_CITATIONS, total // 4)
        with progress.step("Fitting LSA"):
            words = lsa.of_words(sample, training.dimensions, training.seed)
            topics = lsa.of_topics(sample, known, training.dimensions, training.seed)
            term_weights, features = classifiers.weigh(sample)
        with progress.step("Indexing neighbours"):
            draft.describe(total, words.term_vectors.shape[1], topics.term_vectors.shape[1], len(sample.keys), sample.era_starts)
            _add_terms(draft, sample, term_weights, words, topics)
            _add_pools(draft, profiles.examples(sample, features, topics.document_vectors), sample, words, topics)
        with progress.step("Finding rival headings"):
            trainer = classifiers.Trainer(features, rivals.candidates(sample, topics.document_vectors))

        def learn_labels(citations: int, epochs: int) -> None:
            with progress.step(f"Training classifiers on {citations:,} citations"):
                fitted = trainer.fit(citations, epochs)
                draft.add("_label", profiles.labels(sample, citations, fitted, topics.document_vectors))
                draft.add("_journal", profiles.journals(sample, citations))

        learn_labels(known, epochs=5)
        _add_networks(draft, fusion.gather(draft, sample, known), training.seed)
        learn_labels(total, epochs=4)
        _fold_in_the_rest(draft, words.term_vectors.shape[1])
        draft.publish()
    refresh.refresh(database)
    return Trained(draft.id, total, len(held_out))


def _add_terms(draft: store.Draft, sample: corpus.Corpus, weights: lsa.Floats, words: lsa.Space, topics: lsa.Space) -> None:
    places = range(len(sample.keys))
    columns: partitions.Columns = {"key": sample.keys.tolist(), "feature": range(1, len(places) + 1), "weight": weights.tolist()}
    for name, space in ("topic", topics), ("embedding", words):
        columns[name] = map(dict(zip(space.terms.tolist(), vectors(space.term_vectors), strict=True)).get, places)
    draft.add("_term", columns)


def _add_pools(draft: store.Draft, examples: partitions.Columns, sample: corpus.Corpus, words: lsa.Space, topics: lsa.Space) -> None:
    """The citations that vote on headings: for the ranked method, and for the paper's."""
    pool = draft.partition("_example")
    pool.write(examples)
    store.attach_vectors(pool, topics.term_vectors.shape[1])
    placed = words.document_vectors.any(axis=1)
    pool = draft.partition("_document_vector", shard=0)
    pool.write({"pmid": np.array(sample.pmids)[placed].tolist(), "embedding": halfvecs(words.document_vectors[placed])})
    store.attach_vectors(pool, words.term_vectors.shape[1])


def _add_networks(draft: store.Draft, lessons: dict[str, fusion.Lessons], seed: int) -> None:
    with progress.step("Fitting fusion"):
        networks = fusion.fit_all(lessons, seed)
    fallback = networks.get("heading") or networks.get("title")  # a corpus may have only titles
    if fallback is None:
        raise InputError("the citations share too few words and headings to learn from")
    part = draft.partition("_network")
    for purpose, (units, output, threshold) in ({"heading": fallback, "title": fallback} | networks).items():
        draft.database.rows(
            sql.SQL("INSERT INTO {} (name, units, output, threshold) VALUES (%s, %s, %s, %s)").format(table(part.name)),
            [purpose, [str(unit) for unit in units.tolist()], str(output.tolist()), threshold],
        )
    part.attach("name")


def _fold_in_the_rest(draft: store.Draft, dimensions: int) -> None:
    """Give a vector to each citation outside the pool, a shard at a time."""
    for shard in range(1, draft.shards + 1):
        part = draft.partition("_document_vector", shard)
        insert = sql.SQL(
            """INSERT INTO {} (pmid, embedding)
               SELECT * FROM (SELECT pmid, medline._fold({}, medline._words(concat_ws(' ', title, abstract))) AS vector
                              FROM medline._citation WHERE pmid = ANY(%b::bigint[]) OFFSET 0) folded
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
            store.attach_vectors(part, dimensions)
