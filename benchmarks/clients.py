"""Starting a service, and asking it for suggestions."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import cycle
from urllib.parse import urlencode

import httpx
import psutil


def after(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


@contextmanager
def listening(start: Callable[[int], subprocess.Popen]) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = start(port)
    try:
        while process.poll() is None:
            try:
                httpx.get(f"http://127.0.0.1:{port}/v1/", trust_env=False, timeout=120)
                break
            except httpx.ConnectError:
                time.sleep(0.3)
        yield port
    finally:
        for member in *psutil.Process(process.pid).children(), process:
            member.terminate()
        process.wait()


def serving(url: str) -> AbstractContextManager[int]:
    """Our own service on a database. Gives its port."""
    return listening(
        lambda port: subprocess.Popen([sys.executable, "-m", "indexer", "--database", url, "serve", f"--port={port}"])
    )


def post_texts(
    port: int, project: str, inputs: list[str], clients: int, is_over: Callable[[], bool]
) -> list[tuple[str, int, set[str]]]:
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
            answer = json.loads(await reader.readexactly(int(head.split(b"content-length:")[1].split()[0])))
            answers.append(
                (text, status := int(head.split()[1]), {result["uri"] for result in answer.get("results", ())})
            )
            await asyncio.sleep(1 if status == 503 else 0)
        writer.close()

    async def all_clients() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(all_clients())
    return answers
