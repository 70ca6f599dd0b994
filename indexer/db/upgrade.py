"""Upgrading the schema of a database that is in use, without holding up its readers."""

import time
from functools import partial

from psycopg import errors

from indexer import progress
from indexer.db import schema, scripts
from indexer.db.connection import Connection
from indexer.db.locks import Lock, lock_until_commit
from indexer.db.sessions import describe_sessions
from indexer.parallel import cancellation

# Readers queue behind a request for a lock, so ours is soon withdrawn: before the server, after a second, would look
# for a deadlock and might end a reader's query.
_LOCK_MILLISECONDS = 500
_POLL_SECONDS = 0.2
_QUIET_POLLS = round(progress.PATIENCE_SECONDS / _POLL_SECONDS)
_HOLDERS = """
    SELECT DISTINCT pid, CASE WHEN locktype = 'relation' THEN virtualtransaction END FROM pg_locks
    WHERE granted AND pid <> pg_backend_pid() AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND (locktype = 'advisory' AND classid = %s OR relation = ANY (%s::regclass[]))"""
# Private tables, and the views that are built on them.
_RELATIONS = """
    SELECT oid::regclass::text FROM pg_class c
    WHERE relnamespace = to_regnamespace('medline') AND relkind IN ('r', 'p', 'v') AND NOT relispartition
      AND (relname = ANY (%s) OR relname ^@ '_') ORDER BY relkind DESC, relname"""


def upgrade_schema(connection: Connection) -> None:
    """It waits for the commands and transactions that use the schema, and says for which."""
    with schema.installing(connection):
        schema.stored_version(connection)  # refuses to downgrade
        relations = [name for (name,) in connection.execute(_RELATIONS, [list(scripts.definitions())])]
        while True:
            _outwait_holders(connection, relations)
            try:
                return schema.install(connection, partial(_take_locks, connection, relations))
            except errors.LockNotAvailable, errors.QueryCanceled, errors.DeadlockDetected:
                cancellation.check()
                time.sleep(_LOCK_MILLISECONDS / 1000)  # the readers that we held up have their turn


def _outwait_holders(connection: Connection, relations: list[str]) -> None:
    """Wait, without asking for any lock, until those who hold one now have let go."""

    def holders() -> set[tuple[int, str | None]]:
        return set(connection.execute(_HOLDERS, [schema.LOCK_SPACE, relations]))

    waiting_for, polls = holders(), 0
    while waiting_for:
        time.sleep(_POLL_SECONDS)
        waiting_for &= holders()
        if waiting_for and (polls := polls + 1) == _QUIET_POLLS:
            sessions = describe_sessions(connection, sorted(pid for pid, _ in waiting_for))
            progress.log.warning(f"Waiting for these to finish with the schema: {sessions}")


def _take_locks(connection: Connection, relations: list[str]) -> None:
    connection.execute(f"SET LOCAL lock_timeout = {_LOCK_MILLISECONDS}")
    for lock in Lock:
        lock_until_commit(connection, lock)
    if relations:
        connection.execute(f"SET LOCAL statement_timeout = {_LOCK_MILLISECONDS}")  # for all of them together
        connection.execute(f"LOCK TABLE {', '.join(relations)}")
    connection.execute("SET LOCAL statement_timeout = 0")
