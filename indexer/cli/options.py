"""Options that several verbs share."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.errors import InputError
from indexer.formats.export import Layout
from indexer.headings.settings import Method

if TYPE_CHECKING:
    from indexer.api import Index
    from indexer.inputs import File

DatabaseUrl = Annotated[
    str | None,
    typer.Option(
        "--database",
        metavar="URL",
        help="A PostgreSQL URL, or `demo`. By default INDEXER_DATABASE_URL, or else the embedded server.",
    ),
]
MethodOption = Annotated[Method, typer.Option(case_sensitive=False, help="How headings are chosen.")]
OutputFormat = Annotated[Layout, typer.Option("--format", case_sensitive=False, help="How to print the result.")]
IdColumn = Annotated[
    str | None, typer.Option("--id-column", "--id", metavar="NAME", help="The column or tag with the ids.")
]
TitleColumn = Annotated[
    str | None, typer.Option("--title-column", "--title", metavar="NAME", help="The column or tag with the titles.")
]
AbstractColumn = Annotated[
    str | None,
    typer.Option(
        "--abstract-column", "--abstract", metavar="NAME", help="The column or tag with the abstracts, or none."
    ),
]
SheetToRead = Annotated[Path | None, typer.Argument(help="A spreadsheet with decisions, to read back.")]
SheetToWrite = Annotated[Path | None, typer.Option("--output", "-o", help="A new .xlsx or .csv file to export to.")]


def require_one_sheet(to_read: Path | None, to_write: Path | None) -> None:
    if (to_read is None) == (to_write is None):
        raise InputError("give either -o and a file to export to, or a file with decisions")


def _join_cluster(context: typer.Context, address: str | None) -> None:
    if address:
        from indexer.parallel import cluster

        context.with_resource(cluster(address))


Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the heavy work on this Dask cluster.", callback=_join_cluster)
]


def open_index(url: str | None) -> Index:
    from indexer.api import Index

    return Index(url)


@contextmanager
def readable(file: Path | None) -> Iterator[tuple[Path | None, str | None]]:
    """A path to read, and a name for messages. Readers look at the start of a file twice, so a pipe is saved first."""
    if file is None or (str(file) != "-" and not file.is_fifo()):
        yield file, None
        return
    with tempfile.NamedTemporaryFile() as spool, file.open("rb") if file.is_fifo() else sys.stdin.buffer as pipe:
        shutil.copyfileobj(pipe, spool)
        spool.flush()
        yield Path(spool.name), "standard input"


@contextmanager
def records_file(
    file: Path | None, id: str | None = None, title: str | None = None, abstract: str | None = None
) -> Iterator[File | None]:
    """With the columns that the options name."""
    from indexer.api import Columns, File

    if file is None and (id or title or abstract):
        raise InputError("--id, --title and --abstract name the columns of a file; one text is given with --text")
    with readable(file) as (path, name):
        yield File(path, Columns(id, title, abstract), name) if path else None
