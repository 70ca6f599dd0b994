"""Finding the database, and lending connections to it."""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import Any, TypeAlias

import psycopg
from psycopg import conninfo
from psycopg.abc import Params, QueryNoTemplate
from psycopg_pool import ConnectionPool

from indexer import parallel
from indexer.db import schema
from indexer.db.embedded import EmbeddedServer
from indexer.errors import DatabaseError

Connection: TypeAlias = psycopg.Connection[tuple[Any, ...]]
DEMO = "demo"
_PATIENCE = 60  # seconds to wait for a connection
_OPTIONS: dict[str, Any] = {"autocommit": True, "client_encoding": "utf8", "fallback_application_name": "indexer"}


class Lock(IntEnum):
    """Work that only one process does at a time. Readers take none of these."""

    LOAD = 1
    MODEL = 2  # training, and updating a model's rows
    SYNC = 3
    UPDATE = 4
    CATALOGUE = 5


def resolve(url: str | None) -> str:
    """The URL given, or else the embedded server's, which is started."""
    url = url or os.environ.get("INDEXER_DATABASE_URL")
    if url and url != DEMO:
        return url
    server = EmbeddedServer()
    server.start()
    return server.url(DEMO) if url else server.url()


def connect(url: str) -> Connection:
    try:
        return psycopg.connect(url, connect_timeout=10, **_OPTIONS)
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
        raise DatabaseError(
            message, error.sqlstate or ("22000" if isinstance(error, psycopg.DataError) else None)
        ) from error


class Database:
    """A database whose schema matches this program. An empty one gets the schema."""

    def __init__(self, url: str | None = None, reading_seconds: float | None = None) -> None:
        """With `reading_seconds`, its connections only read, and neither run nor wait for longer."""

        def restrict(connection: Connection) -> None:
            if reading_seconds:
                connection.execute(
                    f"SET default_transaction_read_only = on; SET statement_timeout = {int(reading_seconds * 1000)}"
                )

        self.url = resolve(url)
        with clear_errors(), connect(self.url) as connection:
            schema.require(connection)
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            self.url,
            kwargs=_OPTIONS,
            min_size=1,
            max_size=2 * parallel.cores() + 4 if reading_seconds else 64,
            check=ConnectionPool.check_connection,
            configure=restrict,
            timeout=min(reading_seconds, 2) if reading_seconds else _PATIENCE,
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
        with clear_errors(), self._pool.connection() as connection:
            yield connection

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.connection() as connection, connection.transaction():
            yield connection

    @contextmanager
    def locked(self, lock: Lock) -> Iterator[Connection]:
        """A connection that holds `lock`, which ends with it."""
        with clear_errors(), connect(self.url) as connection:
            connection.execute("SELECT pg_advisory_lock(%s, %s)", [schema.LOCK_SPACE, lock.value])
            yield connection
            connection.execute("SELECT pg_advisory_unlock_all()")  # closing would release it too, but a moment later

    def rows(self, query: QueryNoTemplate, parameters: Params | None = None) -> list[tuple[Any, ...]]:
        with self.connection() as connection:
            cursor = connection.execute(query, parameters)
            return [] if cursor.description is None else cursor.fetchall()


@cache
def _of_worker(url: str) -> Database:
    return Database(url)


def try_lock(connection: Connection, lock: Lock) -> bool:
    return bool(scalar(connection, "SELECT pg_try_advisory_lock(%s, %s)", [schema.LOCK_SPACE, lock.value]))


def scalar(connection: Connection, query: QueryNoTemplate, parameters: Params | None = None) -> Any:
    row = connection.execute(query, parameters).fetchone()
    return row[0] if row else None
