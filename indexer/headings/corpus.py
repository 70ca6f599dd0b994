"""Choosing the citations to learn from, and reading their words as the database splits them."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import parallel, progress
from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.formats import word_lists
from indexer.headings.settings import Training

FEWEST_CITATIONS = 10
_SECTION_LABELS = "background objective introduction method result conclusion"
_ELIGIBLE = """
    FROM medline._citation c
    WHERE (title IS NOT NULL OR abstract IS NOT NULL) AND EXISTS (SELECT FROM medline._heading h WHERE h.pmid = c.pmid)
      AND medline._passes_filters(c, %(since)s, %(journals)s)"""


@dataclass
class Corpus:
    """Citations in a seeded random order. The words of citation i are words[starts[i]:starts[i + 1]], title first."""

    pmids: NDArray[np.int64]
    vocabulary: list[str]
    is_content: NDArray[np.bool_]  # for each word: neither a stop word, a section label nor a bare number
    words: NDArray[np.int32]
    starts: NDArray[np.int64]
    uis: list[str]
    labels: sparse.csr_array  # citations by uis

    def counts(self) -> sparse.csr_array:
        """Citations by vocabulary."""
        ones = np.ones(len(self.words), np.float32)
        matrix = sparse.csr_array(
            (ones, self.words.copy(), self.starts.copy()), (len(self.pmids), len(self.vocabulary))
        )
        matrix.sum_duplicates()
        return matrix


def choose(database: Database, training: Training) -> tuple[list[int], list[int]]:
    """The PMIDs to learn from, and those held out."""
    filters = asdict(training) | {"journals": [journal.lower() for journal in training.journals]}
    [[eligible]] = database.rows("SELECT count(*)" + _ELIGIBLE, filters)
    held = round(training.hold_out * eligible if training.hold_out < 1 else training.hold_out)
    if eligible - held < FEWEST_CITATIONS:
        raise InputError(
            f"training needs {FEWEST_CITATIONS} citations with headings; {eligible} are stored and pass the filters, "
            f"and {held} would be held out. Load more with `indexer load`, or relax the options"
        )
    [[pmids]] = database.rows(
        f"SELECT ARRAY(SELECT pmid {_ELIGIBLE} ORDER BY hashint8extended(pmid, %(seed)s), pmid LIMIT %(wanted)s)",
        filters | {"wanted": held + training.sample},
    )
    return pmids[held:], pmids[:held]


def read(database: Database, pmids: list[int], training: Training) -> Corpus:
    def fetch(batch: list[int]) -> list[tuple[Any, ...]]:
        return database.rows(
            """SELECT pmid, array_to_string(medline._words(concat_ws(' ', title, abstract)), ' '),
                      ARRAY(SELECT ui FROM medline._heading h WHERE h.pmid = c.pmid ORDER BY ui)
               FROM unnest(%b::bigint[]) WITH ORDINALITY wanted (pmid, place) JOIN medline._citation c USING (pmid)
               ORDER BY place""",
            [batch],
        )

    usable = "SELECT ui FROM medline.descriptor WHERE NOT retired AND (in_mesh OR NOT %s) ORDER BY ui"
    label_ids = {ui: place for place, (ui,) in enumerate(database.rows(usable, [training.current_mesh]))}
    if not label_ids:
        raise InputError("no MeSH edition is loaded; load its descriptors with `indexer load`")
    word_ids: dict[str, int] = defaultdict(count().__next__)
    found, words, labels = [], [], []
    with progress.step("Reading words", len(pmids)) as advance:
        for rows in parallel.in_threads(fetch, parallel.batched(pmids, 500)):
            for pmid, text, uis in rows:
                found.append(pmid)
                words.append(np.fromiter(map(word_ids.__getitem__, text.split()), np.int32))
                labels.append([label_ids[ui] for ui in uis if ui in label_ids])
            advance(len(found))
    [[ignored]] = database.rows("SELECT medline._words(%s)", [" ".join([*word_lists.stop_words(), _SECTION_LABELS])])
    ignored = set(ignored)
    label_columns = np.array([label for row in labels for label in row], np.int32)
    return Corpus(
        pmids=np.array(found),
        vocabulary=list(word_ids),
        is_content=np.array([not (word in ignored or word.isdigit() or len(word) > 60) for word in word_ids], bool),
        words=np.concatenate(words),
        starts=np.cumsum([0, *map(len, words)]),
        uis=list(label_ids),
        labels=sparse.csr_array(
            (np.ones(len(label_columns), np.float32), label_columns, np.cumsum([0, *map(len, labels)])),
            (len(found), len(label_ids)),
        ),
    )
