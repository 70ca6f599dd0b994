"""Installing the schema, and checking that a database has the one that this program expects."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from indexer.db import recipes, scripts, server
from indexer.db.inventory import Inventory
from indexer.errors import DatabaseError

LOCK_SPACE = 0x4D455348  # keeps our advisory locks apart from other programs'
INSTALLING = 0  # the lock of whoever changes the schema
MIGRATIONS = scripts.ROOT / "alembic"
REVISION = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))

# Migrations put the tables in order, and this number the scripts and recipes. Raise it when their digest changes;
# a test says so. Until then the changed text counts as the next edition.
EDITION, EDITION_DIGEST = 1, "4d7256ceb9fc61b1"


class Version(NamedTuple):
    revision: str
    edition: int
    digest: str


@cache
def version() -> Version:
    """This program's."""
    texts = [*scripts.texts(), scripts.features_text()]
    digest = scripts.digest(texts + [recipe.outside_sql() for recipe in recipes.RECIPES.values()])
    return Version(REVISION, EDITION if digest == EDITION_DIGEST else EDITION + 1, digest)


def exists(connection: psycopg.Connection[Any]) -> bool:
    return bool(connection.execute("SELECT FROM pg_namespace WHERE nspname = 'medline'").rowcount)


def stored_version(connection: psycopg.Connection[Any]) -> Version | None:
    """None for an empty database. One that is newer than this program is refused."""
    if not connection.execute(
        "SELECT FROM pg_tables WHERE schemaname = 'medline' AND tablename = '_revision'"
    ).rowcount:
        return None
    # Through JSON, since this is asked before the migrations that add columns.
    [[revision, installed]] = connection.execute(
        "SELECT version_num, to_json(s) FROM medline._revision, medline._scripts s"
    )
    stored = Version(revision, installed.get("edition", 0), installed["digest"])
    if stored.revision > version().revision or stored.edition > version().edition:
        raise DatabaseError("the database's schema is newer than this program; install a newer medline-indexer")
    return stored


def require(connection: psycopg.Connection[Any]) -> None:
    """An empty database gets the schema."""
    stored = stored_version(connection)
    if stored is None:
        with installing(connection):
            if stored_version(connection) is None:  # another process may have been first
                install(connection)
    elif stored != version():
        raise DatabaseError("the database's schema is older than this program; run `indexer db upgrade`")


@contextmanager
def installing(connection: psycopg.Connection[Any]) -> Iterator[None]:
    """Only one process at a time builds, upgrades or restores the schema."""
    connection.execute("SELECT pg_advisory_lock(%s, %s)", [LOCK_SPACE, INSTALLING])
    try:
        yield
    finally:
        if not connection.closed:
            connection.execute("SELECT pg_advisory_unlock(%s, %s)", [LOCK_SPACE, INSTALLING])


def install(connection: psycopg.Connection[Any], take_locks: Callable[[], None] = lambda: None) -> None:
    """Run the migrations, then renew every function and view, all in one transaction."""
    import sqlalchemy
    from alembic import command, config

    extensions = sql.Identifier(server.check(connection).schema)
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", creator=lambda: connection, poolclass=sqlalchemy.StaticPool
    )
    with engine.connect() as wrapped, connection.transaction():
        take_locks()
        # IF NOT EXISTS would need the right to create schemas even when a DBA has made ours.
        if not exists(connection):
            connection.execute("CREATE SCHEMA medline")
        connection.execute(sql.SQL("SET LOCAL search_path = pg_catalog, {}, pg_temp").format(extensions))
        inventory = Inventory(connection)
        wrapped.begin()  # tells Alembic that committing is not its job
        settings = config.Config(attributes={"connection": wrapped})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
        _run_scripts(connection, inventory)


def _run_scripts(connection: psycopg.Connection[Any], inventory: Inventory) -> None:
    remaining = inventory.make_room()
    inventory.clear_view_comments()  # most are copied from the tables, and only where there is none
    for statement in scripts.statements():
        if statement.is_repeatable or statement.defines not in remaining:
            connection.execute(statement.text)
    recipes.install(connection)
    inventory.record()
    connection.execute("CALL medline._apply_conventions(); DELETE FROM medline._scripts")
    connection.execute(
        "INSERT INTO medline._scripts (edition, digest) VALUES (%s, %s)", [version().edition, version().digest]
    )
