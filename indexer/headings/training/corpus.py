"""Choosing the citations to learn from, and reading their terms as the database finds them."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer import parallel, progress
from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.formats import word_lists
from indexer.formats.kinds import Kind
from indexer.headings.settings import Training
from indexer.headings.training.terms import TermKind, Terms, merged

FEWEST_CITATIONS = 10
ERAS = 7  # with 46,457 citations, each still has enough to show how often a heading was used
_BATCH = 250  # citations in a query
_SECTION_LABELS = "background objective introduction method result conclusion"
_ELIGIBLE = "medline._eligible(%(since)s, %(journals)s) pmid"


class Label(NamedTuple):
    ui: str
    kind: Kind


@dataclass
class Corpus:
    """Citations in a seeded random order: the rows of every matrix."""

    pmids: list[int]
    journals: list[set[str]]
    years: NDArray[np.int32]  # 0 if unknown
    keys: NDArray[np.int64]  # of the terms, commonest first: LSA takes the first ones, and in _term they share pages
    kinds: NDArray[np.bytes_]  # each a TermKind
    is_content: NDArray[np.bool_]  # a word, but no stop word or section label
    counts: sparse.csr_array  # by terms
    labels: list[Label]  # descriptors, then qualifiers
    carried: sparse.csr_array  # by labels, as are the next two
    major: sparse.csr_array
    named: sparse.csr_array
    pairs: NDArray[np.int32]  # rows of citation, descriptor and qualifier

    @property
    def flagged(self) -> NDArray[np.bool_]:
        """A citation without any major topic has lost its flags and qualifiers, and says nothing of either."""
        return np.diff(self.major.indptr) > 0

    @property
    def era_starts(self) -> list[int]:
        dated = self.years[self.years > 0]
        return sorted({int(year) for year in np.quantile(dated, np.arange(1, ERAS) / ERAS)}) if len(dated) else []

    @property
    def descriptors(self) -> int:
        return sum(label.kind is Kind.DESCRIPTOR for label in self.labels)

    def uis_in(self, matrix: sparse.csr_array, row: int, kind: Kind) -> list[str]:
        labels = map(self.labels.__getitem__, matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist())
        return [label.ui for label in labels if label.kind is kind]

    def written_pairs(self) -> list[list[str]]:
        """Those of each citation, as D000001/Q000001."""
        written: list[list[str]] = [[] for _ in self.pmids]
        for row, descriptor, qualifier in self.pairs.tolist():
            written[row].append(f"{self.labels[descriptor].ui}/{self.labels[qualifier].ui}")
        return written


def choose(database: Database, training: Training) -> tuple[list[int], list[int]]:
    """The PMIDs to learn from, and those held out."""
    filters = asdict(training) | {"journals": [journal.lower() for journal in training.journals]}
    [[eligible]] = database.rows(f"SELECT count(*) FROM {_ELIGIBLE}", filters)
    held = training.held_out_of(eligible)
    if eligible - held < FEWEST_CITATIONS:
        raise InputError(
            f"training needs {FEWEST_CITATIONS} citations with headings; {eligible} are stored and pass the filters, "
            f"and {held} would be held out. Load more with `indexer load`, or relax the options"
        )
    [[pmids]] = database.rows(
        f"SELECT ARRAY(SELECT pmid FROM {_ELIGIBLE} ORDER BY hashint8extended(pmid, %(seed)s), pmid LIMIT %(wanted)s)",
        filters | {"wanted": held + training.sample},
    )
    return pmids[held:], pmids[:held]


def read(database: Database, pmids: list[int], training: Training) -> Corpus:
    def fetch(batch: list[int]) -> list[tuple[Any, ...]]:
        with database.connection() as connection:
            return connection.execute("SELECT * FROM medline._packed_terms(%b)", [batch], binary=True).fetchall()

    labels = _labels(database, training)
    ids = {label.ui: place for place, label in enumerate(labels)}
    found: list[int] = []
    journals, years, terms, pairs = [], [], [], []
    carried: list[list[int]] = []
    major, named = [], []
    with progress.step("Reading terms", len(pmids)) as advance:
        for rows in parallel.in_threads(fetch, parallel.batched(pmids, _BATCH), parallel.cores() + 1):
            terms.append(Terms.of([row[1] for row in rows]))
            for pmid, _, names, year, journal_keys, written in rows:
                headings = [heading.split("/") for heading in (written or "").split()]
                known = [(ids[ui], name, rest) for name, *rest in headings if (ui := name.rstrip("*")) in ids]
                qualified = [(len(found), label, ids[q]) for label, _, rest in known for q in rest if q in ids]
                carried.append([*{label for label, _, _ in known} | {qualifier for _, _, qualifier in qualified}])
                major.append([label for label, name, _ in known if name.endswith("*")])
                named.append([ids[ui] for ui in set((names or "").split()) if ui in ids])
                pairs.append(np.array(qualified, np.int32).reshape(-1, 3))
                journals.append(set(journal_keys))
                years.append(year or 0)
                found.append(pmid)
            advance(len(found))
    keys, kinds, counts = merged(terms)
    [[ignored]] = database.rows(
        "SELECT array_agg(medline._key(word)) FROM unnest(medline._words(%s)) word",
        [" ".join([*word_lists.stop_words(), _SECTION_LABELS])],
    )
    return Corpus(
        pmids=found,
        journals=journals,
        years=np.array(years, np.int32),
        keys=keys,
        kinds=kinds,
        is_content=(kinds == TermKind.WORD) & ~np.isin(keys, ignored),
        counts=counts,
        labels=labels,
        carried=_indicator(carried, len(labels)),
        major=_indicator(major, len(labels)),
        named=_indicator(named, len(labels)),
        pairs=np.concatenate(pairs),
    )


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


def _indicator(rows: list[list[int]], width: int) -> sparse.csr_array:
    columns = np.array([column for row in rows for column in sorted(row)], np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))
