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
GIVEN_COLUMNS = ", ".join(
    [*(f"{name} text" for name in LINKED_FIELDS), "serial boolean, biomedical boolean, headings jsonb"]
)
_COLUMNS = "title, abstract, year, given_pmid, doi, pmcid, issns, serial, first_year, last_year, biomedical, headings"
# Turns the columns of a CatalogueRecord into those of medline._record.
NORMALISED = r"""
    nullif(btrim(title), '') AS title, nullif(btrim(abstract), '') AS abstract, substring(year FROM '[12][0-9]{3}')::int AS year,
    medline.normalize_pmid(pmid) AS given_pmid, medline.normalize_doi(doi) AS doi, medline.normalize_pmcid(pmcid) AS pmcid,
    ARRAY(SELECT medline.normalize_issn(one) FROM regexp_split_to_table(issn, '[,;|{}"()]|(?<=\w{4})\s+(?=\d{4}-)') one
          WHERE medline.normalize_issn(one) IS NOT NULL) AS issns,
    serial, substring(first_year FROM '[12][0-9]{3}')::int AS first_year, substring(last_year FROM '[12][0-9]{3}')::int AS last_year,
    biomedical, headings"""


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
    """By its name as it is or as SQL quotes it, with or without its schema. The name is never run."""
    found = connection.execute(
        """SELECT nspname, relname, ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
           FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace,
                unnest(ARRAY[relname::text, quote_ident(relname), '"' || relname || '"']) name,
                unnest(ARRAY[nspname || '.', quote_ident(nspname) || '.', '"' || nspname || '".',
                    CASE WHEN pg_table_is_visible(c.oid) THEN '' END]) prefix
           WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND prefix || name IN (%(name)s, lower(%(name)s))
           ORDER BY prefix || name <> %(name)s, prefix = '' LIMIT 1""",
        {"name": relation},
    ).fetchone()
    if not found:
        raise InputError(f"there is no table or view {relation!r}; give it as schema.name")
    return found[0], found[1], found[2]


def _store(database: Database, name: str, fill: Callable[[Connection], object]) -> Linked:
    """The catalogue becomes what `fill` puts in the table `given`."""
    late_indexes.ensure(database, Part.TITLE_KEYS)
    with database.locked(Lock.CATALOGUE) as connection, progress.step("Linking"), connection.transaction():
        connection.execute(f"CREATE TEMPORARY TABLE given ({GIVEN_COLUMNS}) ON COMMIT DROP")
        fill(connection)
        connection.execute(
            f"CREATE TEMPORARY TABLE normalised ON COMMIT DROP AS SELECT DISTINCT id, {NORMALISED} FROM given; ANALYZE normalised (id)"
        )
        if bad := connection.execute(
            "SELECT id FROM normalised GROUP BY id HAVING count(*) > 1 OR id IS NULL LIMIT 1"
        ).fetchone():
            raise InputError("a record has no id" if bad[0] is None else f"different records have the id {bad[0]!r}")
        new, old = (", ".join(f"{table}.{column}" for column in _COLUMNS.split(", ")) for table in "nr")
        connection.execute(
            f"""DELETE FROM medline._record r WHERE catalogue = %s
                AND NOT EXISTS (SELECT FROM normalised n WHERE id = record_id AND ({new}) IS NOT DISTINCT FROM ({old}))""",
            [name],
        )
        connection.execute(
            f"INSERT INTO medline._record (catalogue, record_id, {_COLUMNS}) SELECT %s, * FROM normalised ON CONFLICT DO NOTHING",
            [name],
        )
        examined = scalar(connection, "SELECT medline._link(%s)", [name])
        [[records, linked, ambiguous]] = connection.execute(
            "SELECT count(*), count(method), count(candidates) FROM medline._record WHERE catalogue = %s", [name]
        )
        connection.execute("SET LOCAL default_statistics_target = 10; ANALYZE medline._record")
    return Linked(name, records, examined, linked, ambiguous)
