"""Fitting the networks that weigh the evidence, on citations that the classifiers have not seen."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from indexer import parallel, progress
from indexer.db.vectors import unpack
from indexer.headings.training.corpus import Corpus
from indexer.headings.training.lsa import Floats
from indexer.headings.training.store import Draft

UNITS = 16  # as many as medline._probability writes out
_TITLES = 2500
_QUALIFIED = 1200
_STEPS = 4500
_EVIDENCE = """
    SELECT e.* FROM medline._model m,
        unnest(%s::bigint[], %s::bool[], %s::bool[], %s::bool[], %s::bool[]) AS c (pmid, abstract, journal, year, qualifiers),
        medline._packed_evidence(m, pmid, abstract, journal, year, qualifiers) e
    WHERE m.id = %s"""


@dataclass
class Lessons:
    """Candidates' features with the right answers."""

    evidence: list[Floats] = field(default_factory=list)
    answers: list[bool] = field(default_factory=list)
    wanted: int = 0  # the true headings, those that were no candidates too

    def add(self, evidence: Floats, candidates: list[str], truth: set[str]) -> None:
        self.evidence.append(evidence)
        self.answers += [candidate in truth for candidate in candidates]
        self.wanted += len(truth)


class Network(NamedTuple):
    units: Floats  # a row for each; the first feature is the constant 1
    output: Floats
    threshold: float


class _Request(NamedTuple):
    row: int
    with_abstract: bool
    with_journal: bool
    with_year: bool
    with_qualifiers: bool


def gather(draft: Draft, corpus: Corpus, first: int) -> dict[str, Lessons]:
    """Put the citations from `first` on to the draft model, through the SQL that will serve it."""

    def fetch(batch: list[_Request]) -> list[tuple[_Request, Any]]:
        rows, *options = map(list, zip(*batch, strict=True))
        with draft.database.connection() as connection:
            answers = connection.execute(
                _EVIDENCE, [[corpus.pmids[row] for row in rows], *options, draft.id], binary=True
            )
            return list(zip(batch, answers, strict=True))

    uis = np.array([label.ui for label in corpus.labels])
    pairs = defaultdict(set)
    for row, descriptor, qualifier in corpus.pairs[corpus.pairs[:, 0] >= first].tolist():
        pairs[row].add(f"{uis[descriptor]}/{uis[qualifier]}")
    lessons: dict[str, Lessons] = defaultdict(Lessons)
    requests = list(_requests(corpus, first))
    with progress.step("Gathering evidence", len(requests)) as advance:
        for done, batch in enumerate(parallel.in_threads(fetch, parallel.batched(requests, 50)), 1):
            for request, (title_only, names, packed, pair_names, packed_pairs) in batch:
                truth, major = (_row(matrix, request.row, uis) for matrix in (corpus.carried, corpus.major))
                if names:
                    candidates, evidence = names.split(), unpack(packed)
                    lessons["title" if title_only else "heading"].add(evidence, candidates, truth)
                    if major:
                        right = [place for place, ui in enumerate(candidates) if ui in truth]
                        lessons["major"].add(evidence[right], [candidates[place] for place in right], major)
                if pair_names:
                    lessons["qualifier"].add(unpack(packed_pairs), pair_names.split(), pairs[request.row])
            advance(50 * done)
    return lessons


def _requests(corpus: Corpus, first: int) -> Iterator[_Request]:
    """Journals and years are withheld from some, since a caller need not give them."""
    rows = range(first, len(corpus.pmids))
    qualified = set(first + np.flatnonzero(corpus.flagged[first:])[:_QUALIFIED])
    yield from (_Request(row, True, row % 8 > 1, row % 8 > 0, row in qualified) for row in rows)
    yield from (
        _Request(row, False, row % 2 > 0, row % 4 > 0, row % 4 == 0 and row in qualified) for row in rows[:_TITLES]
    )


def _row(matrix: Any, row: int, uis: NDArray[np.str_]) -> set[str]:
    return {ui for ui in uis[matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]].tolist() if ui < "Q"}


def fit_all(lessons: dict[str, Lessons], seed: int) -> dict[str, Network]:
    taught = {name: lesson for name, lesson in lessons.items() if len(lesson.answers) > 1}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return {name: fit(lesson, seed) for name, lesson in taught.items()}


def fit(lessons: Lessons, seed: int) -> Network:
    evidence, answers = np.vstack(lessons.evidence), np.array(lessons.answers)
    mean, spread = evidence.mean(axis=0), evidence.std(axis=0)
    # A feature that hardly varies in training, such as the length of like texts, must not be magnified.
    scale = (spread > 1e-3) / np.maximum(spread, np.maximum(0.1 * np.abs(mean), 1e-3))
    standard = (evidence - mean) * scale
    batch = min(1024, max(len(answers) // 100, min(len(answers), 32)))
    network = MLPClassifier(
        (UNITS,),
        batch_size=batch,
        learning_rate_init=0.01,
        alpha=min(3000 / len(answers), 0.3),
        max_iter=int(np.clip(_STEPS * batch / len(answers), 3, 25)),
        random_state=seed,
        warm_start=True,
    )
    for _ in range(2):
        network.fit(standard, answers)
        network.set_params(learning_rate_init=0.001, max_iter=2)  # small last steps settle the calibration
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    units = hidden.T * scale
    units[:, 0] = hidden_bias - units @ mean  # standardising becomes part of the weights
    return Network(
        units,
        np.append(output, output_bias),
        best_f(network.predict_proba(standard)[:, 1], answers, lessons.wanted) / 2,
    )


def best_f(scores: Floats, answers: NDArray[np.bool_], wanted: int) -> float:
    """The best F of any cut-off. For true probabilities, that cut-off is half of it."""
    hits = np.cumsum(answers[np.argsort(-scores)])
    return float((2 * hits / (np.arange(1, len(hits) + 1) + wanted)).max())
