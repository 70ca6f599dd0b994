"""Learning from a library's own headings and decisions, and keeping that only if it helps."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from indexer import parallel, progress
from indexer.catalogue import stored
from indexer.db import recipes, scripts
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.db.recipes import Part
from indexer.errors import InputError

FEWEST_RECORDS = 20
_MOST_FITTED = 5000  # records that the weights are fitted on; the others still serve as precedents
_FOLDS = 5
_LEAST_GAIN = 0.01  # of F; less is noise
# How much each kind of column is magnified for fitting. The more it is, the less its weight is penalised.
_SCALE_OF_SCORE, _SCALE_OF_PRECEDENTS, _SCALE_OF_THE_REST = 10, 2, 0.2
_GENERAL_SCORE = 2  # a column of the evidence, as _with_precedents lays it out
_PRECEDENTS = slice(3, 3 + len(scripts.features().section("precedent")))
_EVIDENCE = """
    SELECT medline._work_key(r), e.* FROM medline._record r, medline._library_evidence(%s, r) e
    WHERE (catalogue, record_id) IN (SELECT * FROM unnest(%s::text[], %s::text[])) ORDER BY 1"""


class Learned(NamedTuple):
    records: int
    f_before: float
    f_after: float  # by cross-validation
    is_kept: bool


class _TrainingSet(NamedTuple):
    """A row for each candidate."""

    evidence: NDArray[np.float64]  # zeros for one on which no precedent bears
    general_scores: NDArray[np.float64]
    is_true: NDArray[np.bool]
    folds: NDArray[np.int64]
    wanted: NDArray[np.int64]  # true topics in each fold, those that were no candidates too
    works: list[int]


def train(database: Database, names: list[str]) -> Learned:
    stored.require_model(database)
    with database.locked(Lock.CATALOGUE) as connection:
        keys = connection.execute("SELECT * FROM medline._training_records(%s)", [names]).fetchall()
        if len(keys) < FEWEST_RECORDS:
            raise InputError(f"learning needs {FEWEST_RECORDS} books with MeSH or decisions, and there are {len(keys)}")
        draft = _begin_draft(connection, names, len(keys))
        _store_precedents(database, draft, keys)
        examples = _training_set(database, draft, keys[:_MOST_FITTED])
        learned = _cross_validated(examples, len(keys), scalar(connection, "SELECT medline._book_cut_off()"))
        if learned.is_kept:
            _switch_to(connection, draft, examples, learned)
        else:
            _drop_drafts(connection)
    return learned


def forget(database: Database) -> list[str]:
    """Returns the catalogues that had been learned from."""
    with database.locked(Lock.CATALOGUE) as connection, connection.transaction():
        names = scalar(connection, "SELECT catalogues FROM medline.catalogue_model")
        _keep_only(connection, None)
    return names or []


def _begin_draft(connection: Connection, names: list[str], records: int) -> int:
    _drop_drafts(connection)
    insert = "INSERT INTO medline._library (id, catalogues, records) SELECT coalesce(max(id), 0) + 1, %s, %s FROM medline._library"
    return scalar(connection, f"{insert} RETURNING id", [names, records])


def _drop_drafts(connection: Connection) -> None:
    current = scalar(connection, "SELECT id FROM medline._library WHERE weights IS NOT NULL")
    connection.execute("CALL medline._keep_library(%s)", [current])


def _store_precedents(database: Database, draft: int, keys: list[tuple[str, str]]) -> None:
    store = partial(database.rows, "CALL medline._store_precedents(%s, %s, %s)")
    with progress.step("Reading the library's records", len(keys)) as advance:
        for done, _ in enumerate(parallel.in_threads(store, ([draft, *batch] for batch in stored.in_batches(keys))), 1):
            advance(stored.BATCH * done)
    database.rows("CALL medline._thin_precedents(%s)", [draft])


def _training_set(database: Database, draft: int, keys: list[tuple[str, str]]) -> _TrainingSet:
    rows, works, wanted = [], list[int](), np.zeros(_FOLDS, np.int64)
    no_evidence = [0] * (_PRECEDENTS.stop + sum(len(scripts.features().section(name)) for name in ("clue", "book")))
    batches = ([draft, *batch] for batch in stored.in_batches(keys))
    with progress.step("Gathering evidence", len(keys)) as advance:
        for batch in parallel.in_threads(partial(database.rows, _EVIDENCE), batches):
            for work, truth, candidates in batch:
                fold = len(works) % _FOLDS
                wanted[fold] += len(truth)
                works.append(work)
                rows += [(evidence or no_evidence, score, ui in truth, fold) for ui, score, evidence in candidates]
            advance(len(works))
    if not rows:
        raise InputError("no heading can be found for any of these records, so there is nothing to learn from")
    evidence, scores, is_true, folds = map(np.array, zip(*rows, strict=True))
    return _TrainingSet(evidence, scores, is_true, folds, wanted, works)


def _fitted(evidence: NDArray[np.float64], is_true: NDArray[np.bool]) -> NDArray[np.float64]:
    """The scales keep a small library's weights near the general ranker, and let a large one's depart from it."""
    has_precedent = evidence.any(axis=1)
    evidence, is_true = evidence[has_precedent], is_true[has_precedent]
    magnified = np.full(evidence.shape[1], _SCALE_OF_THE_REST)
    magnified[: _GENERAL_SCORE + 1], magnified[_PRECEDENTS] = _SCALE_OF_SCORE, _SCALE_OF_PRECEDENTS
    if is_true.all() or not is_true.any():
        return np.eye(evidence.shape[1])[_GENERAL_SCORE]
    return (
        LogisticRegression(fit_intercept=False, max_iter=1000).fit(evidence * magnified, is_true).coef_[0] * magnified
    )


def _cross_validated(examples: _TrainingSet, records: int, cut_off: float) -> Learned:
    """It helps if F is clearly higher on all the records together, and in most folds."""
    evidence, general_scores, is_true, folds, wanted, _ = examples
    log_odds = np.zeros(len(is_true))
    for fold in range(_FOLDS):
        log_odds[folds == fold] = evidence[folds == fold] @ _fitted(evidence[folds != fold], is_true[folds != fold])

    def f(is_given: NDArray[np.bool], fold: int | slice = slice(None)) -> float:
        hits, given = (np.bincount(folds[chosen], minlength=_FOLDS)[fold] for chosen in (is_given & is_true, is_given))
        return 2 * int(hits.sum()) / max(int(given.sum() + wanted[fold].sum()), 1)

    before = general_scores >= cut_off
    after = np.where(evidence.any(axis=1), log_odds >= np.log(cut_off / (1 - cut_off)), before)
    better_folds = sum(f(after, fold) > f(before, fold) for fold in range(_FOLDS))
    return Learned(
        records, f(before), f(after), is_kept=f(after) >= f(before) + _LEAST_GAIN and 2 * better_folds > _FOLDS
    )


def _switch_to(connection: Connection, draft: int, examples: _TrainingSet, learned: Learned) -> None:
    weights = _fitted(examples.evidence, examples.is_true).tolist()
    with connection.transaction():
        connection.execute(
            "UPDATE medline._library SET weights = %s::float8[], works = %s, f_before = %s, f_after = %s WHERE id = %s",
            [weights, examples.works, learned.f_before, learned.f_after, draft],
        )
        _keep_only(connection, draft)


def _keep_only(connection: Connection, library: int | None) -> None:
    connection.execute("CALL medline._keep_library(%s)", [library])
    connection.execute("UPDATE medline._record SET suggested_by = NULL WHERE suggested_by IS NOT NULL")
    recipes.note_made(connection, Part.LIBRARY)
