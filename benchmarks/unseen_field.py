"""Accuracy on a subject that training never saw, and what each kind of evidence is worth."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import annif_peer
from benchmarks.annif_peer import Annif
from benchmarks.harness import WORK, Figure, fresh_database, indexer, micro_f
from indexer import Index, Text, Training
from indexer.db.vectors import unpack
from indexer.headings.training import fusion

FIELD = "Dementia"
# Columns of the vectors that medline._evidence returns.
EVIDENCE = {
    "names in the text": [5, *range(9, 21), 30, 31, 35, 36, 37],
    "neighbours' votes": [2, 3, 8, *range(21, 26)],
    "classifiers": [26, 32],
    "journal and era": [4, 6, 7, 27, 28, 29, 30],
    "the tree": [31, *range(40, 51)],
}


def run(data: Path) -> Iterator[Figure]:
    files = sorted(data.glob("medline/train-*"))
    url = fresh_database("field", template="headings")
    with Index(url) as index:
        field = index.sql(
            """SELECT title, abstract, journal_abbreviation, year, pmid, ARRAY(SELECT ui FROM medline.heading h WHERE h.pmid = d.pmid)
               FROM medline.document d JOIN medline.documents_under(%s) USING (pmid)""",
            [FIELD],
        )
        [[subtree]] = index.sql("SELECT medline._subtree(%s)", [FIELD])
        index.sql("DELETE FROM medline._citation WHERE pmid = ANY(%s)", [[row[4] for row in field]])
        indexer(url, "train")
        truth = [set(row[5]) for row in field]
        inputs = [Text(title, abstract, journal=journal, year=year) for title, abstract, journal, year, *_ in field]
        ours, paper = (
            micro_f(({h.ui for h in answer.headings} for answer in index.suggest_many(inputs, method=method)), truth)
            for method in ("ranked", "paper")
        )
        annif = Annif(WORK / "annif", "without-field")
        if not annif.is_trained:  # only its accuracy is wanted here, so an earlier run's models will do
            others = (record for record in annif_peer.labelled_texts(files) if record[1].isdisjoint(subtree))
            annif.train(data / "mesh/desc2024.xml.gz", others)
        peer = annif_peer.best_f(annif.suggest([f"{text.title} {text.abstract}" for text in inputs])[1], truth)
        yield Figure(
            f"Micro-F on {len(field):,} citations on {FIELD.lower()}",
            f"{ours:.3f}",
            f"Annif: {peer:.3f}; the paper: {paper:.3f}",
        )
    with Index(fresh_database("field", template="headings")) as index:
        yield from _worth_of_evidence(index)


def _worth_of_evidence(index: Index) -> Iterator[Figure]:
    """Fusion is refitted without each kind, on half of some held-out training citations, and scored on the other."""
    index.train(Training(hold_out=8000))
    halves = fusion.Lessons(), fusion.Lessons()
    with index.database.connection() as connection:
        for pmid, uis, packed, truth in connection.execute(
            """SELECT pmid, uis, evidence, ARRAY(SELECT ui FROM medline.heading WHERE pmid = h.pmid)
               FROM medline._current() m, medline.held_out h, medline._packed_evidence(m, pmid, true, true, true, false)""",
            binary=True,
        ):
            halves[pmid % 2].add(unpack(packed), uis.split(), set(truth))
    learned, tested = (np.vstack(half.evidence) for half in halves)

    def score(hidden: list[int]) -> float:
        mask = ~np.isin(np.arange(learned.shape[1]), hidden)
        network = fusion.fit_all({"": fusion.Lessons([learned * mask], halves[0].answers, halves[0].wanted)}, 0)[""]
        scores = np.maximum(tested * mask @ network.units.T, 0) @ network.output[:-1]
        return fusion.best_f(scores, np.array(halves[1].answers), halves[1].wanted)

    whole = score([])
    for kind, columns in EVIDENCE.items():
        yield Figure(f"Micro-F lost without {kind}", f"{whole - score(columns):z.3f}")
