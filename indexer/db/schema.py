"""Building the schema, and checking that it is the one this program expects."""

import hashlib
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

from indexer.errors import DatabaseError

LOCK_SPACE = 0x4D455348  # keeps our advisory locks apart from other programs'
_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent  # a wheel, or a checkout
MIGRATIONS = _ROOT / "alembic"
SCRIPTS = sorted((_ROOT / "sql").glob("*.sql"))
REVISION = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def require(connection: psycopg.Connection[Any]) -> None:
    revision = _stored_revision(connection)
    if revision is None:
        upgrade(connection)
    elif revision < REVISION or connection.execute("SELECT digest FROM medline._scripts").fetchone() != (_digest(),):
        raise DatabaseError("the database's schema is older than this program; run `indexer db upgrade`")


def upgrade(connection: psycopg.Connection[Any]) -> None:
    """Run the migrations, then renew every function and view, all in one transaction."""
    import sqlalchemy
    from alembic import command, config

    extensions = _check_server(connection)
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", creator=lambda: connection, poolclass=sqlalchemy.StaticPool
    )
    with engine.connect() as wrapped, connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(%s, 0)", [LOCK_SPACE])
        _stored_revision(connection)
        # IF NOT EXISTS would need the right to create schemas even when a DBA has made ours.
        if not connection.execute("SELECT FROM pg_namespace WHERE nspname = 'medline'").rowcount:
            connection.execute("CREATE SCHEMA medline")
        connection.execute(sql.SQL("SET LOCAL search_path = pg_catalog, {}, pg_temp").format(extensions))
        wrapped.begin()  # tells Alembic that committing is not its job
        settings = config.Config(attributes={"connection": wrapped})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
        for script in SCRIPTS:
            connection.execute(script.read_bytes())
        connection.execute("DELETE FROM medline._scripts")
        connection.execute("INSERT INTO medline._scripts VALUES (%s)", [_digest()])


def _digest() -> str:
    return hashlib.sha256(b"".join(script.read_bytes() for script in SCRIPTS)).hexdigest()


def _stored_revision(connection: psycopg.Connection[Any]) -> str | None:
    table = "SELECT FROM pg_tables WHERE schemaname = 'medline' AND tablename = '_revision'"
    if not connection.execute(table).rowcount:
        return None
    [[revision]] = connection.execute("SELECT version_num FROM medline._revision")
    if revision > REVISION:
        raise DatabaseError(
            f"the database's schema ({revision}) is newer than this program ({REVISION}); upgrade medline-indexer"
        )
    return str(revision)


def _check_server(connection: psycopg.Connection[Any]) -> sql.Identifier:
    """Refuse a server that we cannot work on. Returns the schema that holds pgvector."""
    if connection.info.server_version < 160000:
        raise DatabaseError(f"PostgreSQL {connection.info.server_version // 10000} is too old; use 16 or later")
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise DatabaseError("the database's encoding is not UTF8; use one made with CREATE DATABASE … ENCODING 'UTF8'")
    found = connection.execute(
        "SELECT nspname, extversion FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace"
        " WHERE extname = 'vector'"
    ).fetchone()
    if not found:
        raise DatabaseError(
            "the database lacks pgvector; install it on the server, then have a superuser run `CREATE EXTENSION vector`"
        )
    if [int(part) for part in found[1].split(".")] < [0, 8]:
        raise DatabaseError(
            f"pgvector {found[1]} is too old; install 0.8 or later and run ALTER EXTENSION vector UPDATE"
        )
    return sql.Identifier(found[0])
