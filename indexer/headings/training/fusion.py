"""Fitting the networks that weigh the evidence, on citations that the classifiers have not seen."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from indexer import parallel, progress
from indexer.db import scripts
from indexer.db.vectors import unpack
from indexer.formats.kinds import Kind
from indexer.headings.training.corpus import Corpus
from indexer.headings.training.lsa import Floats
from indexer.headings.training.store import Draft, Network

# Fewer citations than for headings, to save time: these networks have less to learn.
_TITLES = 2500
_QUALIFIED = 1200
_BATCH = 50  # citations in a query
# Chosen for micro-F on a split of the training citations.
_STEPS = 4500
_STEPS_IN_EPOCH, _SMALLEST_BATCH, _LARGEST_BATCH = 100, 32, 1024
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 25
_LEARNING_RATE, _SETTLING_RATE, _SETTLING_EPOCHS = 0.01, 0.001, 2  # small last steps settle the calibration
_PENALTY, _MOST_PENALTY = 3000, 0.3  # on the weights: the first is divided by the number of candidates
_UNFAMILIAR_SHARE = 0.12  # of the citations; with a quarter, the cut-off was still too high for texts from other fields
_LEAST_SPREAD, _LEAST_RELATIVE_SPREAD = 1e-3, 0.1  # of a feature; the second is a share of its mean
_EVIDENCE = """
    SELECT e.* FROM medline._model m,
        unnest(%s::bigint[], %s::bool[], %s::bool[], %s::bool[], %s::bool[]) AS c (pmid, abstract, journal, year, qualifiers),
        medline._packed_evidence(m, pmid, abstract, journal, year, qualifiers) e
    WHERE m.id = %s"""


class Purpose(StrEnum):
    HEADING = "heading"
    TITLE = "title"  # headings, for a text that is only a title
    MAJOR = "major"
    QUALIFIER = "qualifier"
    PUBLICATION_TYPE = "publication type"


@dataclass
class TrainingSet:
    """Candidates' features with the right answers."""

    evidence: list[Floats] = field(default_factory=list)
    answers: list[bool] = field(default_factory=list)
    wanted: list[int] = field(default_factory=list)  # each text's true labels, those that were no candidates too

    def add(self, evidence: Floats, candidates: list[str], truth: set[str]) -> None:
        self.evidence.append(evidence)
        self.answers += [candidate in truth for candidate in candidates]
        self.wanted.append(len(truth))


class _Request(NamedTuple):
    row: int
    with_abstract: bool
    with_journal: bool
    with_year: bool
    with_qualifiers: bool


def gather(draft: Draft, corpus: Corpus, first: int) -> dict[Purpose, TrainingSet]:
    """Put the citations from `first` on to the draft model, through the SQL that will serve it."""

    def fetch(batch: list[_Request]) -> list[tuple[_Request, Any]]:
        rows, *options = map(list, zip(*batch, strict=True))
        with draft.database.connection() as connection:
            answers = connection.execute(_EVIDENCE, [corpus.pmids[rows].tolist(), *options, draft.id], binary=True)
            return list(zip(batch, answers, strict=True))

    requests = list(_requests(corpus, first))
    sets: dict[Purpose, TrainingSet] = defaultdict(TrainingSet)
    with progress.step("Gathering evidence", len(requests)) as advance:
        for done, batch in enumerate(parallel.in_threads(fetch, parallel.batched(requests, _BATCH)), 1):
            for request, (title_only, uis, packed, pairs, packed_pairs) in batch:
                truth = set(corpus.uis_in(corpus.carried, request.row, Kind.DESCRIPTOR))
                if uis:
                    candidates, evidence = uis.split(), unpack(packed)
                    sets[Purpose.TITLE if title_only else Purpose.HEADING].add(evidence, candidates, truth)
                    if major := set(corpus.uis_in(corpus.major, request.row, Kind.DESCRIPTOR)):
                        right = [place for place, ui in enumerate(candidates) if ui in truth]
                        sets[Purpose.MAJOR].add(evidence[right], [candidates[place] for place in right], major)
                if pairs:
                    sets[Purpose.QUALIFIER].add(
                        unpack(packed_pairs), pairs.split(), set(corpus.written_pairs(request.row))
                    )
            advance(_BATCH * done)
    return sets


def _requests(corpus: Corpus, first: int) -> Iterator[_Request]:
    """A caller need not give a journal or a year, and one who has only a title seldom does.

    So a quarter of the abstracts go without a journal, and an eighth without a year. Of the titles, twice as many do.
    """
    rows = range(first, len(corpus.pmids))
    qualified = set(first + np.flatnonzero(corpus.flagged[first:])[:_QUALIFIED])
    for row in rows:
        yield _Request(row, True, with_journal=row % 8 > 1, with_year=row % 8 > 0, with_qualifiers=row in qualified)
    for row in rows[:_TITLES]:
        is_bare = row % 4 == 0
        yield _Request(row, False, row % 2 > 0, with_year=not is_bare, with_qualifiers=is_bare and row in qualified)


def fit_all(sets: dict[Purpose, TrainingSet], seed: int) -> dict[Purpose, Network]:
    networks = {}
    for purpose, examples in sets.items():
        if len(examples.answers) > 1:
            network = fit(examples, seed)
            cut_for = _least_familiar(examples) if purpose is Purpose.HEADING else examples
            networks[purpose] = replace(network, threshold=best_f(cut_for, network) / 2)
    return networks


def _least_familiar(examples: TrainingSet) -> TrainingSet:
    """Users' texts are further from the training citations than those are from each other, and need a lower cut-off."""
    column = [feature.name for feature in scripts.features().of_headings()].index("best_overlap")
    overlaps = np.array([evidence[0, column] for evidence in examples.evidence])
    is_chosen = overlaps <= np.quantile(overlaps, _UNFAMILIAR_SHARE)
    return TrainingSet(
        list(compress(examples.evidence, is_chosen)),
        list(compress(examples.answers, np.repeat(is_chosen, list(map(len, examples.evidence))))),
        list(compress(examples.wanted, is_chosen)),
    )


def fit(examples: TrainingSet, seed: int) -> Network:
    evidence, answers = np.vstack(examples.evidence), np.array(examples.answers)
    mean, spread = evidence.mean(axis=0), evidence.std(axis=0)
    # A feature that hardly varies in training, such as the length of like texts, must not be magnified.
    divisor = np.maximum(spread, np.maximum(_LEAST_RELATIVE_SPREAD * np.abs(mean), _LEAST_SPREAD))
    scale = np.where(spread > _LEAST_SPREAD, 1 / divisor, 0)
    standard = (evidence - mean) * scale
    batch = min(int(np.clip(len(answers) // _STEPS_IN_EPOCH, _SMALLEST_BATCH, _LARGEST_BATCH)), len(answers))
    network = MLPClassifier(
        (scripts.features().hidden_units,),
        batch_size=batch,
        learning_rate_init=_LEARNING_RATE,
        alpha=min(_PENALTY / len(answers), _MOST_PENALTY),
        max_iter=int(np.clip(_STEPS * batch / len(answers), _FEWEST_EPOCHS, _MOST_EPOCHS)),
        random_state=seed,
        warm_start=True,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(standard, answers)
        network.set_params(learning_rate_init=_SETTLING_RATE, max_iter=_SETTLING_EPOCHS).fit(standard, answers)
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    units = hidden.T * scale
    units[:, 0] = hidden_bias - units @ mean  # standardising becomes part of the weights
    return Network(units.tolist(), np.append(output, output_bias).tolist())


def best_f(examples: TrainingSet, network: Network) -> float:
    """A network's best F at any cut-off. For true probabilities, that cut-off is half of it."""
    scores = np.maximum(np.vstack(examples.evidence) @ np.array(network.units, np.float32).T, 0) @ network.output[:-1]
    hits = np.cumsum(np.array(examples.answers)[np.argsort(-scores)])
    return float((2 * hits / (np.arange(1, len(hits) + 1) + sum(examples.wanted))).max())
