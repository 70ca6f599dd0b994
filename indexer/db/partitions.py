"""Rows that are built beside those in use, switched to, and later dropped: a model's, or those of a phrase build."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from indexer.db import recipes
from indexer.db.connection import Connection, Database
from indexer.db.copy import Copier, table
from indexer.db.recipes import Part

Columns = dict[str, Iterable[Any]]
# Tells our partitions, attached or not, from users' tables: no way of copying a table takes its comment along.
_MARK = "The rows of one model or build."


class Family(NamedTuple):
    """Tables that are partitioned by the id of a row in `owners`."""

    owners: str
    pointer: str  # the one-row table that names the owner in use
    column: str
    sentinel: str  # queries take the absence of this table's partition as the sign of a dropped owner
    part: Part

    @property
    def names(self) -> dict[str, sql.Identifier]:
        return {"owners": table(self.owners), "pointer": table(self.pointer), "column": sql.Identifier(self.column)}


class Partition:
    """One owner's part of a table. Queries are planned over every attached part, so it is attached only once indexed."""

    def __init__(self, database: Database, family: Family, owner: int, parent: str, shard: int | None = None) -> None:
        self.database, self.parent = database, parent
        self.name = f"{parent}_{owner}" + ("" if shard is None else f"_{shard}")
        self._values = {"part": table(self.name), "parent": table(parent), "owner": owner, "shard": shard}
        # The highest toast_tuple_target keeps vectors in their rows, where they are read faster.
        self.execute(
            "CREATE TABLE {part} (LIKE {parent} INCLUDING COMMENTS INCLUDING STORAGE) WITH (toast_tuple_target = 8160);"
            "ALTER TABLE {part} ALTER {column} SET DEFAULT {owner};"
            "COMMENT ON TABLE {part} IS {mark};"
            + ("" if shard is None else "ALTER TABLE {part} ALTER shard SET DEFAULT {shard}"),
            column=sql.Identifier(family.column),
            mark=_MARK,
        )

    def write(self, columns: Columns, packed: Collection[str] = ()) -> None:
        with self.database.connection() as connection:
            Copier(connection, self.name, list(columns), packed).write(zip(*columns.values(), strict=True))

    def empty(self) -> None:
        """Not by TRUNCATE, whose lock would stop queries that are planning."""
        with self.database.connection() as connection:
            connection.execute(sql.SQL("DELETE FROM {}").format(table(self.name)))
            connection.execute(sql.SQL("VACUUM (TRUNCATE false) {}").format(table(self.name)))

    def attach(self, *indexes: str, primary_key: str | None = None) -> None:
        if primary_key:
            self.execute(f"ALTER TABLE {{part}} ADD PRIMARY KEY ({primary_key})")
        for index in indexes:
            self.execute(f"CREATE INDEX ON {{part}} {index}")
        self.execute("SET LOCAL default_statistics_target = 3; ANALYZE {part}")
        bounds = (
            "IN ({owner})" if self._values["shard"] is None else "FROM ({owner}, {shard}) TO ({owner}, {shard} + 1)"
        )
        self.execute("ALTER TABLE {parent} ATTACH PARTITION {part} FOR VALUES " + bounds)

    def execute(self, statements: str, **values: Any) -> None:
        with self.database.transaction() as connection:
            connection.execute("SELECT set_config('search_path', medline._search_path(), true)")
            connection.execute(sql.SQL(statements).format(**self._values, **values))


def drop_unused(connection: Connection, family: Family) -> None:
    """Drop what killed runs left, and what was replaced and no open transaction can still see."""
    unused = connection.execute(
        sql.SQL(
            """SELECT id FROM {owners}
               WHERE id NOT IN (SELECT {column} FROM {pointer}) AND (finished_at IS NULL OR NOT EXISTS (
                   SELECT FROM pg_stat_activity, {pointer} c
                   WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename IS NOT NULL
                     AND age(backend_xmin) >= age(c.xmin)))"""
        ).format(**family.names)
    ).fetchall()
    for (owner,) in unused:
        parts = connection.execute(
            """SELECT relname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attname = %s
               WHERE relnamespace = 'medline'::regnamespace AND relkind = 'r' AND relname ~ %s
                 AND obj_description(c.oid, 'pg_class') = %s
               ORDER BY relname ^@ %s DESC""",
            [family.column, rf"^_[a-z_]+_{owner}(_\d+)?$", _MARK, family.sentinel],
        ).fetchall()
        # A drop locks readers out while it waits, so it gives up at once and leaves the rest to a later run.
        with suppress(psycopg.errors.LockNotAvailable):
            for (name,) in parts:
                with connection.transaction():
                    connection.execute(sql.SQL("SET LOCAL lock_timeout = '200ms'; DROP TABLE {}").format(table(name)))
            connection.execute(sql.SQL("DELETE FROM {owners} WHERE id = %s").format(**family.names), [owner])


def switch(connection: Connection, family: Family, owner: int) -> None:
    connection.execute(
        sql.SQL(
            """UPDATE {owners} SET finished_at = now() WHERE id = {owner};
               INSERT INTO {pointer} VALUES (true, {owner}) ON CONFLICT (only_row) DO UPDATE SET {column} = {owner}"""
        ).format(**family.names, owner=owner)
    )
    recipes.note_made(connection, family.part)
