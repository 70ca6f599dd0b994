"""Saved searches, which report each citation once: also an old one that has only now come to match."""

from collections.abc import Iterator
from contextlib import contextmanager

from indexer.db.connection import Connection, Database, scalar
from indexer.errors import DatabaseError, InputError
from indexer.search.hits import Hits, logging_notes
from indexer.search.searching import HITS, Search

_LONGEST_NAME = 200
# The arrays stay text, which takes a fifth of the memory of a list.
_NEW = f"""
    SELECT coalesce(array_agg(pmid), '{{}}')::text, coalesce(array_agg(suggested), '{{}}')::text FROM ({HITS}) hit
    LEFT JOIN (SELECT unnest(reported) FROM medline._saved_search WHERE name = %s) old (seen) ON seen = pmid WHERE seen IS NULL"""
_LISTED = (
    "SELECT pmid, 0::real, suggested FROM unnest(%s::bigint[], %s::boolean[]) hit (pmid, suggested) ORDER BY 1 DESC"
)


@contextmanager
def new_hits(database: Database, name: str, search: Search | None) -> Iterator[Hits]:
    """A second run under the same name waits for the first."""
    with logging_notes(database, set()) as connection, connection.transaction():
        connection.execute("SET TRANSACTION READ WRITE; SET LOCAL enable_nestloop = off")
        query, suggested = _lock(connection, name, search)
        [[pmids, marks]] = connection.execute(_NEW, [query, None, suggested, name])
        yield Hits(database, _LISTED, [pmids, marks])
        connection.execute(
            "UPDATE medline._saved_search SET last_run = now(), reported = reported || %s::bigint[] WHERE name = %s",
            [pmids, name],
        )


def _lock(connection: Connection, name: str, search: Search | None) -> tuple[str, bool]:
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"the name of a saved search must have 1 to {_LONGEST_NAME} characters")
    if search:
        connection.execute(
            "INSERT INTO medline._saved_search VALUES (%s, %s, %s, now(), '{}') ON CONFLICT DO NOTHING",
            [name, search.query, search.suggested],
        )
    stored = connection.execute(
        "SELECT query, suggested FROM medline._saved_search WHERE name = %s FOR UPDATE", [name]
    ).fetchone()
    if not stored:
        raise _unknown(connection, name)
    if search and stored != (search.query, search.suggested):
        raise InputError(f'another search is saved as "{name}"; forget that one first, or choose another name')
    return stored[0], stored[1]


def forget(database: Database, name: str) -> None:
    with database.transaction() as connection:
        connection.execute("SET TRANSACTION READ WRITE")
        if not connection.execute("DELETE FROM medline._saved_search WHERE name = %s", [name]).rowcount:
            raise _unknown(connection, name)


def _unknown(connection: Connection, name: str) -> DatabaseError:
    names = scalar(connection, "SELECT string_agg(name, ', ' ORDER BY name) FROM medline._saved_search")
    return DatabaseError(f'no search is saved as "{name}"; saved are: {names or "none"}', "P0002")
