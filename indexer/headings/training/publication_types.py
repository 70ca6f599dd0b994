"""Learning publication types, with the classifiers and the kind of network that headings have.

They have a sample of their own, since a citation may have headings and no types, or types and no headings.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import parallel, progress
from indexer.db.copy import array_of
from indexer.db.partitions import Columns
from indexer.db.vectors import sparsevecs, unpack
from indexer.formats.publication_types import FROM_PUBLISHERS, is_suggested
from indexer.headings.settings import Training
from indexer.headings.training import classifiers, corpus, fusion
from indexer.headings.training.corpus import Corpus, Pmids
from indexer.headings.training.hard_negatives import CARRIED
from indexer.headings.training.lsa import Floats
from indexer.headings.training.store import Draft

MOST_CITATIONS = 50_000  # in which a type that one citation in a thousand has still has fifty examples
_CALIBRATING = 4000  # or a quarter of all
_FEWEST_EXAMPLES = 5  # of a type
_FEWEST_NEGATIVES, _NEGATIVES_FOR_AN_EXAMPLE = 5000, 30
_BATCH = 100  # citations in a query
_EVIDENCE = """
    SELECT e.* FROM medline._model m, unnest(%s::bigint[]) pmid, medline._packed_type_evidence(m, pmid) e WHERE m.id = %s"""


@dataclass(frozen=True)
class Typed:
    """Citations in a seeded random order, by types."""

    pmids: Pmids
    features: sparse.csr_array
    names: list[str]
    carried: NDArray[np.bool_]
    is_settled: NDArray[np.bool_]  # whether the citation would have the type if it deserved it


def read(
    draft: Draft, training: Training, sample: Corpus, term_weights: Floats, features: sparse.csr_array
) -> Typed | None:
    """None if no type has enough examples. `features` are those of the sample, which is not read again."""
    found = {
        pmid: (is_indexed, set(filter(is_suggested, names)))
        for pmid, is_indexed, names in draft.database.rows(
            "SELECT * FROM medline._typed(%(model)s, %(since)s, %(journals)s, %(seed)s, %(how_many)s)",
            training.filters() | {"model": draft.id, "how_many": MOST_CITATIONS},
        )
    }
    every_name, uses = np.unique([name for _, names in found.values() for name in names], return_counts=True)
    if not (names := every_name[uses >= _FEWEST_EXAMPLES].tolist()):
        return None
    wanted = np.fromiter(found, np.int64)
    in_sample = np.flatnonzero(np.isin(sample.pmids, wanted))
    pmids, parts = sample.pmids[in_sample].tolist(), [features[in_sample]]
    for rows, terms in corpus.read_terms(draft.database, np.setdiff1d(wanted, pmids)):
        pmids += [row.pmid for row in rows]
        parts.append(classifiers.weighted(terms.counts_in(sample.terms), term_weights))
    order = np.random.default_rng(training.seed).permutation(len(pmids))
    ordered = [found[pmids[row]] for row in order]
    return Typed(
        np.array(pmids)[order],
        sparse.vstack(parts, format="csr")[order],
        names,
        carried=np.array([[name in own for name in names] for _, own in ordered]),
        is_settled=np.array([[is_indexed or name in FROM_PUBLISHERS for name in names] for is_indexed, _ in ordered]),
    )


def learn(draft: Draft, typed: Typed) -> fusion.TrainingSet:
    """Store the classifiers. Returns what their network is to learn from."""
    total = len(typed.pmids)
    known = total - min(_CALIBRATING, total // 4)
    with progress.step(f"Learning publication types from {total:,} citations"):
        trainer = classifiers.Trainer(typed.features, _plausible(typed))
        draft.add("_publication_type", _rows(draft, typed, known, trainer.fit(known, classifiers.FIRST_EPOCHS)))
        examples = _gather(draft, typed, known)
        draft.add("_publication_type", _rows(draft, typed, total, trainer.fit(total, classifiers.LAST_EPOCHS)))
    return examples


def _plausible(typed: Typed) -> sparse.csr_array:
    """Every example of a type, and the first so many citations that surely lack it."""
    lacking = typed.is_settled & ~typed.carried
    wanted = np.maximum(_FEWEST_NEGATIVES, _NEGATIVES_FOR_AN_EXAMPLE * typed.carried.sum(axis=0))
    is_negative = lacking & (lacking.cumsum(axis=0) <= wanted)
    return sparse.csr_array(np.where(typed.carried, CARRIED, is_negative).astype(np.int8))


def _rows(draft: Draft, typed: Typed, known: int, fitted: classifiers.Classifiers) -> Columns:
    described = draft.database.rows(
        """SELECT medline._words(given), (SELECT min(ui) FROM medline.descriptor WHERE name = given)
           FROM unnest(%s::text[]) given""",
        [typed.names],
    )
    examples, settled = (typed.carried & typed.is_settled)[:known].sum(axis=0), typed.is_settled[:known].sum(axis=0)
    return {
        "name": typed.names,
        "words": [words for words, _ in described],
        "ui": [ui for _, ui in described],
        "documents": typed.carried[:known].sum(axis=0).tolist(),
        "share": ((examples + 1) / (settled + 2)).tolist(),
        "bias": fitted.biases.tolist(),
        "weights": sparsevecs(fitted.weights),
    }


def _gather(draft: Draft, typed: Typed, first: int) -> fusion.TrainingSet:
    """Put the citations from `first` on to the draft model, through the SQL that will serve it."""

    def fetch(rows: list[int]) -> list[tuple[int, Any]]:
        with draft.database.connection() as connection:
            answers = connection.execute(_EVIDENCE, [array_of(typed.pmids[rows].tolist()), draft.id], binary=True)
            return list(zip(rows, answers, strict=True))

    examples, places = fusion.TrainingSet(), {name: place for place, name in enumerate(typed.names)}
    for batch in parallel.in_threads(fetch, parallel.batched(range(first, len(typed.pmids)), _BATCH)):
        for row, (names, packed) in batch:
            settled = [at for at, name in enumerate(names) if typed.is_settled[row, places[name]]]
            candidates = [names[at] for at in settled]
            truth = {name for name in candidates if typed.carried[row, places[name]]}
            examples.add(unpack(packed)[settled], candidates, truth)
    return examples
