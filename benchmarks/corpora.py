"""The databases that parts share. Each is built when it is first wanted, and kept until a whole run has finished."""

import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import harness, synthetic
from benchmarks.datasets import training_files
from benchmarks.harness import SERVER, WORK, indexer, on_server
from indexer.cli.demo import nlm_files

# Files of generated citations. Each is as long as one of the training files.
SMALL_FILES, LARGE_FILES = 1, 10
Commands = Iterator[tuple[str, list[str | Path]]]  # each step's name, and its arguments for `indexer`


class Cost(NamedTuple):
    seconds: float
    megabytes: int  # of memory, at the peak
    stored_bytes: int  # by which the database grew


@dataclass(frozen=True)
class Corpus:
    name: str
    base: Corpus | None
    commands: Callable[[Path], Commands]

    def _build(self, data: Path) -> dict[str, Cost]:
        url = harness.create_database(self.name, self.base and self.base.built(data))
        costs = {}
        for step, arguments in self.commands(data):
            before = self._size()
            run = indexer(url, *arguments)
            costs[step] = Cost(run.seconds, run.megabytes, self._size() - before)
            indexer(url, "sql", "VACUUM ANALYZE")  # or autovacuum would, in the middle of the next measure
        # The comment comes last, so a database that has it is whole.
        on_server(f"COMMENT ON DATABASE {self.name} IS '{json.dumps({harness.label_of_run(data): costs})}'")
        return costs

    def costs(self, data: Path) -> dict[str, Cost]:
        """Of the steps by which this run built it. If it has not yet, it does so now."""
        [[comment]] = on_server(
            "SELECT (SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = %s)", [self.name]
        )
        if noted := json.loads(comment or "{}").get(harness.label_of_run(data)):
            return {step: Cost(*cost) for step, cost in noted.items()}
        return self._build(data)

    def built(self, data: Path) -> str:
        """Its name, once it exists."""
        self.costs(data)
        return self.name

    def url(self, data: Path) -> str:
        """For a part that only reads."""
        return SERVER.url(self.built(data))

    def copy(self, data: Path) -> str:
        """The URL of a copy, for a part that writes."""
        return harness.fresh_database(f"{self.name}_copy", self.built(data))

    def _size(self) -> int:
        return on_server("SELECT pg_database_size(%s::name)", [self.name])[0][0]


def _mesh(data: Path) -> Commands:
    yield "Load", ["load", *sorted(data.glob("mesh/*.gz"))]


def _trained(data: Path) -> Commands:
    yield "Load", ["load", "--no-update", *training_files(data)]
    yield "Train", ["train"]


def _citations(data: Path) -> Commands:
    yield "Load", ["load", "--no-update", *training_files(data), data / "medline/dev.xml.gz"]


def _real(data: Path) -> Commands:
    yield "Load", ["load", "--no-update", *sorted(data.glob("medline/*.gz")), *nlm_files()]


def _generated(files: int, data: Path) -> Commands:
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        yield "Load", ["load", "--no-update", *synthetic.write(training_files(data), Path(folder), files)]
    yield "Build the search index", ["db", "index"]
    yield "Train", ["train"]
    yield "Build phrases", ["phrases", "build"]


MESH = Corpus("shared_mesh", None, _mesh)
TRAINED = Corpus("shared_trained", MESH, _trained)  # the training citations, and their model
CITATIONS = Corpus("shared_citations", None, _citations)  # those of `train` and `dev`, without MeSH
REAL = Corpus("shared_real", MESH, _real)  # every real citation
SMALL = Corpus("shared_small", MESH, partial(_generated, SMALL_FILES))
LARGE = Corpus("shared_large", MESH, partial(_generated, LARGE_FILES))


def drop_all() -> None:
    for corpus in MESH, TRAINED, CITATIONS, REAL, SMALL, LARGE:
        harness.drop_database(corpus.name)
