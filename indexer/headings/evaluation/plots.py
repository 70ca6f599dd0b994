"""A picture of an evaluation: precision against recall, and calibration."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from indexer import plotting
from indexer.headings.evaluation import measures
from indexer.headings.evaluation.measures import Floats
from indexer.headings.evaluation.report import Case, calibration, candidates

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(cases: Sequence[Case], path: Path) -> None:
    with plotting.two_panels(path) as (left, right):
        _draw_precision_recall(left, cases)
        _draw_calibration(right, cases)


def precision_recall_curve(cases: Sequence[Case]) -> tuple[Floats, Floats]:
    """At each distinct score, from the highest. A true heading that was no candidate counts as missed."""
    scores, hits = candidates(cases)
    _, ranks = np.unique(-scores, return_inverse=True)
    correct, suggested = np.bincount(ranks, hits).cumsum(), np.bincount(ranks).cumsum()
    return measures.ratio(correct, suggested), measures.ratio(correct, sum(len(case.truth) for case in cases))


def _draw_precision_recall(axes: Axes, cases: Sequence[Case]) -> None:
    axes.set(title="Precision and recall", xlabel="Micro recall", ylabel="Micro precision")
    precision, recall = precision_recall_curve(cases)
    if len(recall):
        axes.plot(recall, precision, label="Every cut-off")
    flat = measures.flat([(case.truth, case.suggested) for case in cases])
    axes.plot(flat["micro_r"], flat["micro_p"], "o", color="C1", label=f"As suggested (F = {flat['micro_f']:.3f})")


def _draw_calibration(axes: Axes, cases: Sequence[Case]) -> None:
    axes.set(title="Calibration", xlabel="Mean score", ylabel="Share that is true")
    axes.plot([0, 1], [0, 1], "--", color="grey", label="Perfect")
    if bins := calibration(cases):
        axes.plot([b.mean_score for b in bins], [b.share_true for b in bins], "o-", label="Candidates, in bins of 0.1")
    else:
        axes.text(0.95, 0.05, "No probabilities to show", horizontalalignment="right")
