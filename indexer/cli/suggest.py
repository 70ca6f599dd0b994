"""The verb that suggests headings."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from indexer.cli import options
from indexer.cli.options import DatabaseUrl, MethodOption, Scheduler, open_index
from indexer.cli.output import say, show
from indexer.errors import InputError
from indexer.formats import export
from indexer.formats.export import Layout
from indexer.headings.settings import LEAST_BIOMEDICAL, Method

if TYPE_CHECKING:
    from indexer.api import Index
    from indexer.formats.records import Text
    from indexer.headings.serving.suggest import Suggestions


_KINDS = {"headings": "heading", "concepts": "concept", "publication_types": "publication type"}


class Output(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    JSONL = "jsonl"
    BIOASQ = "bioasq"


def suggest(
    file: Annotated[Path | None, typer.Argument(help="Texts or citations; - for standard input.")] = None,
    text: Annotated[str | None, typer.Option(help="One text, in place of a file.")] = None,
    copy: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the file again under this name, with headings added.")
    ] = None,
    id_column: options.IdColumn = None,
    title_column: options.TitleColumn = None,
    abstract_column: options.AbstractColumn = None,
    method: MethodOption = Method.RANKED,
    explain: Annotated[bool, typer.Option("--explain", help="Give the evidence for each heading.")] = False,
    subheadings: Annotated[bool, typer.Option("--subheadings", help="Add them, and supplementary concepts.")] = False,
    publication_types: Annotated[
        bool, typer.Option("--publication-types", help="Add study designs and other publication types.")
    ] = False,
    any_language: Annotated[
        bool, typer.Option("--any-language", help="Also read texts that do not seem to be in English.")
    ] = False,
    limit: Annotated[int | None, typer.Option(help="Most headings for a text.")] = None,
    threshold: Annotated[float | None, typer.Option(help="Least score. By default the model decides.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Connections to use. By default one for each core.")] = None,
    output: Annotated[
        Output, typer.Option("--format", case_sensitive=False, help="How to print the result.")
    ] = Output.TABLE,
    replica: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Ask these servers in turn. Repeatable.")
    ] = None,
    scheduler: Scheduler = None,
    database: DatabaseUrl = None,
) -> None:
    """Suggest MeSH headings for new texts."""
    if file is None and text is None and not sys.stdin.isatty():
        file = Path("-")
    if (file is None) == (text is None):
        raise InputError("give either a file, - for standard input, or --text")
    if publication_types and output is Output.BIOASQ:
        raise InputError("BioASQ's format has no place for publication types; choose another --format")
    if copy and (text is not None or explain or output is not Output.TABLE):
        raise InputError("-o writes a file back in its own format, and does not go with --text, --explain or --format")
    chosen = {"method": method, "limit": limit, "threshold": threshold, "explain": explain, "subheadings": subheadings}
    chosen |= {"publication_types": publication_types, "any_language": any_language, "jobs": jobs}
    with (
        open_index(replica[0] if replica else database) as index,
        options.records_file(file, id_column, title_column, abstract_column) as records,
    ):
        if copy and records:
            count, with_headings = index.suggest_into(records, copy, replicas=replica or (), **chosen)
            return say(f"Wrote {copy}: {with_headings:,} of {count:,} records got headings")
        answers = _saying_notes(
            index.suggest_many(records or [_one_text(text or "")], replicas=replica or (), **chosen)
        )
        if output is Output.BIOASQ:
            print(export.to_json({"documents": list(map(_submission, answers))}))
        elif output in (Output.JSON, Output.JSONL):
            export.write_json(sys.stdout, (answer.as_json() for answer in answers), Layout(output))
        else:
            columns = ["id", "ui", "name", "score"]
            columns += ["major"] if method is Method.RANKED else []
            columns += ["qualifiers"] if subheadings else []
            columns += ["neighbours", "sentence", "words"] if explain else []
            columns += ["kind"] if publication_types else []
            show(columns, ([row.get(column) for column in columns] for row in _rows(answers)), Layout(output))
        if text:
            _warn_unless_biomedical(index, _one_text(text))


def _warn_unless_biomedical(index: Index, text: Text) -> None:
    [[biomedical]] = index.sql("SELECT biomedical FROM medline.assess_text(%s, %s)", [text.title, text.abstract])
    if biomedical is not None and biomedical < LEAST_BIOMEDICAL:
        say("This text does not seem to be biomedical, so doubt any heading for it")


def _saying_notes(answers: Iterable[Suggestions]) -> Iterator[Suggestions]:
    for answer in answers:
        if answer.note:
            say(f"Record {answer.id}: {answer.note}")
        yield answer


def _submission(answer: Suggestions) -> dict[str, Any]:
    from indexer.formats import conventions

    return {"pmid": conventions.pmid(answer.id) or answer.id, "labels": [heading.ui for heading in answer.headings]}


def _rows(answers: Iterable[Suggestions]) -> Iterator[dict[str, Any]]:
    """A row for each heading, concept and publication type, and an empty one for a text without any."""
    for answer in answers:
        written = answer.as_json()
        rows = [row | {"kind": kind} for field, kind in _KINDS.items() for row in written.get(field, ())]
        for row in rows or [{}]:
            yield row | {"id": answer.id, "qualifiers": "; ".join(q["name"] for q in row.get("qualifiers", ()))}


def _one_text(text: str) -> Text:
    from indexer.formats import plain_text

    return replace(plain_text.from_plain(text.encode(errors="replace").decode()), id="1")
