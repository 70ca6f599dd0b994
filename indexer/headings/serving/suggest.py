"""Suggestions for many texts: batches of calls to the SQL functions, over several connections."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from typing import Any

import orjson

from indexer import parallel
from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.formats.records import Text
from indexer.headings.settings import Method, Suggesting

BATCH = 32


@dataclass(frozen=True, slots=True)
class Heading:
    """Beyond the score, a field is None unless the method and the options provide it."""

    ui: str
    name: str
    score: float
    major: bool | None = None
    qualifiers: list["Heading"] | None = None
    neighbours: list[int] | None = None
    sentence: str | None = None
    words: list[str] | None = None


@dataclass(frozen=True, slots=True)
class Concept:
    ui: str
    name: str
    mentions: int


@dataclass(frozen=True, slots=True)
class Suggestions:
    id: str | None
    headings: list[Heading] = field(default_factory=list)
    concepts: list[Concept] | None = None

    def as_json(self) -> dict[str, Any]:
        """As dictionaries and lists, without the fields that are None."""
        return _plain(self) | {"id": self.id}


def _plain(record: Any) -> dict[str, Any]:
    present = {name: value for name in record.__slots__ if (value := getattr(record, name)) is not None}
    return present | {
        name: list(map(_plain, present[name])) for name in present.keys() & {"headings", "qualifiers", "concepts"}
    }


def suggest(database: Database, texts: Iterable[Text], options: Suggesting) -> Iterator[Suggestions]:
    """The batches go to the replicas in turn, if there are any."""
    with ExitStack() as stack:
        servers = [stack.enter_context(closing(Database(url))) for url in options.replicas] or [database]
        work = partial(_answer, _query(options), {"limit": options.limit, "threshold": options.threshold})
        tasks = zip(cycle(servers), parallel.batched(texts, BATCH), strict=False)
        for answers in parallel.on_cluster_or_threads(work, tasks, options.jobs or parallel.cores() * len(servers)):
            yield from answers


def _answer(query: str, parameters: dict[str, Any], task: tuple[Database, list[Text]]) -> list[Suggestions]:
    database, batch = task
    rows = database.rows(query, parameters | {"texts": orjson.dumps(batch).decode()})
    return [_suggestions(text, *row) for text, row in zip(batch, rows, strict=True)]


def _query(options: Suggesting) -> str:
    arguments = "title, abstract, exclude_pmid => pmid"
    arguments += ", max_results => %(limit)s" * (options.limit is not None)
    arguments += ", min_score => %(threshold)s::real" * (options.threshold is not None)
    if options.method == Method.PAPER:
        if options.explain:
            raise InputError("only the ranked method explains its headings")
        call = f"suggest_mesh_paper({arguments})"
    else:
        call = f"{'explain' if options.explain else 'suggest'}_mesh({arguments}, journal => journal, year => year)"
    details = """(SELECT json_agg(q) FROM medline.suggest_qualifiers(title, abstract, journal, pmid, uis, year => year) q),
                 (SELECT coalesce(json_agg(c), '[]') FROM medline.suggest_concepts(title, abstract) c)"""
    return f"""SELECT headings, {details if options.subheadings else "NULL, NULL"}
               FROM json_to_recordset(%(texts)s) AS t (title text, abstract text, journal text, pmid bigint, year int),
                    LATERAL (SELECT json_agg(s) AS headings, coalesce(array_agg(ui), '{{}}') AS uis FROM medline.{call} s) h"""


def _suggestions(text: Text, headings: Any, pairs: Any, concepts: Any) -> Suggestions:
    if concepts is None:
        return Suggestions(text.id, [Heading(**heading) for heading in headings or ()])

    def qualifiers(ui: str) -> list[Heading]:
        return [Heading(p["qualifier_ui"], p["qualifier"], p["score"]) for p in pairs or () if p["ui"] == ui]

    detailed = [Heading(**heading, qualifiers=qualifiers(heading["ui"])) for heading in headings or ()]
    return Suggestions(text.id, detailed, [Concept(**concept) for concept in concepts])
