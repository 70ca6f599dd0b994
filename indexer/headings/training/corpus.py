"""The chosen citations as matrices: their terms as the database finds them, and their labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from psycopg.rows import namedtuple_row
from scipy import sparse

from indexer import parallel, progress
from indexer.db.connection import Database
from indexer.db.copy import array_of
from indexer.errors import InputError
from indexer.formats import word_lists
from indexer.formats.kinds import Kind
from indexer.headings.settings import Training
from indexer.headings.training.terms import Batch, TermCounter, TermKind, Vocabulary

ERAS = 7  # with 46,457 citations, each still has enough to show how often a heading was used
_BATCH = 250  # citations in a query
_SECTION_LABELS = "background objective introduction method result conclusion"
Pmids = NDArray[np.int64]
Rows = NDArray[np.intp]  # of the corpus


class Label(NamedTuple):
    ui: str
    kind: Kind


@dataclass
class Corpus:
    """Citations in a seeded random order: the rows of every matrix."""

    pmids: Pmids
    years: NDArray[np.int32]  # 0 if unknown
    journals: list[str]
    published_in: sparse.csr_array  # by journals
    terms: Vocabulary
    is_content: NDArray[np.bool_]  # a word, but no stop word or section label
    counts: sparse.csr_array  # by terms
    labels: list[Label]  # descriptors, then qualifiers
    carried: sparse.csr_array  # by labels, as are the next two
    major: sparse.csr_array
    named: sparse.csr_array
    pairs: sparse.csr_array  # the column is a descriptor's place times the number of labels, plus its qualifier's

    @cached_property
    def flagged(self) -> NDArray[np.bool_]:
        """A citation without any major topic has lost its flags and qualifiers, and says nothing of either."""
        return np.diff(self.major.indptr) > 0

    @cached_property
    def era_starts(self) -> list[int]:
        dated = self.years[self.years > 0]
        return sorted({int(year) for year in np.quantile(dated, np.arange(1, ERAS) / ERAS)}) if len(dated) else []

    @cached_property
    def descriptors(self) -> int:
        return sum(label.kind is Kind.DESCRIPTOR for label in self.labels)

    def uis_in(self, matrix: sparse.csr_array, row: int, kind: Kind) -> list[str]:
        return [label.ui for label in map(self.labels.__getitem__, _columns(matrix, row)) if label.kind is kind]

    def written_pairs(self, row: int) -> list[str]:
        """As D000001/Q000001."""
        pairs = (divmod(column, len(self.labels)) for column in _columns(self.pairs, row))
        return [f"{self.labels[descriptor].ui}/{self.labels[qualifier].ui}" for descriptor, qualifier in pairs]


def read(database: Database, pmids: Pmids, training: Training) -> Corpus:
    """A citation that was deleted since it was chosen is left out."""
    labels = _labels(database, training)
    places = {label.ui: place for place, label in enumerate(labels)}
    journals: dict[str, int] = {}
    found, years, parts = [], [], defaultdict(list)
    with TemporaryFile() as spill:
        counter = TermCounter(spill)
        for rows, terms in read_terms(database, pmids):
            counter.add(terms)
            found.append(np.array([row.pmid for row in rows], np.int64))
            years.append(np.array([row.year or 0 for row in rows], np.int32))
            for name, part in _labelled(rows, places).items():
                parts[name].append(part)
            of_journals = ({journals.setdefault(name, len(journals)) for name in row.journals} for row in rows)
            parts["published_in"].append(indicator(of_journals, 2 * len(pmids)))  # a title and an abbreviation each
        vocabulary, counts = counter.result()
    [[ignored]] = database.rows(
        "SELECT array_agg(medline._key(word)) FROM unnest(medline._words(%s)) word",
        [" ".join([*word_lists.stop_words(), _SECTION_LABELS])],
    )
    matrices = {name: sparse.vstack(parts.pop(name), format="csr") for name in list(parts)}
    matrices["published_in"].resize(counts.shape[0], len(journals))
    return Corpus(
        pmids=np.concatenate(found),
        years=np.concatenate(years),
        journals=list(journals),
        terms=vocabulary,
        is_content=(vocabulary.kinds == TermKind.WORD) & ~np.isin(vocabulary.keys, ignored),
        counts=counts,
        labels=labels,
        **matrices,
    )


def read_terms(database: Database, pmids: Pmids) -> Iterator[tuple[list[Any], Batch]]:
    """The rows of medline._packed_terms, and their terms, a batch at a time."""

    def fetch(start: int) -> tuple[list[Any], Batch]:
        with database.connection() as connection, connection.cursor(row_factory=namedtuple_row, binary=True) as cursor:
            wanted = array_of(pmids[start : start + _BATCH].tolist())
            rows: list[Any] = cursor.execute("SELECT * FROM medline._packed_terms(%s)", [wanted]).fetchall()
        return rows, Batch.of([row.terms for row in rows])

    starts = range(0, len(pmids), _BATCH)
    with progress.step("Reading terms", len(pmids)) as advance:
        for start, batch in zip(starts, parallel.in_threads(fetch, starts, parallel.cores() + 1), strict=True):
            yield batch
            advance(start + _BATCH)


def _labels(database: Database, training: Training) -> list[Label]:
    rows = database.rows(
        """SELECT ui, kind FROM medline._mesh
           WHERE kind = 'qualifier' OR kind = 'descriptor' AND NOT retired AND (in_mesh OR NOT %s) ORDER BY kind, ui""",
        [training.current_mesh],
    )
    labels = [Label(ui, Kind(kind)) for ui, kind in rows]
    if not any(label.kind is Kind.DESCRIPTOR for label in labels):
        raise InputError("no MeSH edition is loaded; load its descriptors with `indexer load`")
    return labels


def _labelled(rows: list[Any], places: dict[str, int]) -> dict[str, sparse.csr_array]:
    """These rows of the corpus's matrices of labels."""
    carried, major, named, pairs = [], [], [], []
    for row in rows:
        headings = [heading.split("/") for heading in (row.headings or "").split()]
        known = [(places[ui], name, rest) for name, *rest in headings if (ui := name.rstrip("*")) in places]
        qualified = {(label, places[q]) for label, _, rest in known for q in rest if q in places}
        carried.append({label for label, _, _ in known} | {qualifier for _, qualifier in qualified})
        major.append({label for label, name, _ in known if name.endswith("*")})
        named.append({places[ui] for ui in (row.named or "").split() if ui in places})
        pairs.append({label * len(places) + qualifier for label, qualifier in qualified})
    return {
        "carried": indicator(carried, len(places)),
        "major": indicator(major, len(places)),
        "named": indicator(named, len(places)),
        "pairs": indicator(pairs, len(places) ** 2),
    }


def indicator(rows: Iterable[set[int]], width: int) -> sparse.csr_array:
    ordered = list(map(sorted, rows))
    columns = np.array([column for row in ordered for column in row], np.int32 if width < 2**31 else np.int64)
    starts = np.cumsum([0, *map(len, ordered)], dtype=columns.dtype)
    return sparse.csr_array((np.ones(len(columns), np.int8), columns, starts), (len(ordered), width))


def _columns(matrix: sparse.csr_array, row: int) -> list[int]:
    columns: list[int] = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()
    return columns
