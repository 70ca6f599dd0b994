"""The pages of a citation, a heading and a phrase."""

from collections import Counter
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, HTTPException, Query, Request, Response
from markupsafe import Markup

from indexer import parallel
from indexer.api import Index
from indexer.web.common import Pmid, Reader, Storable, records
from indexer.web.pages.rendering import PAGE_SIZE, PageNumber, Paging, listed, page

router = APIRouter()
_SIMILAR, _PHRASES = 6, 16  # how many are shown
_MOST_BARS = 16
_SECTIONS = """
    SELECT CASE WHEN upper(label) NOT IN ('UNLABELLED', 'UNLABELED', 'UNASSIGNED') THEN label END, medline._clean(text)
    FROM medline.abstract_section WHERE pmid = %s ORDER BY position"""
_SUGGESTED = """
    SELECT ui, name, major, score FROM medline.suggestion JOIN medline.descriptor USING (ui) WHERE pmid = %s ORDER BY score DESC"""
_SUGGESTED_TYPES = "SELECT name, score FROM medline.publication_type_suggestion WHERE pmid = %s ORDER BY score DESC"


class Bar(NamedTuple):
    since: int
    until: int
    citations: int


@router.get("/citation/{pmid}")
def citation(request: Request, pmid: Pmid, index: Reader) -> Response:
    if not (found := listed(index, [pmid])):
        raise HTTPException(404, f"no stored citation has the PMID {pmid}")
    [[whole]] = index.sql("SELECT medline._exported(%s)", [pmid])
    sections = index.sql(_SECTIONS, [pmid])
    parts = [found[0]["title"] or "No title", *(text for _, text in sections)]
    if _has_phrases(index):
        parts = [Markup(marked.html("/phrase/{}")) for marked in index.phrases.mark(parts)]
    similar = index.similar(pmid, _SIMILAR) if index.sql("SELECT FROM medline.model") else []
    return page(
        request,
        "citation",
        document=whole | found[0],
        title=parts[0],
        sections=[(label, part) for (label, _), part in zip(sections, parts[1:], strict=True)],
        suggested=records(index, _SUGGESTED, [pmid]),
        suggested_types=records(index, _SUGGESTED_TYPES, [pmid]),
        similar=listed(index, (neighbour.pmid for neighbour in similar)),
    )


@router.get("/phrase/{phrase:path}")
def phrase(
    request: Request, phrase: Storable, index: Reader, number: Annotated[PageNumber, Query(alias="page")] = 1
) -> Response:
    [[total, pmids]] = index.sql(
        "SELECT * FROM medline._page_with_phrase(%s, %s, %s)", [phrase, (number - 1) * PAGE_SIZE, PAGE_SIZE]
    )
    paging = Paging(number, total)
    return page(request, "phrase", paging.status, phrase=phrase, documents=listed(index, pmids), paging=paging)


@router.get("/heading/{name:path}")
def heading(request: Request, name: Storable, index: Reader) -> Response:
    [found] = records(index, "SELECT * FROM medline.descriptor WHERE ui = (SELECT medline._descriptor_ui(%s))", [name])
    queries = "SELECT * FROM medline._heading_survey(%s)", "SELECT * FROM medline._tree_around(%s)"
    [survey], family = parallel.in_threads(lambda query: records(index, query, [found["ui"]]), queries)
    years = survey["years"]
    return page(
        request,
        "heading",
        heading=found,
        family=family,
        query=survey["query"],
        total=sum(year["citations"] for year in years),
        suggested=sum(year["suggested"] for year in years),
        undated=sum(year["citations"] for year in years if not year["year"]),
        bars=_bars([year for year in years if year["year"]]),
        phrases=index.phrases.distinctive(survey["sample"], _PHRASES) if _has_phrases(index) else [],
        documents=listed(index, survey["latest"]),
    )


def _bars(years: list[dict[str, Any]]) -> list[Bar]:
    """A bar for each year, or for each span of years if that would make too many."""
    if not years:
        return []
    first, last = min(year["year"] for year in years), max(year["year"] for year in years)
    span = next((span for span in (1, 2, 5, 10, 20) if last // span - first // span < _MOST_BARS), 100)
    citations = Counter[int]()
    for year in years:
        citations[year["year"] // span * span] += year["citations"]
    return [
        Bar(start, min(start + span - 1, last), citations[start])
        for start in range(first // span * span, last + 1, span)
    ]


def _has_phrases(index: Index) -> bool:
    return bool(index.sql("SELECT FROM medline.phrase_build WHERE NOT scores_only"))
