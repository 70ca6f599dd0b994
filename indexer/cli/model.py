"""Verbs that hand a model from one database to another."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import DatabaseUrl, OutputFormat, open_index
from indexer.cli.output import say, show
from indexer.formats.export import Layout

if TYPE_CHECKING:
    from indexer.headings.transfer.archive import Manifest

app = typer.Typer(no_args_is_help=True, help="Export or import a trained model.", rich_markup_mode=None)
File = Annotated[Path, typer.Argument(metavar="FILE")]


@app.command()
def export(file: File, database: DatabaseUrl = None) -> None:
    """Write the model and MeSH to one file, without any abstract."""
    with open_index(database) as index:
        manifest = index.model.export_file(file)
    say(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). {_summary(manifest)}")


@app.command("import")
def import_file(file: File, database: DatabaseUrl = None) -> None:
    """Switch to the model in a file. The database needs no citations."""
    with open_index(database) as index:
        manifest = index.model.import_file(file)
    say(f"Imported {file}. {_summary(manifest)}")
    say(manifest.credit)


@app.command("show")
def show_file(file: File, layout: OutputFormat = Layout.TABLE) -> None:
    """Check a model's file, and say what it learned from and how it measured."""
    from indexer.headings.transfer import archive

    with archive.opened(file) as (_, manifest):
        facts = "trained_at", "made_by", "mesh_edition", "publication_types"
        rows = [(name, getattr(manifest, name)) for name in facts]
        rows += [(f"learned_from.{name}", value) for name, value in manifest.learned_from.items()]
        rows += [(f"measured.{name}", value) for name, value in manifest.measured.items()]
        rows += [("recipe", manifest.recipe.code), ("stemmer", manifest.recipe.stemmer), ("credit", manifest.credit)]
    show(["item", "value"], rows, layout)


def _summary(manifest: Manifest) -> str:
    scores = f"micro-F {manifest.measured.get('micro_f')} on {manifest.measured.get('on')}"
    return f"The model learned from {manifest.documents:,} citations, and scored {scores}"
