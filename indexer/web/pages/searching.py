"""The page of a search: its hits, and how it was understood."""

import re
from functools import partial
from http import HTTPStatus
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel

from indexer.api import Index
from indexer.errors import DatabaseError, InputError
from indexer.search.hits import Hits
from indexer.search.searching import Search
from indexer.search.settings import Export
from indexer.web.common import Reader, Storable, records
from indexer.web.pages.rendering import DID_YOU_MEAN, PAGE_SIZE, PageNumber, Paging, listed, page
from indexer.web.search import download

router = APIRouter()
TYPES = (
    "Case Reports",
    "Clinical Trial",
    "Guideline",
    "Meta-Analysis",
    "Randomized Controlled Trial",
    "Review",
    "Systematic Review",
)
_ALL_RANKED = 2**31 - 1  # without a limit, many hits are not ranked
_PLACE = re.compile(r"\((?:line (\d+))?(?:, )?(?:character (\d+))?\)(?<!\(\))")
_PLAIN_WORDS = re.compile(r"[^][()#*\n]{3,80}")  # which may be meant for a heading
_HEADING_NAMED = "SELECT ui, name FROM medline.descriptor WHERE ui = (SELECT medline._descriptor_named(%s))"
_OF_THE_QUERY = "22", "54", "P0002", "55000"  # SQLSTATEs: bad, too large, naming nothing, or needing a model


class Asked(BaseModel):
    q: Storable = ""
    since: Storable = ""
    until: Storable = ""
    type: Storable = ""
    suggested: bool = False
    sort: Literal["best", "newest", "oldest"] = "best"
    page: PageNumber = 1
    export: Export | None = None

    def filters(self) -> list[str]:
        if not all(re.fullmatch(r"([12]\d{3})?", year) for year in (self.since, self.until)):
            raise InputError("a year has four digits, as in 2020")
        if self.since and self.until and self.since > self.until:
            raise InputError("the first year is later than the last")
        years = [f"{self.since or 1000}:{self.until or 3000}[dp]"] if self.since or self.until else []
        return years + ([f'"{self.type}"[pt]'] if self.type else [])


class Fault(NamedTuple):
    """What is wrong with a search, and its line cut before and after the place."""

    message: str
    excerpt: tuple[str, str, str] | None = None
    meant: str | None = None
    mended: str | None = None


@router.get("/search")
def search(request: Request, index: Reader, asked: Annotated[Asked, Query()]) -> Response:
    search_page = partial(page, request, "search", asked=asked, types=TYPES)
    if not asked.q.strip():
        return search_page()
    try:
        if asked.export:
            return download(_sorted_hits(index, asked), asked.export)
        results = _results(index, asked)
        return search_page(results["paging"].status, **results)
    except DatabaseError as error:
        if not (error.sqlstate or "").startswith(_OF_THE_QUERY):
            raise
        fault = _fault(index, asked.q, str(error))
    except InputError as error:
        fault = Fault(str(error))
    return search_page(HTTPStatus.BAD_REQUEST, fault=fault)


@router.post("/search")
def long_search(request: Request, index: Reader, asked: Annotated[Asked, Form()]) -> Response:
    """A strategy may be too long for an address."""
    return search(request, index, asked)


def _search(index: Index, asked: Asked) -> Search:
    # As in a file, each line is a query of its own.
    [[query]] = index.sql("SELECT medline._labelled(%s)", [asked.q]) if "\n" in asked.q.strip() else [[asked.q]]
    whole = index.search(query, asked.suggested)
    return whole.narrowed(" AND ".join(filters)) if (filters := asked.filters()) else whole


def _sorted_hits(index: Index, asked: Asked) -> Hits:
    search = _search(index, asked)
    return search.hits(_ALL_RANKED) if asked.sort == "best" else search.hits_by_year(asked.sort == "newest")


def _results(index: Index, asked: Asked) -> dict[str, Any]:
    search = _search(index, asked)
    [[total, pmids, by_suggestion]] = index.sql(
        "SELECT * FROM medline._page_of_hits(%s, %s, %s, %s, %s)",
        [search.query, asked.suggested, asked.sort, (asked.page - 1) * PAGE_SIZE, PAGE_SIZE],
    )
    # Similar names are slow to find for a common word, so they are offered only when there are no hits.
    named = _HEADING_NAMED if total else "SELECT * FROM medline.find_descriptors(%s, 5)"
    return {
        "paging": Paging(asked.page, total),
        "documents": [found | {"by_suggestion": found["pmid"] in by_suggestion} for found in listed(index, pmids)],
        "query": search.query,
        "lines": search.explain(),
        "headings": records(index, named, [asked.q]) if _PLAIN_WORDS.fullmatch(asked.q) else [],
    }


def _fault(index: Index, query: str, message: str) -> Fault:
    excerpt, meant = None, DID_YOU_MEAN.search(message)
    if place := _PLACE.search(message):
        lines = dict(index.sql("SELECT * FROM medline._strategy_lines(%s)", [query])) if place[1] else {}
        line = lines.get(int(place[1]), "") if place[1] else query
        start = int(place[2] or 1) - 1
        faulty = re.match(r"\S*" if place[2] else ".*", line[start:])
        end = start + (faulty.end() if faulty else 0)
        excerpt = line[:start], line[start:end], line[end:]
    if meant and (misspelt := re.search(r'"(.+?)"', message)) and misspelt[1] in query:
        return Fault(
            DID_YOU_MEAN.sub("", message).rstrip("; "), excerpt, meant[1], query.replace(misspelt[1], meant[1])
        )
    return Fault(message, excerpt)
