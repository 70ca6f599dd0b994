"""Suggestions for many texts: batches of calls to the SQL functions, over several connections."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import orjson

from indexer import parallel
from indexer.db.connection import Database
from indexer.formats.records import Text

BATCH = 32


@dataclass(frozen=True, slots=True)
class Heading:
    ui: str
    name: str
    score: float


@dataclass(frozen=True, slots=True)
class Suggestions:
    id: str | None
    headings: list[Heading]


def suggest(database: Database, texts: Iterable[Text], jobs: int | None = None) -> Iterator[Suggestions]:
    def answer(batch: list[Text]) -> list[Suggestions]:
        rows = database.rows(
            """SELECT (SELECT coalesce(json_agg(s), '[]') FROM medline.suggest_mesh_paper(title, abstract, exclude_pmid => pmid) s)
               FROM json_to_recordset(%s) AS t (title text, abstract text, pmid bigint)""",
            [orjson.dumps(batch).decode()],
        )
        return [Suggestions(text.id, [Heading(**h) for h in row[0]]) for text, row in zip(batch, rows, strict=True)]

    for answers in parallel.in_threads(answer, parallel.batched(texts, BATCH), jobs):
        yield from answers
