"""What every benchmark needs: a fresh database, a timed command, and a row of the report."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import platformdirs
import psutil

from indexer.db.connection import connect
from indexer.db.embedded import EmbeddedServer

WORK = platformdirs.user_cache_path("medline-indexer-bench")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # users' programs start from compiled bytecode
SERVER = EmbeddedServer(WORK / "home")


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


def kept_seconds(name: str, measured: float | None = None) -> float:
    """A time that one part measures, and later parts compare with."""
    if measured is not None:
        (WORK / f"{name}-seconds").write_text(str(measured))
    return float((WORK / f"{name}-seconds").read_text())


def micro_f(suggested: Iterable[set], truth: Iterable[set]) -> float:
    pairs = list(zip(suggested, truth, strict=True))
    return 2 * sum(len(ours & true) for ours, true in pairs) / sum(len(ours) + len(true) for ours, true in pairs)


def fresh_database(name: str, template: str = "template1", schema: bool = True) -> str:
    SERVER.start()
    with connect(SERVER.url()) as connection:
        connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
    if schema:
        indexer(SERVER.url(name), "db", "upgrade")
    return SERVER.url(name)


def indexer(url: str, *arguments: str | Path) -> Run:
    return python("-m", "indexer", "--database", url, *arguments)


def peer_environment(folder: Path, requirement: str) -> Path:
    """The Python of an environment for a peer. gensim has no build for ours."""
    if not (folder / "installed").exists():
        subprocess.run([os.environ.get("PEER_PYTHON", "python3.13"), "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", requirement], check=True)
        (folder / "installed").touch()
    return folder / "bin/python"


def python(*arguments: str | Path, program: str | Path = sys.executable) -> Run:
    printed = WORK / f"output-{os.getpid()}"
    start, peak = time.perf_counter(), 0
    with printed.open("w") as file:
        process = psutil.Popen([program, *arguments], stdout=file)
        family = [process]
        for tick in range(sys.maxsize):
            if process.poll() is not None:
                break
            if tick % 100 == 30:
                try:
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family))
                except psutil.NoSuchProcess:
                    pass
            time.sleep(0.01)
    elapsed, output = time.perf_counter() - start, printed.read_text()
    printed.unlink()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return Run(elapsed, peak >> 20, output)
