"""Training: from stored citations to a new current model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from indexer import parallel, progress
from indexer.db import partitions, recipes
from indexer.db.connection import Database, Lock
from indexer.db.recipes import Part
from indexer.errors import InputError
from indexer.headings.serving import refresh
from indexer.headings.settings import Training
from indexer.headings.training import (
    classifiers,
    corpus,
    fusion,
    hard_negatives,
    lsa,
    paper,
    profiles,
    publication_types,
    sampling,
    sizing,
    store,
)
from indexer.headings.training.corpus import Corpus, Rows
from indexer.headings.training.embedding import Embedding
from indexer.headings.training.fusion import Purpose
from indexer.parallel.executors import Threads


@dataclass(frozen=True)
class Trained:
    model: int
    documents: int
    held_out: int


def train(database: Database, training: Training) -> Trained:
    # Parts that need not wait for each other run side by side, and BLAS's idle threads would only spin.
    with (
        database.locked(Lock.MODEL) as connection,
        Threads(2) as background,
        threadpool_limits(max(parallel.cores() // 2, 1)),
    ):
        recipes.require(connection, Part.NAMES)
        partitions.drop_unused(connection, store.MODELS)
        sample = sampling.choose(database, training, training.sample or sizing.largest_sample(sizing.machine_memory()))
        [[stored, indexed]] = database.rows("SELECT documents, indexed_documents FROM medline.status")
        progress.log.info(sizing.announcement(sample, training, stored, unindexed=stored - indexed))
        draft = store.Draft(database, training, pool=len(sample.pool))
        draft.add("_held_out", {"pmid": sample.held_out.tolist()})
        citations = corpus.read(database, sample.in_learning_order(training.seed), training)
        draft.describe(documents=len(citations.pmids), terms=len(citations.terms), eras=citations.era_starts)
        pool = np.flatnonzero(np.isin(citations.pmids, sample.pool))
        known = len(citations.pmids) - len(sample.calibrating)
        paper_space = background.submit(paper.add_space, draft, citations, pool, training)
        measured = _add_ranked_method(draft, citations, known, pool, training, background)
        draft.describe(provenance={"learned_from": _description(citations, sample), "measured": measured})
        paper_space.result()
        del citations  # folding in a whole mirror takes hours, and the server can use the memory
        draft.fold_in_the_rest()
        draft.publish()
    refresh.refresh(database)
    return Trained(draft.id, known + len(sample.calibrating), len(sample.held_out))


def _add_ranked_method(
    draft: store.Draft, citations: Corpus, known: int, pool: Rows, training: Training, background: Threads
) -> dict[str, Any]:
    """Fusion must see how the rest does on new texts: those after the first `known`. Then the classifiers learn those too.

    Returns how well fusion did on them.
    """
    with progress.step("Fitting LSA"):
        topics = lsa.of_topics(citations, known, training.dimensions, training.seed)
    with progress.step("Finding hard negatives"):
        plausible = hard_negatives.candidates(citations, topics)
    weights = classifiers.term_weights(citations)
    features = classifiers.weighted(citations.counts, weights)
    tuning = background.submit(Embedding, citations, topics, plausible, known, training.seed)
    pooling = background.submit(lambda: _add_pool(draft, citations, pool, features, tuning.result().space))
    trainer = classifiers.Trainer(features, plausible)

    def learn_labels(first: int, epochs: int) -> classifiers.Classifiers:
        with progress.step(f"Training classifiers on {first:,} citations"):
            fitted = trainer.fit(first, epochs)
            draft.add("_label", profiles.labels(draft.database, citations, first, fitted, weights, tuning.result()))
            draft.add("_journal", profiles.journals(citations, first))
        return fitted

    fitted = learn_labels(known, classifiers.FIRST_EPOCHS)
    with progress.step("Storing terms and neighbours"):
        draft.add("_term", profiles.terms(citations, weights, tuning.result().space, fitted))
        pooling.result()
    sets = fusion.gather(draft, citations, known)
    learned = citations.pmids
    if typed := publication_types.read(draft, training, citations, weights, features):
        sets[Purpose.PUBLICATION_TYPE] = publication_types.learn(draft, typed)
        learned = np.union1d(learned, typed.pmids)
    fitting = background.submit(_add_networks, draft, sets, training.seed)
    tuning.result().learn_the_rest(known)
    learn_labels(len(citations.pmids), classifiers.LAST_EPOCHS)
    draft.add("_learned", {"pmid": map(int, np.sort(learned))})
    with progress.step("Fitting fusion"):
        return fitting.result()


def _add_pool(draft: store.Draft, citations: Corpus, rows: Rows, features: sparse.csr_array, topics: lsa.Space) -> None:
    part = draft.partition("_example")
    for block in lsa.blocks(rows):
        part.write(profiles.examples(citations, block, features, topics))
    draft.attach(part)


def _add_networks(draft: store.Draft, sets: dict[Purpose, fusion.TrainingSet], seed: int) -> dict[str, Any]:
    networks = fusion.fit_all(sets, seed)
    main = Purpose.HEADING if Purpose.HEADING in networks else Purpose.TITLE  # a corpus may have only titles
    if main not in networks:
        raise InputError("the citations share too few words and headings to learn from")
    draft.add_networks({Purpose.HEADING: networks[main], Purpose.TITLE: networks[main]} | networks)
    return {
        "on": "the citations that calibrated it",
        "citations": len(sets[main].wanted),
        "micro_f": round(fusion.best_f(sets[main], networks[main]), 3),
    }


def _description(citations: Corpus, sample: sampling.Sample) -> dict[str, int | None]:
    dated = citations.years[citations.years > 0]
    return {
        "citations": len(citations.pmids),
        "chosen_among": sample.eligible,
        "descriptors": int(np.count_nonzero(lsa.document_frequency(citations.carried)[: citations.descriptors])),
        "first_year": int(dated.min()) if len(dated) else None,
        "last_year": int(dated.max()) if len(dated) else None,
    }
