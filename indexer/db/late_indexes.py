"""Indexes that would slow every first load, and so are built only once something needs them."""

from indexer import progress
from indexer.db import recipes
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.db.recipes import RECIPES, Part


def ensure(database: Database, part: Part) -> None:
    """Readers go on meanwhile, and loads wait."""
    with database.connection() as connection:
        recipes.require(connection, part)
        if all(scalar(connection, "SELECT to_regclass(%s)", [f"medline.{name}"]) for name in RECIPES[part].indexes):
            return
    with database.locked(Lock.LOAD) as connection, progress.step("Indexing the citations"), connection.transaction():
        build(connection, part)


def build(connection: Connection, part: Part) -> None:
    """The connection must hold Lock.LOAD, and be in a transaction."""
    recipe = RECIPES[part]
    # Even a small table is worth several workers, since the work is in the expressions and not in reading pages.
    connection.execute("SET LOCAL min_parallel_table_scan_size = '1MB'")
    for name, definition in recipe.indexes.items():
        connection.execute(f"CREATE INDEX IF NOT EXISTS {name} ON medline.{recipe.table} {definition}")
    connection.execute(f"SET LOCAL default_statistics_target = 5; ANALYZE medline.{recipe.table}")
    recipes.note_made(connection, part)
