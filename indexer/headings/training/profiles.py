"""What the training citations say of each label and each journal, as rows for the database."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
from scipy import sparse

from indexer.db.connection import Database
from indexer.db.partitions import Columns
from indexer.db.vectors import halfvecs, sparsevecs, unpack, vectors
from indexer.formats.kinds import Kind
from indexer.headings.training.classifiers import Classifiers
from indexer.headings.training.corpus import Corpus, Rows
from indexer.headings.training.embedding import FIRST_BIAS, Embedding
from indexer.headings.training.lsa import Floats, Space, document_frequency
from indexer.headings.training.terms import TermKind

_USUAL_RELIABILITY = 0.3  # about the share of all mentions that are right; it counts as one mention of each label
_ERA_SMOOTHING = 2  # mentions, at the label's overall reliability, that are added to those of each era
_MODERN_FROM = 1990  # older citations follow other habits, and lack many of today's descriptors
_CUES = 3  # for a term, as medline._encode has them
_LEAST_CUE = 2  # which leaves out the weakest two in five of a text's, and the work of adding them up
_JOURNAL_LABELS = 3000  # each suggestion unpacks its journal's counts, so those of a huge one are cut
_KEY_TERMS = 100  # enough that an abstract on a label has five of them


def labels(
    database: Database, corpus: Corpus, known: int, classifiers: Classifiers, term_weights: Floats, embedding: Embedding
) -> Columns:
    """From the first `known` citations. A last row, with an empty UI, stands for descriptors yet to come."""
    carried, named = corpus.carried[:known], corpus.named[:known]
    documents, flagged = _totals(carried), _totals(carried[corpus.flagged[:known]])
    pairs, uses = np.unique(corpus.pairs.indices[: corpus.pairs.indptr[known]], return_counts=True)
    qualified = sparse.csr_array((uses, np.divmod(pairs, len(corpus.labels))), (len(documents),) * 2)
    rightly_named = carried * named
    shares = sparse.diags_array(1 / (flagged + 1)) @ qualified
    shares.data = shares.data.round(4)
    reliability = (_totals(rightly_named) + _USUAL_RELIABILITY) / (_totals(named) + 1)
    no_weights = sparse.csr_array((1, classifiers.weights.shape[1]), dtype=np.float32)
    weights = sparse.vstack([classifiers.weights, no_weights], format="csr")
    uis, biases = [*(label.ui for label in corpus.labels), ""], np.append(classifiers.biases, -1)
    modern = (corpus.years[:known] >= _MODERN_FROM) | (corpus.years[:known] == 0)
    facts = {  # the columns of medline._label_facts
        "documents": documents,
        "named": _totals(named),
        "rightly_named": _totals(rightly_named),
        "reliability": reliability,
        "flagged": flagged,
        "major": _totals(corpus.major[:known]),
        "qualifiers": qualified.sum(axis=1),
        "bias": biases,
        "topic_bias": np.append(embedding.label_biases, FIRST_BIAS),
        "modern_documents": _totals(carried[modern]),
        "modern_named": _totals(named[modern]),
        "modern_rightly_named": _totals(rightly_named[modern]),
    }
    return {
        "ui": uis,
        "documents": documents.tolist(),
        "bias": biases.tolist(),
        "reliability": reliability.tolist(),
        "centre": _or_null(np.pad(embedding.label_vectors, [(0, 1), (0, 0)])),
        "by_era": _by_era(corpus, carried, named, rightly_named, reliability).tolist(),
        "traits": vectors(_traits(database, {"ui": uis} | {name: values.tolist() for name, values in facts.items()})),
        "qualifier_shares": _by_ui(shares, corpus),
        "key_terms": list(_key_terms(corpus, weights, term_weights)),
        "weights": sparsevecs(weights),
    }


def _totals(matrix: sparse.csr_array) -> Any:
    return np.append(document_frequency(matrix), 0)


def _traits(database: Database, facts: dict[str, list[Any]]) -> Floats:
    rows = [dict(zip(facts, row, strict=True)) for row in zip(*facts.values(), strict=True)]
    with database.connection() as connection:
        query = "SELECT medline._packed_traits(%s)"
        [[packed]] = connection.execute(query, [msgspec.json.encode(rows).decode()], binary=True)
    return unpack(packed)


def _by_era(
    corpus: Corpus,
    carried: sparse.csr_array,
    named: sparse.csr_array,
    rightly_named: sparse.csr_array,
    reliability: Floats,
) -> Floats:
    """For each era two columns: how much more a label was used then, and how much more often it was right when named."""
    eras = np.where(corpus.years > 0, np.digitize(corpus.years, corpus.era_starts), -1)[: carried.shape[0]]
    columns, documents = [], _totals(carried)
    for inside in (eras == era for era in range(len(corpus.era_starts) + 1)):
        columns.append(np.log((_totals(carried[inside]) + 1) / (documents * inside.mean() + 1)))
        right = _totals(rightly_named[inside]) + _ERA_SMOOTHING * reliability
        columns.append(right / (_totals(named[inside]) + _ERA_SMOOTHING) - reliability)
    return np.column_stack(columns)


def _key_terms(corpus: Corpus, weights: sparse.csr_array, term_weights: Floats) -> Iterator[list[int]]:
    is_shown = np.isin(corpus.terms.kinds, [TermKind.WORD, TermKind.TITLE_WORD, TermKind.PAIR])
    strengths = weights.data * (term_weights * is_shown)[weights.indices]
    for start, stop in pairwise(weights.indptr.tolist()):
        strongest = start + np.argsort(-strengths[start:stop])[:_KEY_TERMS]
        yield corpus.terms.keys[weights.indices[strongest[strengths[strongest] > 0]]].tolist()


def terms(corpus: Corpus, term_weights: Floats, topics: Space, classifiers: Classifiers) -> Columns:
    topic = dict(zip(topics.terms.tolist(), vectors(topics.term_vectors), strict=True))
    cues, strengths = _cues(corpus, term_weights, classifiers)
    places = range(len(term_weights))
    return {
        "key": corpus.terms.keys.tolist(),
        "feature": range(1, len(places) + 1),
        "weight": term_weights.tolist(),
        "topic": map(topic.get, places),
        "cues": map(cues.get, places),
        "cue_strengths": map(strengths.get, places),
    }


def _cues(
    corpus: Corpus, term_weights: Floats, classifiers: Classifiers
) -> tuple[dict[int, list[str | None]], dict[int, list[float]]]:
    """By term: the descriptors in whose classifiers it weighs most. They become candidates that no neighbour need carry."""
    entries = classifiers.weights[: corpus.descriptors].tocoo()
    strength = entries.data * term_weights[entries.col]
    strong = np.flatnonzero(strength >= _LEAST_CUE)
    strong = strong[np.argsort(-strength[strong])]
    cues: dict[int, list[Any]] = defaultdict(list)
    strengths: dict[int, list[float]] = defaultdict(list)
    for term, label, value in zip(
        *(part[strong].tolist() for part in (entries.col, entries.row, strength)), strict=True
    ):
        cues[term].append(corpus.labels[label].ui)
        strengths[term].append(value)
    return (
        {term: (uis + [None] * _CUES)[:_CUES] for term, uis in cues.items()},
        {term: (values + [0.0] * _CUES)[:_CUES] for term, values in strengths.items()},
    )


def journals(corpus: Corpus, known: int) -> Columns:
    members = corpus.published_in[:known].T.tocsr().astype(np.int32)
    counts = members @ corpus.carried[:known]
    for start, stop in pairwise(counts.indptr.tolist()):
        if stop - start > _JOURNAL_LABELS:
            counts.data[start + np.argsort(-counts.data[start:stop], kind="stable")[_JOURNAL_LABELS:]] = 0
    counts.eliminate_zeros()
    return {"name": corpus.journals, "documents": np.diff(members.indptr).tolist(), "counts": _by_ui(counts, corpus)}


def examples(corpus: Corpus, rows: Rows, features: sparse.csr_array, topics: Space) -> Columns:
    flagged = corpus.flagged
    return {
        "pmid": corpus.pmids[rows].tolist(),
        "uis": (corpus.uis_in(corpus.carried, row, Kind.DESCRIPTOR) for row in rows),
        "embedding": _or_null(topics.document_vectors(rows)),
        "features": sparsevecs(features[rows]),
        "qualifiers": (corpus.uis_in(corpus.carried, row, Kind.QUALIFIER) if flagged[row] else None for row in rows),
        "pairs": (corpus.written_pairs(row) if flagged[row] else None for row in rows),
    }


def _or_null(directions: Floats) -> Iterable[bytes | None]:
    return (
        vector if known else None for vector, known in zip(halfvecs(directions), map(np.any, directions), strict=True)
    )


def _by_ui(matrix: sparse.csr_array, corpus: Corpus) -> Iterable[dict[str, float]]:
    uis = np.array([label.ui for label in corpus.labels], object)
    return (
        dict(zip(uis[matrix.indices[start:stop]], matrix.data[start:stop].tolist(), strict=True))
        for start, stop in pairwise(matrix.indptr.tolist())
    )
