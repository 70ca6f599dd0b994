"""What the learned ranking knows of a candidate: from the corpus, and from the gold terms that it may see."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.phrases import contexts
from indexer.phrases.counts import DOCUMENTS, ENDS, OCCURRENCES
from indexer.phrases.measure import Measured
from indexer.phrases.statistics import Floats

FOLDS = 5
Features = NDArray[np.float32]
_WHOLE, _START, _END, _INSIDE = range(4)


def fold(variant_key: str) -> int:
    """The forms of one term share a fold, or each would give the others away."""
    return zlib.crc32(variant_key.encode()) % FOLDS


def extensions(measured: Measured) -> tuple[Floats, Floats]:
    """For each unit, the share of its occurrences that its commonest extension takes: to the left, and to the right."""
    occurrences, chosen = measured.counts[:, OCCURRENCES], measured.candidates[measured.plain]
    left, right = np.zeros((2, len(occurrences)))
    np.maximum.at(left, measured.units.parts.rest[chosen], occurrences[chosen])
    np.maximum.at(right, measured.units.parts.front[chosen], occurrences[chosen])
    return left / occurrences.clip(1), right / occurrences.clip(1)


class FromCorpus:
    """Gives the features of a few candidates at a time, since those of all would take a gigabyte."""

    def __init__(self, measured: Measured, scores: Floats, keys: Sequence[str]) -> None:
        self._measured, self._scores, self._forms = measured, scores, _from_forms(measured, keys)
        self._df, occurrences = measured.counts[:, [DOCUMENTS, OCCURRENCES]].clip(1).astype(np.float32).T
        shares = np.divide(measured.counts[:, ENDS:], occurrences[:, None] + 0.5, dtype=np.float32)
        columns = self._df, occurrences / self._df, *extensions(measured)
        self._traits = np.hstack([np.column_stack(columns), shares], dtype=np.float32)
        words = measured.units.phrases
        self._spelling = np.fromiter(((len(w), w.isdigit(), w.isalpha()) for w in words), (np.float32, 3), len(words))

    def features(self, rows: NDArray[np.intp]) -> Features:
        own, documents, df = self._measured.candidates[rows], self._measured.documents, self._df
        first, rest, front, last = (part[own] for part in self._measured.units.parts)
        brief = self._traits[:, : 4 + contexts.NAMES.index("hyphenated") + 1]
        columns = [
            # s1 and s3 are among the traits, and s4 would show a phrase its own label.
            self._scores[rows][:, [1, 4, 5]],
            *(self._traits[part] for part in (own, first, last)),
            brief[rest],
            brief[front],
            *(df[own] / df[part] for part in (first, rest, front, last)),
            *(
                np.log(df[own] * documents / df[a] / df[b]) / np.log((documents + 1) / df[own])
                for a, b in [(first, rest), (front, last)]
            ),
            self._measured.words[rows],
            self._spelling[first],
            self._spelling[last],
            self._forms[rows],
        ]
        return np.column_stack([np.asarray(column, np.float32) for column in columns])


def _from_forms(measured: Measured, keys: Sequence[str]) -> Features:
    """How a candidate and its words stand among their other forms, and how freely those words combine."""
    form, own, parts = _numbered(keys)[1], measured.candidates, measured.units.parts
    df = measured.counts[:, DOCUMENTS].clip(1)
    pooled, titled = (
        np.bincount(form, column)[form] for column in (df, measured.counts[:, ENDS + contexts.NAMES.index("in title")])
    )
    pairs = own[measured.plain & (measured.words == 2)]
    partners = [np.bincount(part[pairs], minlength=len(df)) / df for part in (parts.first, parts.last)]
    of_words = [column[part[own]] for column in (*partners, df / pooled) for part in (parts.first, parts.last)]
    return np.column_stack(
        [np.bincount(form)[form[own]], pooled[own], (df / pooled)[own], (titled / pooled)[own], *of_words]
    ).astype(np.float32)


class FromGold:
    """Counts over the gold terms, kept apart by fold so that any folds can be hidden."""

    def __init__(
        self,
        measured: Measured,
        keys: Sequence[str],
        gold_keys: set[str],
        labels: NDArray[np.bool_],
        scored: NDArray[np.bool_],
    ) -> None:
        """`keys` are the variant keys of all units. `scored` marks the candidates whose labels mean something."""
        ids, of_unit = _numbered(keys)
        own = measured.candidates
        self.folds = np.array([fold(key) for key in ids])[of_unit[own]]
        self._own, self._parts = of_unit[own], [of_unit[part[own]] for part in measured.units.parts]

        found = [(fold(key), ids[run], place) for key in gold_keys for run, place in _runs(key) if run in ids]
        self._places = np.zeros((FOLDS, len(ids), 4), np.float32)
        np.add.at(self._places, tuple(np.array(found, np.intp).reshape(-1, 3).T), 1)

        groups = list(self._parts)
        for size in 2, 3, 5:
            endings = _numbered([phrase[-size:] for phrase in measured.units.phrases])[1]
            groups += [endings[measured.units.parts.first[own]], endings[own]]
        self._rates = [(group, self._by_fold(group, labels & scored), self._by_fold(group, scored)) for group in groups]

    def _by_fold(self, group: NDArray[Any], counted: NDArray[np.bool_]) -> Features:
        table = np.zeros((FOLDS, group.max() + 1), np.float32)
        np.add.at(table, (self.folds[counted], group[counted]), 1)
        return table

    def features(self, rows: NDArray[np.intp], hidden: set[int]) -> Features:
        seen = [number for number in range(FOLDS) if number not in hidden]
        places = self._places[seen].sum(axis=0)
        columns = [places[self._own[rows], _START:], *(places[part[rows]] for part in self._parts)]
        for group, terms, candidates in self._rates:
            tried = candidates[seen].sum(axis=0)[group[rows]]
            columns += [(terms[seen].sum(axis=0)[group[rows]] + 0.1) / (tried + 4), tried]
        return np.column_stack(columns)


def _numbered(names: Sequence[str]) -> tuple[dict[str, int], NDArray[np.intp]]:
    ids: dict[str, int] = {}
    return ids, np.array([ids.setdefault(name, len(ids)) for name in names], np.intp)


def _runs(term: str) -> Iterator[tuple[str, int]]:
    """Each run of up to three words of a term, and where in it that stands."""
    words = term.split()
    yield term, _WHOLE
    for size in range(1, min(len(words), 4)):
        for at in range(len(words) - size + 1):
            yield " ".join(words[at : at + size]), _START if at == 0 else _END if at + size == len(words) else _INSIDE
