"""Bringing a catalogue's records in, from a table or from files, and linking those that are new or changed."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from operator import attrgetter

from psycopg import sql

from indexer import progress
from indexer.db import late_indexes
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.db.copy import json_of
from indexer.db.recipes import Part
from indexer.errors import InputError
from indexer.formats.catalogues import lists_serials
from indexer.formats.records import CatalogueRecord

_FIELDS = [field.name for field in fields(CatalogueRecord)]
LINKED_FIELDS = _FIELDS[: _FIELDS.index("serial")]


@dataclass(frozen=True)
class Linked:
    catalogue: str
    records: int
    examined: int  # new or changed, or touched by a changed citation
    linked: int
    ambiguous: int


def link_table(database: Database, name: str | None, relation: str, columns: Mapping[str, str]) -> Linked:
    """`columns` gives the relation's column for each of LINKED_FIELDS that it has."""
    if unknown := columns.keys() - LINKED_FIELDS:
        raise InputError(f"the fields are {', '.join(LINKED_FIELDS)}; not {', '.join(unknown)}")
    if "id" not in columns or not columns.keys() & {"title", "pmid", "doi", "pmcid", "issn"}:
        raise InputError("name the column of ids, and at least one of title, pmid, doi, pmcid and issn")
    with database.connection() as connection:
        schema, table, present = _find(connection, relation)
    given: dict[str, sql.Composable] = dict.fromkeys(LINKED_FIELDS, sql.NULL)
    for field, column in columns.items():
        if not (
            found := [other for other in present if other == column]
            or [other for other in present if other.lower() == column.lower()]
        ):
            raise InputError(f"{relation} has no column {column!r}; it has {', '.join(present)}")
        given[field] = sql.Identifier(found[0])
    select = sql.SQL("INSERT INTO given SELECT {}, {} AND {} IS NULL, NULL, '[]' FROM {}").format(
        sql.SQL(", ").join(sql.SQL("{}::text").format(column) for column in given.values()),
        lists_serials(columns),
        given["year"],
        sql.Identifier(schema, table),
    )
    return _store(database, name or f"{schema}.{table}", lambda connection: connection.execute(select))


def import_records(database: Database, name: str, records: Iterable[CatalogueRecord]) -> Linked:
    values = attrgetter(*_FIELDS[:-1])

    def fill(connection: Connection) -> None:
        with connection.cursor().copy("COPY given FROM STDIN") as copy:
            for record in records:
                cells = (*values(record), json_of(record.headings))
                copy.write_row([cell.replace("\0", " ") if isinstance(cell, str) else cell for cell in cells])

    return _store(database, name, fill)


def _find(connection: Connection, relation: str) -> tuple[str, str, list[str]]:
    """Its schema, its name and its columns."""
    found = connection.execute("SELECT * FROM medline._relation_named(%s)", [relation]).fetchone()
    if not found:
        raise InputError(f"there is no table or view {relation!r}; give it as schema.name")
    return found[0], found[1], found[2]


def _store(database: Database, name: str, fill: Callable[[Connection], object]) -> Linked:
    """The catalogue becomes what `fill` puts in the table `given`."""
    late_indexes.ensure(database, Part.TITLE_KEYS)
    with database.locked(Lock.CATALOGUE) as connection, progress.step("Linking"), connection.transaction():
        connection.execute("CREATE TEMPORARY TABLE given OF medline._given_record ON COMMIT DROP")
        fill(connection)
        connection.execute(
            "CREATE TEMPORARY TABLE normalised ON COMMIT DROP AS SELECT DISTINCT n.* FROM given, medline._normalised(given) n"
        )
        connection.execute("ANALYZE normalised (record_id)")
        if bad := connection.execute(
            "SELECT record_id FROM normalised GROUP BY 1 HAVING count(*) > 1 OR record_id IS NULL LIMIT 1"
        ).fetchone():
            raise InputError("a record has no id" if bad[0] is None else f"different records have the id {bad[0]!r}")
        connection.execute("CALL medline._store_records(%s)", [name])
        examined = scalar(connection, "SELECT medline._link(%s)", [name])
        [[records, linked, ambiguous]] = connection.execute(
            "SELECT count(*), count(method), count(candidates) FROM medline._record WHERE catalogue = %s", [name]
        )
        connection.execute("SET LOCAL default_statistics_target = 10; ANALYZE medline._record")
    return Linked(name, records, examined, linked, ambiguous)
