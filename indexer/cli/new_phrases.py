"""Verbs for phrases that the vocabulary lacks: describing them, and deciding on them."""

from typing import Annotated

import typer

from indexer.cli.options import DatabaseUrl, OutputFormat, SheetToRead, SheetToWrite, open_index, require_one_sheet
from indexer.cli.output import say, show
from indexer.errors import InputError
from indexer.formats.export import Layout

app = typer.Typer(rich_markup_mode=None)
Heading = Annotated[str | None, typer.Option(help="Only phrases typical of the citations under this descriptor.")]
Search = Annotated[str | None, typer.Option(metavar="QUERY", help="Only phrases typical of the hits of this search.")]
DEFAULT_ROWS = 200
Rows = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Most new phrases.")]


@app.command()
def describe(phrase: str, layout: OutputFormat = Layout.TABLE, database: DatabaseUrl = None) -> None:
    """Show a phrase's acronym, first year, trend, nearest descriptor and an example."""
    with open_index(database) as index:
        described = index.phrases.describe(phrase)
    if layout is Layout.TABLE:
        show(["item", "value"], described._asdict().items(), layout)
    else:
        show(described._fields, [described], layout)


@app.command()
def review(
    file: SheetToRead = None,
    output: SheetToWrite = None,
    heading: Heading = None,
    search: Search = None,
    limit: Rows = DEFAULT_ROWS,
    database: DatabaseUrl = None,
) -> None:
    """Export the best new phrases as a sheet, or read back the decisions on them."""
    require_one_sheet(file, output)
    if file and (heading or search):
        raise InputError("--heading and --search narrow an export; a sheet is always read whole")
    with open_index(database) as index:
        if output:
            rows = index.phrases.export_review(output, heading, search, limit)
            say(f"{rows:,} rows; write accept or reject under `decision`, and correct `descriptor` where it is wrong")
        elif file:
            reviewed = index.phrases.read_review(file)
            say("{:,} accepted, {:,} rejected, {:,} taken back, {:,} without a decision".format(*reviewed))


@app.command()
def skos(
    heading: Heading = None, search: Search = None, limit: Rows = DEFAULT_ROWS, database: DatabaseUrl = None
) -> None:
    """Print the local names and the best new phrases as SKOS, in Turtle."""
    with open_index(database) as index:
        print(index.phrases.skos(heading, search, limit), end="")


@app.command()
def accept(
    phrase: str,
    descriptor: Annotated[str, typer.Argument(help="Its UI, name or entry term.")],
    database: DatabaseUrl = None,
) -> None:
    """Make a phrase a local name for a descriptor."""
    with open_index(database) as index:
        say(f'"{phrase}" is now a local name for {index.phrases.accept(phrase, descriptor)}')


@app.command()
def reject(phrase: str, database: DatabaseUrl = None) -> None:
    """Keep a phrase off the list of new ones."""
    with open_index(database) as index:
        index.phrases.reject(phrase)
    say(f'"{phrase}" is rejected')


@app.command()
def undo(phrase: str, database: DatabaseUrl = None) -> None:
    """Take back the decision on a phrase."""
    with open_index(database) as index:
        index.phrases.undo(phrase)
    say(f'The decision on "{phrase}" is taken back')


@app.command()
def decisions(layout: OutputFormat = Layout.TABLE, database: DatabaseUrl = None) -> None:
    """List the local names and the rejected phrases, in a form that `review` reads."""
    from indexer.api.phrases import Decision

    with open_index(database) as index:
        show(Decision._fields, index.phrases.decisions(), layout)
