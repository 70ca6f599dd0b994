"""What the learned ranking knows of a candidate: from the corpus, and from the gold terms that it may see."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.phrases import contexts
from indexer.phrases.counts import DOCUMENTS, ENDS, OCCURRENCES
from indexer.phrases.forms import FOLDS, Forms, fold_of, numbered
from indexer.phrases.measure import Measured
from indexer.phrases.statistics import Floats
from indexer.phrases.topics import Topics, highest

Features = NDArray[np.float32]
_WHOLE, _START, _END, _INSIDE = _PLACES = range(4)
_LONGEST_RUN = 3  # words of a gold term that are looked up together
_ENDINGS = 2, 3, 5  # letters
_S2_S5_S6 = [1, 4, 5]  # s1 and s3 are among the traits, and s4 would show a phrase its own label
_COMPARED_MEASURES = 2  # the first of Topics.agreement
_PRIOR_TERMS, _PRIOR_CANDIDATES = 0.1, 4  # draw the rate of a rare word towards the usual one


def extensions(measured: Measured) -> tuple[Floats, Floats]:
    """For each unit, the share of its occurrences that its commonest extension takes: to the left, and to the right."""
    occurrences, longer = measured.counts[:, OCCURRENCES], measured.candidates[measured.plain]
    left, right = np.zeros((2, len(occurrences)), occurrences.dtype)
    np.maximum.at(left, measured.units.parts.rest[longer], occurrences[longer])
    np.maximum.at(right, measured.units.parts.front[longer], occurrences[longer])
    return left / occurrences.clip(1), right / occurrences.clip(1)


class FromCorpus:
    """Gives the features of a few candidates at a time, since those of all would take a gigabyte."""

    def __init__(self, measured: Measured, scores: Floats, forms: Forms, topics: Topics) -> None:
        self._measured = measured
        self._df, occurrences = measured.counts[:, [DOCUMENTS, OCCURRENCES]].clip(1).astype(np.float32).T
        shares = np.divide(measured.counts[:, ENDS:], occurrences[:, None] + 0.5, dtype=np.float32)
        counts = np.column_stack([self._df, occurrences / self._df, *extensions(measured)])
        self._traits = np.hstack([counts, shares], dtype=np.float32)
        self._main_traits = self._traits[:, : counts.shape[1] + contexts.NAMES.index("capitalised")]
        self._of_phrase = np.stack([
            *scores[:, _S2_S5_S6].T,
            *_among_forms(measured, forms),
            *_from_spelling(measured, forms),
            *_from_headings(measured, forms, topics),
        ], axis=1, dtype=np.float32)  # fmt: skip

    def features(self, rows: NDArray[np.intp]) -> Features:
        own, documents, df = self._measured.candidates[rows], self._measured.documents, self._df
        first, rest, front, last = (part[own] for part in self._measured.units.parts)

        def normalised_pmi(one: NDArray[Any], other: NDArray[Any]) -> Features:
            return np.log(df[own] * documents / df[one] / df[other]) / np.log((documents + 1) / df[own])

        return np.column_stack([
            self._of_phrase[rows],
            *(self._traits[part] for part in (own, first, last)),
            *(self._main_traits[part] for part in (rest, front)),
            *(df[own] / df[part] for part in (first, rest, front, last)),
            normalised_pmi(first, rest),
            normalised_pmi(front, last),
            self._measured.words[rows].astype(np.float32),
        ])  # fmt: skip


def _among_forms(measured: Measured, forms: Forms) -> list[NDArray[Any]]:
    """How a candidate and its words stand among their other forms, and how freely those words combine."""
    term, own, parts = forms.term, measured.candidates, measured.units.parts
    df = measured.counts[:, DOCUMENTS].clip(1)
    pooled = np.bincount(term, df)[term]
    in_titles = np.bincount(term, measured.counts[:, ENDS + contexts.NAMES.index("in title")])[term]
    pairs = own[measured.plain & (measured.words == 2)]
    partners = [np.bincount(part[pairs], minlength=len(df)) / df for part in (parts.first, parts.last)]
    of_words = [column[part[own]] for column in (*partners, df / pooled) for part in (parts.first, parts.last)]
    return [np.bincount(term)[term[own]], pooled[own], (df / pooled)[own], (in_titles / pooled)[own], *of_words]


def _from_spelling(measured: Measured, forms: Forms) -> Iterator[NDArray[Any]]:
    """Vocabularies mostly keep to one spelling, and to ASCII."""
    own, parts = measured.candidates, measured.units.parts
    words, word_of_unit = measured.vocabulary
    first, second, last = (
        word_of_unit[unit] for unit in (parts.first[own], parts.first[parts.rest[own]], parts.last[own])
    )
    for measure in len, str.isdigit, str.isalpha:
        of_word = np.fromiter(map(measure, words), np.float32)
        yield from (of_word[first], of_word[last])
    unusual = np.array([word in forms.british_words or not word.isascii() for word in words], bool)
    yield unusual[first] | unusual[second] | unusual[last]


def _from_headings(measured: Measured, forms: Forms, topics: Topics) -> Iterator[NDArray[Any]]:
    """How well the headings of a candidate's citations agree: as such, and beside those of phrases like it."""
    own, parts, units = measured.candidates, measured.units.parts, len(forms.term)
    term, rest, front = forms.term[own], parts.rest[own], parts.front[own]
    measures = topics.agreement().T
    for measure in measures:
        yield from (measure[own], highest(term, measure[own], units)[term])
    for measure in measures[:_COMPARED_MEASURES]:
        value = measure[own]
        yield value - np.maximum(highest(rest, value, units), highest(front, value, units))[own]  # longer phrases
        yield value - np.maximum(measure[rest], measure[front])  # shorter ones
        for word in parts.first[own], parts.last[own]:  # those that begin or end alike
            yield (np.bincount(word, value)[word] - value) / np.bincount(word)[word]
            yield value - highest(word, value, units)[word]


class FromGold:
    """Counts over the gold terms, kept apart by fold so that any folds can be hidden."""

    def __init__(self, measured: Measured, forms: Forms, labels: NDArray[np.bool_], taught: NDArray[np.bool_]) -> None:
        own, parts = measured.candidates, measured.units.parts
        self.folds = forms.fold[own]
        self._own, self._parts = forms.term[own], [forms.term[part[own]] for part in parts]

        found = [
            (number, fold, place)
            for stems, fold in zip(forms.gold_stems, map(fold_of, forms.gold_stems), strict=True)
            for run, place in _runs(stems)
            if (number := forms.numbers.get(run)) is not None
        ]
        self._places = np.zeros((len(forms.numbers), FOLDS, len(_PLACES)), np.float32)
        np.add.at(self._places, tuple(np.array(found, np.intp).reshape(-1, 3).T), 1)

        # Candidates are grouped by each of their parts, and by the endings of their first and last words.
        groups = list(self._parts)
        words, word_of_unit = measured.vocabulary
        for letters in _ENDINGS:
            endings = numbered(word[-letters:] for word in words)[1]
            groups += [endings[word_of_unit[part[own]]] for part in (parts.first, parts.last)]
        self._rates = [(group, self._by_fold(group, labels & taught), self._by_fold(group, taught)) for group in groups]

    def _by_fold(self, group: NDArray[Any], counted: NDArray[np.bool_]) -> Features:
        counts = np.bincount(group[counted] * FOLDS + self.folds[counted], minlength=(group.max() + 1) * FOLDS)
        return counts.reshape(-1, FOLDS).astype(np.float32)

    def features(self, rows: NDArray[np.intp], hidden: set[int]) -> Features:
        seen = np.array([fold not in hidden for fold in range(FOLDS)], np.float32)

        def total(by_fold: Features) -> Features:
            return np.einsum("rf...,f->r...", by_fold, seen)

        columns = [total(self._places[self._own[rows]])[:, _START:]]
        columns += [total(self._places[part[rows]]) for part in self._parts]
        for group, terms, candidates in self._rates:
            tried = total(candidates[group[rows]])
            columns += [(total(terms[group[rows]]) + _PRIOR_TERMS) / (tried + _PRIOR_CANDIDATES), tried]
        return np.column_stack(columns)


def _runs(term: str) -> Iterator[tuple[str, int]]:
    """The term and each shorter run of its words, with where in it that stands."""
    words = term.split()
    yield term, _WHOLE
    for size in range(1, min(len(words) - 1, _LONGEST_RUN) + 1):
        for at in range(len(words) - size + 1):
            yield " ".join(words[at : at + size]), _START if at == 0 else _END if at + size == len(words) else _INSIDE
