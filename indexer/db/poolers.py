"""Refusing a pooler that shares sessions. Our locks, settings and prepared statements all belong to a session."""

from collections.abc import Callable
from typing import Any

import psycopg

from indexer.db.watched import backend_pid
from indexer.errors import DatabaseError

_ROUNDS = 10  # on a busy pooler, one round may look right by chance


def require_own_session(connection: psycopg.Connection[Any], connect: Callable[[], psycopg.Connection[Any]]) -> None:
    """Sets nothing and changes nothing. `connect` opens another connection to the same place."""
    own = backend_pid(connection)
    if own == connection.info.backend_pid:  # nothing stands between us and the server
        return
    # A pooler that takes its sessions in turn gives us another. One that reuses the latest gives ours to a second client.
    with connect() as other:
        for _ in range(_ROUNDS):
            if backend_pid(connection) != own or backend_pid(other) == own:
                raise DatabaseError(
                    "the database is behind a pooler that shares sessions between clients, where our locks and settings "
                    "would not hold; connect to PostgreSQL directly, or through a pool with pool_mode = session"
                )
