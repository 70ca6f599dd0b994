"""Suggestions laid before a cataloguer."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from indexer import parallel
from indexer.catalogue import stored
from indexer.db.connection import Database

COLUMNS = [
    *("decision", "heading", "subheadings", "major", "score", "title", "grounds", "sentence", "words", "neighbours"),
    *("catalogue", "record_id", "ui"),
]
_RECORDS = """
    SELECT catalogue, record_id FROM medline._record WHERE catalogue = ANY (%s) AND (%s OR suggestions <> '[]')
    ORDER BY catalogue, length(record_id), record_id"""


def sheet(database: Database, name: str | None, everything: bool, also_catalogued: bool) -> Iterator[tuple[Any, ...]]:
    """A row of COLUMNS for each undecided suggestion; with `everything`, also for each decision and each record without headings."""
    stored.require_model(database)
    stored.store_suggestions(database, name)
    keys = database.rows(_RECORDS, [stored.catalogues(database, name), everything])
    fetch = partial(database.rows, "SELECT * FROM medline._review_sheet(%s, %s, %s, %s)")
    batches = ([*batch, also_catalogued, everything] for batch in stored.in_batches(keys))
    return (row for rows in parallel.in_threads(fetch, batches) for row in rows)


def queue(database: Database, limit: int) -> list[dict[str, Any]]:
    """The first records with undecided suggestions, each with those and their evidence. It only reads."""
    return [record for (record,) in database.rows("SELECT * FROM medline._review_queue(%s)", [limit])]
