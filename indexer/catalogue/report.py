"""What a librarian should know of a catalogue."""

from typing import NamedTuple

from indexer.catalogue import review
from indexer.db.connection import Database
from indexer.formats.check_tags import CHECK_TAGS


class Finding(NamedTuple):
    catalogue: str
    finding: str
    record_id: str | None
    detail: str


def report(database: Database, name: str | None) -> list[Finding]:
    review.store_suggestions(database, name)
    rows = database.rows(
        "SELECT * FROM medline._findings(%s, %s)", [review.catalogues(database, name), list(CHECK_TAGS)]
    )
    return list(map(Finding._make, rows))
