"""Alembic runs on a connection that indexer.db.schema hands it."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table="_revision",
    version_table_schema="medline",
)
context.run_migrations()
