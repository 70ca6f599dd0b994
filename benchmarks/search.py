"""The speed of searching, beside SQLite's FTS5."""

import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import corpora, datasets, plain_search
from benchmarks.harness import Figure, median_seconds, timed
from indexer import Index

COUNT = "SELECT count(*) FROM medline.search_documents(%s)"
TEXT_ONLY = {
    "a common word": "patients[tiab]",
    "a phrase": '"clinical study"[tiab]',
    "a very common phrase": '"patients with"[tiab]',
}
OTHERS = "patients", '"clinical study"', "neoplasms[mh]", "animals[mh]"
_TOKEN = re.compile(r'[()]|AND\b|OR\b|NOT\b|"[^"]*"(?:\s*\[[^]]*])?|[^\s()][^()[]*?(?:\[[^]]*]|(?= OR |\)|$))')


def run(data: Path) -> Iterator[Figure]:
    building = corpora.LARGE.costs(data)["Build the search index"].seconds
    with Index(corpora.LARGE.url(data)) as index:
        yield from _speed(index, [strategy["query"] for strategy in datasets.strategies(data)], building)


def _speed(index: Index, strategies: list[str], building: float) -> Iterator[Figure]:
    def ours(query: str) -> float:
        return median_seconds(lambda: index.sql(COUNT, [query]))

    def theirs(query: str) -> float:
        return median_seconds(lambda: fts.execute("SELECT count(*) FROM text WHERE text MATCH ?", [query]).fetchone())

    [[documents, strings, terms]] = index.sql(
        "SELECT documents, pg_table_size('medline._search_text'), pg_indexes_size('medline._search_text') FROM medline.status"
    )
    yield Figure("Citations", f"{documents:,}")
    for query in OTHERS:
        yield Figure(f"Count `{query}`", f"{ours(query):.3f} s")
    times = list(map(ours, strategies))
    yield Figure(f"The {len(strategies)} strategies: median; slowest", f"{median(times):.2f} s; {max(times):.2f} s")
    best = median_seconds(lambda: index.sql("SELECT * FROM medline.search_documents('patients', 25)"))
    yield Figure("The best 25 for `patients`", f"{best:.2f} s")

    fts = sqlite3.connect(":memory:")
    fts.execute("CREATE VIRTUAL TABLE text USING fts5 (title, abstract, keywords, content='')")
    texts = index.sql(
        "SELECT title, abstract, (SELECT string_agg(keyword, ' ') FROM medline.keyword WHERE pmid = d.pmid) FROM medline.document d"
    )
    fts_building = timed(lambda: fts.executemany("INSERT INTO text VALUES (?, ?, ?)", texts))
    for what, query in TEXT_ONLY.items():
        yield _beside(f"Count {what}, `{query}`", ours(query), theirs(_text_only(query)[1]))
    pairs = [(ours(query), theirs(match)) for query, match in map(_text_only, strategies)]
    for what, summary in ("median", median), ("slowest", max):
        yield _beside(
            f"The strategies with only their `[ti]` and `[tiab]` terms: {what}", *map(summary, zip(*pairs, strict=True))
        )
    yield Figure(
        "Build the index",
        f"all fields: {building:.0f} s",
        f"FTS5, three fields: {fts_building:.0f} s",
        f"{fts_building / building:.2f}×",
    )
    [[fts_size]] = fts.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    yield Figure(
        "The index for each citation: its strings; its terms",
        f"{strings / documents / 1000:.1f} kB; {terms / documents / 1000:.1f} kB",
        f"FTS5: {fts_size / documents / 1000:.1f} kB",
    )


def _beside(what: str, ours: float, theirs: float) -> Figure:
    return Figure(what, f"{ours:.3f} s", f"FTS5: {theirs:.3f} s", f"{theirs / ours:.2f}×")


def _text_only(query: str) -> tuple[str, str]:
    """The query without its other terms, in our language and in FTS5's."""
    pending = _TOKEN.findall(re.sub("[“”]", '"', query))

    def group() -> tuple[str, str] | None:
        joined, operator = None, "AND"
        while pending and (token := pending.pop(0)) != ")":
            if token in ("AND", "OR", "NOT"):
                operator = token
                continue
            operand = group() if token == "(" else _text_term(token)
            if operand and joined:
                left = joined[1] if operator == "OR" else f"({joined[1]})"  # FTS5 binds OR last
                joined = f"{joined[0]} {operator} {operand[0]}", f"{left} {operator} {operand[1]}"
            elif operator != "NOT":
                joined = joined or operand
            operator = "AND"
        return joined and (f"({joined[0]})", f"({joined[1]})")

    found = group()
    assert found
    return found


def _text_term(term: str) -> tuple[str, str] | None:
    written, _, tag = term.lower().partition("[")
    if tag not in ("ti]", "tiab]", "title/abstract]"):
        return None
    phrase = plain_search.words(written)
    star = "*" if written.endswith("*") else ""
    return f'"{phrase}{star}"[{tag}', f'{"title: " if tag == "ti]" else ""}"{phrase}"{star}'
