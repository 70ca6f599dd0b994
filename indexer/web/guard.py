"""What every request must pass: it is meant for us, comes from no other site, is not too large, and finds room."""

import asyncio
import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from indexer.parallel import cancellation

MAX_BODY_BYTES = 10 << 20  # as in Annif
MAX_UPLOAD_BYTES = 30 << 20  # for the page that takes a file
MAX_IN_FLIGHT = 40  # as many as there are threads to answer them
OPENREFINE = "http://127.0.0.1:3333", "http://localhost:3333"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


@dataclass(frozen=True)
class Policy:
    hosts: Sequence[str] = ()
    origins: Sequence[str] = ()

    def knows(self, host: str) -> bool:
        """Against DNS rebinding: another site can point its name at us, so only IP addresses and known names pass."""
        name = (host.rpartition("]")[0][1:] or host.partition(":")[0]).lower()
        with suppress(ValueError):
            return bool(ipaddress.ip_address(name))
        return name in ("localhost", *map(str.lower, self.hosts))

    def invites(self, origin: str, path: str) -> bool:
        return origin in self.origins or (origin in OPENREFINE and path.startswith("/reconcile"))


def problem(status: int, detail: str) -> Response:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JSONResponse(body, status, {"Retry-After": "1"} if status == 503 else None, "application/problem+json")


class Guard:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._policy, self._in_flight = app, policy, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        invited = self._policy.invites(headers.get("origin", ""), scope["path"])

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        with suppress(ClientDisconnect):
            body = self._refusal(scope["method"], headers, invited) or await _read(Request(scope, receive))
            if isinstance(body, Response):
                return await body(scope, receive, send_safely)
            if self._in_flight >= MAX_IN_FLIGHT:
                return await problem(503, "too many requests at once")(scope, receive, send_safely)
            self._in_flight += 1
            try:
                await self._answer(scope, body, receive, send_safely)
            finally:
                self._in_flight -= 1

    async def _answer(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """The work is cancelled if the client leaves. The body has been read, so `receive` returns only then."""
        waiting: list[Message] = [{"type": "http.request", "body": body}]
        departure = asyncio.ensure_future(receive())

        async def replay() -> Message:
            return waiting.pop() if waiting else await asyncio.shield(departure)

        with cancellation.within(cancellation.Scope(cancellation.PROCESS)) as work:
            departure.add_done_callback(lambda _: work.cancel())
            try:
                await self._app(scope, replay, send)
            finally:
                departure.cancel()

    def _refusal(self, method: str, headers: Headers, invited: bool) -> Response | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._policy.knows(host):
            return problem(403, "this host name is not ours; see --allow-host")
        is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") or (
            origin and origin.partition("://")[2] != host
        )
        if is_foreign and not (invited or is_link):
            return problem(403, "other sites may not call this service; see --allow-origin")
        return None


async def _read(request: Request) -> bytes | Response:
    most = MAX_UPLOAD_BYTES if request.scope["path"] == "/" else MAX_BODY_BYTES
    too_large, body = f"a request may hold {most >> 20} MB", bytearray()
    if int(request.headers.get("content-length", 0)) > most:
        return problem(413, too_large)
    async for part in request.stream():
        body += part
        if len(body) > most:
            return problem(413, too_large)
    return bytes(body)
