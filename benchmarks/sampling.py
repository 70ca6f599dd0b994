"""Learning from a chosen quarter of the training citations."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, fresh_database, indexer
from indexer import Index

SAMPLE = 11_614


def run(data: Path) -> Iterator[Figure]:
    indexer(url := fresh_database("sampled", template="headings"), "train", f"--sample={SAMPLE}")
    with Index(url) as index:
        for name in "broad", "recent":
            measures = {
                row.measure: row.value
                for row in index.evaluate(data / f"medline/{name}.xml.gz").measures
                if row.group == "all"
            }
            yield Figure(
                f"With `--sample {SAMPLE}`, on `{name}`: micro-F; calibration error",
                f"{measures['micro_f']:.3f}; {measures['calibration_error']:.3f}",
            )
