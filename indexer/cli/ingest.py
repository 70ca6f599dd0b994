"""Verbs that bring records in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import DatabaseUrl, open_index
from indexer.cli.output import say

if TYPE_CHECKING:
    from indexer.ingest.load import Loaded


def load(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders, in any order.")],
    database: DatabaseUrl = None,
) -> None:
    """Load citations or MeSH. Each file loads whole or not at all."""
    from indexer.ingest.load import load

    with open_index(database) as index:
        for loaded in load(index.database, paths):
            report(loaded)


def report(loaded: "Loaded") -> None:
    counts = f"{loaded.records:,} {loaded.kind}{'' if loaded.records == 1 else 's'}"
    if loaded.deletions:
        counts += f", {loaded.deletions:,} deletion{'' if loaded.deletions == 1 else 's'}"
    say(f"{loaded.file}: {'already loaded' if loaded.already_loaded else counts}")
