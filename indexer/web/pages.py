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
from indexer.formats import marc, texts
from indexer.formats.check_tags import CHECK_TAGS
from indexer.headings.serving.suggest import Heading
from indexer.web.common import Pmid, Reader, Storable, records

router = APIRouter(include_in_schema=False)
_PAGE = 25
_templates = Jinja2Templates(
    env=Environment(loader=FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True, trim_blocks=True)
)
_LISTED = "pmid, title, year, coalesce(journal_abbreviation, journal) AS journal, retracted"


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
    text = Text(title, abstract) if title else texts.from_plain(abstract)
    [answer] = index.suggest_many([text], explain=True, subheadings=True)
    pmids = [pmid for heading in answer.headings for pmid in heading.neighbours or ()]
    neighbours = records(index, f"SELECT {_LISTED} FROM medline.document WHERE pmid = ANY(%s::bigint[])", [pmids])
    subjects = [heading for heading in answer.headings if heading.ui not in CHECK_TAGS]
    copies = {"MARC": _as_marc(index, subjects), "PubMed query": _as_query(subjects)}
    return _page(request, "suggest", text=text, answer=answer, neighbours=neighbours, copies=copies)


def _as_marc(index: Index, headings: list[Heading]) -> str:
    classes = dict(index.sql("SELECT ui, class FROM medline.descriptor WHERE ui = ANY(%s)", [[h.ui for h in headings]]))
    fields = [
        marc.MeshField(h.ui, h.name, classes[h.ui], bool(h.major), [q.name for q in h.qualifiers or ()], h.score, False)
        for h in headings
    ]
    return "\n".join(sorted(map(str, marc.fields_for(fields)), key=lambda line: line[:4]))


def _as_query(headings: list[Heading]) -> str:
    """The major topics, or else the best three: with every heading, a search would find next to nothing."""
    return " AND ".join(f'"{heading.name}"[mh]' for heading in ([h for h in headings if h.major] or headings)[:3])


@router.get("/search")
def search(request: Request, index: Reader, q: Annotated[Storable, Query(max_length=300)] = "") -> Response:
    documents = records(
        index,
        f"""SELECT {_LISTED} FROM (SELECT medline.normalize_pmid(%(q)s), 99
                                   UNION ALL SELECT * FROM medline.search_documents(%(q)s, {_PAGE})) hit (pmid, score)
            JOIN medline.document USING (pmid) ORDER BY score DESC""",
        {"q": q},
    )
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
    similar = f"""SELECT {_LISTED} FROM medline.similar_documents(%s::bigint, 6) JOIN medline.document USING (pmid)
                  WHERE EXISTS (TABLE medline.model) ORDER BY similarity DESC"""
    headings = """SELECT * FROM (SELECT ui, major, NULL::real AS score FROM medline.heading WHERE pmid = %(pmid)s
                                 UNION ALL SELECT ui, major, score FROM medline.suggestion WHERE pmid = %(pmid)s) h
                  JOIN medline.descriptor USING (ui) ORDER BY major DESC, score DESC, name"""
    authors = """SELECT coalesce(collective_name, concat_ws(' ', last_name, initials)) FROM medline.author WHERE pmid = %s
        ORDER BY position LIMIT 21"""
    return _page(
        request,
        "citation",
        document=found[0],
        title=parts[0],
        sections=[(label, part) for (label, _), part in zip(sections, parts[1:], strict=True)],
        authors=[name for (name,) in index.sql(authors, [pmid])],
        headings=records(index, headings, {"pmid": pmid}),
        similar=records(index, similar, [pmid]),
    )


@router.get("/phrase/{phrase}")
def phrase(
    request: Request, phrase: Storable, index: Reader, page: Annotated[int, Query(ge=1, le=10**6)] = 1
) -> Response:
    documents = records(
        index,
        f"""SELECT {_LISTED}, total
            FROM (SELECT pmid, count(*) OVER () AS total FROM medline.documents_with_phrase(%s, true) ORDER BY 1 DESC OFFSET %s
                LIMIT {_PAGE}) d
            JOIN medline.document USING (pmid) ORDER BY pmid DESC""",
        [phrase, (page - 1) * _PAGE],
    )
    return _page(request, "phrase", phrase=phrase, documents=documents, page=page, size=_PAGE)


@router.get("/heading/{ui}")
def heading(request: Request, ui: Storable, index: Reader) -> Response:
    [found] = records(index, "SELECT * FROM medline.descriptor WHERE ui = (SELECT medline._descriptor_ui(%s))", [ui])
    family = records(
        index,
        """SELECT own.tree_number AS place, other.tree_number, other.ui, name
           FROM medline.descriptor_tree own JOIN medline.descriptor_tree other
             ON own.tree_number ^@ other.tree_number OR own.tree_number = left(other.tree_number, -4)
           JOIN medline.descriptor d ON d.ui = other.ui WHERE own.ui = %s ORDER BY 1, length(other.tree_number), name""",
        [found["ui"]],
    )
    years = dict(
        index.sql(
            "SELECT year, count(*) FROM medline.documents_under(%s) JOIN medline.document USING (pmid) GROUP BY 1",
            [found["ui"]],
        )
    )
    latest = f"""SELECT {_LISTED} FROM (SELECT pmid FROM medline.documents_under(%s, major_only => true) ORDER BY 1 DESC LIMIT 5) d
                 JOIN medline.document USING (pmid) ORDER BY pmid DESC"""
    return _page(
        request,
        "heading",
        heading=found,
        family=family,
        total=sum(years.values()),
        years={year: count for year, count in years.items() if year},
        phrases=index.phrases.distinctive(found["ui"], 16) if _has_phrases(index) else [],
        documents=records(index, latest, [found["ui"]]),
    )


@router.get("/review")
def review_queue(request: Request, index: Reader) -> Response:
    return _page(request, "review", queue=review.queue(index.database, 10))


def _has_phrases(index: Index) -> bool:
    return bool(index.sql("SELECT FROM medline.phrase_build WHERE NOT scores_only"))
