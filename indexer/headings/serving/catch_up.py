"""Choosing how a model takes in changed citations: one by one, or by training anew."""

from indexer import progress
from indexer.db.connection import Database, Lock, try_lock
from indexer.headings.serving.refresh import refresh
from indexer.headings.training import store

# Taking in one citation costs five times what it does in training, which builds the HNSW indexes in bulk.
RETRAIN_SHARE = 0.2
RETRAIN_FROM = 5000  # citations; fewer are done before a training would be


def catch_up(database: Database) -> int:
    """Returns the number of citations that were waiting."""
    [[pending]] = database.rows("SELECT count(*) FROM medline._stale, medline._current_model")
    if (
        pending < RETRAIN_FROM
        or store.is_imported(database)
        or not _is_training_quicker(database)
        or _is_training_now(database)
    ):
        return refresh(database)
    from indexer.headings.training.train import train

    progress.log.info(f"{pending:,} citations have changed, so the model is trained anew, with its last settings")
    train(database, store.current_settings(database))
    return int(pending)


def _is_training_quicker(database: Database) -> bool:
    """Citations without headings do not count, since they need their suggestions either way."""
    [[indexed, stored]] = database.rows(
        """SELECT count(*), (SELECT documents FROM medline.status) FROM medline._stale s
           WHERE EXISTS (SELECT FROM medline._heading WHERE pmid = s.pmid)"""
    )
    return bool(indexed >= max(RETRAIN_FROM, RETRAIN_SHARE * stored))


def _is_training_now(database: Database) -> bool:
    with database.locked(Lock.UPDATE) as connection:
        return not try_lock(connection, Lock.MODEL)
