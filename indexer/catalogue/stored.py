"""The stored catalogues, and keeping their suggestions current."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from indexer import parallel, progress
from indexer.catalogue.reasons import Reasons
from indexer.db.connection import Database
from indexer.errors import InputError

BATCH = 32  # records in a query
# Journals are stored for what they cover, and a title alone is too little to judge them by.
_REASONS = """
    SELECT record_id, reason FROM medline._record r
    WHERE catalogue = ANY (%s) AND NOT serial AND reason IS NOT NULL AND medline._why_no_headings(r) IS NOT NULL
    ORDER BY catalogue, record_id"""


def has_mesh(database: Database) -> bool:
    [[is_loaded]] = database.rows("SELECT medline._has_mesh()")
    return bool(is_loaded)


def require_model(database: Database) -> None:
    """Also warns if the suggestions will be poorer for lack of MeSH."""
    database.rows("SELECT medline._current()")
    if not has_mesh(database):
        progress.log.warning(
            "MeSH is not loaded, so books get poorer headings, and more general ones pass for biomedical. "
            "Load NLM's file of descriptors, and run `indexer train` again"
        )


def names(database: Database) -> list[str]:
    return [name for (name,) in database.rows("SELECT DISTINCT catalogue FROM medline._record ORDER BY 1")]


def catalogues(database: Database, name: str | None) -> list[str]:
    """The one that is named, or else all."""
    known = names(database)
    if not known:
        raise InputError("there is no catalogue yet; run `indexer catalogue import` or `indexer catalogue link`")
    if name is not None and name not in known:
        raise InputError(f"there is no catalogue {name!r}; there are {', '.join(known)}")
    return known if name is None else [name]


def store_suggestions(database: Database, name: str | None) -> int:
    """For the records that need any, and lack the current model's. Returns their number."""
    wanted = catalogues(database, name)
    due = database.rows("SELECT * FROM medline._due_records(%s)", [wanted])
    store = partial(database.rows, "CALL medline._store_suggestions(%s, %s)")
    with progress.step("Suggesting headings", len(due)) as advance:
        for done, _ in enumerate(parallel.in_threads(store, in_batches(due)), 1):
            advance(BATCH * done)
    reasons = Reasons()
    for record_id, reason in database.rows(_REASONS, [wanted]):
        reasons.add(record_id, reason)
    for line in reasons.lines():
        progress.log.info(line)
    return len(due)


def in_batches(keys: list[tuple[Any, ...]]) -> Iterator[list[Any]]:
    """Pairs of catalogue and id, as the two arrays that a query takes."""
    return (list(map(list, zip(*batch, strict=True))) for batch in parallel.batched(keys, BATCH))
