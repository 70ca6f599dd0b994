"""Publication types, against finding their names in the text."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpora
from benchmarks.harness import Figure, indexer, micro_f
from indexer import Index, Text
from indexer.cli.demo import nlm_files
from indexer.formats import citations, texts

HELD_OUT = 3000
_HELD_OUT_CITATIONS = """SELECT title, abstract, journal, year, publication_types
                         FROM medline.held_out JOIN medline.document USING (pmid)"""


def run(data: Path) -> Iterator[Figure]:
    url = corpora.MESH.copy(data)
    indexer(url, "load", "--no-update", *nlm_files())
    indexer(url, "train", f"--hold-out={HELD_OUT}")
    recent = citations.read(data / "medline/recent.xml.gz")
    with Index(url) as index:
        names = [name for (name,) in index.sql("SELECT DISTINCT unnest(publication_types) FROM medline.document")]
        for what, cases in {
            f"{HELD_OUT:,} held-out citations": [
                (Text(title, abstract, journal=journal, year=year), types)
                for title, abstract, journal, year, types in index.sql(_HELD_OUT_CITATIONS)
            ],
            "`recent`": [(texts.from_citation(citation), citation.publication_types) for citation in recent],
        }.items():
            inputs, truth = [text for text, _ in cases], [set(filter(_is_scored, types)) for _, types in cases]
            answers = index.suggest_many(inputs, publication_types=True)
            ours = micro_f(({found.name for found in answer.publication_types} for answer in answers), truth)
            matched = micro_f((_named(text, filter(_is_scored, names)) for text in inputs), truth)
            yield Figure(f"Micro-F of publication types on {what}", f"{ours:.3f}", f"their names: {matched:.3f}")


def _is_scored(name: str) -> bool:
    return name != "Journal Article" and not name.startswith("Research Support")


def _named(text: Text, names: Iterator[str]) -> set[str]:
    content = f"{text.title} {text.abstract}".lower().replace("randomised", "randomized")
    return {name for name in names if re.search(rf"\b{re.escape(name.lower().removesuffix('s'))}s?\b", content)}
