"""Phrases with what a terminologist needs to know of them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from indexer import parallel
from indexer.db.connection import Database

_BATCH = 50  # phrases in a query


class Described(NamedTuple):
    phrase: str
    score: float
    documents: int
    examples: list[int]  # PMIDs
    acronym: str | None
    first_year: int | None
    trend: str | None  # rising, steady or falling
    relation: str | None  # to the nearest descriptor: other name or new concept; or else MeSH name or local name
    descriptor: str | None
    ui: str | None
    confidence: float | None  # that the descriptor is the right one
    sentence: str | None
    sentence_pmid: int | None


def describe(database: Database, phrases: Iterable[str]) -> Iterator[Described]:
    query = """SELECT d.* FROM unnest(%s::text[]) WITH ORDINALITY p (phrase, place), medline.describe_phrase(p.phrase) d
               ORDER BY place"""

    def fetch(batch: list[str]) -> list[tuple[Any, ...]]:
        return database.rows(query, [batch])

    return (Described(*row) for rows in parallel.in_threads(fetch, parallel.batched(phrases, _BATCH)) for row in rows)
