"""Placing new phrases in MeSH, and finding the descriptors that NLM added later."""

import csv
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from benchmarks import corpora, hidden_mesh
from benchmarks.harness import Figure, indexer, median_seconds
from indexer import Index
from indexer.phrases.describing import describe
from indexer.phrases.gold import upright
from indexer.phrases.segments import normalise

CONFIDENT = 0.5
TOP = 1000  # of the list of new phrases


def run(data: Path) -> Iterator[Figure]:
    url = corpora.CITATIONS.copy(data)
    indexer(url, "load", "--no-update", data / hidden_mesh.DESCRIPTORS)
    with Index(url) as index:
        index.phrases.build()
        later = list(_added_later(index, data))
        listing = median_seconds(lambda: indexer(url, "phrases", "list", "--new"))
        cases = [case for case in hidden_mesh.cases(index) if not case.for_fitting]
        answers = list(zip(cases, describe(index.database, [case.phrase for case in cases]), strict=True))
    for relation, what in ("other name", "hidden entry terms"), ("new concept", "names of hidden descriptors"):
        own = [(case, answer) for case, answer in answers if case.relation == relation]
        right = [answer for case, answer in own if answer.ui in case.right]
        yield Figure(f"The proposed descriptor is right: {what}", f"{len(right) / len(own):.1%} of {len(own):,}")
        yield Figure(f"Of those, called `{relation}`", f"{mean(answer.relation == relation for answer in right):.0%}")
    confident = [answer.ui in case.right for case, answer in answers if (answer.confidence or 0) >= CONFIDENT]
    yield Figure(
        f"Proposals with a confidence of {CONFIDENT} or more: their share; right",
        f"{len(confident) / len(answers):.0%}; {mean(confident):.0%}",
    )
    yield from later
    yield Figure("`phrases list --new`, 200 phrases", f"{listing:.1f} s")


def _added_later(index: Index, data: Path) -> Iterator[Figure]:
    with (data / "mesh/changes-2024-to-2026.tsv").open() as file:
        names = [row["name_2026"] for row in csv.DictReader(file, delimiter="\t") if not row["name_2024"]]
    phrases = [phrase for phrase in normalise(list(map(upright, names))) if " " in phrase]
    found = index.sql(
        "SELECT coalesce(variant_of, phrase), known FROM medline.phrase_score WHERE phrase = ANY (%s)", [phrases]
    )
    rank_of = {row.phrase: rank for rank, row in enumerate(index.phrases.ranking(new=True), 1)}
    ranks = [rank_of[phrase] for phrase, _ in found if phrase in rank_of]
    yield Figure(
        "Descriptors added after 2024: all; named by two words or more; candidates",
        f"{len(names)}; {len(phrases)}; {len(found)}",
    )
    known = sum(known for _, known in found)
    yield Figure("Of those candidates: entry terms already in 2024; listed as new", f"{known}; {len(ranks)}")
    yield Figure(
        f"Their ranks among {len(rank_of):,} new phrases: best; median; how many in the first {TOP:,}",
        f"{min(ranks):,}; {median(ranks):,.0f}; {sum(rank <= TOP for rank in ranks)}",
    )
