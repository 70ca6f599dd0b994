"""Training: from stored citations to a new current model."""

from dataclasses import dataclass

from psycopg import sql
from scipy import sparse
from threadpoolctl import threadpool_limits

from indexer import parallel, progress
from indexer.db import partitions, recipes
from indexer.db.connection import Database, Lock
from indexer.db.copy import table
from indexer.db.recipes import Part
from indexer.errors import InputError
from indexer.headings.serving import refresh
from indexer.headings.settings import Training
from indexer.headings.training import classifiers, corpus, fusion, hard_negatives, lsa, paper, profiles, store
from indexer.headings.training.embedding import Embedding
from indexer.headings.training.fusion import Purpose
from indexer.parallel.executors import Threads

FUSION_CITATIONS = 6000  # or a quarter of all; asking for their evidence is a fifth of the time of training
_FIRST_EPOCHS, _LAST_EPOCHS = 6, 4  # of the classifiers; the second fit starts from the first


@dataclass(frozen=True)
class Trained:
    model: int
    documents: int
    held_out: int


def train(database: Database, training: Training) -> Trained:
    # Parts that need not wait for each other run side by side, and BLAS's idle threads would only spin.
    with (
        database.locked(Lock.MODEL) as connection,
        Threads(2) as beside,
        threadpool_limits(max(parallel.cores() // 2, 1)),
    ):
        recipes.require(connection, Part.NAMES)
        partitions.drop_unused(connection, store.MODELS)
        pmids, held_out = corpus.choose(database, training)
        draft = store.Draft(database, training)
        draft.add("_held_out", {"pmid": held_out})
        sample = corpus.read(database, pmids, training)
        draft.describe(documents=len(sample.pmids), terms=len(sample.keys), eras=sample.era_starts)
        dimensions = beside.submit(paper.add_space, draft, sample, training)
        _add_ranked_method(draft, sample, training, beside)
        paper.fold_in_the_rest(draft, dimensions.result())
        draft.publish()
    refresh.refresh(database)
    return Trained(draft.id, len(sample.pmids), len(held_out))


def _add_ranked_method(draft: store.Draft, sample: corpus.Corpus, training: Training, beside: Threads) -> None:
    # Fusion must see how the rest does on new texts. Then the classifiers learn from those texts too.
    total = len(sample.pmids)
    known = total - min(FUSION_CITATIONS, total // 4)
    with progress.step("Fitting LSA"):
        topics = lsa.of_topics(sample, known, training.dimensions, training.seed)
        weights, features = classifiers.weigh(sample)
    with progress.step("Finding hard negatives"):
        plausible = hard_negatives.candidates(sample, topics.document_vectors)
    tuning = beside.submit(Embedding, sample, topics, plausible, known, training.seed)
    pool = beside.submit(lambda: _add_pool(draft, sample, features, tuning.result().space))
    trainer = classifiers.Trainer(features, plausible)

    def learn_labels(citations: int, epochs: int) -> classifiers.Classifiers:
        with progress.step(f"Training classifiers on {citations:,} citations"):
            fitted = trainer.fit(citations, epochs)
            draft.add("_label", profiles.labels(draft.database, sample, citations, fitted, weights, tuning.result()))
            draft.add("_journal", profiles.journals(sample, citations))
        return fitted

    fitted = learn_labels(known, _FIRST_EPOCHS)
    with progress.step("Storing terms and neighbours"):
        draft.add("_term", profiles.terms(sample, weights, tuning.result().space, fitted))
        pool.result()
    networks = beside.submit(_add_networks, draft, fusion.gather(draft, sample, known), training.seed)
    tuning.result().learn_the_rest(known)
    learn_labels(total, _LAST_EPOCHS)
    with progress.step("Fitting fusion"):
        networks.result()


def _add_pool(draft: store.Draft, sample: corpus.Corpus, features: sparse.csr_array, topics: lsa.Space) -> None:
    pool = draft.partition("_example")
    pool.write(profiles.examples(sample, features, topics.document_vectors))
    store.attach_vectors(pool, "embedding")


def _add_networks(draft: store.Draft, sets: dict[Purpose, fusion.TrainingSet], seed: int) -> None:
    networks = fusion.fit_all(sets, seed)
    fallback = networks.get(Purpose.HEADING) or networks.get(Purpose.TITLE)  # a corpus may have only titles
    if fallback is None:
        raise InputError("the citations share too few words and headings to learn from")
    part = draft.partition("_network")
    for purpose, (units, output, threshold) in (
        {Purpose.HEADING: fallback, Purpose.TITLE: fallback} | networks
    ).items():
        draft.database.rows(
            sql.SQL("INSERT INTO {} (name, units, output, threshold) VALUES (%s, %s, %s, %s)").format(table(part.name)),
            [purpose.value, [str(unit) for unit in units.tolist()], str(output.tolist()), threshold],
        )
    part.attach(primary_key="name")
