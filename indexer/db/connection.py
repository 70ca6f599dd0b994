"""Finding the database, and lending connections to it."""

import os
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

import psycopg
from psycopg import conninfo
from psycopg.abc import Params, QueryNoTemplate
from psycopg_pool import ConnectionPool

from indexer import parallel
from indexer.db import poolers, schema, watched
from indexer.db.embedded import EmbeddedServer
from indexer.db.locks import Lock, lock_until_closed, try_lock
from indexer.db.watched import WatchedConnection
from indexer.errors import DatabaseError
from indexer.parallel import cancellation

__all__ = ["DEMO", "Connection", "Database", "Lock", "clear_errors", "connect", "resolve", "scalar", "try_lock"]
type Connection = psycopg.Connection[tuple[Any, ...]]
DEMO = "demo"
_MOST_CONNECTIONS = 64
_WAIT_SECONDS, _READERS_WAIT_SECONDS = 60, 2  # for a connection from the pool


def resolve(url: str | None) -> str:
    """The URL given, or else the embedded server's, which is started."""
    url = url or os.environ.get("INDEXER_DATABASE_URL")
    if url and url != DEMO:
        return url
    server = EmbeddedServer()
    server.start()
    return server.url(DEMO) if url else server.url()


def connect(url: str) -> Connection:
    """A connection with a session of its own."""
    with clear_errors(), ExitStack() as on_failure:
        connection = on_failure.enter_context(_open(url))
        poolers.require_own_session(connection, partial(_open, url))
        connection.watch(url)
        on_failure.pop_all()
    return connection


def _open(url: str) -> WatchedConnection:
    try:
        return WatchedConnection.connect(url, **watched.options())
    except psycopg.ProgrammingError:
        # The driver's message would quote the URL, password and all.
        raise DatabaseError("the database URL must look like postgresql://user:password@host/name") from None
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise DatabaseError(
            f"cannot reach the database ({cause}); check that it runs and that INDEXER_DATABASE_URL is right"
        ) from error


@contextmanager
def clear_errors() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        message = "; ".join(filter(None, [error.diag.message_primary or str(error), error.diag.message_hint]))
        # The driver's own errors, such as for a NUL in a text, have no SQLSTATE.
        fallback = psycopg.errors.DataException.sqlstate if isinstance(error, psycopg.DataError) else None
        raise DatabaseError(message, error.sqlstate or fallback) from error


class Database:
    """A database whose schema matches this program. An empty one gets the schema."""

    def __init__(self, url: str | None = None, reading_seconds: float | None = None) -> None:
        """With `reading_seconds`, its connections only read, and neither run nor wait for longer."""
        self.url = url = resolve(url)
        self.reading_seconds = reading_seconds

        def prepare(connection: WatchedConnection) -> None:
            connection.watch(url)
            if reading_seconds:
                connection.execute(
                    f"SET default_transaction_read_only = on; SET statement_timeout = {int(reading_seconds * 1000)}"
                )

        with clear_errors(), connect(self.url) as connection:
            schema.require(connection)
        self._pool: ConnectionPool[WatchedConnection] = ConnectionPool(
            self.url,
            connection_class=WatchedConnection,
            kwargs=watched.options(),
            min_size=1,
            max_size=2 * parallel.cores() + 4 if reading_seconds else _MOST_CONNECTIONS,
            check=ConnectionPool.check_connection,
            configure=prepare,
            timeout=min(reading_seconds, _READERS_WAIT_SECONDS) if reading_seconds else _WAIT_SECONDS,
            reconnect_timeout=2,  # or the waits between tries grow to minutes
            open=True,
        )
        self.close = weakref.finalize(self, self._pool.close)

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker is sent no password. It finds its own, in PGPASSWORD or ~/.pgpass."""
        public = {
            key: str(value) for key, value in conninfo.conninfo_to_dict(self.url).items() if "password" not in key
        }
        return _of_worker, (conninfo.make_conninfo(**public),)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        cancellation.check()
        with clear_errors(), self._pool.connection() as connection:
            yield connection

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.connection() as connection, connection.transaction():
            yield connection

    @contextmanager
    def locked(self, lock: Lock) -> Iterator[Connection]:
        """A connection that holds `lock`, which ends with it."""
        cancellation.check()
        with clear_errors(), _open(self.url) as connection:
            connection.watch(self.url)
            lock_until_closed(connection, lock)
            schema.require(connection)  # it may have been upgraded while we waited
            yield connection
            connection.execute("SELECT pg_advisory_unlock_all()")  # closing would release it too, but a moment later

    def rows(self, query: QueryNoTemplate, parameters: Params | None = None) -> list[tuple[Any, ...]]:
        with self.connection() as connection:
            cursor = connection.execute(query, parameters)
            return [] if cursor.description is None else cursor.fetchall()


@cache
def _of_worker(url: str) -> Database:
    return Database(url)


def scalar(connection: Connection, query: QueryNoTemplate, parameters: Params | None = None) -> Any:
    row = connection.execute(query, parameters).fetchone()
    return row[0] if row else None
