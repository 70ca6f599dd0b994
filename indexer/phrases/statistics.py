"""The scores of Kim and Wilbur (2000) that SQL cannot compute: s4, s5 and s6."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Floats = NDArray[np.float64]
FLOOR = 1e-6


def suffix_odds(phrases: Sequence[str], groups: Sequence[int], gold: Collection[str]) -> Floats:
    """s4: how much likelier a phrase's last three letters are among gold terms than among the candidates of its group."""
    if not gold:
        return np.ones(len(phrases))
    in_gold, sizes = Counter(map(_suffix, gold)), Counter(groups)
    endings = list(zip(map(_suffix, phrases), groups, strict=True))
    odds = {
        (end, group): (in_gold[end] + 0.5) / len(gold) / (n / sizes[group])
        for (end, group), n in Counter(endings).items()
    }
    return np.array([odds[ending] for ending in endings])


def _suffix(phrase: str) -> str:
    return phrase[-3:]


def association(documents: int, first: NDArray[Any], second: NDArray[Any], both: NDArray[Any]) -> Floats:
    """s5: -log10 P(X >= both), X hypergeometric."""
    n1, n2, co = (np.asarray(counts, np.float64) for counts in (first, second, both))
    neither = documents - n1 - n2

    def log_mass(k: Floats) -> Floats:
        return _log_choose(n1, k) + _log_choose(documents - n1, n2 - k) - _log_choose(documents, n2)

    def ratio(k: Floats, at: Any) -> Floats:
        return (n1[at] - k) * (n2[at] - k) / ((k + 1) * (neither[at] + k + 1))

    upwards = co > n1 * n2 / documents
    return _surprise(
        _log_tail(log_mass, ratio, co - ~upwards, upwards, np.maximum(0, -neither), np.minimum(n1, n2)), upwards
    )


def clumping(documents: int, occurrences: NDArray[Any], containing: NDArray[Any]) -> Floats:
    """s6: -log10 P(X <= containing), X binomial with the chance that occurrences spread at random reach a document."""
    rate, df = np.asarray(occurrences, np.float64) / documents, np.asarray(containing, np.float64)
    log_p = np.log(-np.expm1(-rate))

    def log_mass(k: Floats) -> Floats:
        return _log_choose(documents, k) + k * log_p - (documents - k) * rate

    def ratio(k: Floats, at: Any) -> Floats:
        return (documents - k) / (k + 1) * np.expm1(np.minimum(rate[at], 700))

    upwards = df >= documents * np.exp(log_p)
    return _surprise(_log_tail(log_mass, ratio, df + upwards, upwards, 0 * df, 0 * df + documents), ~upwards)


def _log_tail(
    log_mass: Callable[[Floats], Floats],
    ratio: Callable[[Floats, Any], Floats],
    start: Floats,
    upwards: NDArray[np.bool_],
    least: Floats,
    most: Floats,
) -> Floats:
    """ln of the mass from `start` on, away from the mean. `ratio` is the mass at k + 1 over that at k.

    The mass itself underflows a double, so the terms are summed as multiples of the first.
    """
    k, total = start.clip(least, most), np.ones(len(start))
    first = np.where(k == start, log_mass(k), -np.inf)
    for step, end in (1, most), (-1, least):
        at = np.flatnonzero((upwards == (step > 0)) & (k != end))
        term = np.ones(len(at))
        while len(at):
            term *= ratio(k[at], at) if step > 0 else 1 / ratio(k[at] - 1, at)
            k[at] += step
            total[at] += term
            going = (term > 1e-13 * total[at]) & (k[at] != end[at])
            at, term = at[going], term[going]
    return first + np.log(total)


def _surprise(log_tail: Floats, is_wanted: NDArray[np.bool_]) -> Floats:
    """-log10 of the tail where it is the wanted one, and else of its complement."""
    log_p = np.where(is_wanted, log_tail, np.log1p(-np.exp(np.minimum(log_tail, -1e-12))))
    return np.maximum(-log_p / np.log(10), FLOOR)


def _log_choose(n: Floats | int, k: Floats) -> Floats:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
