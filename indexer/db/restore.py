"""Restoring a backup: whole on the embedded server, and only the schema `medline` on any other."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from indexer import progress
from indexer.db import schema, server
from indexer.db.backup import holds_data, is_backup, is_embedded
from indexer.db.connection import Connection, Lock, clear_errors, connect, scalar
from indexer.db.locks import lock_until_closed
from indexer.db.programs import login, program, run
from indexer.errors import DatabaseError, InputError

# A line of `pg_restore --list`: numbers, the kind of object, its schema or a dash, and its name.
_ENTRY = re.compile(r"^\d+; \d+ \d+ (?P<kind>[A-Z][A-Z ]+?) (?P<schema>-|\S*[^A-Z\s]\S*) (?P<name>.*)$", re.M)
_GRANT = re.compile(
    r'^(?:GRANT|REVOKE|ALTER DEFAULT) .* (?:TO|FROM) (?P<role>"(?:[^"]|"")+"|\w+)(?: WITH GRANT OPTION)?;$', re.M
)
_FILLED_TABLES = """
    SELECT oid::regclass FROM pg_class
    WHERE relnamespace = 'medline'::regnamespace AND relkind IN ('r', 'm') AND pg_relation_size(oid) > 0"""


def restore(file: Path, url: str) -> None:
    """Into a database that holds no data of ours yet, and in one transaction."""
    entries = _entries(file)
    with clear_errors(), connect(url) as connection, schema.installing(connection):
        _check_pgvector(connection, entries)
        preparation = _preparation(connection)
        if not is_embedded(connection):
            entries = _only_ours(entries)
        grants = [entry for entry in entries if entry["kind"].endswith("ACL")]
        objects = [entry for entry in entries if not entry["kind"].endswith("ACL") and not _is_our_schema(entry)]
        with progress.step("Restoring"), _transaction_in_psql(url) as psql:
            psql.write(preparation.encode())
            with _script(file, objects) as script:
                _copy_portably(script, psql)
            with _script(file, grants) as script:
                psql.write(_grants_to_present_roles(connection, script.read().decode()).encode())
        with progress.step("Gathering statistics"):
            connection.execute("SET default_statistics_target = 10")
            for (table,) in connection.execute(_FILLED_TABLES).fetchall():
                connection.execute(f"ANALYZE {table}")


def _entries(file: Path) -> list[re.Match[str]]:
    if not is_backup(file):
        raise InputError(f"{file} is not a backup; `indexer db backup` makes one")
    entries = list(_ENTRY.finditer(run("pg_restore", "--list", file.absolute())))
    if not any(" TABLE DATA medline _revision " in entry[0] for entry in entries):
        raise InputError(f"{file} is a backup of something else: it has no data of medline-indexer")
    return entries


def _is_our_schema(entry: re.Match[str]) -> bool:
    return entry["kind"] == "SCHEMA" and entry["name"].startswith("medline ")


def _only_ours(entries: list[re.Match[str]]) -> list[re.Match[str]]:
    ours = [entry for entry in entries if entry["schema"] == "medline" or entry["name"].startswith("SCHEMA medline ")]
    others = [
        f"{entry['schema']}.{entry['name'].rpartition(' ')[0]}"
        for entry in entries
        if entry["schema"] != "medline" and entry["kind"] in ("TABLE", "VIEW", "MATERIALIZED VIEW", "FUNCTION")
    ]
    if others:
        progress.log.warning(f"Only the schema medline is restored to your own server, and not {', '.join(others)}")
    return ours


def _check_pgvector(connection: Connection, entries: list[re.Match[str]]) -> None:
    """A dump names pgvector's types with their schema."""
    here = scalar(connection, "SELECT quote_ident(%s)", [server.check(connection).schema])
    for entry in entries:
        if entry["schema"] == "medline" and (there := re.search(r'("[^"]+"|\w+)\.halfvec\b', entry["name"])):
            if there[1] != here:
                raise DatabaseError(
                    f"the backup needs pgvector in the schema {there[1]}, and here it is in {here}; "
                    f"have a superuser run `ALTER EXTENSION vector SET SCHEMA {there[1]}`"
                )
            return


def _preparation(connection: Connection) -> str:
    """What leaves an empty schema. Any command that was run on a new database has built our tables there."""
    if not schema.exists(connection):
        return "CREATE SCHEMA medline;\n"
    if schema.stored_version(connection) is None:
        return ""
    for lock in Lock.LOAD, Lock.CATALOGUE:  # so that it stays without data
        lock_until_closed(connection, lock)
    if holds_data(connection):
        raise DatabaseError(
            "this database already holds data, which a restore would replace; "
            "restore into a new database, or with another INDEXER_HOME"
        )
    schema.require(connection)
    return "CALL medline._drop_everything();\n"


@contextmanager
def _script(file: Path, entries: list[re.Match[str]]) -> Iterator[IO[bytes]]:
    """The SQL that restores these entries."""
    with tempfile.NamedTemporaryFile("w") as listing, tempfile.TemporaryFile("w+") as errors:
        listing.write("".join(f"{entry[0]}\n" for entry in entries))
        listing.flush()
        options = "--no-owner", "--no-tablespaces", "--file=-", f"--use-list={listing.name}"
        command: list[str | Path] = [program("pg_restore"), *options, file.absolute()]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout
            yield process.stdout
        if process.returncode:
            errors.seek(0)
            raise InputError(f"{file} is damaged, and nothing was restored ({errors.read().strip()})")


def _copy_portably(script: IO[bytes], psql: IO[bytes]) -> None:
    """The script's opening sets transaction_timeout, which PostgreSQL 16 does not know."""
    for line in script:
        if line.startswith(b"SET transaction_timeout"):
            break
        psql.write(line)
    shutil.copyfileobj(script, psql)


def _grants_to_present_roles(connection: Connection, script: str) -> str:
    """Roles belong to a server, and are not in a backup."""
    present = {"PUBLIC", *(role for (role,) in connection.execute("SELECT quote_ident(rolname) FROM pg_roles"))}
    grants = list(_GRANT.finditer(script))
    if missing := sorted({grant["role"] for grant in grants} - present):
        progress.log.warning(
            f"These roles had rights, and are not on this server: {', '.join(missing)}. "
            "Once one is created, CALL medline.allow_reading for it."
        )
    # Whoever restores becomes the owner, so the defaults for new tables are theirs.
    owner = r'(?<=^ALTER DEFAULT PRIVILEGES) FOR ROLE ("(?:[^"]|"")+"|\w+)'
    return "".join(re.sub(owner, "", grant[0]) + "\n" for grant in grants if grant["role"] in present)


@contextmanager
def _transaction_in_psql(url: str) -> Iterator[IO[bytes]]:
    """What is written is committed only if the block ends well. With its own option, psql would commit half a script."""
    target, environment = login(url)
    command = [
        str(program("psql")),
        "--no-psqlrc",
        "--quiet",
        "--echo-errors",
        "--set=ON_ERROR_STOP=1",
        f"--output={os.devnull}",
        target,
    ]
    with tempfile.TemporaryFile("w+") as errors:
        # It reads no further once a statement has failed.
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors, env=environment) as process,
        ):
            assert process.stdin
            process.stdin.write(b"BEGIN;\n")
            yield process.stdin
            process.stdin.write(b"COMMIT;\n")
        if process.wait():
            errors.seek(0)
            raise DatabaseError(f"nothing was restored: {_cause(errors.read())}")


def _cause(printed: str) -> str:
    error, statement = (re.search(rf"{label}:  (.*)", printed) for label in ("ERROR", "STATEMENT"))
    if not (error and statement):
        return printed.strip()
    advice = "; create that here first, and restore again" if error[1].endswith("does not exist") else ""
    return f"{error[1]}, in `{statement[1]}`{advice}"
