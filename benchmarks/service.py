"""The service against Annif's, and under strain."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import httpx
import psutil

from benchmarks import annif_peer
from benchmarks.annif_peer import Annif
from benchmarks.harness import WORK, Figure, fresh_database, micro_f, rate
from benchmarks.updating import write_update

THROUGH_HTTP = (
    "[through-http]\nlanguage=en\nvocab=mesh\nbackend=http\nendpoint=http://127.0.0.1:{}/v1/projects/mesh/suggest\n"
)


def run(data: Path) -> Iterator[Figure]:
    inputs = [text for text, _ in annif_peer.labelled_texts([data / "medline/dev.xml.gz"])][1000:]
    annif, url = Annif(WORK / "annif"), fresh_database("service", template="headings")
    indexer = [sys.executable, "-m", "indexer", "--database", url]
    with _listening(
        lambda port: annif.start(
            "uvicorn", "annif:create_app", "--factory", "--workers=2", "--log-level=error", f"--port={port}"
        )
    ) as port:
        _load(port, "ensemble", inputs, 8, _after(25))  # each worker reads its models
        peer = len(_load(port, "ensemble", inputs, 8, _after(15))) / 15
    with _listening(lambda port: subprocess.Popen([*indexer, "serve", f"--port={port}"])) as port:
        before = _load(port, "mesh", inputs, 8, _after(8))
        yield rate(
            "Requests a second, 8 clients",
            len(_load(port, "mesh", inputs, 8, _after(15))) / 15,
            "Annif, 2 workers",
            peer,
        )
        (annif.folder / "http.cfg").write_text(THROUGH_HTTP.format(port))
        listed = annif.run("annif", "suggest", "-p", "http.cfg", "through-http", stdin=inputs[0])
        yield Figure("Headings that Annif's `http` backend gets for a text", str(len(listed.splitlines())))

        write_update(data, WORK / "update.xml.gz", 500)
        writer = subprocess.Popen(
            ["sh", "-c", f'"$@" load {WORK}/update.xml.gz && "$@" train --sample 8000', "-", *indexer]
        )
        a_minute, switched = _after(60), []

        def is_over() -> bool:
            if writer.poll() is not None and not switched:
                switched.append(_after(5))
            return a_minute() and bool(switched) and switched[0]()

        strained = _load(port, "mesh", inputs[:200], 64, is_over)
        after = _load(port, "mesh", inputs[:200], 8, _after(3))
    assert writer.returncode == 0
    right = [{text: uris for text, _, uris in answers} for answers in (before, after)]
    worst = min(
        max(micro_f([uris], [known[text]]) for known in right) for text, status, uris in strained if status == 200
    )
    statuses = ", ".join(
        f"{count:,} × {status}" for status, count in sorted(Counter(status for _, status, _ in strained).items())
    )
    yield Figure(
        "64 clients through an update and a new model: statuses; least agreement (F) with either model",
        f"{statuses}; {worst:.2f}",
    )


def _after(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


@contextmanager
def _listening(start: Callable[[int], subprocess.Popen]) -> Iterator[int]:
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


def _load(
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
