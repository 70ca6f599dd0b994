"""The page that suggests headings for a text, and the copies of those that are ticked."""

import shutil
import tempfile
from dataclasses import asdict
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel, Field

from indexer import inputs
from indexer.api import Index, Text
from indexer.check_tags import CHECK_TAGS
from indexer.errors import InputError
from indexer.formats import plain_text, reading, texts
from indexer.formats.documents import MAX_CHARACTERS
from indexer.formats.marc import mnemonic
from indexer.formats.marc.headings import PUBLICATION_TYPE, MeshField, fields_for
from indexer.headings.settings import LEAST_BIOMEDICAL
from indexer.web.common import Reader, Storable, whole_answer
from indexer.web.pages.rendering import editable, listed, page

router = APIRouter()
_TICKED = """
    SELECT ui, name, class, uis, medline._qualifier_names(uis) FROM medline.descriptor, medline._allowed_qualifiers(ui, %s) uis
    WHERE ui = (SELECT medline._descriptor_ui(%s))"""


class Ticked(BaseModel):
    ui: Storable
    qualifiers: list[Storable]
    major: bool
    score: float | None = Field(ge=0, le=1)  # None for one that the user added


class Choice(BaseModel):
    headings: list[Ticked] = Field(max_length=500)
    wanted: Literal["all", "major", "any"]  # of the headings, in the citations that the query finds


@router.get("/")
def start(request: Request) -> Response:
    return page(request, "suggest")


@router.post("/")
def suggest(
    request: Request,
    index: Reader,
    title: Annotated[Storable, Form()] = "",
    abstract: Annotated[Storable, Form()] = "",
    file: UploadFile | None = None,
) -> Response:
    text = Text(title, abstract) if title.strip() else plain_text.from_plain(abstract)
    try:
        text = _text_in(index, file) if file and file.filename else text
        _require_readable(text)
    except InputError as error:
        return page(request, "suggest", HTTPStatus.BAD_REQUEST, text=text, problem=str(error))
    answer = whole_answer(index, text)
    headings = [
        asdict(h) | {"qualifiers": [q.name for q in h.qualifiers or ()], "is_ticked": h.ui not in CHECK_TAGS}
        for h in answer.headings
    ]
    [as_read] = index.sql("SELECT medline._clean(%s), medline._clean(%s)", [text.title, text.abstract])
    return page(
        request,
        "suggest",
        text=Text(*as_read),
        file_name=file and file.filename,
        answer=answer,
        headings=editable(index, headings),
        neighbours=listed(index, {pmid for heading in answer.headings for pmid in heading.neighbours or ()}),
        is_doubtful=answer.biomedical is not None and answer.biomedical < LEAST_BIOMEDICAL,
    )


def _text_in(index: Index, file: UploadFile) -> Text:
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "upload")).open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        first, *others = islice(reading.records(path, file.filename), 2)
    if others:
        raise InputError(
            f"{file.filename} holds several records, and this page takes one; `indexer suggest` takes them all"
        )
    [text] = texts.from_records(inputs.completed(index.database, [first]))
    return text


def _require_readable(text: Text) -> None:
    content = f"{text.title or ''}{text.abstract or ''}"
    if not content.strip():
        raise InputError("the text is empty; paste one, or choose a file")
    if len(content) > MAX_CHARACTERS:
        raise InputError(
            f"the text is too long: it has {len(content):,} characters, and the limit is {MAX_CHARACTERS:,}"
        )


@router.get("/added-heading")
def added_heading(request: Request, index: Reader, name: Storable) -> Response:
    """A slash comes before each subheading, unless it is part of a name."""
    [[is_one_name]] = index.sql("SELECT medline._descriptor_named(%s) IS NOT NULL", [name])
    descriptor, *qualifiers = [name] if is_one_name else name.split("/")
    [[ui, _, _, _, names]] = index.sql(_TICKED, [qualifiers, descriptor])
    [heading] = editable(index, [{"ui": ui, "qualifiers": names, "is_ticked": True}])
    return page(request, "parts/ticked_heading", h=heading)


@router.post("/copies")
def copies(choice: Choice, index: Reader) -> dict[str, str]:
    fields = []
    for ticked in choice.headings:
        [[ui, name, mesh_class, uis, names]] = index.sql(_TICKED, [ticked.qualifiers, ticked.ui])
        qualifiers = dict(zip(uis, names, strict=True))
        fields.append(
            MeshField(ui, name, mesh_class, ticked.major, qualifiers, ticked.score, is_by_machine=bool(ticked.score))
        )
    clauses = [_clause(field) for field in fields if field.major or choice.wanted != "major"]
    return {
        "marc": mnemonic.lines_of(fields_for(fields)),
        "query": (" OR " if choice.wanted == "any" else " AND ").join(clauses),
    }


def _clause(field: MeshField) -> str:
    tag = "pt" if field.mesh_class == PUBLICATION_TYPE else "mh"
    terms = [f'"{field.name}/{name}"[{tag}]' for name in field.qualifiers.values()] or [f'"{field.name}"[{tag}]']
    return terms[0] if len(terms) == 1 else f"({' OR '.join(terms)})"
