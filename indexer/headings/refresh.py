"""Keeping vectors, votes and suggestions in step with the citations."""

from collections.abc import Iterator

from indexer import parallel, progress
from indexer.db.connection import Database

_BATCH = 50


def refresh(database: Database) -> int:
    """Work through the stale citations, committing each batch. Returns their number."""
    [[pending]] = database.rows("SELECT count(*) FROM medline._stale, medline._current_model")

    def batches() -> Iterator[list[int]]:
        last = -1
        while pending and (
            rows := database.rows("SELECT pmid FROM medline._stale WHERE pmid > %s ORDER BY 1 LIMIT %s", [last, _BATCH])
        ):
            last = rows[-1][0]
            yield [pmid for (pmid,) in rows]

    with progress.step("Updating vectors and suggestions", pending) as advance:
        work = parallel.in_threads(
            lambda pmids: database.rows("CALL medline._refresh(%s::bigint[])", [pmids]), batches()
        )
        for done, _ in enumerate(work, 1):
            advance(_BATCH * done)
    return int(pending)
