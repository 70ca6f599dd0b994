"""Verbs for models and suggestions."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import DatabaseUrl, OutputFormat, open_index
from indexer.cli.output import say, show
from indexer.errors import InputError
from indexer.formats import export
from indexer.formats.export import Layout
from indexer.headings.settings import Method, Training

if TYPE_CHECKING:
    from indexer.formats.records import Text

MethodOption = Annotated[Method, typer.Option(case_sensitive=False, help="How headings are chosen.")]


def train(
    dimensions: Annotated[int, typer.Option(help="Of the LSA space.")] = Training.dimensions,
    since: Annotated[int | None, typer.Option(metavar="YEAR", help="Learn from this year on.")] = None,
    journals: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Learn from these journals: a title or ISSN on each line.")
    ] = None,
    current_mesh: Annotated[
        bool, typer.Option("--current-mesh", help="Learn only the descriptors of the loaded MeSH edition.")
    ] = False,
    hold_out: Annotated[
        float, typer.Option(help="Citations to set aside for `evaluate`: a share below 1, or a number.")
    ] = Training.hold_out,
    sample: Annotated[int, typer.Option(help="Most citations to learn from.")] = Training.sample,
    seed: Annotated[int, typer.Option(help="Of every random choice.")] = Training.seed,
    database: DatabaseUrl = None,
) -> None:
    """Build a model, then switch to it. Queries use the old one until then."""
    from indexer.formats import word_lists

    names = word_lists.lines(journals) if journals else []
    with open_index(database) as index:
        trained = index.train(Training(dimensions, since, names, current_mesh, hold_out, sample, seed))
    say(f"Model {trained.model} learned from {trained.documents:,} citations; {trained.held_out:,} are held out")


def suggest(
    file: Annotated[Path | None, typer.Argument(help="Texts or citations; - for standard input.")] = None,
    text: Annotated[str | None, typer.Option(help="One text, in place of a file.")] = None,
    method: MethodOption = Method.RANKED,
    jobs: Annotated[int | None, typer.Option(min=1, help="Connections to use. By default one for each core.")] = None,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """Suggest MeSH headings for new texts."""
    if (file is None) == (text is None) and (text is not None or sys.stdin.isatty()):
        raise InputError("give either a file, - for standard input, or --text")
    with open_index(database) as index:
        answers = index.suggest_many(_texts(file, text), method=method, jobs=jobs)
        if layout in (Layout.JSON, Layout.JSONL):
            export.write_json(sys.stdout, answers, layout)
        else:
            rows = (
                (answer.id, *cells)
                for answer in answers
                for cells in list(map(astuple, answer.headings)) or [(None,) * 3]
            )
            show(["id", "ui", "name", "score"], rows, layout)


def _texts(file: Path | None, text: str | None) -> Iterator["Text"]:
    from indexer.formats import texts

    if text is not None:
        yield replace(texts.from_plain(text.encode(errors="replace").decode()), id="1")
    elif file and str(file) != "-" and not file.is_fifo():
        yield from texts.read(file)
    else:  # readers look at the start of a file twice, which a pipe does not allow
        with (
            tempfile.NamedTemporaryFile() as spool,
            file.open("rb") if file and file.is_fifo() else sys.stdin.buffer as pipe,
        ):
            shutil.copyfileobj(pipe, spool)
            spool.flush()
            yield from texts.read(Path(spool.name), "standard input")
