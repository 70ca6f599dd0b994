"""Calling off work that runs in other threads, which Python cannot interrupt."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from indexer.errors import IndexerError

SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP  # those that ask a program to stop


class Cancelled(IndexerError):
    """Nobody waits for this work any more."""


class Scope:
    """Work that is called off as one, along with the scopes inside it. Its queries are cancelled, and no more begin."""

    def __init__(self, outer: Scope | None) -> None:
        self._outer, self._cancelled = outer, False

    def cancel(self) -> None:
        self._cancelled = True

    @property
    def cancelled(self) -> bool:
        return self._cancelled or (self._outer is not None and self._outer.cancelled)


PROCESS = Scope(None)
_current = ContextVar("scope", default=PROCESS)


def current() -> Scope:
    return _current.get()


@contextmanager
def within(scope: Scope) -> Iterator[Scope]:
    token = _current.set(scope)
    try:
        yield scope
    finally:
        _current.reset(token)


def check() -> None:
    if current().cancelled:
        raise Cancelled("the work was called off")
