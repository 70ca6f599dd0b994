"""The citations as they stood at one moment, so that a build sees the same texts in every pass while loads go on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from psycopg.abc import Params, QueryNoTemplate

from indexer.db.connection import Connection, Database
from indexer.db.copy import Copier, array_of

_BATCH = 10_000  # queued citations


class Snapshot:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def rows(self, query: QueryNoTemplate, parameters: Params | None = None) -> list[tuple[Any, ...]]:
        # Going back to a savepoint frees the table. Else a VACUUM FULL would wait for the build, and the build behind it.
        with self._connection.transaction(force_rollback=True):
            return self._connection.execute(query, parameters).fetchall()

    def requeue(self, connection: Connection) -> None:
        """Leave only the citations that have changed since in the queue, with the texts that they had then.

        The connection must hold Lock.LOAD, and nothing may have been taken off the queue since the snapshot.
        """
        last = -1
        while queued := connection.execute(
            "SELECT * FROM medline._take_queued_writers(%s, %s)", [last, _BATCH]
        ).fetchall():
            changed = self.rows(
                "SELECT * FROM medline._texts_by_other_writers(%s, %s)",
                list(map(array_of, zip(*queued, strict=True))),
            )
            Copier(connection, "_recount", ["pmid", "title", "abstract"]).write(changed)
            last = queued[-1][0]


@contextmanager
def snapshot(database: Database) -> Iterator[Snapshot]:
    with database.transaction() as connection:
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")  # it is idle while the build learns
        yield Snapshot(connection)
