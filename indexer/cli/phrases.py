"""Verbs for phrases."""

import re
import sys
from collections.abc import Iterator
from enum import StrEnum
from itertools import tee
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli import new_phrases, options
from indexer.cli.options import DatabaseUrl, OutputFormat, Scheduler, open_index
from indexer.cli.output import say, show
from indexer.errors import InputError
from indexer.formats import export
from indexer.formats.export import Layout
from indexer.headings.settings import Method

if TYPE_CHECKING:
    from indexer.api import File, Index

app = typer.Typer(no_args_is_help=True, help="Find, score and mark phrases.", rich_markup_mode=None)
app.add_typer(new_phrases.app)
GoldFiles = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Terms, a line each, or UMLS's MRCONSO.RRF, in place of MeSH. Repeatable."),
]
Ranking = Annotated[
    Method, typer.Option(case_sensitive=False, help="The learned score, or Kim and Wilbur's composite.")
]
Limit = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Most rows.")]
_LISTED = "phrase", "score", "documents"
_NEW_IN_A_TABLE = *_LISTED, "acronym", "first_year", "trend", "relation", "descriptor", "confidence"
_NOTABLE = ["phrase", "documents", "expected", "score"]


class Markup(StrEnum):
    HTML = "html"
    MARKDOWN = "markdown"
    JSON = "json"
    JSONL = "jsonl"


@app.command()
def build(
    gold: GoldFiles = None,
    stop_words: Annotated[
        Path | None, typer.Option(metavar="FILE", help="In place of our list of function words.")
    ] = None,
    scores_only: Annotated[
        bool, typer.Option("--scores-only", help="Only Kim and Wilbur's counts and scores.")
    ] = False,
    scheduler: Scheduler = None,
    database: DatabaseUrl = None,
) -> None:
    """Count and score the phrases of the stored citations."""
    with open_index(database) as index:
        built = index.phrases.build(gold or (), stop_words, scores_only)
    say(f"{built.phrases:,} candidate phrases in {built.documents:,} citations")
    if not built.gold_terms:
        say("There is no gold list, so s4 is 1, nothing is learned and every phrase is new. Load MeSH, or give --gold")
    elif not built.learned and not scores_only:
        say("Too few candidates are gold terms to learn from, so the ranking follows Kim and Wilbur's composite")


@app.command(name="list")
def list_phrases(
    every: Annotated[bool, typer.Option("--all", help="Every candidate, unfiltered.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Those that the vocabulary lacks, described.")] = False,
    heading: new_phrases.Heading = None,
    search: new_phrases.Search = None,
    method: Ranking = Method.RANKED,
    words: Annotated[int | None, typer.Option(min=2, max=6, help="Only phrases of this length.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=0, max=2**31 - 1, help="Most rows. A table without --all has 200.")
    ] = None,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """List phrases, best first."""
    from indexer.phrases.describing import Described

    if limit is None and layout is Layout.TABLE and not every:
        limit = new_phrases.DEFAULT_ROWS
    with open_index(database) as index:
        if new:
            columns = _NEW_IN_A_TABLE if layout is Layout.TABLE else Described._fields
            described = index.phrases.new(heading, search, limit, method=method, every=every, words=words)
            show(columns, map(attrgetter(*columns), described), layout)
        else:
            ranked = index.phrases.ranking(method, every, words=words, limit=limit, heading=heading, search=search)
            show(_LISTED, map(attrgetter(*_LISTED), ranked), layout)


@app.command()
def mark(
    file: Annotated[
        Path | None, typer.Argument(help="A text, or records as `suggest` reads them; - for standard input.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="One text, in place of a file.")] = None,
    pmid: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="A stored citation, in place of a file.")
    ] = None,
    method: Ranking = Method.RANKED,
    link: Annotated[
        str | None, typer.Option(metavar="URL", help="With {} for the phrase. By default a PubMed search.")
    ] = None,
    markup: Annotated[Markup, typer.Option("--format", case_sensitive=False, help="Links, or offsets.")] = Markup.HTML,
    id_column: options.IdColumn = None,
    title_column: options.TitleColumn = None,
    abstract_column: options.AbstractColumn = None,
    database: DatabaseUrl = None,
) -> None:
    """Mark the phrases of a text as links."""
    from indexer.phrases.marking import PUBMED_SEARCH

    if sum(given is not None for given in (file, text, pmid)) != 1:
        raise InputError("give one of a file, - for standard input, --text and --pmid")
    with open_index(database) as index, options.records_file(file, id_column, title_column, abstract_column) as source:
        if pmid is not None:
            given = index.sql(
                "SELECT pmid::text, concat_ws(E'\\n', title, abstract) FROM medline.document WHERE pmid = %s", [pmid]
            )
            if not given:
                raise InputError(f"no stored citation has the PMID {pmid}")
        records = (
            _whole_texts(index, source)
            if source
            else given
            if text is None
            else [("1", text.encode(errors="replace").decode())]
        )
        labelled, contents = tee(records)
        results = zip(labelled, index.phrases.mark((content for _, content in contents), method), strict=True)
        if markup in (Markup.JSON, Markup.JSONL):
            objects = (
                {"id": label, "text": m.text, "marks": [found._asdict() for found in m.marks]}
                for (label, _), m in results
            )
            export.write_json(sys.stdout, objects, Layout(markup))
            return
        for place, (_, marked) in enumerate(results):
            written = (marked.html if markup is Markup.HTML else marked.markdown)(link or PUBMED_SEARCH)
            print("\n" * (place > 0) + written, end="" if written.endswith("\n") else "\n")


@app.command()
def evaluate(
    gold: GoldFiles = None,
    curves: Annotated[bool, typer.Option("--curves", help="Add the precision at each tenth of recall.")] = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the curves, as PNG, SVG or PDF.")] = None,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """Compare rankings by 11-point average precision, as Kim and Wilbur do."""
    from indexer.phrases import evaluate

    with open_index(database) as index:
        results = index.phrases.evaluate(gold or ())
    columns = evaluate.Result._fields[: None if curves else -1]
    show(columns, (result[: len(columns)] for result in results), layout)
    if plot:
        evaluate.plot(results, plot)


@app.command()
def documents(
    phrase: str,
    variants: Annotated[bool, typer.Option("--variants", help="Also its plural and other forms.")] = False,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """List the citations that contain a phrase."""
    with open_index(database) as index:
        pmids = index.phrases.documents(phrase, variants)
        rows = index.sql(
            "SELECT pmid, year, title FROM medline.document WHERE pmid = ANY(%s::bigint[]) ORDER BY pmid DESC", [pmids]
        )
    show(["pmid", "year", "title"], rows, layout)


@app.command()
def distinctive(
    heading: Annotated[str | None, typer.Argument(help="A descriptor's UI, name or entry term.")] = None,
    pmids: Annotated[
        Path | None, typer.Option(metavar="FILE", help="PMIDs in place of a heading; - for standard input.")
    ] = None,
    limit: Limit = 20,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """List the phrases that set a heading's subtree, or some citations, apart."""
    from indexer import inputs

    if (heading is None) == (pmids is None):
        raise InputError("give either a heading or --pmids")
    with open_index(database) as index, options.records_file(pmids) as file:
        show(
            _NOTABLE,
            index.phrases.distinctive(inputs.pmids_of(index.database, file) if file else heading or "", limit),
            layout,
        )


@app.command()
def rising(
    before: Annotated[str, typer.Argument(help="A year, or a span such as 2010-2014.")],
    after: Annotated[str, typer.Argument(help="A later one.")],
    heading: Annotated[str | None, typer.Option(help="Only citations under this descriptor.")] = None,
    limit: Limit = 20,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """List the phrases that grew most from one period to another."""
    with open_index(database) as index:
        show(_NOTABLE, index.phrases.rising(_years(before), _years(after), heading, limit), layout)


def _years(written: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{4})(?:\W+(\d{4}))?", written)):
        raise InputError(f"{written!r} is neither a year nor a span such as 2010-2014")
    return int(found[1]), int(found[2] or found[1])


def _whole_texts(index: Index, file: File) -> Iterator[tuple[str, str]]:
    """The id and the text of each record. A plain text is given exactly as it is."""
    from indexer import inputs

    for number, record in enumerate(inputs.completed(index.database, file.records()), 1):
        yield record.id or str(number), record.verbatim or "\n".join(filter(None, [record.title, record.abstract]))
