"""Connections whose slow queries are cancelled when their work is called off, and say which lock they wait for."""

import time
from collections.abc import Generator
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import psycopg
from psycopg.abc import PQGen

from indexer import progress
from indexer.db import waits
from indexer.parallel import cancellation

_CANCEL_SECONDS = 5


def options() -> dict[str, Any]:
    return {
        "autocommit": True,
        "client_encoding": "utf8",
        "connect_timeout": 10,
        "fallback_application_name": progress.command,
    }


def backend_pid(connection: psycopg.Connection[Any]) -> int:
    """Asked of the server, since a pooler makes up the one that it announces."""
    [[pid]] = connection.execute("SELECT pg_backend_pid()", prepare=False)
    return int(pid)


class WatchedConnection(psycopg.Connection[tuple[Any, ...]]):
    _session: tuple[str, int] | None = None  # its URL and its pid

    def watch(self, url: str) -> None:
        self._session = url, backend_pid(self)
        # The server then ends the query of a client that was killed. One on Windows cannot, and a very old one is refused later.
        with suppress(psycopg.errors.InvalidParameterValue, psycopg.errors.UndefinedObject):
            self.execute("SET client_connection_check_interval = '1s'")

    def wait[Result](self, gen: PQGen[Result], *args: Any, **kwargs: Any) -> Result:
        """psycopg passes every exchange with the server through here."""
        pauses = self._pauses(time.monotonic())
        try:
            return super().wait(_with_pauses(gen, pauses), *args, **kwargs)
        finally:
            pauses.close()

    def _pauses(self, began: float) -> Generator[None]:
        """Takes a step each time that the server has been silent for a moment."""
        unreported = self._session
        with ExitStack() as stack:
            while True:
                if cancellation.current().cancelled:
                    with suppress(psycopg.Error):  # it is tried again at the next step
                        self.cancel_safe(timeout=_CANCEL_SECONDS)
                elif unreported and time.monotonic() - began > progress.PATIENCE_SECONDS:
                    (url, pid), unreported = unreported, None
                    stack.enter_context(waits.reported(url, pid, partial(psycopg.connect, url, **options())))
                yield


def _with_pauses[Result](exchange: PQGen[Result], pauses: Generator[None]) -> PQGen[Result]:
    """psycopg resumes an exchange when its socket is ready, and otherwise ten times a second."""
    try:
        wanted = next(exchange)
        while True:
            if not (ready := (yield wanted)):
                next(pauses)
            wanted = exchange.send(ready)
    except StopIteration as end:
        return end.value
