"""Verbs that bring records in, and keep what is derived from them current."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import DatabaseUrl, OutputFormat, Scheduler, open_index
from indexer.cli.output import say, show
from indexer.formats import export
from indexer.formats.export import Layout
from indexer.wording import counted

if TYPE_CHECKING:
    from indexer.api import Index
    from indexer.ingest.load import Loaded

Source = Annotated[str | None, typer.Option("--from", metavar="URL_OR_DIR", help="A mirror of NLM's pubmed folder.")]
MeshSource = Annotated[str | None, typer.Option(metavar="URL_OR_DIR", help="Where MeSH's XML files are.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask before a first download of over 1 GB.")]
NoUpdate = Annotated[
    bool,
    typer.Option("--no-update", help="Leave the search index, vectors, suggestions and phrases to a later `update`."),
]


def load(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders, in any order.")],
    no_update: NoUpdate = False,
    scheduler: Scheduler = None,
    database: DatabaseUrl = None,
) -> None:
    """Load citations or MeSH. Each file loads whole or not at all."""
    with open_index(database) as index:
        index.load(*paths, update=False, report=report)
        if not no_update:
            _update(index)


def sync(
    source: Source = None,
    mesh_from: MeshSource = None,
    latest: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the newest N files.")] = None,
    yes: Yes = False,
    no_update: NoUpdate = False,
    scheduler: Scheduler = None,
    database: DatabaseUrl = None,
) -> None:
    """Fetch and apply what NLM has published since last time."""
    from indexer.ingest.sync import MeshError

    with open_index(database) as index:
        mesh_error = None
        try:
            if not index.sync(source, mesh_from, latest, partial(confirm, yes=yes), update=False, report=report):
                say("Nothing new")
        except MeshError as error:
            mesh_error = error
        if not no_update:
            _update(index)
        if mesh_error:
            raise mesh_error


def update(database: DatabaseUrl = None) -> None:
    """Bring the search index, vectors, suggestions and phrase statistics up to date."""
    with open_index(database) as index:
        if not _update(index):
            say("Nothing to update")


def status(layout: OutputFormat = Layout.TABLE, database: DatabaseUrl = None) -> None:
    """Show counts, lag, pending work, and the age of the model and the phrases."""
    with open_index(database) as index:
        found = index.status()
    if layout in (Layout.JSON, Layout.JSONL):
        print(export.to_json(found))
    else:
        show(["item", "value"], found.items(), layout)


def _update(index: Index) -> bool:
    if indexed := index.index_texts():
        say(f"Updated the search index with {counted(indexed, 'change')}")
    done = index.update()
    if done.vectors:
        say(f"Updated the vectors and suggestions of {counted(done.vectors, 'citation')}")
    if done.texts:
        say(
            "Rebuilt the phrases"
            if done.phrases_rebuilt
            else f"Recounted the phrases of {counted(done.texts, 'citation')}"
        )
    return any([indexed, *done])


def confirm(statement: str, yes: bool) -> bool:
    if yes:
        say(statement)
    return yes or (sys.stdin.isatty() and typer.confirm(f"{statement}. Go ahead?", err=True))


def report(loaded: Loaded) -> None:
    parts = ["reissued"] if loaded.reissued else []
    parts.append(counted(loaded.records, loaded.kind))
    if loaded.deletions:
        parts.append(counted(loaded.deletions, "deletion"))
    parts += [f"{count:,} {change}" for change, count in loaded.mesh_changes.items()]
    if loaded.skipped:
        parts.append(
            f"{loaded.skipped:,} skipped (the file is older than the loaded MeSH, gives no year, or is only a part)"
        )
    if loaded.unresolved:
        parts.append(f"{counted(loaded.unresolved, 'heading')} unresolved (see medline.unresolved_heading)")
    say(f"{loaded.file}: {'already loaded' if loaded.already_loaded else ', '.join(parts)}")
