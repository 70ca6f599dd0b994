"""What each group of features is worth."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import SERVER, Figure
from indexer import Index
from indexer.db import scripts
from indexer.db.vectors import unpack
from indexer.formats import citations
from indexer.headings.training import fusion

_EVIDENCE = """
    SELECT string_agg(ui, ' '), string_agg(vector_send(evidence), '')
    FROM medline._current() m, unnest(medline._passages(m, %s, %s, %s, %s, NULL)) p, medline._evidence(m, p)"""


def run(data: Path) -> Iterator[Figure]:
    """Fusion is refitted without each group on `dev`, and scored on `broad`. The candidates stay the same."""
    SERVER.start()
    with Index(SERVER.url("headings")) as index:
        learned, tested = (_examples(index, data / f"medline/{name}.xml.gz") for name in ("dev", "broad"))
    groups = np.array([feature.group for feature in scripts.features().of_headings()])

    def score(hidden: str) -> float:
        masked = replace(learned, evidence=[evidence * (groups != hidden) for evidence in learned.evidence])
        return fusion.best_f(tested, fusion.fit(masked, seed=0))  # a feature that never varied has no weight

    whole = score("")
    for group in dict.fromkeys(groups[groups != "constant"]):
        yield Figure(f"Micro-F lost without the group `{group}`", f"{whole - score(group):z.3f}")


def _examples(index: Index, path: Path) -> fusion.TrainingSet:
    examples = fusion.TrainingSet()
    with index.database.connection() as connection:
        for citation in citations.read(path):
            text = citation.title, citation.abstract, citation.journal or citation.journal_abbreviation, citation.year
            [[uis, packed]] = connection.execute(_EVIDENCE, text, binary=True)
            if uis:
                examples.add(unpack(packed), uis.split(), {heading.ui for heading in citation.headings})
    return examples
