"""Counting and ranking phrases, against gensim's Phrases."""

import csv
import io
import zlib
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from benchmarks import corpora
from benchmarks.datasets import unzipped
from benchmarks.harness import WORK, Figure, Run, in_turn, indexer, peer_environment, python, seconds, timed
from indexer import Index

MARKED = 20_000  # abstracts
PEER = r"""
import re, sys
from gensim.models.phrases import Phrases
stop_words, segments = set(open(sys.argv[2]).read().split()), []
for line in open(sys.argv[1], encoding="utf-8"):
    for clause in re.split(r"[^\w\s-]|\s-|-\s", line.lower()):
        segments.append([])
        for word in clause.replace("-", " ").split():
            if word not in stop_words:
                segments[-1].append(word)
            elif segments[-1]:
                segments.append([])
pairs = Phrases(segments, min_count=3)
Phrases(pairs[segments], min_count=3)
"""


def run(data: Path) -> Iterator[Figure]:
    lists = data / "phrases"
    known, unseen, fixed = (
        set(unzipped(lists / f"{name}.txt.gz").splitlines()) for name in ("mesh-known", "mesh-unseen", "candidates")
    )
    stop_words = lists / "ncbi-stop-words.txt"
    with Index(corpora.CITATIONS.url(data)) as index:
        texts = [text for (text,) in index.sql("SELECT concat_ws(E'\\n', title, abstract) FROM medline.document")]
    (WORK / "texts.txt").write_text("\n".join(texts))
    gensim = peer_environment(WORK / "gensim", "gensim==4.4.0")

    def build(*options: str | Path) -> tuple[str, Run]:
        url = corpora.CITATIONS.copy(data)
        gold = lists / "mesh-known.txt.gz"
        return url, indexer(url, "phrases", "build", "--stop-words", stop_words, "--gold", gold, *options)

    url, _ = build("--gold", lists / "mesh-unseen.txt.gz", "--scores-only")
    on_all_mesh = _precision(url, "paper", fixed, known | unseen)
    ours, peer = in_turn(
        lambda: build()[1].seconds, lambda: python("-c", PEER, WORK / "texts.txt", stop_words, program=gensim).seconds
    )
    yield seconds("The default build: counting, learning and storing", ours, "gensim", peer)
    url, whole = build()
    yield Figure("Its peak memory", f"{whole.megabytes:,} MB")
    yield Figure(
        "Discovery: pairs, triples",
        _precision(url, "ranked", fixed - known, unseen),
        f"Kim and Wilbur: {_precision(url, 'paper', fixed - known, unseen)}",
    )
    with Index(url) as index:
        taken = timed(lambda: [marked.html() for marked in index.phrases.mark(texts[:MARKED])])
        index.sql("TRUNCATE medline._heading")
        index.phrases.build([lists / "mesh-known.txt.gz"], stop_words)
    yield Figure("Discovery if no citation has headings", _precision(url, "ranked", fixed - known, unseen))
    yield Figure("Kim and Wilbur's composite on all MeSH: pairs, triples", on_all_mesh)
    yield Figure("Mark as HTML: abstracts a second", f"{MARKED / taken:,.0f}")


def _precision(url: str, method: str, candidates: set[str], wanted: set[str]) -> str:
    """11-point average precision."""
    listed = indexer(url, "phrases", "list", "--all", "--method", method, "--format=csv").output
    scores = {row["phrase"]: float(row["score"]) for row in csv.DictReader(io.StringIO(listed))}
    ranked = sorted(candidates, key=lambda phrase: (-scores.get(phrase, -1e9), zlib.crc32(phrase.encode())))
    figures = []
    for spaces in 1, 2:
        hits = list(accumulate(phrase in wanted for phrase in ranked if phrase.count(" ") == spaces))
        best = [
            max(found / rank for rank, found in enumerate(hits, 1) if 10 * found >= tenth * hits[-1])
            for tenth in range(11)
        ]
        figures.append(f"{sum(best) / 11:.3f}")
    return ", ".join(figures)
