"""Upgrading a database, and restoring one: its schema, and then whatever is derived and stale."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from indexer import progress
from indexer.db import late_indexes, recipes
from indexer.db.connection import Database, Lock, clear_errors, connect, resolve, scalar
from indexer.db.recipes import Part
from indexer.db.restore import restore as restore_backup
from indexer.db.upgrade import upgrade_schema
from indexer.errors import InputError
from indexer.formats.kinds import Kind
from indexer.search import indexing

_NAME_TABLES = "medline._name, medline._name_set, medline._spelling"


def upgrade(url: str | None = None) -> list[Part]:
    """Returns the parts that were made anew. If it is stopped, the next run goes on with those that are left."""
    url = resolve(url)
    with clear_errors(), connect(url) as connection:
        with progress.step("Upgrading the tables and functions"):
            upgrade_schema(connection)
        stale = recipes.stale(connection)
    with closing(Database(url)) as database:
        for place, part in enumerate(stale, 1):
            progress.log.info(f"Rebuilding the {part} ({place} of {len(stale)})")
            _REBUILDERS[part](database)
        indexing.catch_up(database)
    return stale


def restore(file: Path, url: str | None = None) -> list[Part]:
    """A backup of an earlier release, or from a server that stems otherwise, is upgraded too."""
    restore_backup(file, resolve(url))
    return upgrade(url)


def _rebuild_names(database: Database) -> None:
    with database.locked(Lock.LOAD) as connection, connection.transaction():
        connection.execute(f"TRUNCATE {_NAME_TABLES}")
        recipes.note_made(connection, Part.NAMES)
        with progress.step("Indexing names", len(Kind)) as advance:
            for done, kind in enumerate(Kind, 1):  # a kind at a time, as their files come
                uis = scalar(connection, "SELECT ARRAY(SELECT ui FROM medline._mesh WHERE kind = %s)", [kind.value])
                connection.execute("CALL medline._index_names(%b)", [uis])
                advance(done)
        connection.execute(f"ANALYZE {_NAME_TABLES}")


def _rebuild_title_keys(database: Database) -> None:
    with database.locked(Lock.LOAD) as connection, progress.step("Linking"), connection.transaction():
        late_indexes.build(connection, Part.TITLE_KEYS)
        connection.execute("CALL medline._renew_title_keys()")


def _rebuild_phrases(database: Database) -> None:
    from indexer.phrases.build import Recipe, build

    build(database, Recipe.of_current_build(database))


def _retrain(database: Database) -> None:
    from indexer.headings.training import store, train

    if store.is_imported(database):
        raise InputError(
            "all else is upgraded, but the model was imported, and cannot be made anew here. "
            "Run `indexer model import` with a file that this version exported, or `indexer train`"
        )
    train.train(database, store.current_settings(database))


def _relearn(database: Database) -> None:
    from indexer.catalogue import learning

    if names := learning.forget(database):
        try:
            learning.train(database, names)
        except InputError as error:
            progress.log.warning(f"What was learned from your catalogues is dropped: {error}")


_REBUILDERS: dict[Part, Callable[[Database], None]] = {
    Part.NAMES: _rebuild_names,
    Part.SEARCH_INDEX: indexing.rebuild,
    Part.TITLE_KEYS: _rebuild_title_keys,
    Part.PHRASES: _rebuild_phrases,
    Part.MODEL: _retrain,
    Part.LIBRARY: _relearn,
}
