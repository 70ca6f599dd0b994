"""Every measure of a set of suggestions, overall and by group, with bootstrap intervals."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from indexer.check_tags import CHECK_TAGS
from indexer.headings.evaluation import measures
from indexer.headings.evaluation.hierarchy import Hierarchy
from indexer.headings.evaluation.measures import Columns, Floats, Pair

RESAMPLES = 1000
BANDS = {0: "0", 1: "1-9", 10: "10-99", 100: "100-999", 1000: "1000+"}  # by the least frequency in each
BIN_STARTS = np.arange(1, 10) / 10  # the many hopeless candidates under 0.1 would flatter any model


@dataclass(frozen=True)
class Case:
    """Scores are the probabilities of all candidates, suggested or not. Empty if the method gives none."""

    truth: set[str]
    suggested: set[str]
    scores: dict[str, float]
    indexing_method: str | None


class Measure(NamedTuple):
    group: str
    measure: str
    value: float
    low: float | None = None
    high: float | None = None


class Bin(NamedTuple):
    candidates: int
    mean_score: float
    share_true: float


def report(cases: Sequence[Case], hierarchy: Hierarchy | None, frequency: Mapping[str, int]) -> list[Measure]:
    """Frequency is the number of training documents with each heading. Intervals are 95%, over documents."""
    if not cases:
        return []
    rows = list(_overall(cases, hierarchy))
    for group, pairs in _groups(cases, frequency):
        counts = measures.overlaps(pairs)
        if counts.any():
            rows += _micro(group, counts)
    return rows


def summary(group: str, cases: Sequence[Case]) -> list[Measure]:
    """Only the micro measures and the calibration."""
    counts = measures.overlaps([(case.truth, case.suggested) for case in cases])
    return [*_micro(group, counts), *_calibration_error(group, cases)]


def candidates(cases: Sequence[Case]) -> tuple[Floats, Floats]:
    """The score of every candidate, and 1 or 0 for whether it is true."""
    scores = np.fromiter((score for case in cases for score in case.scores.values()), float)
    return scores, np.fromiter((ui in case.truth for case in cases for ui in case.scores), float)


def calibration(cases: Sequence[Case]) -> list[Bin]:
    scores, hits = candidates(cases)
    places = np.digitize(scores, BIN_STARTS)
    members = (places == place for place in np.unique(places[places > 0]))
    return [Bin(int(inside.sum()), float(scores[inside].mean()), float(hits[inside].mean())) for inside in members]


def _overall(cases: Sequence[Case], hierarchy: Hierarchy | None) -> Iterator[Measure]:
    pairs = [(case.truth, case.suggested) for case in cases]
    counts = measures.overlaps(pairs)
    yield from _micro("all", counts)
    yield from (Measure("all", name, value) for name, value in measures.macro(pairs).items())
    columns = measures.by_document(counts) | (hierarchy.by_document(pairs) if hierarchy else {})
    table = np.column_stack(list(columns.values()))
    yield from _bootstrap("all", table, lambda sums: dict(zip(columns, sums.T / len(cases), strict=True)))
    yield from _calibration_error("all", cases)


def _calibration_error(group: str, cases: Sequence[Case]) -> Iterator[Measure]:
    if bins := calibration(cases):
        # No interval: resampling adds noise to each gap, which biases their absolute values upwards.
        gaps = [abs(b.mean_score - b.share_true) for b in bins]
        yield Measure(group, "calibration_error", float(np.average(gaps, weights=[b.candidates for b in bins])))


def _groups(cases: Sequence[Case], frequency: Mapping[str, int]) -> Iterator[tuple[str, list[Pair]]]:
    def only(headings: set[str]) -> list[Pair]:
        return [(case.truth & headings, case.suggested & headings) for case in cases]

    seen = {ui for case in cases for ui in case.truth | case.suggested}
    yield "check tags", only(seen & CHECK_TAGS)
    yield "other headings", only(seen - CHECK_TAGS)
    bands = {ui: bisect_right(list(BANDS), frequency.get(ui, 0)) for ui in seen}
    for place, band in enumerate(BANDS.values(), 1):
        yield f"frequency {band}", only({ui for ui in seen if bands[ui] == place})
    methods: dict[str, list[Pair]] = {}
    for case in cases:
        methods.setdefault(case.indexing_method or "not stated", []).append((case.truth, case.suggested))
    for method in sorted(methods):
        yield f"indexing {method}", methods[method]


def _micro(group: str, counts: Floats) -> Iterator[Measure]:
    yield from _bootstrap(group, counts, lambda sums: measures.precision_recall_f("micro", sums))
    _, true, _ = counts.sum(axis=0)
    yield Measure(group, "true_headings", int(true))


def _bootstrap(group: str, table: Floats, from_sums: Callable[[Floats], Columns]) -> Iterator[Measure]:
    """The table has a row for each document, and the measures depend only on the sums of its columns."""
    random, size = np.random.default_rng(0), len(table)
    # One draw at a time, so that memory does not grow with resamples times documents.
    weights = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
    resampled = from_sums(np.array([weight @ table for weight in weights]))
    for name, value in from_sums(table.sum(axis=0)).items():
        low, high = np.quantile(resampled[name], [0.025, 0.975])
        yield Measure(group, name, float(value), float(low), float(high))
