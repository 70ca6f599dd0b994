"""Alembic runs on the connection that indexer.db.schema hands it. Its own command only compares and generates."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy
from alembic import context, util
from alembic.migration import MigrationContext
from alembic.operations import Operations

VERSION_TABLE: dict[str, Any] = {"version_table": "_revision", "version_table_schema": "medline"}


@contextmanager
def migrated_database() -> Iterator[sqlalchemy.Connection]:
    """A scratch database on the embedded server that holds just what the migrations make."""
    from indexer.db.connection import connect
    from indexer.db.embedded import EmbeddedServer

    server, name = EmbeddedServer(), f"migrations_{os.getpid()}"
    server.start()
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: connect(server.url(name)))
    with connect(server.url()) as administration:
        administration.execute(f"CREATE DATABASE {name}")
        try:
            with engine.connect() as connection:
                connection.exec_driver_sql("CREATE SCHEMA medline")
                migration = MigrationContext.configure(connection, opts=VERSION_TABLE)
                with Operations.context(migration):
                    for script in reversed(list(context.script.walk_revisions())):
                        script.module.upgrade()
                migration.stamp(context.script, "head")
                yield connection
        finally:
            administration.execute(f"DROP DATABASE {name} WITH (FORCE)")


def number_in_order(migration: MigrationContext, revision: Any, scripts: list[Any]) -> None:
    scripts[0].rev_id = f"{int(context.get_head_revision()) + 1:04}"


if handed := context.config.attributes.get("connection"):
    context.configure(connection=handed, **VERSION_TABLE)
    context.run_migrations()
elif context.config.cmd_opts.cmd[0].__name__ in ("revision", "check"):
    from indexer.db.tables import metadata

    with migrated_database() as connection:
        context.configure(
            connection=connection,
            target_metadata=metadata,
            include_schemas=True,
            process_revision_directives=number_in_order,
            **VERSION_TABLE,
        )
        context.run_migrations()
else:
    raise util.CommandError("databases are migrated by `indexer db upgrade`, which also renews the functions and views")
