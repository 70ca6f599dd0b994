"""Training: from stored citations to a new current model."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from psycopg import sql

from indexer import parallel, progress
from indexer.db.connection import Database, Lock
from indexer.db.copy import table
from indexer.db.vectors import halfvecs, vectors
from indexer.errors import InputError
from indexer.headings import classifiers, corpus, fusion, lsa, profiles, store
from indexer.headings.settings import Training

FUSION_CITATIONS = 6000


@dataclass(frozen=True)
class Trained:
    model: int
    documents: int
    held_out: int


def train(database: Database, training: Training) -> Trained:
    with database.locked(Lock.MODEL) as connection:
        store.retire_models(connection)
        draft = store.Draft(database, training)
        pmids, held_out = corpus.choose(database, training)
        sample = corpus.read(database, pmids, training)
        with progress.step("Fitting LSA"):
            space = lsa.fit(sample, training.dimensions, training.seed)
            term_weights, features = classifiers.weigh(sample)
        with progress.step("Indexing neighbours"):
            draft.describe(len(sample.pmids), space.word_vectors.shape[1], len(sample.keys))
            draft.add("_held_out", {"pmid": held_out})
            draft.add("_example", profiles.examples(sample, features))
            _add_space(draft, sample, space, term_weights)
        with progress.step("Finding rival headings"):
            plausible = classifiers.candidates(sample, space.document_vectors)

        def learn_labels(known: int) -> None:
            with progress.step(f"Training classifiers on {known:,} citations"):
                fitted = classifiers.fit(features[:known], plausible[:known], training.seed)
                draft.add("_label", profiles.labels(sample, known, fitted))
                draft.add("_journal", profiles.journals(sample, known))

        # Fusion must see how the classifiers do on new texts. Then they learn from those texts too.
        known = len(sample.pmids) - min(FUSION_CITATIONS, len(sample.pmids) // 4)
        learn_labels(known)
        _add_networks(draft, fusion.gather(draft, sample, known), training.seed)
        learn_labels(len(sample.pmids))
        _fold_in_the_rest(draft)
        draft.publish()
    return Trained(draft.id, len(sample.pmids), len(held_out))


def _add_space(draft: store.Draft, sample: corpus.Corpus, space: lsa.Space, term_weights: lsa.Floats) -> None:
    embeddings = dict(zip(space.words.tolist(), vectors(space.word_vectors), strict=True))
    places = range(len(sample.keys))
    draft.add(
        "_term",
        {
            "key": sample.keys.tolist(),
            "feature": (place + 1 for place in places),
            "weight": term_weights.tolist(),
            "embedding": map(embeddings.get, places),
        },
    )
    known = space.document_vectors.any(axis=1)
    pool = {"pmid": np.array(sample.pmids)[known].tolist(), "embedding": halfvecs(space.document_vectors[known])}
    draft.add("_document_vector", pool, shard=0)


def _add_networks(draft: store.Draft, lessons: dict[str, fusion.Lessons], seed: int) -> None:
    with progress.step("Fitting fusion"):
        networks = {name: fusion.fit(lesson, seed) for name, lesson in lessons.items() if len(lesson.answers) > 1}
    fallback = networks.get("heading") or networks.get("title")  # a corpus may have only titles
    if fallback is None:
        raise InputError("the citations share too few words and headings to learn from")
    networks = {"heading": fallback, "title": fallback} | networks
    name = draft.create("_network")
    for purpose, (units, output, threshold) in networks.items():
        draft.database.rows(
            sql.SQL("INSERT INTO {} (name, units, output, threshold) VALUES (%s, %s, %s, %s)").format(table(name)),
            [purpose, [str(unit) for unit in units.tolist()], str(output.tolist()), threshold],
        )
    draft.attach("_network", "name")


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
                            EXCEPT SELECT pmid FROM medline._example WHERE model_id = %s ORDER BY 1)""",
            [draft.shards, shard, draft.id],
        )
        with progress.step(f"Folding in other citations, part {shard} of {draft.shards}", len(pmids)) as advance:
            batches = ([batch] for batch in parallel.batched(pmids, 500))
            for done, _ in enumerate(parallel.in_threads(partial(draft.database.rows, insert), batches), 1):
                advance(500 * done)
            draft.attach("_document_vector", "pmid", shard)
