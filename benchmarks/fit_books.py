"""Fits the weights in sql/catalogue/features.toml.

Usage: python -m benchmarks.fit_books DATA URL, where the database at URL has a model of the training files in DATA.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import books, major_topics
from indexer import Index, parallel
from indexer.db import scripts
from indexer.db.copy import json_of
from indexer.formats import citations
from indexer.formats.records import Record

FOLDS = 5
THESES = 240  # citations that stand in for them, since few of the books have a summary or so long a title
ARTICLES, BARE_BOOKS = 400, 1000
# Passing over an abstract, and giving MeSH to a general book as libraries describe it, count as several errors.
ABSTRACT_WEIGHT, GENERAL_WEIGHT = 12, 24
BIOMEDICAL_PENALTY = 5  # on its weights, or those few heavy errors would be learned by heart
_EVIDENCE = """
    SELECT medline._true_topics(r),
           medline._may_be_biomedical(r, book) AND (r).biomedical IS NULL
           AND ((r).form IN ('fiction', 'music', 'map', 'object')) IS NOT TRUE,
           medline._biomedical_evidence(m, r, book, candidates)::real[],
           (SELECT coalesce(json_object_agg(ui, evidence::real[]), '{}') FROM unnest(candidates))
    FROM json_populate_recordset(NULL::medline._given_record, %s) given, medline._current() m,
        LATERAL (SELECT medline._unstored_record(NULL, given) AS r OFFSET 0) a,
        LATERAL (SELECT medline._with_passage(m, medline._book_of(r)) AS book OFFSET 0) b,
        LATERAL (SELECT medline._book_candidates(m, book) AS candidates OFFSET 0) c"""


class Example(NamedTuple):
    evidence: list[float]
    is_true: bool
    fold: int
    weight: float = 1


def fold_of(place: int) -> int:
    return place % FOLDS


def _even_citations(path: Path) -> Iterator[Record]:
    """With their major topics for a cataloguer's headings."""
    for citation in citations.read(path):
        if citation.pmid % 2 == 0:
            headings = [{"ui": heading.ui, "name": heading.name} for heading in major_topics(citation)]
            yield Record(title=citation.title, abstract=citation.abstract, form="book", headings=headings)


def _theses(data: Path) -> list[Record]:
    return [record for record in _even_citations(data / "medline/dev.xml.gz") if record.headings][:THESES]


def _evidence(index: Index, records: list[Record]) -> Iterator[tuple]:
    batches = ([json_of(batch)] for batch in parallel.batched(records, 50))
    return (row for rows in parallel.in_threads(lambda batch: index.sql(_EVIDENCE, batch), batches) for row in rows)


def heading_examples(index: Index, data: Path) -> list[Example]:
    theses = [replace(record, abstract=None) if place % 2 else record for place, record in enumerate(_theses(data))]
    return [
        Example(evidence, ui in truth, fold_of(place))
        for place, (truth, _, _, candidates) in enumerate(_evidence(index, books(data, "medical") + theses))
        for ui, evidence in candidates.items()
    ]


def biomedical_examples(index: Index, data: Path) -> list[Example]:
    """Each book also goes without its class, and then without its subjects too, as other catalogues would have it."""
    articles = list(_even_citations(data / "medline/broad.xml.gz"))[:ARTICLES]
    sets = [(articles, True, ABSTRACT_WEIGHT), ([replace(record, abstract=None) for record in articles], True, 1)]
    # A book may have a plain subject for its title, or a figure of speech that leaves all to its subjects.
    figures = [
        replace(record, abstract=None, class_numbers=None)
        for record in books(data, "general")
        if record.language == "eng"
    ]
    topics = [[str(heading["name"]) for heading in record.headings] for record in _theses(data)]
    sets.append(([Record(title=names[0]) for names in topics], True, 1))
    sets.append(
        ([replace(r, subjects="\n".join(names[:2])) for r, names in zip(figures, topics, strict=False)], True, 1)
    )
    for name, is_biomedical, weight in ("medical", True, 1), ("general", False, GENERAL_WEIGHT):
        whole = books(data, name)
        unclassed = [replace(record, class_numbers=None) for record in whole]
        bare = [replace(record, subjects=None) for record in unclassed]
        sets += [(whole, is_biomedical, weight), (unclassed, is_biomedical, 1), (bare[:BARE_BOOKS], is_biomedical, 1)]
    return [
        Example(evidence, is_biomedical, fold_of(place), weight)
        for records, is_biomedical, weight in sets
        for place, (_, is_judged, evidence, _) in enumerate(_evidence(index, records))
        if is_judged
    ]


def fitted(examples: list[Example], without_fold: int | None = None, penalty: float = 1) -> list[float]:
    evidence, is_true, _, weights = map(np.array, zip(*(e for e in examples if e.fold != without_fold), strict=True))
    model = LogisticRegression(alpha=penalty, max_iter=2000).fit(evidence, is_true, weights)
    is_constant = (evidence == 1).all(axis=0)
    return (model.coef_[0] + model.intercept_ * is_constant).round(2).tolist()


def install(index: Index, function: str, weights: list[float]) -> None:
    index.sql(
        f"CREATE OR REPLACE FUNCTION medline.{function}() RETURNS vector LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN '{weights}'::vector"
    )


def main(data: Path, url: str) -> None:
    with Index(url) as index:
        weights = fitted(heading_examples(index, data))
        install(index, "_book_weights", weights)  # the evidence of being biomedical includes the scores of headings
        remaining = iter(weights + fitted(biomedical_examples(index, data), penalty=BIOMEDICAL_PENALTY))
    file = scripts.FEATURE_FILES[1]
    file.write_text(re.sub(r"(?<=weight = )[-\d.]+", lambda _: str(next(remaining)), file.read_text()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
