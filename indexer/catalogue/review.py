"""Suggestions out to a cataloguer's spreadsheet, and decisions back in."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from indexer import parallel, progress
from indexer.catalogue.unread import Unread, warn_of
from indexer.db.connection import Database, scalar
from indexer.errors import InputError
from indexer.formats import tables
from indexer.formats.check_tags import CHECK_TAGS
from indexer.formats.source import opened

COLUMNS = ["decision", "heading", "score", "title", "sentence", "words", "neighbours", "catalogue", "record_id", "ui"]
_ANSWERS = dict.fromkeys(["accept", "accepted", "a", "yes", "y", "true", "1"], True) | dict.fromkeys(
    ["reject", "rejected", "r", "no", "n", "false", "0"], False
)
_BATCH = 32  # records
_NEEDED = {"decision", "catalogue", "recordid", "ui"}


def catalogues(database: Database, name: str | None) -> list[str]:
    """The one that is named, or else all."""
    known = [found for (found,) in database.rows("SELECT DISTINCT catalogue FROM medline._record ORDER BY 1")]
    if not known:
        raise InputError("there is no catalogue yet; run `indexer catalogue import` or `indexer catalogue link`")
    if name is not None and name not in known:
        raise InputError(f"there is no catalogue {name!r}; there are {', '.join(known)}")
    return known if name is None else [name]


def store_suggestions(database: Database, name: str | None) -> int:
    """For the records that need any, and lack the current model's. Returns their number."""
    wanted = catalogues(database, name)
    due = database.rows("SELECT * FROM medline._due_records(%s)", [wanted])
    update = "CALL medline._store_suggestions(%s, %s)"
    with progress.step("Suggesting headings", len(due)) as advance:
        for done, _ in enumerate(parallel.in_threads(partial(database.rows, update), _in_batches(due)), 1):
            advance(_BATCH * done)
    unread = database.rows("SELECT * FROM medline._unread_records(%s)", [wanted])
    warn_of([Unread(f"{record_id} of {catalogue}", note) for catalogue, record_id, note in unread])
    return len(due)


def pending(database: Database, name: str | None) -> Iterator[tuple[Any, ...]]:
    """A row of COLUMNS for each undecided suggestion that is no check tag."""
    database.rows("SELECT medline._current()")
    store_suggestions(database, name)
    keys = database.rows(
        "SELECT catalogue, record_id FROM medline._record WHERE catalogue = ANY(%s) AND suggestions <> '[]' ORDER BY 1, 2",
        [catalogues(database, name)],
    )
    query = "SELECT * FROM medline._review_sheet(%s, %s, %s)"
    batches = ([list(CHECK_TAGS), *batch] for batch in _in_batches(keys))
    return (row for rows in parallel.in_threads(partial(database.rows, query), batches) for row in rows)


def _in_batches(keys: list[tuple[Any, ...]]) -> Iterator[list[Any]]:
    return (list(map(list, zip(*batch, strict=True))) for batch in parallel.batched(keys, _BATCH))


def read_decisions(database: Database, path: Path) -> tuple[int, int]:
    """All of them or none. Returns the numbers accepted and rejected."""
    decided: dict[tuple[str, str, str], bool] = {}
    with opened(path) as source, database.transaction() as connection:
        rows = tables.rows(source, _NEEDED.issubset)
        if rows is None:
            raise InputError("a review needs the columns decision, catalogue, record_id and ui")
        for row in (row for row in rows if row.get("decision")):
            name, written, ui = (
                re.sub(r"^'(?=\s*[-=+@])", "", row.get(column, "")) for column in ("catalogue", "recordid", "ui")
            )
            if (answer := _ANSWERS.get(row["decision"].lower())) is None:
                raise InputError(
                    f"the decision on {ui} for record {written} is {row['decision']!r}, not accept or reject"
                )
            exact = "SELECT record_id FROM medline._record WHERE catalogue = %s AND record_id = %s"
            without_zeros = """SELECT min(record_id) FROM medline._record WHERE catalogue = %s AND ltrim(record_id, '0 ') = %s
                HAVING count(*) = 1"""
            record = (
                scalar(connection, exact, [name, written])
                or scalar(connection, without_zeros, [name, written])
                or written
            )
            if decided.setdefault((name, record, ui), answer) != answer:
                raise InputError(f"{ui} is both accepted and rejected for record {written}")
            connection.execute("CALL medline.decide(%s, %s, %s, %s)", [name, record, ui, answer])
    return sum(decided.values()), len(decided) - sum(decided.values())


def queue(database: Database, limit: int) -> list[dict[str, Any]]:
    """The first records with undecided suggestions, each with those and their evidence. It only reads."""
    rows = database.rows("SELECT * FROM medline._review_queue(%s, %s)", [list(CHECK_TAGS), limit])
    return [record for (record,) in rows]
