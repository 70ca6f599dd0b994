"""A model as a file."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpora
from benchmarks.harness import WORK, Figure, fresh_database, indexer, micro_f, suggested_uis
from indexer import Index


def run(data: Path) -> Iterator[Figure]:
    file, source, target = WORK / "model.zip", corpora.TRAINED.url(data), fresh_database("imported")
    exporting, importing = indexer(source, "model", "export", file), indexer(target, "model", "import", file)
    yield Figure("The model's file", f"{file.stat().st_size / 1e6:.0f} MB")
    yield Figure("Export; import into an empty database", f"{exporting.seconds:.0f} s; {importing.seconds:.0f} s")
    broad = data / "medline/broad.xml.gz"
    with Index(source) as original, Index(target) as imported:
        agreement = micro_f(suggested_uis(imported, broad), suggested_uis(original, broad))
    yield Figure("Agreement (F) of the imported model with the original on `broad`", f"{agreement:.3f}")
