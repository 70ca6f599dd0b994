"""Suggestions for many texts: batches of calls to the SQL functions, over several connections."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle
from typing import Any

import msgspec

from indexer import parallel
from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.formats.records import Text
from indexer.headings.settings import Method, Suggesting

BATCH = 32
_CHARACTERS_IN_TIME_LIMIT = 100_000  # a longer batch gets that much more time
_LISTS_OF_RECORDS = {"headings", "qualifiers", "concepts", "publication_types"}
_ANSWERS = """
    SELECT a.* FROM json_to_recordset(%(texts)s) AS t (title text, abstract text, journal text, pmid bigint, year int),
        medline._answer(title, abstract, journal, year, pmid,
                        %(method)s, %(limit)s::int, %(threshold)s::real, %(explain)s, %(subheadings)s, %(publication_types)s) a"""


@dataclass(frozen=True, slots=True)
class Heading:
    """Beyond the score, a field is None unless the method and the options provide it."""

    ui: str
    name: str
    score: float
    major: bool | None = None
    qualifiers: list[Heading] | None = None
    neighbours: list[int] | None = None
    sentence: str | None = None
    words: list[str] | None = None


@dataclass(frozen=True, slots=True)
class Concept:
    ui: str
    name: str
    mentions: int


@dataclass(frozen=True, slots=True)
class PublicationType:
    ui: str | None  # None if MeSH was not loaded for training
    name: str
    score: float


@dataclass(frozen=True, slots=True)
class Suggestions:
    id: str | None
    headings: list[Heading] = field(default_factory=list)
    concepts: list[Concept] | None = None
    note: str | None = None  # why the text, or a part of it, was not read
    biomedical: float | None = None  # from 0 to 1; only with explanations
    threshold: float | None = None  # the model's own for this text, whichever was asked for
    publication_types: list[PublicationType] | None = None

    def as_json(self) -> dict[str, Any]:
        """As dictionaries and lists, without the fields that are None."""
        return _plain(replace(self, threshold=None)) | {"id": self.id}


def _plain(record: Any) -> dict[str, Any]:
    present = {name: value for name in record.__slots__ if (value := getattr(record, name)) is not None}
    return present | {name: list(map(_plain, present[name])) for name in present.keys() & _LISTS_OF_RECORDS}


def suggest(database: Database, texts: Iterable[Text], options: Suggesting) -> Iterator[Suggestions]:
    """The batches go to the replicas in turn, if there are any."""
    if options.explain and options.method == Method.PAPER:
        raise InputError("only the ranked method explains its headings")
    with ExitStack() as stack:
        servers = [stack.enter_context(closing(Database(url))) for url in options.replicas] or [database]
        work = partial(_answer, replace(options, replicas=()))  # their URLs may hold passwords
        tasks = zip(cycle(servers), parallel.batched(texts, BATCH), strict=False)
        for answers in parallel.on_cluster_or_threads(work, tasks, options.jobs or parallel.cores() * len(servers)):
            yield from answers


def _answer(options: Suggesting, task: tuple[Database, list[Text]]) -> list[Suggestions]:
    database, batch = task
    if others := [type(text).__name__ for text in batch if not isinstance(text, Text)]:
        raise InputError(f"each text must be an indexer.Text(title, abstract), and not a {others[0]}")
    parameters = vars(options) | {"method": str(options.method), "texts": msgspec.json.encode(batch).decode()}
    settings = ["medline.any_language = on"] if options.any_language else []
    if database.reading_seconds and (limits := len(parameters["texts"]) / _CHARACTERS_IN_TIME_LIMIT) > 1:
        settings.append(f"statement_timeout = {int(1000 * database.reading_seconds * limits)}")
    with (database.transaction if settings else database.connection)() as connection:
        for setting in settings:
            connection.execute(f"SET LOCAL {setting}")
        rows = connection.execute(_ANSWERS, parameters).fetchall()
    answers = []
    for text, (headings, pairs, concepts, types, threshold, note, biomedical) in zip(batch, rows, strict=True):
        if options.subheadings:
            found = [
                Heading(**heading, qualifiers=_qualifiers(heading["ui"], pairs or ())) for heading in headings or ()
            ]
            named = [Concept(**concept) for concept in concepts or ()]
        else:
            found, named = [Heading(**heading) for heading in headings or ()], None
        typed = None if types is None else [PublicationType(**suggested) for suggested in types]
        answers.append(Suggestions(text.id, found, named, note, biomedical, threshold, typed))
    return answers


def _qualifiers(ui: str, pairs: Iterable[dict[str, Any]]) -> list[Heading]:
    return [Heading(pair["qualifier_ui"], pair["qualifier"], pair["score"]) for pair in pairs if pair["ui"] == ui]
