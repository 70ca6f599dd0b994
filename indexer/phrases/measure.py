"""From the stored citations to the counts and the six scores of every candidate."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from indexer import parallel
from indexer.phrases import statistics
from indexer.phrases.candidates import FEWEST_DOCUMENTS, LONGEST, Units
from indexer.phrases.corpus import Document
from indexer.phrases.counts import DOCUMENTS, ENDS, OCCURRENCES, Counter, Counts, Tally
from indexer.phrases.segments import Segmenter
from indexer.phrases.statistics import Floats


@dataclass
class Measured:
    """`counts` and `cooccurrences` have a row for each unit. The rest is for the candidates among them."""

    units: Units
    documents: int
    counts: Counts
    cooccurrences: Counts

    @cached_property
    def _frequent(self) -> NDArray[np.intp]:
        first = self.units.parts.first
        is_phrase = (first != np.arange(len(first))) & self.units.plain[first]
        return np.flatnonzero(is_phrase & (self.counts[:, DOCUMENTS] >= FEWEST_DOCUMENTS))

    @cached_property
    def _fits(self) -> NDArray[np.bool_]:
        return np.fromiter(map(len, self.units.phrases[self._frequent]), np.intp) <= LONGEST

    @cached_property
    def candidates(self) -> NDArray[np.intp]:
        return self._frequent[self._fits]

    @property
    def overlong(self) -> list[str]:
        """The phrases that only their length keeps from being candidates."""
        return self.units.phrases[self._frequent[~self._fits]].tolist()

    @cached_property
    def phrases(self) -> list[str]:
        return self.units.phrases[self.candidates].tolist()

    @cached_property
    def words(self) -> NDArray[np.intp]:
        return np.array([phrase.count(" ") + 1 for phrase in self.phrases], np.intp)

    @cached_property
    def plain(self) -> NDArray[np.bool_]:
        return self.units.plain[self.candidates]

    @cached_property
    def vocabulary(self) -> tuple[list[str], NDArray[np.intp]]:
        """The units that are single words, and for each such unit its place among them."""
        is_word = self.units.parts.first == np.arange(len(self.counts))
        return self.units.phrases[is_word].tolist(), is_word.cumsum() - 1

    def scores(self, gold: Collection[str]) -> Floats:
        """A row of s1 to s6 for each candidate."""
        df, occurrences, ends = self.counts[self.candidates][:, [DOCUMENTS, OCCURRENCES, ENDS]].T
        first, rest = (self.counts[part[self.candidates], DOCUMENTS] for part in self.units.parts[:2])
        together = self.cooccurrences[self.candidates]
        return np.column_stack([
            df / self.documents,
            df / together,
            (ends + 0.5) / self.documents,
            statistics.suffix_odds(self.phrases, (self.words * self.plain).tolist(), gold),
            statistics.association(self.documents, first, rest, together),
            statistics.clumping(self.documents, occurrences, df),
        ])  # fmt: skip


def measure(
    segmenter: Segmenter,
    units: Units,
    chunks: Iterable[list[Document]],
    keep: Callable[[Tally], None] = lambda tally: None,
) -> Measured:
    """Count the units in every chunk, on all cores. `keep` is shown each chunk's tally."""
    counter = Counter(segmenter, units.table, units.parts.first, units.parts.rest, with_contexts=not segmenter.paper)
    total = Measured(
        units, 0, np.zeros((len(units.table), counter.columns), np.int32), np.zeros(len(units.table), np.int32)
    )
    for tally in parallel.on_cluster_or_threads(counter, chunks):
        total.documents += len(tally.postings.pmids)
        total.counts[tally.present] += tally.counts
        total.cooccurrences += tally.cooccurrences
        keep(tally)
    return total
