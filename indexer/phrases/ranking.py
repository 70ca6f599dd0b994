"""The learned ranking, and which candidates deserve to be listed and linked."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from indexer import parallel
from indexer.db.connection import Database
from indexer.phrases import contexts, features
from indexer.phrases.counts import ENDS, OCCURRENCES
from indexer.phrases.features import FOLDS, FromCorpus, FromGold
from indexer.phrases.gold import Gold, variant_keys
from indexer.phrases.measure import Measured
from indexer.phrases.statistics import Floats

FEWEST_TERMS = 50  # among the candidates, to learn from
_MOST_NEGATIVES = 70_000
_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million"""
# Words that report on a study, or compare, and name nothing.
_REPORTING = """aim aimed aims appear appeared appears associated compared conclude conclusion conclusions demonstrate
    demonstrated demonstrates describe described describes evaluated examined findings found greater higher included
    increased decreased indicate indicated indicates investigated observed obtained performed present recent reported
    results revealed show showed shown shows significant significantly similar studied
    suggest suggested suggesting suggests used"""


class Ranked(NamedTuple):
    """A value for each candidate."""

    scores: Floats | None  # None without enough gold terms
    known: NDArray[np.bool_]  # the vocabulary has it, in some form
    usable: NDArray[np.bool_]
    variant_of: list[str | None]


def rank(database: Database, measured: Measured, six: Floats, gold: Gold) -> Ranked:
    units, terms = measured.units.phrases.tolist(), list(gold.terms)
    keys = variant_keys(database, units + terms)
    keys, gold_keys = keys[: len(units)], set(keys[len(units) :])
    own = [keys[place] for place in measured.candidates.tolist()]
    known = np.array(
        [key in gold_keys or phrase in gold.concepts for key, phrase in zip(own, measured.phrases, strict=True)], bool
    )
    scores = _learn(measured, six, keys, gold, gold_keys, known)
    usable = known | ~_throw_aways(measured) & ~_fragments(measured)
    if scores is not None:
        usable &= known | (scores >= scores[measured.plain].mean())
    return Ranked(scores, known, usable, _commonest_forms(measured, own))


def unlearned(measured: Measured, gold: Gold) -> Ranked:
    """For a build of only the paper's scores, which counts nothing else."""
    known = np.array([phrase in gold.terms for phrase in measured.phrases], bool)
    return Ranked(None, known, known | ~_throw_aways(measured), [None] * len(known))


def _throw_aways(measured: Measured) -> NDArray[np.bool_]:
    numbers, reporting = set(_NUMBERS.split()), set(_REPORTING.split())
    split = map(str.split, measured.phrases)
    return np.array(
        [w[0].isdigit() or w[0] in numbers or w[-1] in numbers or not reporting.isdisjoint(w) for w in split], bool
    )


def _fragments(measured: Measured) -> NDArray[np.bool_]:
    """Those that seldom stand without a word beside them: "central nervous", and "density lipoprotein"."""
    own = measured.candidates
    counts, (left, right) = measured.counts[own], features.extensions(measured)

    def share(context: str) -> Floats:
        return counts[:, ENDS + contexts.NAMES.index(context)] / counts[:, OCCURRENCES]

    is_tied = np.maximum(share("tied left"), share("tied right")) > 0.8
    return is_tied | (np.maximum(left[own], right[own]) > 0.85) | (share("ends") < 0.05)


def _commonest_forms(measured: Measured, keys: list[str]) -> list[str | None]:
    commonest: dict[str, str] = {}
    for place in np.lexsort((~measured.plain, -measured.counts[measured.candidates, OCCURRENCES])).tolist():
        commonest.setdefault(keys[place], measured.phrases[place])
    return [
        None if commonest[key] == phrase else commonest[key] for key, phrase in zip(keys, measured.phrases, strict=True)
    ]


def _learn(
    measured: Measured, six: Floats, keys: list[str], vocabulary: Gold, gold_keys: set[str], known: NDArray[np.bool_]
) -> Floats | None:
    """The probability that a candidate is in the vocabulary, by a model that saw nothing of its fold."""
    labels = np.array(
        [phrase in vocabulary.terms or phrase in vocabulary.concepts for phrase in measured.phrases], bool
    )
    # Another form of a term teaches neither way. Nor does a phrase with a stop word, which many lists leave out.
    taught = measured.plain & (labels | ~known)
    if min(labels[taught].sum(), (~labels[taught]).sum()) < FEWEST_TERMS:
        return None
    from sklearn.ensemble import HistGradientBoostingClassifier

    corpus = FromCorpus(measured, six, keys)
    gold = FromGold(measured, keys, gold_keys, labels, taught)
    # The chances follow the number of candidates alone, so that one label cannot change which others are drawn.
    chance = min(1, _MOST_NEGATIVES / len(labels))
    sampled = taught & (labels | (np.random.default_rng(0).random(len(labels)) < chance))

    def table(rows: NDArray[np.intp], hidden: set[int]) -> features.Features:
        return np.hstack([corpus.features(rows), gold.features(rows, hidden)])

    log_odds = np.zeros(len(labels))
    openmp = ThreadpoolController().select(user_api="openmp")

    def score(fold: int) -> None:
        lessons = {other: np.flatnonzero(sampled & (gold.folds == other)) for other in range(FOLDS) if other != fold}
        model = HistGradientBoostingClassifier(
            max_iter=220,
            learning_rate=0.05,
            max_features=0.15,
            max_bins=63,
            l2_regularization=10,
            early_stopping=False,
            random_state=0,
        )
        scored = np.flatnonzero(gold.folds == fold)
        # OpenMP's threads spin while they wait for each other, which on a busy machine takes many times the work itself.
        with openmp.limit(limits=1):  # holds for this thread alone
            model.fit(
                np.vstack([table(rows, {fold, other}) for other, rows in lessons.items()]),
                labels[np.concatenate([*lessons.values()])],
            )
            for rows in np.array_split(scored, -(-len(scored) // 100_000)) if len(scored) else ():
                log_odds[rows] = model.decision_function(table(rows, {fold}))

    # More threads than cores, or the last fold would run alone.
    list(parallel.in_threads(score, range(FOLDS), 2 * parallel.cores() - 1))
    return 1 / (1 + np.exp(-log_odds) / chance)
