"""Keeping vectors, votes and suggestions in step with the citations."""

from functools import partial

from indexer import parallel, progress
from indexer.db.connection import Database, Lock, scalar, try_lock
from indexer.db.copy import array_of
from indexer.headings.training.store import SHARD_SIZE

_BATCH = 25  # citations in a transaction
_TURN = 5000  # citations, after which a waiting load has its turn


def refresh(database: Database) -> int:
    """Work through the stale citations. Returns their number."""
    [[pending]] = database.rows("SELECT count(*) FROM medline._stale, medline._current_model")
    if not pending:
        return 0
    with (
        database.locked(Lock.UPDATE) as connection,
        progress.step("Updating vectors and suggestions", pending) as advance,
    ):
        if not try_lock(connection, Lock.MODEL):
            progress.log.info("A model is being trained, and will take in the changed citations when it is done")
            return 0
        done = 0
        while turn := _take_turn(database):
            advance(done := done + turn)
    return done


def _take_turn(database: Database) -> int:
    with database.locked(Lock.LOAD) as connection:
        # The newest first: they are the ones that people wait for, and the best neighbours while the pool has room.
        pmids = scalar(connection, "SELECT ARRAY(SELECT pmid FROM medline._stale ORDER BY 1 DESC LIMIT %s)", [_TURN])
        has_room = scalar(
            connection,
            """SELECT reltuples < %s FROM medline.model m, pg_class c
               WHERE c.oid = ('medline._example_' || m.id)::regclass""",
            [SHARD_SIZE],
        )
        calls = ([array_of(batch), has_room] for batch in parallel.batched(pmids, _BATCH))
        for skipped in parallel.in_threads(partial(database.rows, "SELECT * FROM medline._refresh(%s, %s)"), calls):
            for pmid, cause in skipped:
                progress.log.warning(f"PMID {pmid} gets no vector and no suggestions: {cause}")
    return len(pmids)
