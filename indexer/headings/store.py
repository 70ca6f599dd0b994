"""A model's life in the database: built beside the current one, switched to, and later retired."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from indexer import parallel
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.db.copy import Copier, table
from indexer.headings.settings import Training

SHARD_SIZE = 1_000_000  # an HNSW index of this many builds within about 1.2 GB


class Draft:
    """A model that no query sees yet."""

    def __init__(self, database: Database, training: Training) -> None:
        self.database = database
        self._added: set[str] = set()
        with database.locked(Lock.LOAD) as connection:  # every later load sees a model, and queues its changes
            settings = Jsonb(asdict(training))
            self.id = scalar(connection, "INSERT INTO medline._model (settings) VALUES (%s) RETURNING id", [settings])

    def describe(self, documents: int, dimensions: int, terms: int) -> None:
        [[stored]] = self.database.rows("SELECT count(*) FROM medline._citation")
        self.dimensions, self.shards = dimensions, max(1, math.ceil((stored - documents) / SHARD_SIZE))
        self.database.rows(
            "UPDATE medline._model SET (documents, dimensions, terms, shards) = (%s, %s, %s, %s) WHERE id = %s",
            [documents, dimensions, terms, self.shards, self.id],
        )

    def add(self, parent: str, columns: dict[str, Iterable[Any]], shard: int | None = None) -> None:
        """Fill a partition and attach it. The first column is its key. A second call replaces the rows."""
        name = self._name(parent, shard)
        if name in self._added:
            # Not TRUNCATE, whose lock would stop queries that are planning.
            with self.database.connection() as connection:
                connection.execute(sql.SQL("DELETE FROM {}").format(table(name)))
                connection.execute(sql.SQL("VACUUM (TRUNCATE false) {}").format(table(name)))
        else:
            self.create(parent, shard)
        with self.database.connection() as connection:
            Copier(connection, name, list(columns)).write(zip(*columns.values(), strict=True))
        if name not in self._added:
            self.attach(parent, next(iter(columns)), shard)
            self._added.add(name)

    def create(self, parent: str, shard: int | None = None) -> str:
        name = self._name(parent, shard)
        self._execute(
            "CREATE TABLE {part} (LIKE {parent} INCLUDING COMMENTS) WITH (toast_tuple_target = 8160);"
            "ALTER TABLE {part} ALTER model_id SET DEFAULT {model};"
            "COMMENT ON TABLE {part} IS 'The rows of one model.';"
            + ("" if shard is None else "ALTER TABLE {part} ALTER shard SET DEFAULT {shard}"),
            parent,
            shard,
        )
        return name

    def attach(self, parent: str, key: str, shard: int | None = None) -> None:
        """Index a partition, and only then attach it: queries are planned over every model's partitions."""
        self._execute("ALTER TABLE {part} ADD PRIMARY KEY ({key})", parent, shard, key=sql.Identifier(key))
        if shard is not None:
            self._execute(
                "SET LOCAL max_parallel_maintenance_workers = {helpers};"
                "ALTER TABLE {part} SET (parallel_workers = {helpers});"
                "CREATE INDEX ON {part} USING hnsw ((embedding::halfvec({dimensions})) halfvec_ip_ops)"
                " WITH (m = 12, ef_construction = 48)",
                parent,
                shard,
                helpers=parallel.cores() - 1,
                dimensions=self.dimensions,
            )
        bounds = "IN ({model})" if shard is None else "FROM ({model}, {shard}) TO ({model}, {shard} + 1)"
        self._execute("SET LOCAL default_statistics_target = 1; ANALYZE {part}", parent, shard)
        self._execute("ALTER TABLE {parent} ATTACH PARTITION {part} FOR VALUES " + bounds, parent, shard)

    def publish(self) -> None:
        with self.database.locked(Lock.LOAD) as connection, connection.transaction():
            connection.execute(
                """INSERT INTO medline._stale SELECT pmid FROM medline._citation c
                   WHERE NOT EXISTS (SELECT FROM medline._heading WHERE pmid = c.pmid) ON CONFLICT DO NOTHING"""
            )
            connection.execute("UPDATE medline._model SET trained_at = now() WHERE id = %s", [self.id])
            connection.execute(
                "INSERT INTO medline._current_model VALUES (true, %s)"
                " ON CONFLICT (only_row) DO UPDATE SET model_id = excluded.model_id",
                [self.id],
            )

    def _name(self, parent: str, shard: int | None) -> str:
        return f"{parent}_{self.id}" if shard is None else f"{parent}_{self.id}_{shard}"

    def _execute(self, statements: str, parent: str, shard: int | None, **values: Any) -> None:
        names = {"part": table(self._name(parent, shard)), "parent": table(parent)}
        with self.database.transaction() as connection:
            connection.execute("SELECT set_config('search_path', medline._search_path(), true)")
            connection.execute(sql.SQL(statements).format(**names, model=self.id, shard=shard, **values))


def retire_models(connection: Connection) -> None:
    """Drop what killed runs left, and replaced models that no open transaction can still see."""
    unused = connection.execute(
        """SELECT id FROM medline._model
           WHERE id NOT IN (SELECT model_id FROM medline._current_model) AND (trained_at IS NULL OR NOT EXISTS (
               SELECT FROM pg_stat_activity, medline._current_model c
               WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename IS NOT NULL
                 AND age(backend_xmin) >= age(c.xmin)))"""
    ).fetchall()
    names: Sequence[str] = scalar(connection, "SELECT array_agg(tablename) FROM pg_tables WHERE schemaname = 'medline'")
    for (model,) in unused:
        parts = [name for name in names if re.fullmatch(rf"[a-z_]+_{model}(_\d+)?", name)]
        # A drop locks readers out while it waits, so it gives up at once and leaves the model to a later run.
        with suppress(psycopg.errors.LockNotAvailable):
            # Queries take the absence of _term as the sign of a retired model.
            for name in sorted(parts, key=lambda part: not part.startswith("_term")):
                with connection.transaction():
                    connection.execute(sql.SQL("SET LOCAL lock_timeout = 200; DROP TABLE {}").format(table(name)))
            connection.execute("DELETE FROM medline._model WHERE id = %s", [model])
