"""Reading the folder of data."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from indexer.formats import reading
from indexer.formats.records import Citation, Heading, Record

LabelledText = tuple[str, set[str]]  # title and abstract as one, and the UIs of NLM's descriptors


def training_files(data: Path) -> list[Path]:
    return sorted(data.glob("medline/train-*"))


def books(data: Path, name: str) -> list[Record]:
    return list(reading.records(data / f"books/{name}.mrc.gz"))


def strategies(data: Path) -> list[dict]:
    """Each has a `query`, and the PMIDs that PubMed `retrieved` for it."""
    return list(map(json.loads, (data / "searches/strategies.jsonl").read_text().splitlines()))


def unzipped(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def elements(path: Path, tag: str) -> Iterator[etree._Element]:
    with gzip.open(path) as file:
        for _, element in etree.iterparse(file, tag=tag):
            yield element
            element.clear()


def labelled_texts(*paths: Path) -> Iterator[LabelledText]:
    """Read without the product, so that a peer's input and the truth owe nothing to it."""
    for path in paths:
        for citation in elements(path, "MedlineCitation"):
            parts = ("".join(part.itertext()) for part in citation.iter("ArticleTitle", "AbstractText"))
            yield " ".join(" ".join(parts).split()), {name.attrib["UI"] for name in citation.iter("DescriptorName")}


def true_uis(path: Path) -> list[set[str]]:
    return [uis for _, uis in labelled_texts(path)]


def major_topics(citation: Citation) -> list[Heading]:
    return [heading for heading in citation.headings if heading.major or any(q.major for q in heading.qualifiers)]
