"""The learned score: the probability that a candidate is a gold term, by trees that saw nothing of its fold."""

from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer import parallel
from indexer.errors import IndexerError
from indexer.phrases.features import Features, FromCorpus, FromGold
from indexer.phrases.forms import FOLDS
from indexer.phrases.statistics import Floats

Flags = NDArray[np.bool_]
_MOST_NEGATIVES = 36_000
_BATCH = 10_000  # candidates whose features are held at a time
_ROUNDS = 280
_TREES = {
    "objective": "binary",
    "learning_rate": 0.08,
    "extra_trees": True,  # random cuts, since many terms are missing from any gold list and so are taught wrongly
    "feature_fraction": 0.15,
    "lambda_l2": 40,
    "min_data_in_leaf": 40,
    "max_bin": 63,
    "bin_construct_sample_cnt": 3000,
    "force_col_wise": True,
    "deterministic": True,
    "verbosity": -1,
    "num_threads": 1,  # OpenMP's threads spin while they wait for each other, which a busy machine pays for dearly
}
# Most candidates are hopeless after a few trees, and are spared the rest.
_PREDICTION: dict[str, Any] = {
    "pred_early_stop": True,
    "pred_early_stop_freq": 10,
    "pred_early_stop_margin": 8,
    "num_threads": 1,
}


def library() -> ModuleType:
    """LightGBM, which takes seconds to import."""
    try:
        import lightgbm
    except OSError as error:
        raise IndexerError(f"LightGBM needs OpenMP: install libgomp1 on Linux, or libomp on macOS ({error})") from None
    return lightgbm


def cross_fitted(corpus: FromCorpus, gold: FromGold, labels: Flags, known: Flags, taught: Flags) -> Floats:
    """A score for each candidate. Only those that are `taught` serve as examples."""
    lightgbm = library()
    # The chance follows the number of candidates alone, so that one label cannot change which others are drawn.
    chance = min(1, _MOST_NEGATIVES / len(labels))
    # A form that the list passes over, though it has the term, is the only sure negative; all of those are drawn.
    drawn = taught & (known | (np.random.default_rng(0).random(len(labels)) < chance))
    examples = [np.flatnonzero(drawn & (gold.folds == fold)) for fold in range(FOLDS)]
    from_corpus = [corpus.features(rows) for rows in examples]
    log_odds = np.zeros(len(labels))

    def training_table(fold: int, other: int) -> Features:
        return np.hstack([from_corpus[other], gold.features(examples[other], hidden={fold, other})])

    def score(fold: int) -> None:
        others = [other for other in range(FOLDS) if other != fold]
        table = np.vstack([training_table(fold, other) for other in others])
        answers = np.concatenate([labels[examples[other]] for other in others])
        trees = lightgbm.train(_TREES, lightgbm.Dataset(table, answers), _ROUNDS)
        scored = np.flatnonzero(gold.folds == fold)
        for rows in (scored[at : at + _BATCH] for at in range(0, len(scored), _BATCH)):
            table = np.hstack([corpus.features(rows), gold.features(rows, hidden={fold})])
            log_odds[rows] = trees.predict(table, raw_score=True, **_PREDICTION)

    # More threads than cores, or the last fold would run alone.
    list(parallel.in_threads(score, range(FOLDS), 2 * parallel.cores() - 1))
    return 1 / (1 + np.exp(-log_odds) / chance)
