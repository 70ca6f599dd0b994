"""Options that several verbs share."""

from typing import TYPE_CHECKING, Annotated

import typer

from indexer.formats.export import Layout
from indexer.headings.settings import Method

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
MethodOption = Annotated[Method, typer.Option(case_sensitive=False, help="How headings are chosen.")]
OutputFormat = Annotated[Layout, typer.Option("--format", case_sensitive=False, help="How to print the result.")]


def open_index(url: str | None) -> "Index":
    from indexer.api import Index

    return Index(url)
