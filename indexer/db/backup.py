"""Backups in pg_dump's custom format, made by the bundled programs.

On the embedded server they cover the whole database, which is ours. On any other, only the schema `medline`.
"""

import tempfile
from pathlib import Path

from indexer import progress
from indexer.db.connection import Connection, clear_errors, connect, scalar
from indexer.db.embedded import EmbeddedServer
from indexer.db.programs import login, run
from indexer.errors import DatabaseError, InputError

_SIGNATURE = b"PGDMP"
_OUR_SCHEMA = "--schema=medline"


def backup(file: Path, url: str) -> None:
    """Only the user can read the file. An earlier backup of that name is replaced once the new one is whole."""
    if file.exists() and not (file.is_file() and is_backup(file)):
        raise InputError(f"{file} exists, and is not a backup; choose another name")
    if not file.parent.is_dir():
        raise InputError(f"{file}: there is no such folder")
    with clear_errors(), connect(url) as connection:
        if not holds_data(connection):  # with a wrong URL in cron, it would replace the last good backup
            raise DatabaseError("the database holds no citations, MeSH or catalogues, so there is nothing to back up")
        scope = [] if is_embedded(connection) else [_OUR_SCHEMA]
    target, environment = login(url)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder, progress.step("Backing up"):
        (draft := Path(folder, "draft")).touch(mode=0o600)
        run("pg_dump", "--format=custom", "--compress=zstd", *scope, "--file", draft, target, env=environment)
        draft.replace(file)


def is_backup(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(len(_SIGNATURE)) == _SIGNATURE


def holds_data(connection: Connection) -> bool:
    has_tables = connection.execute(
        "SELECT FROM pg_tables WHERE schemaname = 'medline' AND tablename = '_file'"
    ).rowcount
    anything = "SELECT EXISTS (SELECT FROM medline._file UNION ALL SELECT FROM medline._record UNION ALL SELECT FROM medline._mesh)"
    return bool(has_tables and scalar(connection, anything))


def is_embedded(connection: Connection) -> bool:
    return (connection.info.host, connection.info.user) == (str(EmbeddedServer().sockets), "indexer")
