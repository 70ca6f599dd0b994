"""Every job on generated citations, and on ten times as many."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks import corpora, synthetic
from benchmarks.catalogue import LINK, make_holdings
from benchmarks.clients import answers_a_second, serving
from benchmarks.harness import ROOT, WORK, Figure, in_turn, indexer, milliseconds_to_suggest, timed
from indexer import Index, Text
from indexer.formats import texts

COOKBOOK = ROOT / "docs/cookbook.md"
UPDATED, SUGGESTED, LINKED = 500, 300, 10_000
HTTP_SECONDS = 2
_SUGGEST = (
    "SELECT count(*) FROM unnest(%s::text[], %s::text[]) t (title, abstract), medline.suggest_mesh(title, abstract)"
)


def run(data: Path) -> Iterator[Figure]:
    costs = corpora.SMALL.costs(data), corpora.LARGE.costs(data)
    with Index(corpora.SMALL.copy(data)) as small, Index(corpora.LARGE.copy(data)) as large:
        both = small, large
        yield _figure("Citations", [index.status()["documents"] for index in both])
        for step in costs[0]:
            yield _figure(step, [cost[step].seconds for cost in costs], "s")
            yield _figure(f"{step}: peak memory", [cost[step].megabytes / 1024 for cost in costs], "GB")
            yield _figure(f"{step}: disk", [cost[step].stored_bytes / 1e9 for cost in costs], "GB")
        yield from _suggesting(both, list(islice(texts.read(data / "medline/broad.xml.gz"), SUGGESTED)))
        yield from _querying(both)
        yield from _updating(both, data)
        for index in both:
            make_holdings(index, LINKED)
        yield _figure(f"Link {LINKED:,} records", [_command_seconds(index, *LINK) for index in both], "s")


def _figure(what: str, values: list[float], unit: str = "") -> Figure:
    small, large = (f"{value:,.{2 if value < 10 else 0}f} {unit}".strip() for value in values)
    return Figure(what, large, f"small: {small}", f"{values[1] / values[0]:.1f}×")


def _of_each[Subject](subjects: tuple[Subject, ...], measure: Callable[[Subject], float]) -> list[float]:
    return in_turn(*(partial(measure, subject) for subject in subjects))


def _command_seconds(index: Index, *arguments: str | Path) -> float:
    return indexer(index.database.url, *arguments).seconds


def _suggesting(both: tuple[Index, Index], inputs: list[Text]) -> Iterator[Figure]:
    titles, abstracts = [text.title for text in inputs], [text.abstract for text in inputs]
    whole_texts = [f"{text.title}\n{text.abstract}" for text in inputs]

    def in_sql(index: Index) -> float:
        return timed(lambda: index.sql(_SUGGEST, [titles, abstracts])) * 1000 / len(inputs)

    def in_python(index: Index) -> float:
        return milliseconds_to_suggest(index, inputs)

    def as_command(index: Index) -> float:
        return _command_seconds(index, "suggest", "--text", titles[0]) * 1000

    def over_http(port: int) -> float:
        return 1000 / answers_a_second(port, "mesh", whole_texts, clients=1, seconds=HTTP_SECONDS)

    for how, measure in ("in SQL", in_sql), ("in Python", in_python), ("as a command", as_command):
        yield _figure(f"A suggestion {how}", _of_each(both, measure), "ms")
    with serving(both[0].database.url) as small_port, serving(both[1].database.url) as large_port:
        yield _figure("A suggestion over HTTP", _of_each((small_port, large_port), over_http), "ms")


def _querying(both: tuple[Index, Index]) -> Iterator[Figure]:
    def seconds(query: str) -> list[float]:
        return _of_each(both, lambda index: timed(lambda: index.sql(query)))

    times = {question: seconds(query) for question, query in _cookbook_queries()}
    slowest, next_slowest, *_ = sorted(times, key=lambda question: times[question][-1], reverse=True)
    for place, question in ("slowest", slowest), ("next slowest", next_slowest):
        yield _figure(f"The {place} of the cookbook's queries ({question})", times[question], "s")
    yield _figure("`status` in Python", _of_each(both, lambda index: timed(index.status) * 1000), "ms")


def _cookbook_queries() -> list[tuple[str, str]]:
    """The heading and the first block of SQL of each section that has one."""
    return re.findall(r"(?m)^## (.*)\n(?:(?!## ).*\n)*?```sql\n((?:.*\n)*?)```", COOKBOOK.read_text())


def _updating(both: tuple[Index, Index], data: Path) -> Iterator[Figure]:
    mirror = WORK / "mirror"
    synthetic.write_update(data, mirror / "updatefiles/pubmed26n0001.xml.gz", UPDATED)
    for what in f"{UPDATED} new citations", "nothing new":
        yield _figure(f"A sync with {what}", [_command_seconds(index, "sync", "--from", mirror) for index in both], "s")
