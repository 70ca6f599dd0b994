"""Making a file's model the current one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import msgspec

from indexer import parallel, progress
from indexer.db import partitions, recipes
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.db.copy import Copier
from indexer.db.partitions import Columns
from indexer.db.recipes import Part
from indexer.errors import IndexerError, InputError
from indexer.headings.serving import refresh
from indexer.headings.training import store
from indexer.headings.transfer import archive, columns
from indexer.headings.transfer.archive import Manifest, Recipe
from indexer.parallel.executors import Threads

type MeshMerger = Callable[[Connection, Iterator[dict[str, Any]]], None]  # takes rows of _mesh


@dataclass(frozen=True)
class _Source:
    path: Path
    file: ZipFile
    manifest: Manifest

    def parts(self, table: str) -> Iterator[Columns]:
        types = self.manifest.recipe.columns[table]
        with archive.naming_damage(self.path):
            for number, size in enumerate(self.manifest.rows[table]):
                content = self.file.read(archive.member(table, number))
                found = msgspec.msgpack.decode(content, type=dict[str, columns.Column])
                part: dict[str, Any] = {name: list(columns.unpacked(found[name], types[name])) for name in types}
                if {len(values) for values in part.values()} != {size}:
                    raise ValueError(f"{archive.member(table, number)} has the wrong number of rows")
                yield part


def import_model(database: Database, path: Path, merge_mesh: MeshMerger) -> Manifest:
    """The model and its MeSH come into use in one transaction."""
    with archive.opened(path) as (file, manifest), database.locked(Lock.MODEL) as connection:
        _require_same_recipe(path, manifest, Recipe.of(connection))
        recipes.require(connection, Part.NAMES)
        partitions.drop_unused(connection, store.MODELS)
        try:
            with progress.step("Importing the model"):
                _import(database, _Source(path, file, manifest), merge_mesh)
        except IndexerError:
            partitions.drop_unused(connection, store.MODELS)
            raise
    refresh.refresh(database)
    return manifest


def _require_same_recipe(path: Path, manifest: Manifest, ours: Recipe) -> None:
    theirs = manifest.recipe
    if (theirs.code, theirs.columns) != (ours.code, ours.columns):
        raise InputError(
            f"{path}: the model has another recipe ({theirs.code}, of medline-indexer {manifest.made_by}) than this program "
            f"({ours.code}), and would read texts wrongly. Use the version that exported it, or a file from this one"
        )
    if theirs.stemmer != ours.stemmer:
        raise InputError(
            f"{path}: the model was trained on a server (PostgreSQL {theirs.stemmer.partition(' ')[0]}) that stems words "
            f"otherwise than this one (PostgreSQL {ours.stemmer.partition(' ')[0]}). Import it into a server like that"
        )


def _import(database: Database, source: _Source, merge_mesh: MeshMerger) -> None:
    manifest = source.manifest
    draft = store.Draft(database, manifest.settings, pool=0)
    provenance = {name: getattr(manifest, name) for name in ("learned_from", "measured", "trained_at")}
    draft.describe(provenance=provenance | {"imported_from": source.path.name})
    draft.describe(**{name: getattr(manifest, name) for name in ("documents", "dimensions", "terms", "eras")})
    with Threads(1) as beside:
        filling = beside.submit(_fill, draft, source)
        if database.rows("SELECT FROM medline._citation LIMIT 1"):
            filling.result()  # giving those their vectors may take hours, which loads must not wait for
        with database.locked(Lock.LOAD) as connection, connection.transaction():
            if scalar(connection, "SELECT true FROM medline._mesh LIMIT 1"):
                parts = source.parts("_mesh")
                rows = (dict(zip(p, row, strict=True)) for p in parts for row in zip(*p.values(), strict=True))
                merge_mesh(connection, rows)
            else:
                _copy_mesh(connection, source)
            filling.result()
            draft.switch_to(connection)


def _fill(draft: store.Draft, source: _Source) -> None:
    def add(table: str) -> None:
        part = draft.partition(table, shard=0 if table == "_document_vector" else None)
        for content in source.parts(table):
            with archive.naming_damage(source.path):
                part.write(content)
        draft.attach(part)

    list(parallel.in_threads(add, archive.MODEL_TABLES))
    with archive.naming_damage(source.path):
        networks = msgspec.msgpack.decode(source.file.read(archive.NETWORKS), type=dict[str, store.Network])
        if not {"heading", "title"} <= networks.keys():
            raise ValueError("it has no network for headings")
    draft.add_networks(networks)
    draft.fold_in_the_rest()


def _copy_mesh(connection: Connection, source: _Source) -> None:
    """With its index of names, which would take longer to make than all the rest."""
    for table in archive.MESH_TABLES:
        for content in source.parts(table):
            with archive.naming_damage(source.path):
                Copier(connection, table, list(content), packed=["stubs"]).write(zip(*content.values(), strict=True))
    recipes.note_made(connection, Part.NAMES)
    left_out = "SELECT ui FROM medline.descriptor EXCEPT SELECT ui FROM medline._spelling"
    connection.execute("CALL medline._index_names(%s)", [scalar(connection, f"SELECT ARRAY({left_out})")])
    connection.execute("CALL medline._refresh_statistics()")
