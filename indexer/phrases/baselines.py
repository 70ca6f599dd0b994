"""Other ways to rank phrases, to set beside ours."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np
from numpy.typing import NDArray

from indexer import progress
from indexer.phrases.corpus import Chunks, plain_texts
from indexer.phrases.counts import OCCURRENCES
from indexer.phrases.measure import Measured
from indexer.phrases.segments import Segmenter
from indexer.phrases.statistics import Floats

_NLTK_MEASURES = "pmi", "student_t", "chi_sq", "likelihood_ratio"


def every(measured: Measured, is_gold: NDArray[np.bool_], segmenter: Segmenter, chunks: Chunks) -> dict[str, Floats]:
    scores = {"Jones": jones(measured)}
    try:
        scores |= _collocations(measured) | {"tags": _tags(measured, is_gold, segmenter, chunks)}
    except ImportError:
        progress.log.info("The tag score and NLTK's measures need the extra `baselines`: pip install textblob")
    return scores


def jones(measured: Measured) -> Floats:
    occurrences = measured.counts[:, OCCURRENCES].astype(float)
    frequency = dict(zip(measured.units.phrases.tolist(), occurrences.tolist(), strict=True))
    of_words = [
        sum(map(frequency.__getitem__, words)) * len(set(words)) ** 2 for words in map(str.split, measured.phrases)
    ]
    return occurrences[measured.candidates] * of_words


def _collocations(measured: Measured) -> dict[str, Floats]:
    """A triple is taken as the pair of its first word and the rest."""
    from nltk.metrics import BigramAssocMeasures

    occurrences, first, rest = measured.counts[:, OCCURRENCES], measured.units.parts.first, measured.units.parts.rest
    total, own = int(occurrences[first == np.arange(len(first))].sum()), measured.candidates
    counts = np.column_stack([occurrences[own], occurrences[first[own]], occurrences[rest[own]]]).tolist()
    return {
        f"NLTK {name}": np.array(
            [getattr(BigramAssocMeasures, name)(both, (one, other), total) for both, one, other in counts]
        )
        for name in _NLTK_MEASURES
    }


def _tags(measured: Measured, is_gold: NDArray[np.bool_], segmenter: Segmenter, chunks: Chunks) -> Floats:
    """The odds of a sequence of tags among gold phrases against all, averaged over the sequences that a phrase has."""
    from textblob.en import parser

    # This tagger reads a word's spelling, not its context.
    tag = cache(lambda word: parser.find_tags(["the", word])[1][1])
    rows = np.full(len(measured.units.table) + 1, -1)
    rows[measured.candidates] = np.arange(len(measured.candidates))
    sequences = defaultdict(set)
    for chunk in chunks:
        text = "\n".join(texts := plain_texts(chunk))
        _, words, runs = segmenter(texts)
        tags = [
            tag(text[start:stop] or "x")
            for start, stop in zip(words.starts.tolist(), words.stops.tolist(), strict=True)
        ]
        found = np.column_stack([rows[measured.units.table.find(runs.keys)], runs.firsts, runs.lasts + 1])
        for row, first, stop in found[found[:, 0] >= 0].tolist():
            sequences[row].add(tuple(tags[first:stop]))
    in_all = Counter(sequence for seen in sequences.values() for sequence in seen)
    in_gold = Counter(sequence for row in np.flatnonzero(is_gold).tolist() for sequence in sequences[row])
    return np.array(
        [sum(in_gold[s] / in_all[s] for s in sequences[row]) / len(sequences[row]) for row in range(len(is_gold))]
    )
