"""A small update, against starting afresh."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import WORK, Figure, fresh_database, indexer, kept_seconds


def run(data: Path) -> Iterator[Figure]:
    url = fresh_database("updating", template="headings")
    afresh = kept_seconds("load") + kept_seconds("train") + indexer(url, "phrases", "build").seconds
    mirror = WORK / "mirror"
    write_update(data, mirror / "updatefiles/pubmed26n0001.xml.gz", 465)
    update = indexer(url, "sync", "--from", mirror, "--no-update").seconds + indexer(url, "update").seconds
    yield Figure(
        "A 1% update", f"{update:.1f} s", f"load, train and phrases afresh: {afresh:.0f} s", f"{afresh / update:.0f}×"
    )
    indexer(url, "db", "index")
    yield Figure("A sync with nothing new, from a folder", f"{indexer(url, 'sync', '--from', mirror).seconds:.2f} s")


def write_update(data: Path, path: Path, size: int) -> None:
    """New citations, of which every other one is not indexed yet."""
    records = re.findall(
        r"(?s)<PubmedArticle>.*?</PubmedArticle>", gzip.decompress((data / "medline/dev.xml.gz").read_bytes()).decode()
    )[:size]
    records[::2] = [re.sub(r"(?s)<MeshHeadingList>.*</MeshHeadingList>", "", record) for record in records[::2]]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>".encode()))
