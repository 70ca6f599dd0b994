"""The routes of searching. A strategy may be too long for an address, so each GET has a POST beside it."""

from itertools import chain, islice
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from indexer.parallel import batched
from indexer.search.hits import Hits
from indexer.search.settings import Export
from indexer.web.common import AUTHORISED, Reader, Storable

router = APIRouter(prefix="/v1/search", tags=["search"])
_MEDIA_TYPES = {
    Export.PMID: "text/plain",
    Export.CSV: "text/csv",
    Export.JSON: "application/json",
    Export.JSONL: "application/jsonl",
    Export.RIS: "application/x-research-info-systems",
    Export.NBIB: "application/nbib",
}
_PIECES_SENT = 500  # at a time; each sending costs a change of threads


class Asked(BaseModel, extra="forbid"):
    query: Storable
    suggested: bool = False


class Best(Asked):
    limit: int = Field(20, ge=0, le=1000)


class Exported(Asked):
    format: Export = Export.PMID


class Seeded(Asked):
    seeds: list[Annotated[int, Field(ge=0, lt=10**15)]] = Field(max_length=1000)


@router.post("")
def search(asked: Best, index: Reader) -> dict[str, Any]:
    """The number of hits, the best of them, and how each line was understood."""
    found = index.search(asked.query, asked.suggested)
    counts = found.count_lines()
    return {
        "count": counts[-1].hits,
        "lines": [line._asdict() | {"hits": count.hits} for line, count in zip(found.explain(), counts, strict=True)],
        "hits": list(found.hits(asked.limit).rows()),
    }


@router.get("")
def search_by_address(asked: Annotated[Best, Query()], index: Reader) -> dict[str, Any]:
    return search(asked, index)


@router.post("/export", response_class=StreamingResponse)
def export(asked: Exported, index: Reader) -> StreamingResponse:
    """All the hits."""
    return download(index.search(asked.query, asked.suggested).hits(), asked.format)


def download(hits: Hits, layout: Export) -> StreamingResponse:
    chunks = map("".join, batched(hits.exported(layout), _PIECES_SENT))
    first = list(islice(chunks, 1))  # while an error can still be the answer
    extension = "txt" if layout is Export.PMID else layout
    return StreamingResponse(
        chain(first, chunks),
        media_type=f"{_MEDIA_TYPES[layout]}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="hits.{extension}"'},
    )


@router.get("/export", response_class=StreamingResponse)
def export_by_address(asked: Annotated[Exported, Query()], index: Reader) -> StreamingResponse:
    return export(asked, index)


@router.post("/seeds")
def seeds(asked: Seeded, index: Reader) -> dict[str, Any]:
    """Which of some known citations the search misses and where, and terms that they share and it lacks."""
    found = index.search(asked.query, asked.suggested)
    return {
        "seeds": [seed._asdict() for seed in found.check_seeds(asked.seeds)],
        "proposals": [term._asdict() for term in found.propose_terms(asked.seeds)],
    }


@router.post("/saved/{name}", dependencies=[AUTHORISED])
def new_hits(name: Storable, index: Reader, asked: Asked | None = None) -> list[dict[str, Any]]:
    """The hits that a saved search has not yet reported. The first request gives the search."""
    with index.new_hits(name, index.search(asked.query, asked.suggested) if asked else None) as hits:
        return [{"pmid": hit.pmid, "suggested": hit.suggested} for hit in hits]


@router.delete("/saved/{name}", status_code=204, dependencies=[AUTHORISED])
def forget(name: Storable, index: Reader) -> None:
    index.forget_search(name)
