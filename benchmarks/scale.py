"""Every job on the real training citations, and on eleven times as many."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks import synthetic
from benchmarks.catalogue import LINK, make_holdings
from benchmarks.harness import WORK, Figure, fresh_database, indexer, timed
from benchmarks.updating import write_update
from indexer import Index

COOKBOOK = Path(__file__).parents[1] / "docs/cookbook.md"


def run(data: Path) -> Iterator[Figure]:
    real = sorted(data.glob("medline/train-*"))
    synthetic.write(real, WORK / "synthetic", copies=10)
    write_update(data, WORK / "update.xml.gz", 500)
    indexer(fresh_database("mesh"), "load", *data.glob("mesh/*.gz"))
    small, large = _jobs("small", real, data), _jobs("large", [*real, WORK / "synthetic"], data)
    for (what, before, unit), (_, after, _) in zip(list(small), large, strict=True):
        yield Figure(
            what, f"511,027 citations: {after:,.2f} {unit}", f"46,457: {before:,.2f} {unit}", f"{after / before:.1f}×"
        )


def _jobs(name: str, files: list[Path], data: Path) -> Iterator[tuple[str, float, str]]:
    url = fresh_database(name, template="mesh")
    for what, command in ("Load", ["load", *files]), ("Train", ["train"]), ("Build phrases", ["phrases", "build"]):
        done = indexer(url, *command)
        yield what, done.seconds, "s"
        yield f"{what}: peak memory", done.megabytes / 1024, "GB"
    yield "Index the texts", indexer(url, "db", "index").seconds, "s"
    indexer(url, "sql", "VACUUM")
    yield "Update with 500 citations", indexer(url, "load", WORK / "update.xml.gz").seconds, "s"
    with Index(url) as index:
        yield (
            "A suggestion",
            min(timed(lambda: list(index.suggest_many(data / "medline/dev.xml.gz", jobs=1))) for _ in range(2)) / 3,
            "ms",
        )
        yield "Disk", index.sql("SELECT pg_database_size(current_database()) / 1e9::float8")[0][0], "GB"
        make_holdings(index)
        yield "Link up to 100,000 records", indexer(url, *LINK).seconds, "s"
        queries = re.findall(r"## (.*)\n(?:.*\n)*?```sql\n((?:.*\n)*?)```", COOKBOOK.read_text())
        times = {
            question: min(timed(lambda query=query: index.sql(query)) for _ in range(2)) for question, query in queries
        }
        (WORK / f"cookbook-{name}.txt").write_text(
            "".join(f"{seconds:.3f} {question}\n" for question, seconds in times.items())
        )
        yield "The slowest cookbook query", max(times.values()), "s"
