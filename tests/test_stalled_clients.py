"""The service and clients that leave or stall."""

import signal
import socket
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import httpx
import pytest
from serving import TOKEN, serving
from waiting import GIVE_UP_SECONDS, blocked, free_port, holding, running, until

from indexer.web import protocol

HEADERS = b"POST /v1/mark HTTP/1.1\r\nHost: localhost\r\n"
UPLOAD = HEADERS + b"Content-Length: 100\r\n\r\n{"
HEALTH = b"GET /v1/health HTTP/1.1\r\nHost: localhost\r\n\r\n"


def client(url, sent):
    connection = socket.create_connection(("127.0.0.1", urlsplit(url).port), GIVE_UP_SECONDS)
    connection.sendall(sent)
    return connection


def answer(connection):
    """All that comes until the service hangs up."""
    return connection.makefile("rb").read()


def is_healthy(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/v1/health", trust_env=False).is_success


def test_the_query_of_a_client_that_left_is_cancelled(index):
    database = index.database.url
    with serving(database, time_limit=3600) as url:
        with holding(database, "LOCK medline._model") as holder, client(url, HEALTH) as staying:
            kept = until(lambda: blocked(database))
            with client(url, HEALTH):
                until(lambda: len(blocked(database)) == 2)
            until(lambda: blocked(database) == kept)
            holder.close()
            assert staying.recv(12) == b"HTTP/1.1 200"
        assert is_healthy(url)


def test_a_decision_is_stored_though_its_client_left(full):
    body = b'{"catalogue": "books", "record_id": "1", "ui": "D900011", "accepted": true}'
    head = "POST /v1/decisions HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    head += f"Authorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}\r\n\r\n"
    database = full.database.url
    with serving(database, time_limit=3600) as url:
        with holding(database, "LOCK medline._decision, medline._model"):
            with client(url, head.encode() + body):
                deciding = until(lambda: blocked(database))
            with client(url, HEALTH):  # leaves later, and is cancelled
                until(lambda: len(blocked(database)) == 2)
            until(lambda: blocked(database) == deciding)
        assert until(lambda: full.sql("SELECT accepted FROM medline.catalogue_decision")) == [(True,)]


def test_a_request_that_stalls_is_given_up(index, monkeypatch):
    monkeypatch.setattr(protocol, "ARRIVAL_SECONDS", 1)
    with serving(index.database.url) as url, ExitStack() as stack:
        stalled = [stack.enter_context(client(url, sent)) for sent in (b"", HEADERS, UPLOAD, HEALTH + HEADERS)]
        assert all(b"HTTP/1.1 408" in answer(connection) for connection in stalled)


def test_stalled_requests_are_few_and_keep_nobody_out(index, monkeypatch):
    monkeypatch.setattr(protocol, "MAX_ARRIVING", 2)
    with serving(index.database.url) as url, client(url, b"") as oldest:
        assert is_healthy(url)
        with client(url, HEADERS), client(url, UPLOAD):
            assert b"too many unfinished requests" in answer(oldest)
            assert is_healthy(url)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 143)])
def test_it_stops_with_an_upload_and_a_query_open(index, number, status):
    database, port = index.database.url, free_port()
    url = f"http://127.0.0.1:{port}"
    with running("serve", "--database", database, "--port", port, "--time-limit", 3600) as command:
        until(lambda: is_healthy(url))
        with holding(database, "LOCK medline._model"), client(url, UPLOAD) as upload, client(url, HEALTH):
            until(lambda: blocked(database))
            command.send_signal(number)
            assert command.wait() == status
            assert b"the service is stopping" in answer(upload)
            until(lambda: not blocked(database))
        assert "Traceback" not in command.messages()
