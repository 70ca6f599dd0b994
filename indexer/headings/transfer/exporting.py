"""Writing the current model and MeSH to a file."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_ZSTANDARD, ZipFile

import msgspec
from psycopg import sql
from psycopg.rows import dict_row

from indexer import progress
from indexer.db.connection import Connection, Database, scalar
from indexer.db.copy import table
from indexer.errors import InputError
from indexer.headings.evaluation.evaluate import evaluate
from indexer.headings.settings import Method, Training
from indexer.headings.transfer import archive, columns
from indexer.headings.transfer.archive import Manifest, Recipe

_ROWS = 20_000  # in a member
_ZSTD_LEVEL = 9
_EXACT = {"traits"}  # its numbers are of unlike sizes, so the small ones would be rounded away
_NETWORKS = """
    SELECT json_object_agg(name, json_build_object(
        'units', ARRAY(SELECT unit::text::json FROM unnest(units) unit), 'output', output::text::json, 'threshold', threshold))
    FROM medline._network WHERE model_id = %s"""


def export(database: Database, path: Path) -> Manifest:
    """An earlier model of that name is replaced once the new file is whole."""
    if path.exists() and not (path.is_file() and archive.is_model(path)):
        raise InputError(f"{path} exists, and is not a model; choose another name")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no such folder")
    measured = _measured(database)
    with TemporaryDirectory(dir=path.parent, prefix=".export-") as folder, database.transaction() as connection:
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        [model] = connection.cursor(row_factory=dict_row).execute(
            "SELECT m.*, terms, eras FROM medline._current() JOIN medline.model m USING (id)"
        )
        recipe, draft = Recipe.of(connection), Path(folder, "draft")
        with ZipFile(draft, "w", ZIP_ZSTANDARD, compresslevel=_ZSTD_LEVEL) as file:
            file.writestr(archive.NETWORKS, msgspec.msgpack.encode(scalar(connection, _NETWORKS, [model["id"]])))
            manifest = Manifest(
                format="medline-indexer model",
                credit=archive.CREDIT,
                made_by=version("medline-indexer"),
                trained_at=model["provenance"].get("trained_at") or model["trained_at"].date().isoformat(),
                learned_from=model["provenance"]["learned_from"],
                measured=measured.get(model["id"], model["provenance"]["measured"]),
                mesh_edition=scalar(connection, "SELECT mesh_edition FROM medline.status"),
                settings=Training(**model["settings"]),
                rows=_write_tables(file, connection, model["id"], recipe),
                recipe=recipe,
                **{name: model[name] for name in ("publication_types", "documents", "dimensions", "terms", "eras")},
            )
            # Deflated, so that any zip program can show it.
            file.writestr(archive.MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)), ZIP_DEFLATED)
        draft.replace(path)
    return manifest


def _measured(database: Database) -> dict[int, dict[str, Any]]:
    """By the model's id, since another may become current meanwhile. Empty if no held-out citation is stored."""
    [[model]] = database.rows("SELECT id FROM medline._current()")
    if not database.rows("SELECT FROM medline.held_out JOIN medline.heading USING (pmid) LIMIT 1"):
        return {}
    evaluation = evaluate(database, None, Method.RANKED)
    values = {row.measure: round(row.value, 3) for row in evaluation.measures if row.group == "all"}
    shown = {name: values[name] for name in ("micro_f", "calibration_error") if name in values}
    return {model: {"on": "held-out citations", "citations": len(evaluation.cases)} | shown}


def _write_tables(file: ZipFile, connection: Connection, model: int, recipe: Recipe) -> dict[str, list[int]]:
    sizes: dict[str, list[int]] = {}
    with progress.step("Writing the model", len(recipe.columns)) as advance:
        for name, types in recipe.columns.items():
            sizes[name] = []
            for number, rows in enumerate(_read(connection, model, name, list(types))):
                content = {
                    column: list(values) if column in _EXACT else columns.packed(values, types[column])
                    for column, values in zip(types, zip(*rows, strict=True), strict=True)
                }
                file.writestr(archive.member(name, number), msgspec.msgpack.encode(content))
                sizes[name].append(len(rows))
            advance(len(sizes))
    return sizes


def _read(connection: Connection, model: int, name: str, names: list[str]) -> Iterator[list[tuple[Any, ...]]]:
    query = sql.SQL("SELECT {} FROM {}").format(sql.SQL(", ").join(map(sql.Identifier, names)), table(name))
    if name in archive.MODEL_TABLES:
        query += sql.SQL(" WHERE model_id = {}").format(model)
    if name == "_document_vector":
        query += sql.SQL(" AND shard = 0")  # the pool; the other citations stay behind
    if name in archive.NAME_TABLES:  # local names stay here, so the importer indexes their descriptors itself
        query += sql.SQL(" WHERE ui IS NULL OR ui NOT IN (SELECT ui FROM medline._local_names)")
    with connection.cursor("export", binary=True) as cursor:
        cursor.execute(query)
        while rows := cursor.fetchmany(_ROWS):
            yield rows
