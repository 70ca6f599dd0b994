"""Text as people write it: other spellings and markup, other languages, other subjects, and whole books."""

import gzip
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import pymarc

from benchmarks import annif_peer, rewriting
from benchmarks.harness import SERVER, Figure, micro_f, timed
from indexer import Index, Text
from indexer.formats import texts
from indexer.formats.marc.meaning import described

DOUBTFUL = 0.3  # as the manual advises


def run(data: Path) -> Iterator[Figure]:
    broad = data / "medline/broad.xml.gz"
    inputs, truth = list(texts.read(broad)), [uis for _, uis in annif_peer.labelled_texts([broad])]
    SERVER.start()
    with Index(SERVER.url("headings")) as index:

        def score(rewrite: Callable[[str], str]) -> float:
            rewritten = (replace(t, title=rewrite(t.title or ""), abstract=rewrite(t.abstract or "")) for t in inputs)
            return micro_f(({h.ui for h in answer.headings} for answer in index.suggest_many(rewritten)), truth)

        clean = score(str)
        for how, rewrite in {
            "in British spelling": rewriting.british,
            "with entities and tags": rewriting.with_markup,
            "hard-wrapped with hyphens": rewriting.hard_wrapped,
        }.items():
            yield Figure(f"Micro-F lost on `broad` {how}", f"{clean - score(rewrite):z.4f}")
        yield from rewriting.foreign_and_english(index, data)
        yield _doubted(index, data, inputs[1::8])
        yield _long_texts(index, " ".join(text.abstract or "" for text in inputs))


def _doubted(index: Index, data: Path, articles: list[Text]) -> Figure:
    def books(name: str) -> list[Text]:
        with gzip.open(data / f"books/{name}.mrc.gz") as file:
            return [Text(record.title, record.abstract) for record in map(described, pymarc.MARCReader(file))]

    def share(inputs: list[Text]) -> str:
        found = [
            answer.biomedical for answer in index.suggest_many(inputs, explain=True) if answer.biomedical is not None
        ]
        return f"{sum(value < DOUBTFUL for value in found) / len(found):.0%}"

    groups = books("general")[1::2], books("medical"), [Text(text.title) for text in articles], articles
    return Figure(
        f"`biomedical` is under {DOUBTFUL}: general books; medical books; titles of `broad`; its abstracts",
        "; ".join(map(share, groups)),
    )


def _long_texts(index: Index, content: str) -> Figure:
    def seconds(size: int) -> float:
        return timed(lambda: index.suggest(None, content[:size], explain=True, subheadings=True))

    tenth, whole = seconds(200_000), seconds(2_000_000)
    return Figure(
        "2,000,000 characters, with explanations and subheadings",
        f"{whole:.1f} s",
        f"a tenth of them: {tenth:.2f} s",
        f"{whole / tenth:.1f}×",
    )
