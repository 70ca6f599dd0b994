"""The hits of a search, streamed from the database as PMIDs, citations or an export."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TextIO

import msgspec
from psycopg.errors import Diagnostic

from indexer import progress
from indexer.db.connection import Connection, Database
from indexer.formats import citation_export, export
from indexer.formats.records import Citation
from indexer.search.settings import Export

_PMIDS_FETCHED, _CITATIONS_FETCHED = 50_000, 500  # at a time
NOTES = progress.log.getChild("search")
_CITATION = msgspec.json.Decoder(Citation)


class Hit(NamedTuple):
    pmid: int
    score: float
    suggested: bool  # it is a hit only by our suggestions


@contextmanager
def logging_notes(database: Database, said: set[str | None]) -> Iterator[Connection]:
    """A connection that logs the notes of the searches that it runs, unless they have been said."""

    def say(note: Diagnostic) -> None:
        if note.message_primary not in said:
            said.add(note.message_primary)
            NOTES.warning(note.message_primary)

    with database.connection() as connection:
        connection.add_notice_handler(say)
        try:
            yield connection
        finally:
            connection.remove_notice_handler(say)


@dataclass(frozen=True)
class Hits:
    """Each use runs `query`, which gives the columns of a Hit in their final order."""

    database: Database
    query: str
    parameters: Sequence[Any]
    said: set[str | None] = field(default_factory=set)

    def __iter__(self) -> Iterator[Hit]:
        return map(Hit._make, self._stream(self.query, _PMIDS_FETCHED))

    def citations(self) -> Iterator[tuple[Hit, Citation]]:
        query = f"SELECT *, medline._exported(pmid)::text FROM ({self.query} OFFSET 0) hit"
        for *hit, citation in self._stream(query, _CITATIONS_FETCHED):
            if citation:  # a new hit of a saved search may have been deleted since
                yield Hit._make(hit), _CITATION.decode(citation)

    def rows(self) -> Iterator[dict[str, Any]]:
        for hit, citation in self.citations():
            yield citation_export.as_row(citation) | {"score": hit.score, "suggested": hit.suggested}

    def export(self, file: TextIO, layout: Export | str) -> None:
        file.writelines(self.exported(layout))

    def exported(self, layout: Export | str) -> Iterator[str]:
        """The pieces of an export. An error in the query is raised before the first."""
        match Export(layout):
            case Export.PMID:
                return (f"{hit.pmid}\n" for hit in self)
            case Export.RIS:
                return (citation_export.as_ris(citation, hit.suggested) for hit, citation in self.citations())
            case Export.NBIB:
                return (citation_export.as_nbib(citation, hit.suggested) for hit, citation in self.citations())
            case Export.CSV:
                rows = (["; ".join(v) if isinstance(v, list) else v for v in row.values()] for row in self.rows())
                return export.csv_lines([*citation_export.as_row(Citation(0)), "score", "suggested"], rows)
        return export.json_pieces(self.rows(), export.Layout(layout))

    def _stream(self, query: str, size: int) -> Generator[tuple[Any, ...]]:
        with (
            logging_notes(self.database, self.said) as connection,
            connection.transaction(),
            closing(connection.cursor("hits")) as cursor,
        ):
            cursor.itersize = size
            yield from cursor.execute(query, self.parameters)
