"""A model in the database, while no query sees it yet."""

import math
from dataclasses import asdict

from psycopg import sql
from psycopg.types.json import Jsonb

from indexer import parallel
from indexer.db import partitions, server
from indexer.db.connection import Database, Lock, scalar
from indexer.db.partitions import Columns, Family, Partition
from indexer.db.recipes import Part
from indexer.headings.settings import Training

MODELS = Family(owners="_model", pointer="_current_model", column="model_id", sentinel="_term", part=Part.MODEL)
SHARD_SIZE = 1_000_000  # an HNSW index of this many builds within about 1.2 GB


def current_settings(database: Database) -> Training:
    [[settings]] = database.rows("SELECT settings FROM medline.model")
    return Training(**settings)


class Draft:
    def __init__(self, database: Database, training: Training) -> None:
        self.database = database
        self._added: dict[str, Partition] = {}
        with database.locked(Lock.LOAD) as connection:  # every later load sees a model, and queues its changes
            settings = Jsonb(asdict(training))
            self.id = scalar(connection, "INSERT INTO medline._model (settings) VALUES (%s) RETURNING id", [settings])
            self._last_file = scalar(connection, "SELECT max(id) FROM medline._file")
        [[stored]] = database.rows("SELECT count(*) FROM medline._citation")
        self.shards = max(1, math.ceil((stored - training.sample) / SHARD_SIZE))
        self.describe(shards=self.shards)

    def describe(self, **columns: int | list[int]) -> None:
        for name, value in columns.items():
            self.database.rows(
                sql.SQL("UPDATE medline._model SET {} = %s WHERE id = %s").format(sql.Identifier(name)),
                [value, self.id],
            )

    def partition(self, parent: str, shard: int | None = None) -> Partition:
        return Partition(self.database, MODELS, self.id, parent, shard)

    def add(self, parent: str, columns: Columns) -> None:
        """Fill a partition and attach it. The first column is its key. A second call replaces the rows."""
        if part := self._added.get(parent):
            part.empty()
            part.write(columns)
        else:
            part = self._added[parent] = self.partition(parent)
            part.write(columns)
            # A look-up reads one page of it, against three of a B-tree, and the emptier that is, the fewer cache lines.
            part.attach(f"USING hash ({next(iter(columns))}) WITH (fillfactor = 25)")

    def publish(self) -> None:
        with self.database.locked(Lock.LOAD) as connection, connection.transaction():
            connection.execute("CALL medline._requeue(%s)", [self._last_file])
            partitions.switch(connection, MODELS, self.id)


def attach_vectors(part: Partition, column: str) -> None:
    # Vacuuming can damage an HNSW index before pgvector 0.8.4. There, dead entries stay until training builds a new one.
    with part.database.connection() as connection:
        is_safe = server.check(connection).version >= (0, 8, 4)
    part.execute(
        "ALTER TABLE {part} SET (parallel_workers = {helpers}, vacuum_index_cleanup = {cleanup})",
        helpers=parallel.cores() - 1,
        cleanup="auto" if is_safe else "off",
    )
    part.attach(f"USING hnsw ({column} halfvec_ip_ops) WITH (m = 12, ef_construction = 48)", primary_key="pmid")
