"""Pages for people, rendered on the server."""

from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from starlette.templating import Jinja2Templates

from indexer.api import Index, Text
from indexer.catalogue import review
from indexer.check_tags import CHECK_TAGS
from indexer.formats import plain_text
from indexer.formats.marc import headings as marc
from indexer.headings.serving.suggest import Heading
from indexer.web.common import Pmid, Reader, Storable, records, whole_answer

router = APIRouter(include_in_schema=False)
_PAGE = 25
_templates = Jinja2Templates(
    env=Environment(loader=FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True, trim_blocks=True)
)


def _page(request: Request, name: str, status: int = 200, **context: Any) -> Response:
    return _templates.TemplateResponse(request, f"{name}.html", context, status)


def error(request: Request, status: int, detail: str) -> Response:
    return _page(request, "error", status, title=HTTPStatus(status).phrase, detail=detail)


@router.get("/")
def start(request: Request) -> Response:
    return _page(request, "suggest")


@router.post("/")
def suggest(
    request: Request, index: Reader, title: Annotated[Storable, Form()] = "", abstract: Annotated[Storable, Form()] = ""
) -> Response:
    text = Text(title, abstract) if title else plain_text.from_plain(abstract)
    answer = whole_answer(index, text)
    pmids = [pmid for heading in answer.headings for pmid in heading.neighbours or ()]
    neighbours = records(index, "SELECT * FROM medline._listed_citation WHERE pmid = ANY(%s::bigint[])", [pmids])
    subjects = [heading for heading in answer.headings if heading.ui not in CHECK_TAGS]
    copies = {"MARC": _as_marc(index, subjects), "PubMed query": _as_query(subjects)}
    return _page(request, "suggest", text=text, answer=answer, neighbours=neighbours, copies=copies)


def _as_marc(index: Index, headings: list[Heading]) -> str:
    classes = dict(index.sql("SELECT ui, class FROM medline.descriptor WHERE ui = ANY(%s)", [[h.ui for h in headings]]))
    fields = [
        marc.MeshField(h.ui, h.name, classes[h.ui], bool(h.major), {q.ui: q.name for q in h.qualifiers or ()}, h.score)
        for h in headings
    ]
    return "\n".join(sorted(map(str, marc.fields_for(fields)), key=lambda line: line[:4]))


def _as_query(headings: list[Heading]) -> str:
    """The major topics, or else the best three: with every heading, a search would find next to nothing."""
    return " AND ".join(f'"{heading.name}"[mh]' for heading in ([h for h in headings if h.major] or headings)[:3])


@router.get("/search")
def search(request: Request, index: Reader, q: Storable = "") -> Response:
    documents = records(index, "SELECT * FROM medline._listed_by_search(%s, %s)", [q.strip() or None, _PAGE])
    return _page(
        request,
        "search",
        q=q,
        documents=documents,
        headings=records(index, "SELECT * FROM medline.find_descriptors(%s, 8)", [q]),
    )


@router.get("/citation/{pmid}")
def citation(request: Request, pmid: Pmid, index: Reader) -> Response:
    if not (found := records(index, "SELECT * FROM medline.document WHERE pmid = %s", [pmid])):
        raise HTTPException(404, f"no stored citation has the PMID {pmid}")
    sections = index.sql("SELECT label, text FROM medline.abstract_section WHERE pmid = %s ORDER BY position", [pmid])
    parts = [found[0]["title"] or "No title", *(text for _, text in sections)]
    if _has_phrases(index):
        parts = [Markup(marked.html("/phrase/{}")) for marked in index.phrases.mark(parts)]
    authors = """SELECT coalesce(collective_name, concat_ws(' ', last_name, initials)) FROM medline.author WHERE pmid = %s
        ORDER BY position LIMIT 21"""
    return _page(
        request,
        "citation",
        document=found[0],
        title=parts[0],
        sections=[(label, part) for (label, _), part in zip(sections, parts[1:], strict=True)],
        authors=[name for (name,) in index.sql(authors, [pmid])],
        headings=records(index, "SELECT * FROM medline._shown_headings(%s)", [pmid]),
        suggested_types=records(
            index, "SELECT name, score FROM medline.publication_type_suggestion WHERE pmid = %s ORDER BY 2 DESC", [pmid]
        ),
        similar=records(index, "SELECT * FROM medline._listed_as_similar(%s, 6)", [pmid]),
    )


@router.get("/phrase/{phrase}")
def phrase(
    request: Request, phrase: Storable, index: Reader, page: Annotated[int, Query(ge=1, le=10**6)] = 1
) -> Response:
    documents = records(
        index, "SELECT * FROM medline._listed_with_phrase(%s, %s, %s)", [phrase, (page - 1) * _PAGE, _PAGE]
    )
    return _page(request, "phrase", phrase=phrase, documents=documents, page=page, size=_PAGE)


@router.get("/heading/{ui}")
def heading(request: Request, ui: Storable, index: Reader) -> Response:
    [found] = records(index, "SELECT * FROM medline.descriptor WHERE ui = (SELECT medline._descriptor_ui(%s))", [ui])
    family = records(index, "SELECT * FROM medline._tree_around(%s)", [found["ui"]])
    years = dict(
        index.sql(
            "SELECT year, count(*) FROM medline.documents_under(%s) JOIN medline.document USING (pmid) GROUP BY 1",
            [found["ui"]],
        )
    )
    return _page(
        request,
        "heading",
        heading=found,
        family=family,
        total=sum(years.values()),
        years={year: count for year, count in years.items() if year},
        phrases=index.phrases.distinctive(found["ui"], 16) if _has_phrases(index) else [],
        documents=records(index, "SELECT * FROM medline._listed_under(%s, 5)", [found["ui"]]),
    )


@router.get("/review")
def review_queue(request: Request, index: Reader) -> Response:
    return _page(request, "review", queue=review.queue(index.database, 10))


def _has_phrases(index: Index) -> bool:
    return bool(index.sql("SELECT FROM medline.phrase_build WHERE NOT scores_only"))
