"""Kim and Wilbur's evaluation: how early each ranking puts the gold terms, by 11-point average precision."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from indexer import plotting, progress
from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.phrases import baselines, candidates
from indexer.phrases.build import Recipe
from indexer.phrases.corpus import Chunks
from indexer.phrases.gold import Gold
from indexer.phrases.measure import Measured, measure
from indexer.phrases.segments import Segmenter
from indexer.phrases.statistics import Floats

SCORES = ["s1", "s2", "s3", "s4", "s5", "s6"]
_TENTHS = np.arange(11)  # of recall
_DRAWN = [*SCORES, "composite", "score"]


class Result(NamedTuple):
    words: int
    ranking: str
    average_precision: float
    coefficients: list[float] | None
    curve: list[float]  # interpolated precision at a recall of 0, 0.1, ..., 1


class Task(NamedTuple):
    """The candidates of one length, in an order that breaks ties without favour."""

    rows: NDArray[np.intp]
    logs: Floats  # of s1 to s6
    is_gold: NDArray[np.bool_]

    def curve(self, scores: Floats) -> Floats:
        ranks = np.flatnonzero(self.is_gold[np.argsort(-scores, kind="stable")]) + 1
        best_from = np.maximum.accumulate((np.arange(1, len(ranks) + 1) / ranks)[::-1])[::-1]
        needed = np.ceil(_TENTHS * len(ranks) / 10).astype(np.intp).clip(1)  # gold terms, for each recall
        return best_from[needed - 1] if len(ranks) else np.zeros(len(_TENTHS))

    def refit(self, coefficients: Floats) -> Floats:
        """Coordinate ascent: move one coefficient at a time for as long as that helps, then take smaller steps."""
        best = self.curve(self.logs @ coefficients).mean()
        for step in 0.8, 0.4, 0.2, 0.1:
            for move in (sign * step * axis for axis in np.eye(len(SCORES)) for sign in (1, -1)):
                while (reached := self.curve(self.logs @ (coefficients + move)).mean()) > best + 1e-5:
                    best, coefficients = reached, coefficients + move
        return coefficients


def evaluate(database: Database, gold: Gold | None) -> list[Result]:
    """The citations are counted afresh, since the baselines and the halves need more than a build stores."""
    database.rows("SELECT medline._phrase_build(false)")
    recipe = Recipe.of_current_build(database)
    gold = gold or recipe.gold or Gold.from_mesh(database, with_concepts=False)
    terms, segmenter = gold.without(recipe.stop_words), Segmenter(recipe.stop_words, paper=True)
    with progress.step("Counting"):
        sample = Chunks.sample(database, database.rows("SELECT count(*) FROM medline._citation")[0][0])
        units = candidates.find(segmenter, sample)
        whole = measure(segmenter, units, sample)
        halves = [
            measure(segmenter, units, ([d for d in chunk if d.pmid % 2 == side] for chunk in sample)) for side in (0, 1)
        ]
    is_gold = np.array([phrase in terms for phrase in whole.phrases], bool)
    if not is_gold.any():
        raise InputError("no candidate is a gold term; load MeSH, or give --gold")
    with progress.step("Scoring by other methods"):
        learned = dict(database.rows("SELECT phrase, learned FROM medline._current_ngram WHERE learned IS NOT NULL"))
        others = {"score": np.array([learned.get(phrase, 0) for phrase in whole.phrases])} if learned else {}
        others |= baselines.every(whole, is_gold, segmenter, sample)
    stored = {(words, name): value for words, name, value in database.rows("TABLE medline.phrase_coefficient")}
    with progress.step("Refitting"), threadpool_limits(1):  # on such small products, BLAS's threads would only spin
        tasks = [_tasks(measured, terms) for measured in (whole, *halves)]
        return [
            result
            for words in (2, 3)
            for result in _results(
                words, np.array([stored.get((words, s), 0) for s in SCORES]), others, *(t[words] for t in tasks)
            )
        ]


def _tasks(measured: Measured, terms: set[str]) -> dict[int, Task]:
    logs, is_gold = np.log(measured.scores(terms)), np.array([phrase in terms for phrase in measured.phrases], bool)
    order = np.argsort([zlib.crc32(phrase.encode()) for phrase in measured.phrases])
    chosen = {words: order[measured.words[order] == words] for words in (2, 3)}
    return {words: Task(rows, logs[rows], is_gold[rows]) for words, rows in chosen.items()}


def _results(
    words: int, given: Floats, others: dict[str, Floats], whole: Task, even: Task, odd: Task
) -> Iterator[Result]:
    def result(name: str, task: Task, scores: Floats, coefficients: Floats | None = None) -> Result:
        curve = task.curve(scores)
        return Result(
            words,
            name,
            float(curve.mean()),
            None if coefficients is None else coefficients.round(2).tolist(),
            curve.tolist(),
        )

    def composite(name: str, task: Task, coefficients: Floats) -> Result:
        return result(name, task, task.logs @ coefficients, coefficients)

    yield from (result(name, whole, column) for name, column in zip(SCORES, whole.logs.T, strict=True))
    yield composite("composite", whole, given)
    yield from (composite(f"composite without {left}", whole, given * (np.array(SCORES) != left)) for left in SCORES)
    yield composite("composite, refitted", whole, whole.refit(given))
    halves = {"even": even, "odd": odd}
    for fitted_on, coefficients in ((name, task.refit(given)) for name, task in halves.items()):
        yield from (
            composite(f"{name} PMIDs, fitted on {fitted_on}", task, coefficients) for name, task in halves.items()
        )
    yield from (result(name, whole, scores[whole.rows]) for name, scores in others.items())


def plot(results: list[Result], path: Path) -> None:
    with plotting.two_panels(path) as panels:
        for axes, words, title in zip(panels, (2, 3), ("Pairs", "Triples"), strict=True):
            axes.set(title=title, xlabel="Recall", ylabel="Interpolated precision")
            for drawn in (result for result in results if result.words == words and result.ranking in _DRAWN):
                axes.plot(
                    _TENTHS / 10,
                    drawn.curve,
                    marker=".",
                    label=f"{drawn.ranking} ({drawn.average_precision:.3f})",
                )
