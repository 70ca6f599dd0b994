"""Accuracy on a subject that training never saw."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import annif_peer
from benchmarks.annif_peer import Annif
from benchmarks.harness import WORK, Figure, fresh_database, indexer, micro_f
from indexer import Index, Text

FIELD = "Dementia"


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
