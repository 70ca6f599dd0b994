"""The ranking of the candidates, and which of them deserve to be listed and linked."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.phrases import contexts, features, learning
from indexer.phrases.counts import ENDS, OCCURRENCES
from indexer.phrases.features import FromCorpus, FromGold
from indexer.phrases.forms import Forms
from indexer.phrases.gold import Gold
from indexer.phrases.measure import Measured
from indexer.phrases.statistics import Floats
from indexer.phrases.topics import Topics

FEWEST_TERMS = 50  # among the candidates, to learn from
# Shares of a phrase's occurrences that show it to be a fragment.
_MOSTLY_TIED = 0.7  # by a hyphen or another mark, to the word beside it
_MOSTLY_INSIDE = 0.75  # one and the same longer phrase, or any that goes on with "of"
_SELDOM_FREE = 0.1  # at the start of a segment, or at its end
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


def rank(measured: Measured, six: Floats, gold: Gold, forms: Forms, topics: Topics) -> Ranked:
    labels = np.array([phrase in gold.terms or phrase in gold.concepts for phrase in measured.phrases], bool)
    known = labels | forms.in_gold()[measured.candidates]
    taught = measured.plain  # a phrase with a stop word teaches neither way, since many lists leave those out
    scores, sound = None, ~_throw_aways(measured) & ~_fragments(measured)
    if min(labels[taught].sum(), (~labels[taught]).sum()) >= FEWEST_TERMS:
        from_corpus, from_gold = FromCorpus(measured, six, forms, topics), FromGold(measured, forms, labels, taught)
        scores = learning.cross_fitted(from_corpus, from_gold, labels, known, taught)
        sound &= scores >= scores[measured.plain].mean()
    return Ranked(scores, known, known | sound, _commonest_forms(measured, forms))


def unlearned(measured: Measured, gold: Gold) -> Ranked:
    """For a build of only Kim and Wilbur's scores, which counts nothing else."""
    known = np.array([phrase in gold.terms for phrase in measured.phrases], bool)
    return Ranked(None, known, known | ~_throw_aways(measured), [None] * len(known))


def _throw_aways(measured: Measured) -> NDArray[np.bool_]:
    numbers, reporting = set(_NUMBERS.split()), set(_REPORTING.split())
    split = map(str.split, measured.phrases)
    return np.array(
        [w[0].isdigit() or w[0] in numbers or w[-1] in numbers or not reporting.isdisjoint(w) for w in split], bool
    )


def _fragments(measured: Measured) -> NDArray[np.bool_]:
    """Those that seldom stand without a word beside them: "central nervous", "inborn errors" and "disodium salt"."""
    own = measured.candidates
    left, right = features.extensions(measured)

    def share(context: str) -> Floats:
        return measured.counts[own, ENDS + contexts.NAMES.index(context)] / measured.counts[own, OCCURRENCES]

    return (
        (np.maximum(share("tied left"), share("tied right")) > _MOSTLY_TIED)
        | (np.maximum(left[own], right[own]) > _MOSTLY_INSIDE)
        | (share("before of") > _MOSTLY_INSIDE)
        | (np.minimum(share("begins"), share("ends")) < _SELDOM_FREE)
    )


def _commonest_forms(measured: Measured, forms: Forms) -> list[str | None]:
    """None for a candidate that is itself the commonest form of its term."""
    own = measured.candidates
    commonest_first = np.lexsort((~measured.plain, -measured.counts[own, OCCURRENCES]))
    terms, firsts = np.unique(forms.term[own[commonest_first]], return_index=True)
    commonest = own[commonest_first[firsts]][np.searchsorted(terms, forms.term[own])]
    return np.where(commonest == own, None, measured.units.phrases[commonest]).tolist()  # type: ignore[call-overload]
