"""One search, and all that can be asked of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from indexer.db.connection import Database
from indexer.db.copy import array_of
from indexer.errors import InputError
from indexer.formats import queries
from indexer.search.hits import Hit, Hits, logging_notes

HITS = "SELECT pmid, score, suggested FROM medline.search_documents(%s::varchar, %s::int, %s)"


class UnderstoodLine(NamedTuple):
    line: int
    query: str
    translation: str
    notes: list[str]


class CountedLine(NamedTuple):
    line: int
    query: str
    hits: int


class CheckedSeed(NamedTuple):
    pmid: int
    outcome: str  # found, missed or not stored
    line: int | None
    clause: str | None  # of that line, which loses it


class ProposedTerm(NamedTuple):
    term: str
    seeds: int
    missed_seeds: int
    added_hits: int


@dataclass(frozen=True)
class Search:
    database: Database
    query: str
    suggested: bool = False
    _said: set[str | None] = field(default_factory=set, repr=False)

    @classmethod
    def from_file(cls, database: Database, path: Path, suggested: bool) -> Self:
        [[strategy]] = database.rows("SELECT medline._labelled(%s)", [queries.strategy(path)])
        return cls(database, strategy, suggested)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits())

    def hits(self, limit: int | None = None) -> Hits:
        """The best so many. Without a limit all: the best first if they are few, and else the newest."""
        if limit is not None and limit < 0:
            raise InputError("the limit cannot be negative")
        order = " ORDER BY score DESC, pmid DESC" if limit is None else ""
        return Hits(self.database, HITS + order, [self.query, limit, self.suggested], self._said)

    def hits_by_year(self, newest_first: bool) -> Hits:
        """All of them, by year and then by PMID. Those without a year come last."""
        direction = "DESC" if newest_first else "ASC"
        query = f"{HITS} JOIN medline._citation USING (pmid) ORDER BY year {direction} NULLS LAST, pmid {direction}"
        return Hits(self.database, query, [self.query, None, self.suggested], self._said)

    def narrowed(self, clause: str) -> Self:
        """The same search with one more line, which keeps the hits that match a clause."""
        lines = self.explain()
        written = [f"#{line.line}: {' '.join(line.query.split())}" for line in lines]
        return replace(self, query="\n".join([*written, f"#{lines[-1].line + 1}: #{lines[-1].line} AND {clause}"]))

    def count(self) -> int:
        return self.count_lines()[-1].hits

    def count_lines(self) -> list[CountedLine]:
        return [CountedLine(*row) for row in self._rows("count_search(%(query)s, %(suggested)s)")]

    def explain(self) -> list[UnderstoodLine]:
        return [UnderstoodLine(*row) for row in self._rows("explain_search(%(query)s, %(suggested)s)")]

    def check_seeds(self, seeds: Iterable[int]) -> list[CheckedSeed]:
        """Whether each of these PMIDs is found, and which clauses lose those that are not."""
        rows = self._rows("check_seeds(%(query)s, %(seeds)s, %(suggested)s)", seeds=array_of(seeds))
        return [CheckedSeed(*row) for row in rows]

    def propose_terms(self, seeds: Iterable[int], limit: int = 10) -> list[ProposedTerm]:
        """So many headings, and so many words and phrases, that the seeds share and the search lacks."""
        call = "propose_terms(%(query)s, %(seeds)s, %(limit)s, %(suggested)s)"
        return [ProposedTerm(*row) for row in self._rows(call, seeds=array_of(seeds), limit=limit)]

    def _rows(self, call: str, **arguments: Any) -> list[tuple[Any, ...]]:
        with logging_notes(self.database, self._said) as connection:
            arguments |= {"query": self.query, "suggested": self.suggested}
            return connection.execute(f"SELECT * FROM medline.{call}", arguments).fetchall()
