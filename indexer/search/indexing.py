"""Keeping the search index in step with the citations."""

from collections.abc import Iterator
from functools import partial

from indexer import parallel, progress
from indexer.db import late_indexes, recipes
from indexer.db.connection import Connection, Database, Lock, scalar, try_lock
from indexer.db.copy import array_of
from indexer.db.recipes import Part

_BATCH = 500  # citations in a transaction
_TURN = 100_000  # citations, after which a waiting load has its turn
_LACKS_INDEX = "SELECT to_regclass('medline._search_text_terms') IS NULL AND EXISTS (SELECT FROM medline._search_text)"
_CAN_AND_SHOULD_INDEX = f"""
    SELECT NOT current_setting('transaction_read_only')::boolean AND pg_has_role(relowner, 'USAGE')
       AND (EXISTS (SELECT FROM medline._awaiting_search) OR ({_LACKS_INDEX}))
    FROM pg_class WHERE oid = 'medline._search_text'::regclass"""


def awaiting(database: Database) -> int:
    return int(database.rows("SELECT count(*) FROM medline._awaiting_search")[0][0])


def catch_up(database: Database) -> int:
    """Index the citations that wait for it, and return their number. Searches go on meanwhile."""
    done = 0
    if pending := awaiting(database):
        with progress.step("Updating the search index", pending) as advance:
            for count in _take_turns(database):
                advance(done := done + count)
    with database.connection() as connection:
        if not scalar(connection, _LACKS_INDEX):
            return done
    late_indexes.ensure(database, Part.SEARCH_INDEX)  # built after the first rows, it takes half the time and room
    return done


def catch_up_if_free(database: Database) -> None:
    """For a reader, who can do without: not on a replica, in a role that only reads, or while a load is under way."""
    with database.connection() as connection:
        if not scalar(connection, _CAN_AND_SHOULD_INDEX) or not try_lock(connection, Lock.LOAD):
            return
        connection.execute("SELECT pg_advisory_unlock(%s, %s)", Lock.LOAD.key)
    progress.log.info("Bringing the search index up to date")
    catch_up(database)


def _take_turns(database: Database) -> Iterator[int]:
    """Yields the size of each batch that is done."""
    while True:
        with database.locked(Lock.LOAD) as connection:
            if not (batches := list(parallel.batched(_next_turn(connection), _BATCH))):
                return
            yield from parallel.in_threads(partial(_index, database), batches)
            # Every search would read through the entries that are not yet merged.
            connection.execute("SELECT gin_clean_pending_list(to_regclass('medline._search_text_terms'))")


def _next_turn(connection: Connection) -> list[int]:
    recipes.require(connection, Part.SEARCH_INDEX)
    with connection.transaction():
        connection.execute(
            """INSERT INTO medline._search_queue SELECT pmid FROM medline._awaiting_search
               WHERE NOT EXISTS (SELECT FROM medline._search_queue)"""
        )
        recipes.note_made(connection, Part.SEARCH_INDEX)
    return scalar(connection, "SELECT ARRAY(SELECT pmid FROM medline._search_queue ORDER BY 1 LIMIT %s)", [_TURN])


def _index(database: Database, pmids: list[int]) -> int:
    database.rows("CALL medline._index_for_search(%s)", [array_of(pmids)])
    return len(pmids)


def rebuild(database: Database) -> None:
    with database.locked(Lock.LOAD) as connection, connection.transaction():
        connection.execute("TRUNCATE medline._search_text, medline._search_queue")
        recipes.note_made(connection, Part.SEARCH_INDEX)
    catch_up(database)
