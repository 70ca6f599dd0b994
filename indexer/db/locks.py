"""Our advisory locks."""

from enum import IntEnum
from typing import Any

import psycopg

from indexer.db import schema


class Lock(IntEnum):
    """Work that only one process does at a time. Readers take none of these."""

    LOAD = 1
    MODEL = 2  # training, and updating a model's rows
    SYNC = 3
    UPDATE = 4
    CATALOGUE = 5
    PHRASES = 6  # building them, and recounting

    @property
    def key(self) -> list[int]:
        return [schema.LOCK_SPACE, self.value]


def name_of(space: int, number: int) -> str:
    """An advisory lock in words."""
    if space != schema.LOCK_SPACE:
        return "an advisory lock"
    return f"the {next((lock.name.lower() for lock in Lock if lock == number), 'schema')} lock"


def try_lock(connection: psycopg.Connection[Any], lock: Lock) -> bool:
    [[taken]] = connection.execute("SELECT pg_try_advisory_lock(%s, %s)", lock.key)
    return bool(taken)


def lock_until_closed(connection: psycopg.Connection[Any], lock: Lock) -> None:
    connection.execute("SELECT pg_advisory_lock(%s, %s)", lock.key)


def lock_until_commit(connection: psycopg.Connection[Any], lock: Lock) -> None:
    connection.execute("SELECT pg_advisory_xact_lock(%s, %s)", lock.key)
