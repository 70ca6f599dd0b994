"""Annif's REST API."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request
from pydantic import BaseModel, Field

from indexer.api import Index, Text
from indexer.formats import conventions, plain_text
from indexer.headings.serving.suggest import Heading
from indexer.headings.settings import Method
from indexer.identifiers import MESH_URI
from indexer.web.common import Reader, Storable

router = APIRouter(prefix="/v1", tags=["Annif"])
PROJECTS = {"mesh": (Method.RANKED, "MeSH"), "mesh-paper": (Method.PAPER, "MeSH by LSA neighbours alone")}
_HALFWAY_SCORE = 10  # of the method `paper`, which is given as 0.5


class Options(BaseModel):
    limit: int = Field(10, ge=0, le=2**31 - 1)
    threshold: float = Field(0, ge=0, le=1)
    language: Literal["en"] | None = None


class SuggestForm(Options):
    text: Storable = ""  # FastAPI takes an empty field for a missing one
    metadata_title: Storable = ""
    metadata_journal: Storable = ""
    metadata_year: Storable = ""


class Document(BaseModel):
    text: Storable
    document_id: Storable | None = None
    metadata: dict[str, Storable] = {}


class Batch(BaseModel):
    documents: list[Document] = Field(max_length=32)


@router.get("/")
def info(request: Request) -> dict[str, str]:
    return {"title": "medline-indexer", "version": request.app.version}


@router.get("/vocabs")
def vocabs(index: Reader) -> dict[str, Any]:
    [[size]] = index.sql("SELECT count(*) FROM medline.descriptor WHERE NOT retired")
    return {"vocabs": [{"vocab_id": "mesh", "languages": ["en"], "size": size, "loaded": size > 0}]}


@router.get("/projects")
def projects(index: Reader) -> dict[str, Any]:
    return {"projects": [project(name, index) for name in PROJECTS]}


@router.get("/projects/{project_id}")
def project(project_id: str, index: Reader) -> dict[str, Any]:
    method, name = _known(project_id)
    [[trained_at]] = index.sql("SELECT max(trained_at) FROM medline.model")
    return {
        "project_id": project_id,
        "name": name,
        "language": "en",
        "backend": {"backend_id": method},
        "vocab": vocabs(index)["vocabs"][0],
        "vocab_language": "en",
        "is_trained": trained_at is not None,
        "modification_time": trained_at,
        "metadata_fields": ["title", "journal", "year"],
    }


async def _require_text(request: Request) -> None:
    if "text" not in await request.form():
        raise HTTPException(400, "the form has no field `text`")


@router.post("/projects/{project_id}/suggest", dependencies=[Depends(_require_text)])
def suggest(project_id: str, form: Annotated[SuggestForm, Form()], index: Reader) -> dict[str, Any]:
    metadata = {"title": form.metadata_title, "journal": form.metadata_journal, "year": form.metadata_year}
    return _results(index, project_id, [Document(text=form.text, metadata=metadata)], form)[0]


@router.post("/projects/{project_id}/suggest-batch")
def suggest_batch(
    project_id: str, batch: Batch, options: Annotated[Options, Query()], index: Reader
) -> list[dict[str, Any]]:
    results = _results(index, project_id, batch.documents, options)
    return [
        {"document_id": document.document_id} | found for document, found in zip(batch.documents, results, strict=True)
    ]


def _known(project_id: str) -> tuple[Method, str]:
    if project_id not in PROJECTS:
        raise HTTPException(404, f"the projects are {' and '.join(PROJECTS)}")
    return PROJECTS[project_id]


def _results(index: Index, project_id: str, documents: list[Document], options: Options) -> list[dict[str, Any]]:
    method, _ = _known(project_id)
    inputs = []
    for document in documents:
        given = document.metadata
        text = Text(given["title"], document.text) if given.get("title") else plain_text.from_plain(document.text)
        inputs.append(replace(text, journal=given.get("journal") or None, year=conventions.year(given.get("year"))))
    is_paper = method is Method.PAPER
    answers = index.suggest_many(
        inputs, method=method, limit=options.limit, threshold=None if is_paper else options.threshold
    )
    return [
        {"results": _hits(answer.headings, is_paper, options.threshold)}
        | ({"note": answer.note} if answer.note else {})
        for answer in answers
    ]


def _hits(headings: list[Heading], is_paper: bool, threshold: float) -> list[dict[str, Any]]:
    scores = [_bounded(heading.score) if is_paper else heading.score for heading in headings]
    return [
        {"uri": MESH_URI + heading.ui, "label": heading.name, "notation": None, "score": score}
        for heading, score in zip(headings, scores, strict=True)
        if score >= threshold
    ]


def _bounded(score: float) -> float:
    """Annif's scores lie between 0 and 1, and those of Adams and Bedrick have no upper bound."""
    return score / (score + _HALFWAY_SCORE)
