"""Bringing a catalogue's records in, from a table or from files, and linking those that are new or changed."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import count
from operator import attrgetter

from psycopg import sql

from indexer import progress
from indexer.catalogue.stored import catalogues
from indexer.db import late_indexes
from indexer.db.connection import Connection, Database, Lock, scalar
from indexer.db.copy import json_of
from indexer.db.recipes import Part
from indexer.errors import InputError
from indexer.formats.fields import lists_serials
from indexer.formats.records import Record

_FIELDS = [field.name for field in fields(Record)]
LINKED_FIELDS = _FIELDS[: _FIELDS.index("serial")]
_COUNTS = """
    SELECT count(*), count(*) FILTER (WHERE is_linked), count(candidates), count(*) FILTER (WHERE duplicate_of IS NULL),
           count(DISTINCT coalesce(duplicate_of, record_id)) FILTER (WHERE is_linked)
    FROM medline._record, LATERAL (SELECT method IS NOT NULL AND (NOT serial OR medline._is_full_text(coverage_depth))) l (is_linked)
    WHERE catalogue = %s"""
# A list that says what is held of any journal is surely one of journals.
_PRESUMED_JOURNALS = """
    SELECT CASE WHEN every(num_nonnulls(first_year, last_year, embargo, coverage_depth) = 0) THEN count(*) END
    FROM medline._record WHERE catalogue = %s AND serial"""


@dataclass(frozen=True)
class Linked:
    catalogue: str
    records: int  # stored; of those that were the same in every field, one
    examined: int  # new or changed, or touched by a changed citation
    linked: int
    ambiguous: int
    read: int
    unique: int  # works
    unique_linked: int

    @property
    def duplicates(self) -> int:
        return self.read - self.unique


def link_table(
    database: Database, name: str | None, relation: str, columns: Mapping[str, str], medical: bool | None
) -> Linked:
    """`columns` gives the relation's column for each of LINKED_FIELDS that it has."""
    if unknown := columns.keys() - LINKED_FIELDS:
        raise InputError(f"the fields are {', '.join(LINKED_FIELDS)}; not {', '.join(unknown)}")
    if "id" not in columns or not columns.keys() & {"title", "pmid", "doi", "pmcid", "issn"}:
        raise InputError("name the column of ids, and at least one of title, pmid, doi, pmcid and issn")
    with database.connection() as connection:
        schema, table, present = _find(connection, relation)
    given: dict[str, sql.Composable] = dict.fromkeys(LINKED_FIELDS, sql.NULL)
    for field, column in columns.items():
        found = [column] if column in present else [other for other in present if other.lower() == column.lower()]
        if not found:
            raise InputError(f"{relation} has no column {column!r}; it has {', '.join(present)}")
        given[field] = sql.Identifier(found[0])
    select = sql.SQL(
        "INSERT INTO given (source, {}, serial, headings) SELECT 0, {}, {} AND {} IS NULL, '[]' FROM {}"
    ).format(
        sql.SQL(", ").join(map(sql.Identifier, given)),
        sql.SQL(", ").join(sql.SQL("{}::text").format(column) for column in given.values()),
        lists_serials(columns),
        given["year"],
        sql.Identifier(schema, table),
    )
    return _store(database, name or f"{schema}.{table}", medical, lambda connection: connection.execute(select))


def import_records(database: Database, name: str, files: Iterable[Iterable[Record]], medical: bool | None) -> Linked:
    values = attrgetter(*LINKED_FIELDS[1:], "serial")

    def fill(connection: Connection) -> None:
        sources = count()  # an id is unique only within its source: a file, a made-up id, or one of a serial's runs
        with connection.cursor().copy("COPY given FROM STDIN") as copy:
            for records, file in zip(files, sources, strict=False):
                for record in records:
                    source = file if record.id and not record.serial else next(sources)
                    cells = (record.id or made_up_id(record), *values(record), json_of(record.headings), source)
                    copy.write_row([cell.replace("\0", " ") if isinstance(cell, str) else cell for cell in cells])

    return _store(database, name, medical, fill)


def made_up_id(record: Record) -> str:
    """From its content, since its place in a file may change."""
    content = repr([record.title, record.year, record.doi, record.pmid, record.issn or "", record.first_year])
    return "h" + hashlib.sha256(content.encode()).hexdigest()[:12]


def remove(database: Database, name: str) -> tuple[int, int]:
    """Returns the numbers of records removed and of decisions kept."""
    catalogues(database, name)
    with database.locked(Lock.CATALOGUE) as connection:
        removed = connection.execute("DELETE FROM medline._record WHERE catalogue = %s", [name]).rowcount
        connection.execute("CALL medline._declare_medical(%s, false)", [name])
        return removed, scalar(connection, "SELECT count(*) FROM medline._decision WHERE catalogue = %s", [name])


def _find(connection: Connection, relation: str) -> tuple[str, str, list[str]]:
    """Its schema, its name and its columns."""
    found = connection.execute("SELECT * FROM medline._relation_named(%s)", [relation]).fetchone()
    if not found:
        raise InputError(f"there is no table or view {relation!r}; give it as schema.name")
    return found[0], found[1], found[2]


def _store(database: Database, name: str, medical: bool | None, fill: Callable[[Connection], object]) -> Linked:
    """The catalogue becomes what `fill` puts in the table `given`. With `medical` None, it stays as it was declared."""
    late_indexes.ensure(database, Part.TITLE_KEYS)
    with database.locked(Lock.CATALOGUE) as connection, progress.step("Linking"), connection.transaction():
        connection.execute("CREATE TEMPORARY TABLE given (LIKE medline._given_record, source int) ON COMMIT DROP")
        fill(connection)
        connection.execute("CALL medline._store_records(%s)", [name])
        if medical is not None:
            connection.execute("CALL medline._declare_medical(%s, %s)", [name, medical])
        examined = scalar(connection, "SELECT medline._link(%s)", [name])
        read = scalar(connection, "SELECT count(*) FROM given")
        [[records, linked, ambiguous, unique, unique_linked]] = connection.execute(_COUNTS, [name])
        connection.execute("SET LOCAL default_statistics_target = 10; ANALYZE medline._record")
        _warn_of_set_aside(connection, name)
        _warn_of_presumed_journals(connection, name)
        _warn_of_partial_holdings(connection, name)
    return Linked(name, records, examined, linked, ambiguous, read, unique, unique_linked)


def _warn_of_set_aside(connection: Connection, name: str) -> None:
    [[count, ids]] = connection.execute(
        "SELECT count(*), (array_agg(DISTINCT record_id))[:5] FROM medline.catalogue_decision WHERE catalogue = %s AND set_aside",
        [name],
    )
    if count:
        progress.log.warning(
            f"{count:,} decisions are set aside, since their ids now belong to other works, such as {', '.join(ids)}. "
            "`indexer catalogue report` lists them"
        )


def _warn_of_presumed_journals(connection: Connection, name: str) -> None:
    if count := scalar(connection, _PRESUMED_JOURNALS, [name]):
        progress.log.warning(
            f"Rows that were read as whole journals, since the table has ISSNs and no years: {count:,}. "
            "If they are articles, give a column of years, PMIDs or DOIs, or leave out the ISSNs"
        )


def _warn_of_partial_holdings(connection: Connection, name: str) -> None:
    partial = "SELECT count(*) FROM medline._record WHERE catalogue = %s AND serial AND NOT medline._is_full_text(coverage_depth)"
    if count := scalar(connection, partial, [name]):
        progress.log.warning(
            f"Journals that are not held in full text link to no citation: {count:,}. `indexer catalogue report` lists them"
        )
