"""Finding the words and phrases that are frequent enough to count, and how they are made."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer import parallel
from indexer.phrases.corpus import Document, segment
from indexer.phrases.keys import Keys, KeyTable, Places
from indexer.phrases.segments import Gap, Role, Segmented, Segmenter

FEWEST_DOCUMENTS = 3
LONGEST = 600  # characters, of up to 4 bytes each; an entry of a B-tree holds about 2,700 bytes
MOST_UNITS = 2_000_000  # bounds memory; past it, a phrase needs more occurrences
_COUNTED = np.dtype([("key", np.int64), ("count", np.int16)])
_HIGHEST_COUNT = 1000  # that is noted of a key; it fits the type, and no candidate needs more
_BOUNDS = np.arange(-31, 32, dtype=np.int64) << 58  # they cut the range of keys into 64 equal parts


class Parts(NamedTuple):
    """Places among the units. A single word is each of its own parts."""

    first: Places  # word
    rest: Places
    front: Places  # all but the last word
    last: Places


@dataclass
class Units:
    """Candidate phrases and single words, in the order of their keys. The parts of each are among them."""

    table: KeyTable
    phrases: NDArray[np.object_]
    plain: NDArray[np.bool_]  # within one segment
    parts: Parts


def find(segmenter: Segmenter, sample: Iterable[list[Document]]) -> Units:
    """Goes through the sample twice: to find the frequent keys, and then what they stand for."""
    table = KeyTable(_frequent(parallel.on_cluster_or_threads(partial(_survey, segmenter), sample)))
    units = Units(
        table, np.full(len(table), "", object), np.zeros(len(table), bool), Parts(*np.zeros((4, len(table)), np.int32))
    )
    unnamed = np.append(np.ones(len(table), bool), False)
    for text in parallel.in_threads(partial(segment, segmenter), sample):
        places = table.find(text.runs.keys)
        runs = np.flatnonzero(unnamed[places])
        new, chosen = np.unique(places[runs], return_index=True)
        runs, unnamed[new] = runs[chosen], False
        units.phrases[new], units.plain[new] = text.phrases(runs), text.runs.plain[runs]
        for part, of_runs in zip(units.parts, _parts(text, runs), strict=True):
            part[new] = places[of_runs]
    return units


def _survey(segmenter: Segmenter, documents: Sequence[Document]) -> NDArray[np.void]:
    keys, counts = np.unique(segment(segmenter, documents).runs.keys, return_counts=True)
    return np.rec.fromarrays([keys, counts.clip(max=_HIGHEST_COUNT)], dtype=_COUNTED)


def _frequent(surveys: Iterable[NDArray[np.void]]) -> Keys:
    """Most keys occur once, and memory could not hold them all, so they wait in files by their top bits."""
    kept, fewest = np.empty(0, _COUNTED), FEWEST_DOCUMENTS
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(len(_BOUNDS) + 1)]
        for counted in surveys:
            for file, part in zip(files, np.split(counted, np.searchsorted(counted["key"], _BOUNDS)), strict=True):
                file.write(part.tobytes())
        for file in files:
            file.seek(0)
            counted = np.frombuffer(file.read(), _COUNTED)
            keys, counts = np.unique(np.repeat(counted["key"], counted["count"]), return_counts=True)
            often = counts >= fewest
            kept = np.append(
                kept, np.rec.fromarrays([keys[often], counts[often].clip(max=_HIGHEST_COUNT)], dtype=_COUNTED)
            )
            if len(kept) > MOST_UNITS:
                fewest = int(np.partition(kept["count"], -MOST_UNITS)[-MOST_UNITS]) + 1
                kept = kept[kept["count"] >= fewest]
    return kept["key"]


def _parts(text: Segmented, chosen: NDArray[np.intp]) -> tuple[NDArray[np.intp], ...]:
    """The runs that are the parts of the chosen ones. Runs are ordered by their first word, then by their last."""
    words, firsts, lasts = text.words, text.runs.firsts[chosen], text.runs.lasts[chosen]
    inner = np.flatnonzero((words.roles <= Role.LETTER) & (words.gaps != Gap.POSSESSIVE))
    seconds = np.minimum(inner.take(np.searchsorted(inner, firsts, "right"), mode="clip"), lasts)
    spans = text.runs.firsts.astype(np.int64) << 32 | text.runs.lasts

    def run(first: NDArray[np.integer], last: NDArray[np.integer]) -> NDArray[np.intp]:
        return np.searchsorted(spans, first.astype(np.int64) << 32 | last)

    return run(firsts, firsts), run(seconds, lasts), chosen - (lasts > firsts), run(lasts, lasts)
