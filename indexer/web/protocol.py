"""Limits on clients that stall. The application never sees unfinished headers, so these lie beneath it."""

import asyncio
from http import HTTPStatus
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from indexer.web.guard import problem

ARRIVAL_SECONDS = 30  # for the headers and the body together, however steadily they trickle
MAX_ARRIVING = 128
STOP_SECONDS = 1  # that requests have to finish in, when the service stops


class DeadlineProtocol(HttpToolsProtocol):
    _arrival: asyncio.TimerHandle | None = None  # runs until the next request has arrived in full

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_request()

    def data_received(self, data: bytes | memoryview) -> None:
        self._expect_request()  # even a blank line ends uvicorn's own wait on an idle connection
        super().data_received(data)

    def on_message_begin(self) -> None:
        self._expect_request()  # it may have come with the end of the last
        super().on_message_begin()

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._stop_expecting()
        if self.cycle.response_complete:  # it was refused early, so uvicorn does not wait for the next
            self._expect_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_expecting()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        if self._arrival:
            self._turn_away(503, "the service is stopping")
        else:
            super().shutdown()
            self.loop.call_later(STOP_SECONDS, self.transport.abort)  # which cancels its queries

    def _expect_request(self) -> None:
        if self._arrival:
            return
        late = f"a request must arrive within {ARRIVAL_SECONDS} seconds"
        self._arrival = self.loop.call_later(ARRIVAL_SECONDS, self._turn_away, 408, late)
        if len(self.connections) > MAX_ARRIVING:
            self._make_room()

    def _make_room(self) -> None:
        """The oldest goes, since refusing the newest would let stalled clients keep all others out."""
        deadlines = {c: c._arrival.when() for c in self.connections if isinstance(c, DeadlineProtocol) and c._arrival}
        if len(deadlines) > MAX_ARRIVING:
            del deadlines[self]
            min(deadlines, key=deadlines.__getitem__)._turn_away(503, "too many unfinished requests at once")

    def _stop_expecting(self) -> None:
        if self._arrival:
            self._arrival.cancel()
            self._arrival = None

    def _turn_away(self, status: int, detail: str) -> None:
        self._stop_expecting()
        is_answering = self.cycle and self.cycle.response_started and not self.cycle.response_complete
        if not is_answering and not self.transport.is_closing():
            answer = problem(status, detail)
            lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}".encode(), b"connection: close"]
            self.transport.write(b"\r\n".join([*lines, *map(b": ".join, answer.raw_headers), b"", answer.body]))
        self.transport.abort()  # `close` would wait for a client that does not read


UVICORN_OPTIONS: dict[str, Any] = {
    "http": DeadlineProtocol,
    "ws": "none",
    "log_level": "warning",
    "server_header": False,
}
