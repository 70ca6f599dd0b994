"""BioASQ's flat measures. A ratio with nothing to divide by is 0."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Columns = dict[str, Floats]  # by the name of the measure
Pair = tuple[Set[str], Set[str]]  # a document's true and suggested headings


def flat(pairs: Sequence[Pair]) -> dict[str, float]:
    counts = overlaps(pairs)
    means = {name: _mean(values) for name, values in by_document(counts).items()}
    micro = {name: float(value) for name, value in precision_recall_f("micro", counts.sum(axis=0)).items()}
    return means | macro(pairs) | micro


def overlaps(pairs: Iterable[Pair]) -> Floats:
    """A row for each pair: how many headings are correct, true and suggested."""
    rows = [(len(truth & suggested), len(truth), len(suggested)) for truth, suggested in pairs]
    return np.array(rows, dtype=float).reshape(-1, 3)


def precision_recall_f(kind: str, counts: Floats) -> Columns:
    """For each row of overlaps, or of their sums."""
    correct, true, suggested = counts.T
    return {
        f"{kind}_p": ratio(correct, suggested),
        f"{kind}_r": ratio(correct, true),
        f"{kind}_f": ratio(2 * correct, true + suggested),
    }


def by_document(counts: Floats) -> Columns:
    correct, true, suggested = counts.T
    return {"accuracy": ratio(correct, true + suggested - correct)} | precision_recall_f("example", counts)


def macro(pairs: Sequence[Pair]) -> dict[str, float]:
    """Unlike scikit-learn, precision averages over the suggested headings, and recall and F over the true ones."""
    correct = Counter(ui for truth, suggested in pairs for ui in truth & suggested)
    true = Counter(ui for truth, _ in pairs for ui in truth)
    offered = Counter(ui for _, suggested in pairs for ui in suggested)
    return {
        "macro_p": _mean([correct[ui] / offered[ui] for ui in sorted(offered)]),
        "macro_r": _mean([correct[ui] / true[ui] for ui in sorted(true)]),
        "macro_f": _mean([2 * correct[ui] / (true[ui] + offered[ui]) for ui in sorted(true)]),
    }


def ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    quotient: Floats = np.divide(part, whole, out=np.zeros(np.shape(part)), where=np.not_equal(whole, 0))
    return quotient


def _mean(values: Floats | list[float]) -> float:
    return float(np.mean(values)) if len(values) else 0.0
