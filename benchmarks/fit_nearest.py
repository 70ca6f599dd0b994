"""Fits the weights that choose a phrase's nearest descriptor, and writes them into sql/phrases/5_nearest.sql.

python -m benchmarks.fit_nearest DATA
"""

import re
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks import corpora, harness, hidden_mesh
from benchmarks.hidden_mesh import Case
from indexer import Index

SCRIPT = harness.ROOT / "sql/phrases/5_nearest.sql"
RELATIONS = ["other name", "new concept"]
PENALTY = 0.3  # on the squares of the weights
EVIDENCE = """
    SELECT n.ui, evidence
    FROM medline._build b JOIN medline._current_build ON id = build_id, medline._users_of(b, %(phrase)s) u,
         medline._nearness(b.id, %(phrase)s, u.acronym, u.sample, u.corpus_share) n"""


def fitted(index: Index, cases: list[Case]) -> list[list[float]]:
    """The weights of each relation. A phrase's candidates compete with each other, and with none of them at odds of 1."""
    found = [(case, rows) for case in cases if (rows := index.sql(EVIDENCE, {"phrase": case.phrase}))]
    evidence = np.array([row.evidence for _, rows in found for row in rows])
    right = np.array(
        [
            [row.ui in case.right and relation == case.relation for relation in RELATIONS]
            for case, rows in found
            for row in rows
        ]
    )
    case_of = np.repeat(range(len(found)), [len(rows) for _, rows in found])
    none_is_right = np.bincount(case_of, right.sum(axis=1)) == 0

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(evidence @ weights.reshape(-1, len(RELATIONS)))
        of_all = 1 + np.bincount(case_of, odds.sum(axis=1))
        of_right = none_is_right + np.bincount(case_of, (odds * right).sum(axis=1))
        excess = odds / of_all[case_of, None] - odds * right / of_right[case_of, None]
        loss = np.log(of_all / of_right).sum() + PENALTY * weights @ weights
        return loss, (evidence.T @ excess).ravel() + 2 * PENALTY * weights

    best = minimize(loss_and_gradient, np.zeros(evidence.shape[1] * len(RELATIONS)), jac=True, method="L-BFGS-B")
    return best.x.reshape(-1, len(RELATIONS)).T.tolist()


def write(weights: list[list[float]]) -> None:
    pairs = (f"({other_name:5.2f}, {new_concept:5.2f}," for other_name, new_concept in zip(*weights, strict=True))
    SCRIPT.write_text(re.sub(r"\( ?-?\d+\.\d+, +-?\d+\.\d+,", lambda _: next(pairs), SCRIPT.read_text()))


if __name__ == "__main__":
    with Index(corpora.CITATIONS.copy(data := Path(sys.argv[1]))) as index:
        harness.indexer(index.database.url, "load", "--no-update", data / hidden_mesh.DESCRIPTORS)
        write(fitted(index, [case for case in hidden_mesh.cases(index) if case.for_fitting]))
    harness.drop_scratch_databases()
