"""What the training citations say of each label and each journal, as rows for the database."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from indexer.db.vectors import sparsevecs, vectors
from indexer.headings.classifiers import Classifiers
from indexer.headings.corpus import Corpus, Label
from indexer.headings.lsa import document_frequency

CATEGORIES = "ABCDEFGMNZ"
Columns = dict[str, Iterable[Any]]


def labels(corpus: Corpus, known: int, classifiers: Classifiers) -> Columns:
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
    traits = np.column_stack([
        biases,
        np.log1p(documents),
        documents == 0,
        (rightly_named + 0.3) / (total(named) + 1),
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
        "major_share": major_share.tolist(),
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


def examples(corpus: Corpus, features: sparse.csr_array) -> Columns:
    uis = map(list, _by_ui(corpus.carried[:, : corpus.descriptors], corpus))
    return {"pmid": corpus.pmids, "uis": uis, "features": sparsevecs(features)}


def _by_ui(matrix: sparse.csr_array, corpus: Corpus) -> Iterable[dict[str, float]]:
    uis, values = [corpus.labels[column].ui for column in matrix.indices.tolist()], matrix.data.tolist()
    return (dict(zip(uis[start:stop], values[start:stop], strict=True)) for start, stop in pairwise(matrix.indptr.tolist()))
