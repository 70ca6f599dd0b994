"""A model as a file."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SERVER, WORK, Figure, fresh_database, indexer, micro_f
from indexer import Index


def run(data: Path) -> Iterator[Figure]:
    file, urls = WORK / "model.zip", [fresh_database("imported"), SERVER.url("headings")]
    exporting, importing = indexer(urls[1], "model", "export", file), indexer(urls[0], "model", "import", file)
    yield Figure("The model's file", f"{file.stat().st_size / 1e6:.0f} MB")
    yield Figure("Export; import into an empty database", f"{exporting.seconds:.0f} s; {importing.seconds:.0f} s")
    answers = []
    for url in urls:
        with Index(url) as index:
            answers.append([{h.ui for h in a.headings} for a in index.suggest_many(data / "medline/broad.xml.gz")])
    yield Figure("Agreement (F) of the imported model with the original on `broad`", f"{micro_f(*answers):.3f}")
