"""A model in the database, while no query sees it yet."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from indexer import parallel, progress
from indexer.db import partitions, server
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.db.copy import array_of, table
from indexer.db.partitions import Columns, Family, Partition
from indexer.db.recipes import Part
from indexer.headings.settings import Training

MODELS = Family(owners="_model", pointer="_current_model", column="model_id", sentinel="_term", part=Part.MODEL)
SHARD_SIZE = 1_000_000  # an HNSW index of this many builds within about 1.2 GB
_BATCH = 500  # citations in a query
_LOOKED_UP_BY = {"_term": "key", "_word": "key", "_label": "ui", "_journal": "name"}


@dataclass(frozen=True)
class Network:
    units: list[list[float]]  # the first feature is the constant 1
    output: list[float]
    threshold: float = 0.5


def is_imported(database: Database) -> bool:
    """Such a model is never trained anew unasked: the citations that it learned from are elsewhere."""
    return bool(database.rows("SELECT FROM medline.model WHERE provenance ? 'imported_from'"))


def knows_publication_types(database: Database) -> bool:
    return bool(database.rows("SELECT FROM medline.model WHERE cardinality(publication_types) > 0"))


def current_settings(database: Database) -> Training:
    [[settings]] = database.rows("SELECT settings FROM medline.model")
    return Training(**settings)


class Draft:
    def __init__(self, database: Database, training: Training, pool: int) -> None:
        self.database = database
        self._added: dict[str, Partition] = {}
        with database.locked(Lock.LOAD) as connection:  # every later load sees a model, and queues its changes
            settings = Jsonb(asdict(training))
            self.id = scalar(connection, "INSERT INTO medline._model (settings) VALUES (%s) RETURNING id", [settings])
            self._last_file = scalar(connection, "SELECT max(id) FROM medline._file")
        [[stored]] = database.rows("SELECT documents FROM medline.status")
        self.shards = max(1, math.ceil((stored - pool) / SHARD_SIZE))
        self.describe(shards=self.shards)

    def describe(self, **columns: int | list[int] | dict[str, Any]) -> None:
        for name, value in columns.items():
            self.database.rows(
                sql.SQL("UPDATE medline._model SET {} = %s WHERE id = %s").format(sql.Identifier(name)),
                [Jsonb(value) if isinstance(value, dict) else value, self.id],
            )

    def partition(self, parent: str, shard: int | None = None) -> Partition:
        return Partition(self.database, MODELS, self.id, parent, shard)

    def add(self, parent: str, columns: Columns) -> None:
        """Fill a partition and attach it. A second call replaces the rows."""
        if part := self._added.get(parent):
            part.empty()
            part.write(columns)
        else:
            part = self._added[parent] = self.partition(parent)
            part.write(columns)
            self.attach(part)

    def attach(self, part: Partition) -> None:
        """With the index by which its rows are found."""
        if part.parent == "_example":
            _attach_vectors(part, "embedding")
        elif part.parent == "_document_vector":
            [[dimensions]] = self.database.rows("SELECT dimensions FROM medline._model WHERE id = %s", [self.id])
            _attach_vectors(part, f"(embedding::halfvec({dimensions}))")
        elif part.parent in _LOOKED_UP_BY:
            # A look-up reads one page of it, against three of a B-tree, and the emptier that is, the fewer cache lines.
            part.attach(f"USING hash ({_LOOKED_UP_BY[part.parent]}) WITH (fillfactor = 25)")
        else:
            part.attach(primary_key="pmid" if part.parent in ("_held_out", "_learned") else "name")

    def fold_in_the_rest(self) -> None:
        """Give a vector to each stored citation outside the pool, a shard at a time."""
        for shard in range(1, self.shards + 1):
            part = self.partition("_document_vector", shard)
            insert = sql.SQL("INSERT INTO {} (pmid, embedding) SELECT * FROM medline._folded({}, %s)")
            insert_batch = partial(self.database.rows, insert.format(table(part.name), self.id))
            [[pmids]] = self.database.rows("SELECT medline._outside_pool(%s, %s, %s)", [self.id, self.shards, shard])
            with progress.step(f"Folding in other citations, part {shard} of {self.shards}", len(pmids)) as advance:
                batches = ([array_of(batch)] for batch in parallel.batched(pmids, _BATCH))
                for done, _ in enumerate(parallel.in_threads(insert_batch, batches), 1):
                    advance(_BATCH * done)
                self.attach(part)

    def add_networks(self, networks: Mapping[Any, Network]) -> None:
        """By their purposes."""
        part = self.partition("_network")
        insert = sql.SQL("INSERT INTO {} (name, units, output, threshold) VALUES (%s, %s, %s, %s)")
        for purpose, network in networks.items():
            values = [str(purpose), list(map(str, network.units)), str(network.output), network.threshold]
            self.database.rows(insert.format(table(part.name)), values)
        self.attach(part)

    def publish(self) -> None:
        with self.database.locked(Lock.LOAD) as connection, connection.transaction():
            self.switch_to(connection)

    def switch_to(self, connection: Connection) -> None:
        """The connection must hold Lock.LOAD, and be in a transaction."""
        connection.execute("CALL medline._requeue(%s)", [self._last_file])
        partitions.switch(connection, MODELS, self.id)


def _attach_vectors(part: Partition, column: str) -> None:
    # Vacuuming can damage an HNSW index before pgvector 0.8.4. There, dead entries stay until training builds a new one.
    with part.database.connection() as connection:
        is_safe = server.check(connection).version >= (0, 8, 4)
    part.execute(
        "ALTER TABLE {part} SET (parallel_workers = {helpers}, vacuum_index_cleanup = {cleanup})",
        helpers=parallel.cores() - 1,
        cleanup="auto" if is_safe else "off",
    )
    part.attach(f"USING hnsw ({column} halfvec_ip_ops) WITH (m = 12, ef_construction = 48)", primary_key="pmid")
