"""Options that several verbs share."""

from typing import TYPE_CHECKING, Annotated

import typer

from indexer.formats.export import Layout

if TYPE_CHECKING:
    from indexer.api import Index

DatabaseUrl = Annotated[
    str | None,
    typer.Option(
        "--database",
        metavar="URL",
        help="A PostgreSQL URL, or `demo`. By default INDEXER_DATABASE_URL, or else the embedded server.",
    ),
]
OutputFormat = Annotated[Layout, typer.Option("--format", case_sensitive=False, help="How to print the result.")]


def open_index(url: str | None) -> "Index":
    from indexer.api import Index

    return Index(url)
