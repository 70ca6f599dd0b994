"""What we need of a PostgreSQL server."""

import re
from typing import Any, NamedTuple

import psycopg

from indexer.errors import DatabaseError

_OLDEST_POSTGRESQL = 16


class Pgvector(NamedTuple):
    schema: str
    version: tuple[int, ...]


def check(connection: psycopg.Connection[Any]) -> Pgvector:
    """Refuse a server that we cannot work on."""
    if (major := connection.info.server_version // 10_000) < _OLDEST_POSTGRESQL:
        raise DatabaseError(f"PostgreSQL {major} is too old; use {_OLDEST_POSTGRESQL} or later")
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise DatabaseError("the database's encoding is not UTF8; use one made with CREATE DATABASE … ENCODING 'UTF8'")
    found = connection.execute(
        "SELECT nspname, extversion FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'vector'"
    ).fetchone()
    if not found:
        raise DatabaseError(
            "the database lacks pgvector; install it on the server, then have a superuser run `CREATE EXTENSION vector`"
        )
    schema, written = found
    version = tuple(map(int, re.findall(r"\d+", written)[:3]))  # hosts add to it, as in 0.8.0.google-3
    if version < (0, 8):
        raise DatabaseError(
            f"pgvector {written} is too old; install 0.8 or later and run ALTER EXTENSION vector UPDATE"
        )
    return Pgvector(schema, version)
