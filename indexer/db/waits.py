"""Saying what a slow query waits for. A session that waits cannot ask, so a thread asks on a connection of its own."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

from indexer import progress
from indexer.db import locks
from indexer.db.sessions import describe_sessions

Connect = Callable[[], psycopg.Connection[Any]]
_LOOK_SECONDS = 0.5
# The holders include those that the holders wait for, since the last of the chain is the one to end.
_WAITS = """
    SELECT locktype, classid, objid, relation::regclass::text, ARRAY(
        WITH RECURSIVE holder (pid) AS (
            SELECT unnest(pg_blocking_pids(l.pid)) UNION SELECT unnest(pg_blocking_pids(holder.pid)) FROM holder)
        SELECT pid FROM holder WHERE pid <> l.pid)
    FROM pg_locks l WHERE pid = ANY (%s::int[]) AND NOT granted"""
_slow: dict[str, list[int]] = {}  # by URL, the pids of our sessions; an entry lasts as long as its thread
_changing = threading.Lock()


@contextmanager
def reported(url: str, pid: int, connect: Connect) -> Iterator[None]:
    """Within this block, any lock that this session waits for is reported. One thread serves all those of a database."""
    with _changing:
        if url not in _slow:
            _slow[url] = []
            threading.Thread(target=_watch, args=[url, connect], daemon=True).start()
        _slow[url].append(pid)
    try:
        yield
    finally:
        with _changing:
            _slow[url].remove(pid)


def _watch(url: str, connect: Connect) -> None:
    said: set[tuple[str, frozenset[int]]] = set()
    while True:
        with suppress(psycopg.Error), connect() as connection:  # a server without room for it is tried again
            while pids := _slow[url].copy():
                for *lock, holders in connection.execute(_WAITS, [pids]).fetchall():
                    if holders and (wait := (_in_words(*lock), frozenset(holders))) not in said:
                        said.add(wait)
                        progress.log.warning(f"Waiting for {wait[0]}, held by {describe_sessions(connection, holders)}")
                time.sleep(_LOOK_SECONDS)
        with _changing:
            if not _slow[url]:
                del _slow[url]
                return
        time.sleep(progress.PATIENCE_SECONDS)


def _in_words(kind: str, space: int, number: int, relation: str | None) -> str:
    match kind:
        case "advisory":
            return locks.name_of(space, number)
        case "relation":
            return f"a lock on {relation}"
        case "tuple" | "transactionid":
            return "a lock on a row"
    return "a lock"
