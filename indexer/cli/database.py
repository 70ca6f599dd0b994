"""Verbs that reach the database itself."""

import os
import shutil
from pathlib import Path
from typing import Annotated

import typer

from indexer.cli.options import DatabaseUrl, OutputFormat, open_index
from indexer.cli.output import say, show
from indexer.formats.export import Layout

app = typer.Typer(no_args_is_help=True, help="Manage the database.", rich_markup_mode=None)


def sql(
    query: Annotated[str | None, typer.Argument(help="Without it, psql opens.")] = None,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """Run a query, or open psql. The schema medline is on the search path."""
    with open_index(database) as index:
        if query is None:
            _open_psql(index.database.url)
            return
        with index.database.connection() as connection:
            connection.execute("SELECT set_config('search_path', current_setting('search_path') || ', medline', false)")
            for result in connection.execute(query).results():
                if result.description:
                    show([column.name for column in result.description], result, layout)
                else:
                    say(result.statusmessage or "")


def _open_psql(url: str) -> None:
    from indexer.db.programs import login, program

    target, environment = login(url)
    environment["PGOPTIONS"] = '-csearch_path="$user",public,medline ' + environment.get("PGOPTIONS", "")
    psql = program("psql") if url.startswith("postgresql://indexer@/") else shutil.which("psql") or program("psql")
    os.execve(psql, ["psql", target], environment)


@app.command()
def url(database: DatabaseUrl = None) -> None:
    """Print the database's URL, for psql or a notebook."""
    from indexer.db.connection import resolve

    print(resolve(database))  # whatever its schema, so that it can be backed up before an upgrade


@app.command()
def start() -> None:
    """Start the embedded server. Every other command does so when it needs it."""
    from indexer.db.embedded import EmbeddedServer

    server = EmbeddedServer()
    server.start()
    say(f"The embedded server runs in {server.home}")


@app.command()
def stop() -> None:
    """Stop the embedded server."""
    from indexer.db.embedded import EmbeddedServer

    EmbeddedServer().stop()
    say("The embedded server is stopped")


@app.command()
def index(database: DatabaseUrl = None) -> None:
    """Do only that part of `update` which brings the search index up to date."""
    with open_index(database) as opened:
        opened.index_texts()
    say("The texts are indexed")


@app.command()
def upgrade(database: DatabaseUrl = None) -> None:
    """Bring the database up to this program's version, and rebuild what is out of date. Data and users' views are kept."""
    from indexer.api import upkeep

    upkeep.upgrade(database)
    say("The database is up to date")


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The file to write.")], database: DatabaseUrl = None) -> None:
    """Save the database, models included, in one file."""
    from indexer.db import backup, connection

    backup.backup(file, connection.resolve(database))
    say(f"Saved {file} ({file.stat().st_size / 1e6:,.1f} MB)")


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A backup.")], database: DatabaseUrl = None) -> None:
    """Fill a new database from a backup, and upgrade it if need be."""
    from indexer.api import upkeep

    upkeep.restore(file, database)
    say(f"Restored {file}")
