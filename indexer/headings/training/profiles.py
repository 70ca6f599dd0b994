"""What the training citations say of each label and each journal, as rows for the database."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from indexer.db.partitions import Columns
from indexer.db.vectors import halfvecs, sparsevecs, vectors
from indexer.headings.training.classifiers import Classifiers
from indexer.headings.training.corpus import Corpus, Label
from indexer.headings.training.lsa import Floats, document_frequency, unit_rows

CATEGORIES = "ABCDEFGMNZ"


def labels(corpus: Corpus, known: int, classifiers: Classifiers, topics: Floats) -> Columns:
    """From the first `known` citations. A last row, with an empty UI, stands for descriptors yet to come."""

    def total(matrix: sparse.csr_array) -> Any:
        return np.append(document_frequency(matrix), 0)

    carried, named = corpus.carried[:known], corpus.named[:known]
    documents, rightly_named = total(carried), total(carried * named)
    flagged = total(carried[corpus.flagged[:known]])
    major_share = (total(corpus.major[:known]) + 0.4) / (flagged + 1)
    pairs = corpus.pairs[corpus.pairs[:, 0] < known]
    qualified = sparse.csr_array((np.ones(len(pairs)), (pairs[:, 1], pairs[:, 2])), (len(documents),) * 2)
    every = [*corpus.labels, Label("", [])]
    biases = np.append(classifiers.biases, -1)
    reliability = (rightly_named + 0.3) / (total(named) + 1)
    eras = np.where(corpus.years > 0, np.digitize(corpus.years, corpus.era_starts), -1)[:known]
    by_era = []
    for inside in (eras == era for era in range(len(corpus.era_starts) + 1)):
        by_era.append(np.log((total(carried[inside]) + 1) / (documents * inside.mean() + 1)))
        by_era.append(
            (total(carried[inside] * named[inside]) + 2 * reliability) / (total(named[inside]) + 2) - reliability
        )
    traits = np.column_stack([
        biases,
        np.log1p(documents),
        documents == 0,
        reliability,
        np.log1p(total(named)),
        (rightly_named + 0.5) / (documents + 1),
        major_share,
        (qualified.sum(axis=1) + 1) / (flagged + 1),
        [min((number.count(".") for number in label.tree_numbers), default=3) for label in every],
        [[any(number[0] == category for number in label.tree_numbers) for category in CATEGORIES] for label in every],
    ])  # fmt: skip
    shares = sparse.diags_array(1 / (flagged + 1)) @ qualified
    shares.data = shares.data.round(4)
    return {
        "ui": [label.ui for label in every],
        "documents": documents.tolist(),
        "bias": biases.tolist(),
        "reliability": reliability.tolist(),
        "centre": _or_null(unit_rows(np.vstack([carried.T @ topics[:known], 0 * topics[0]]))),
        "by_era": np.column_stack(by_era).tolist(),
        "traits": vectors(traits),
        "tree_numbers": [label.tree_numbers for label in every],
        "qualifier_shares": _by_ui(shares, corpus),
        "weights": sparsevecs(sparse.vstack([classifiers.weights, 0 * classifiers.weights[[0]]], format="csr")),
    }


def journals(corpus: Corpus, known: int) -> Columns:
    members = defaultdict(list)
    for row, names in enumerate(corpus.journals[:known]):
        for name in names:
            members[name].append(row)
    sizes = list(map(len, members.values()))
    rows = np.array([row for group in members.values() for row in group], np.int32)
    membership = sparse.csr_array((np.ones(len(rows)), rows, np.cumsum([0, *sizes])), (len(sizes), len(corpus.pmids)))
    return {"name": members, "documents": sizes, "counts": _by_ui(membership @ corpus.carried, corpus)}


def examples(corpus: Corpus, features: sparse.csr_array, topics: Floats) -> Columns:
    uis = map(list, _by_ui(corpus.carried[:, : corpus.descriptors], corpus))
    return {"pmid": corpus.pmids, "uis": uis, "embedding": _or_null(topics), "features": sparsevecs(features)}


def _or_null(directions: Floats) -> Iterable[bytes | None]:
    return (
        vector if known else None for vector, known in zip(halfvecs(directions), map(np.any, directions), strict=True)
    )


def _by_ui(matrix: sparse.csr_array, corpus: Corpus) -> Iterable[dict[str, float]]:
    uis, values = [corpus.labels[column].ui for column in matrix.indices.tolist()], matrix.data.tolist()
    return (
        dict(zip(uis[start:stop], values[start:stop], strict=True)) for start, stop in pairwise(matrix.indptr.tolist())
    )
