"""From nothing to a model, in one command."""

from functools import partial
from typing import Annotated

import typer

from indexer.cli.ingest import MeshSource, Source, Yes, confirm, report
from indexer.cli.options import DatabaseUrl, open_index
from indexer.cli.output import say
from indexer.headings.settings import FEWEST_CITATIONS, FEWEST_TO_JUDGE_BY, QUICKSTART_CITATIONS


def quickstart(
    citations: Annotated[
        int, typer.Option(min=FEWEST_CITATIONS, help="Indexed citations to fetch and learn from.")
    ] = QUICKSTART_CITATIONS,
    source: Source = None,
    mesh_from: MeshSource = None,
    yes: Yes = False,
    database: DatabaseUrl = None,
) -> None:
    """Fetch MeSH and enough of NLM's newest citations for a good model, and train it."""
    with open_index(database) as index:
        trained = index.quickstart(citations, source, mesh_from, partial(confirm, yes=yes), report)
        say(f"Model {trained.model} learned from {trained.documents:,} citations")
        if trained.held_out:
            [score] = [row.value for row in index.evaluate().measures if (row.group, row.measure) == ("all", "micro_f")]
            caveat = ", but so few prove little" if trained.held_out < FEWEST_TO_JUDGE_BY else ""
            say(f"Its micro-F on {trained.held_out:,} citations that it has not seen is {score:.3f}{caveat}")
    say('Try: indexer suggest --text "Insulin resistance in obese children"')
