"""Verbs for library catalogues."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.catalogue.settings import Enriching
from indexer.cli import options
from indexer.cli.options import DatabaseUrl, OutputFormat, SheetToRead, SheetToWrite, open_index, require_one_sheet
from indexer.cli.output import say, show
from indexer.errors import InputError
from indexer.formats.export import Layout

if TYPE_CHECKING:
    from indexer.catalogue.records import Linked

app = typer.Typer(no_args_is_help=True, help="Link, enrich and review a library's catalogue.", rich_markup_mode=None)
Column = Annotated[str | None, typer.Option(metavar="COLUMN")]
NewName = Annotated[str | None, typer.Option(help="Of the catalogue. By default that of the table or the first file.")]
Name = Annotated[str | None, typer.Option(help="Only this catalogue.")]
Declared = Annotated[
    bool | None,
    typer.Option("--medical/--not-medical", help="Declare that all its records are biomedical, or take that back."),
]
Medical = Annotated[bool, typer.Option("--medical", help="Take all the records to be biomedical.")]
AlsoCatalogued = Annotated[
    bool, typer.Option("--also-catalogued", help="Also records that have MeSH from a cataloguer.")
]
MarcFile = Annotated[Path, typer.Argument(help="MARC 21, MARCXML or MarcEdit's .mrk.")]
MarcOutput = Annotated[
    Path | None, typer.Option("--output", "-o", help="The file to write, in the same form, or as .mrk.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only list what would be done.")]


@app.command()
def link(
    table: Annotated[str, typer.Argument(help="A table or view in the same database, as schema.name.")],
    id: Column = "id",
    title: Column = None,
    abstract: Column = None,
    year: Column = None,
    pmid: Column = None,
    doi: Column = None,
    pmcid: Column = None,
    issn: Column = None,
    first_year: Column = None,
    last_year: Column = None,
    author: Column = None,
    journal: Column = None,
    form: Column = None,
    language: Column = None,
    subjects: Column = None,
    class_numbers: Column = None,
    medical: Declared = None,
    name: NewName = None,
    database: DatabaseUrl = None,
) -> None:
    """Match a table to MEDLINE, given its column names. It is only read."""
    given = {"id": id, "title": title, "abstract": abstract, "year": year, "pmid": pmid, "doi": doi, "pmcid": pmcid}
    given |= {"issn": issn, "first_year": first_year, "last_year": last_year, "author": author, "journal": journal}
    given |= {"form": form, "language": language, "subjects": subjects, "class_numbers": class_numbers}
    with open_index(database) as index:
        _report(
            index.catalogue.link(
                table, name, medical=medical, **{field: column for field, column in given.items() if column}
            )
        )


@app.command(name="import")
def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="MARC, or any records that `suggest` reads.")],
    id_column: options.IdColumn = None,
    title_column: options.TitleColumn = None,
    abstract_column: options.AbstractColumn = None,
    medical: Declared = None,
    name: NewName = None,
    database: DatabaseUrl = None,
) -> None:
    """Bring in a catalogue that lives elsewhere, and link it. This replaces one of the same name."""
    from indexer.formats.columns import Columns

    columns = Columns(id_column, title_column, abstract_column)
    with open_index(database) as index:
        _report(index.catalogue.import_files(*files, name=name, columns=columns, medical=medical))


@app.command()
def remove(name: Annotated[str, typer.Argument(help="The catalogue.")], database: DatabaseUrl = None) -> None:
    """Delete a catalogue's records and links. Its review decisions are kept."""
    with open_index(database) as index:
        records, decisions = index.catalogue.remove(name)
    kept = f"; its {decisions:,} decisions hold again if you import it under this name" if decisions else ""
    say(f"Removed {name} with its {records:,} records{kept}")


def _report(done: Linked) -> None:
    say(
        f"{done.catalogue}: {done.read:,} records read, {done.duplicates:,} duplicates, {done.unique:,} unique, "
        f"of which {done.unique_linked:,} linked; {done.ambiguous:,} ambiguous; {done.examined:,} examined"
    )


@app.command()
def suggest(name: Name = None, database: DatabaseUrl = None) -> None:
    """Store suggestions for the records that need them, which makes catalogue_heading fast."""
    with open_index(database) as index:
        say(f"Made suggestions for {index.catalogue.suggest(name):,} records")


def _target(output: Path | None, dry_run: bool) -> Path | None:
    if not output and not dry_run:
        raise InputError("give -o and the file to write, or --dry-run")
    return None if dry_run else output


@app.command()
def enrich(
    file: MarcFile,
    output: MarcOutput = None,
    dry_run: DryRun = False,
    accepted_only: Annotated[
        bool, typer.Option("--accepted-only", help="Only headings that a review accepted.")
    ] = False,
    also_catalogued: AlsoCatalogued = False,
    medical: Medical = False,
    check_tags: Annotated[
        bool, typer.Option("--check-tags", help="For articles, also Humans, Adult and the like.")
    ] = False,
    limit: Annotated[int, typer.Option(help="Most descriptors for a record.")] = Enriching.limit,
    threshold: Annotated[
        float | None, typer.Option(help="Least probability of a suggestion. By default the ranker decides.")
    ] = None,
    agency: Annotated[str | None, typer.Option(help="Your MARC organization code, for 883 $q.")] = None,
    name: Annotated[str | None, typer.Option(help="The catalogue whose decisions hold.")] = None,
    skipped: Annotated[
        Path | None, typer.Option(help="A CSV file to write, with the reason for each record that gains nothing.")
    ] = None,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """Copy a MARC file with MeSH headings added."""
    target = _target(output, dry_run)
    with open_index(database) as index:
        done = index.catalogue.enrich(
            file,
            target,
            skipped,
            limit=limit,
            threshold=threshold,
            check_tags=check_tags,
            accepted_only=accepted_only,
            also_catalogued=also_catalogued,
            medical=medical,
            catalogue=name,
            agency=agency,
        )
    if dry_run:
        show(["record_id", "field"], done.added, layout)
    gained = "would gain" if dry_run else "gained"
    say(f"{done.records:,} records: {done.changed:,} {gained} headings, {done.damaged:,} are damaged")
    for line in done.reasons.lines():
        say(line)


@app.command()
def update(
    file: MarcFile,
    output: MarcOutput = None,
    dry_run: DryRun = False,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """Copy a MARC file with renamed and replaced MeSH rewritten, and list what needs a person."""
    target = _target(output, dry_run)
    with open_index(database) as index:
        done = index.catalogue.update(file, target)
    rows = [(*change[:3], "needs a person" if change.needs_person else "rewritten") for change in done.changes]
    show(["record_id", "finding", "detail", "outcome"], rows, layout)
    say(
        f"{done.records:,} records: {done.changed:,} {'would be' if dry_run else 'were'} changed, {done.damaged:,} are damaged; "
        f"findings that need a person: {sum(change.needs_person for change in done.changes):,}"
    )


@app.command()
def evaluate(
    file: Annotated[Path, typer.Argument(help="Records that have MeSH from cataloguers.")],
    medical: Medical = False,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """Score our suggestions against the cataloguers' own MeSH."""
    with open_index(database) as index:
        scores = index.catalogue.evaluate(file, medical)
    show(list(scores._fields), [scores], layout)


@app.command()
def train(
    name: Name = None,
    forget: Annotated[bool, typer.Option("--forget", help="Drop what was learned.")] = False,
    database: DatabaseUrl = None,
) -> None:
    """Learn from the MeSH and the review decisions of the stored catalogues, if that helps."""
    with open_index(database) as index:
        if forget:
            index.catalogue.forget_training()
            return say("Books now get the suggestions of the general ranker")
        learned = index.catalogue.train(name)
    say(
        f"On {learned.records:,} books, F is {learned.f_before:.3f} without learning from them, and {learned.f_after:.3f} with it, "
        f"by cross-validation. {'It helps, and is kept' if learned.is_kept else 'That is no clear gain, so nothing is changed'}"
    )


@app.command()
def review(
    file: SheetToRead = None,
    output: SheetToWrite = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Export earlier decisions and records without headings too.")
    ] = False,
    also_catalogued: AlsoCatalogued = False,
    name: Name = None,
    database: DatabaseUrl = None,
) -> None:
    """Export suggestions with their evidence, or read back what a cataloguer made of them."""
    require_one_sheet(file, output)
    with open_index(database) as index:
        if output:
            rows = index.catalogue.export_review(output, name, everything, also_catalogued)
            say(f"{rows:,} rows; write accept or reject under `decision`")
        elif file:
            say("{:,} accepted, {:,} rejected".format(*index.catalogue.read_review(file)))


@app.command()
def report(
    name: Name = None,
    subject: Annotated[str | None, typer.Option(help="Only say how much of this heading's literature is held.")] = None,
    layout: OutputFormat = Layout.TABLE,
    database: DatabaseUrl = None,
) -> None:
    """Show outdated headings, records without headings, retracted holdings and ambiguous links."""
    with open_index(database) as index:
        show(["catalogue", "finding", "record_id", "detail"], index.catalogue.report(name, subject), layout)
