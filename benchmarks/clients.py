"""Starting a service, and asking it for suggestions."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from http import HTTPStatus
from itertools import cycle
from typing import NamedTuple
from urllib.parse import urlencode

import httpx
import psutil


class Answer(NamedTuple):
    text: str
    status: int
    uris: set[str]


def after(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


@contextmanager
def listening(start: Callable[[int], subprocess.Popen]) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = start(port)
    try:
        while not _answers(port):
            if process.poll() is not None:
                raise subprocess.CalledProcessError(process.returncode, process.args)
            time.sleep(0.3)
        yield port
    finally:
        with suppress(psutil.NoSuchProcess):
            for worker in psutil.Process(process.pid).children():
                worker.terminate()
        process.terminate()
        process.wait()


def _answers(port: int) -> bool:
    try:
        httpx.get(f"http://127.0.0.1:{port}/v1/", trust_env=False, timeout=120)
    except httpx.ConnectError:
        return False
    return True


def serving(url: str) -> AbstractContextManager[int]:
    """Our own service on a database. Gives its port."""
    return listening(
        lambda port: subprocess.Popen([sys.executable, "-m", "indexer", "--database", url, "serve", f"--port={port}"])
    )


def answers_a_second(port: int, project: str, inputs: list[str], clients: int, seconds: float) -> float:
    """Errors do not count, and the wait for the last answers does."""
    start = time.monotonic()
    answers = post_texts(port, project, inputs, clients, after(seconds))
    return sum(answer.status == HTTPStatus.OK for answer in answers) / (time.monotonic() - start)


def post_texts(port: int, project: str, inputs: list[str], clients: int, is_over: Callable[[], bool]) -> list[Answer]:
    """On bare sockets, since the clients share the two cores with the server."""
    answers, upcoming = [], cycle([(text, urlencode({"text": text})) for text in inputs])

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while not is_over():
            text, body = next(upcoming)
            headers = (
                f"Host: 127.0.0.1\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}"
            )
            writer.write(f"POST /v1/projects/{project}/suggest HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            status, length = int(head.split()[1]), int(head.split(b"content-length:")[1].split()[0])
            results = json.loads(await reader.readexactly(length)).get("results", ())
            answers.append(Answer(text, status, {result["uri"] for result in results}))
            if status == HTTPStatus.SERVICE_UNAVAILABLE:
                await asyncio.sleep(1)
        writer.close()

    async def all_clients() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(all_clients())
    return answers
