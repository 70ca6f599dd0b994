"""What every benchmark needs: a fresh database, a timed command, and a row of the report."""

import hashlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import platformdirs
import psutil

from indexer import Index, Text
from indexer.db.connection import connect
from indexer.db.embedded import EmbeddedServer

ROOT = Path(__file__).parents[1]
WORK = platformdirs.user_cache_path("medline-indexer-bench", ensure_exists=True)
SERVER = EmbeddedServer(WORK / "home")
ROUNDS = 3  # of a short measure, whose median is taken
_SECONDS_BETWEEN_SAMPLES = 0.5  # of memory
_scratch_databases: set[str] = set()

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # users' programs start from compiled bytecode


class Figure(NamedTuple):
    what: str
    ours: str
    peer: str = ""
    ratio: str = ""


class Run(NamedTuple):
    seconds: float
    megabytes: int  # peak of the command and its workers together
    output: str


def seconds(what: str, ours: float, peer_name: str, peer: float) -> Figure:
    return Figure(what, f"{ours:.2f} s", f"{peer_name}: {peer:.2f} s", f"{peer / ours:.1f}×")


def rate(what: str, ours: float, peer_name: str, peer: float) -> Figure:
    return Figure(what, f"{ours:,.0f}", f"{peer_name}: {peer:,.0f}", f"{ours / peer:.1f}×")


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object]) -> float:
    return median(timed(work) for _ in range(ROUNDS))


def in_turn(*measures: Callable[[], float]) -> list[float]:
    """The median of each measure. They take turns, since a machine's speed drifts."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return list(map(median, zip(*rounds, strict=True)))


def micro_f(suggested: Iterable[set], truth: Iterable[set]) -> float:
    pairs = list(zip(suggested, truth, strict=True))
    return 2 * sum(len(ours & true) for ours, true in pairs) / sum(len(ours) + len(true) for ours, true in pairs)


def suggested_uis(index: Index, source: Iterable[Text] | Path, **options: Any) -> list[set[str]]:
    return [{heading.ui for heading in answer.headings} for answer in index.suggest_many(source, **options)]


def milliseconds_to_suggest(index: Index, inputs: list[Text], **options: Any) -> float:
    """For one text, on one core."""
    return timed(lambda: list(index.suggest_many(inputs, jobs=1, **options))) * 1000 / len(inputs)


@cache
def label_of_run(data: Path) -> str:
    """The commit and the data's place. Finished parts and shared databases count only under the same label."""
    commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=ROOT, text=True).strip()
    return f"{commit}-{hashlib.sha256(bytes(data)).hexdigest()[:8]}"


def on_server(statement: str, parameters: list | None = None) -> list[tuple]:
    SERVER.start()
    with connect(SERVER.url()) as connection:
        cursor = connection.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else []


def drop_database(name: str) -> None:
    on_server(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


def create_database(name: str, template: str | None = None) -> str:
    """A copy of another, or else one that has only the schema. Returns its URL."""
    drop_database(name)
    on_server(f"CREATE DATABASE {name} TEMPLATE {template or 'template1'} STRATEGY file_copy")
    if not template:
        indexer(SERVER.url(name), "db", "upgrade")
    return SERVER.url(name)


def fresh_database(name: str, template: str | None = None) -> str:
    """The same, but it is dropped when the part ends."""
    _scratch_databases.add(name)
    return create_database(name, template)


def drop_scratch_databases() -> None:
    while _scratch_databases:
        drop_database(_scratch_databases.pop())


def peer_environment(folder: Path, requirement: str) -> Path:
    """The Python of an environment for a peer. gensim has no build for ours."""
    if not (folder / "installed").exists():
        subprocess.run([os.environ.get("PEER_PYTHON", "python3.13"), "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", requirement], check=True)
        (folder / "installed").touch()
    return folder / "bin/python"


def indexer(url: str, *arguments: str | Path) -> Run:
    return python("-m", "indexer", "--database", url, *arguments)


def python(*arguments: str | Path, program: str | Path = sys.executable) -> Run:
    sizes, ended = [0], threading.Event()

    def sample_memory() -> None:
        while not ended.wait(_SECONDS_BETWEEN_SAMPLES):
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(process.pid)
                sizes.append(sum(member.memory_info().rss for member in (parent, *parent.children(recursive=True))))

    with tempfile.TemporaryFile("w+") as printed:
        start = time.perf_counter()
        with subprocess.Popen([program, *arguments], stdout=printed) as process:
            threading.Thread(target=sample_memory, daemon=True).start()
            status = process.wait()
        elapsed = time.perf_counter() - start
        ended.set()
        if status:
            raise subprocess.CalledProcessError(status, arguments)
        printed.seek(0)
        return Run(elapsed, max(sizes) >> 20, printed.read())
