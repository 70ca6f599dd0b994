"""Fits the weights that choose a phrase's nearest descriptor, and writes them into sql/phrases/5_nearest.sql.

python -m benchmarks.fit_nearest DATA
"""

import re
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import corpora, harness, hidden_mesh
from benchmarks.hidden_mesh import Case
from indexer import Index

SCRIPT = harness.ROOT / "sql/phrases/5_nearest.sql"
NEITHER, RELATIONS = "neither", ["other name", "new concept"]
EVIDENCE = """
    SELECT n.ui, evidence
    FROM medline._build b JOIN medline._current_build ON id = build_id, medline._users_of(b, %(phrase)s) u,
         medline._nearness(b.id, %(phrase)s, u.acronym, u.sample, u.corpus_share) n"""


def fitted(index: Index, cases: list[Case]) -> list[list[float]]:
    """The weights of each relation against neither."""
    examples = [
        (evidence, case.relation if ui in case.right else NEITHER)
        for case in cases
        for ui, evidence in index.sql(EVIDENCE, {"phrase": case.phrase})
    ]
    model = LogisticRegression(fit_intercept=False, max_iter=3000).fit(*map(np.array, zip(*examples, strict=True)))
    weights = dict(zip(model.classes_, model.coef_, strict=True))
    return [(weights[relation] - weights[NEITHER]).tolist() for relation in RELATIONS]


def write(weights: list[list[float]]) -> None:
    pairs = (f"({other_name:5.2f}, {new_concept:5.2f}," for other_name, new_concept in zip(*weights, strict=True))
    SCRIPT.write_text(re.sub(r"\( ?-?\d+\.\d+, +-?\d+\.\d+,", lambda _: next(pairs), SCRIPT.read_text()))


if __name__ == "__main__":
    with Index(corpora.CITATIONS.copy(data := Path(sys.argv[1]))) as index:
        harness.indexer(index.database.url, "load", "--no-update", data / hidden_mesh.DESCRIPTORS)
        write(fitted(index, [case for case in hidden_mesh.cases(index) if case.for_fitting]))
    harness.drop_scratch_databases()
