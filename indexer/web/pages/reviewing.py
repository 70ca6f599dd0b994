"""The page on which a cataloguer goes through a catalogue's suggestions."""

from collections import Counter
from enum import StrEnum
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from indexer import parallel
from indexer.api import Index
from indexer.catalogue import stored
from indexer.catalogue.enrich import fields_to_write
from indexer.catalogue.settings import Enriching
from indexer.formats.marc import mnemonic
from indexer.formats.marc.headings import fields_for
from indexer.web.common import Reader, Storable
from indexer.web.pages.rendering import editable, page

router = APIRouter()
_RECORDS = 10  # on a page
_STATES = "SELECT state, count(*) FROM medline._review_state WHERE catalogue = %s GROUP BY 1"


class View(StrEnum):
    LEFT = "left"
    DECIDED = "decided"
    NOTHING = "nothing"
    INDEXED = "indexed"

    @property
    def states(self) -> list[str]:
        """Records that have not been examined may turn out to belong to either of two views."""
        return {"left": ["pending", "unexamined"], "nothing": ["nothing", "unexamined"]}.get(self, [self.value])


@router.get("/review")
def review(
    request: Request, index: Reader, catalogue: Storable = "", view: View = View.LEFT, after: Storable = ""
) -> Response:
    catalogues = stored.names(index.database)
    if catalogue and catalogue not in catalogues:
        raise HTTPException(404, f'there is no catalogue "{catalogue}"')
    catalogue = catalogue or next(iter(catalogues), "")
    next_ids = "SELECT medline._records_in(%s, %s, %s, %s)"
    states, ids = parallel.in_threads(
        lambda fetch: fetch(),
        [
            partial(index.sql, _STATES, [catalogue]),
            partial(index.sql, next_ids, [catalogue, view.states, after, _RECORDS + 1]),
        ],
    )
    shown = list(
        parallel.in_threads(partial(_record, index, catalogue), [record_id for (record_id,) in ids[:_RECORDS]])
    )
    response = page(
        request,
        "review",
        catalogues=catalogues,
        catalogue=catalogue,
        view=view,
        counts=Counter(dict(states)),
        records=[record for record in shown if view is not View.NOTHING or record["reason"]],
        is_first=not after,
        next_after=shown[-1]["record_id"] if ids[_RECORDS:] else None,
    )
    response.headers["Cache-Control"] = "no-store"  # or Back would show decided headings as undecided
    return response


@router.get("/review/record")
def record(request: Request, index: Reader, catalogue: Storable, record_id: Storable) -> Response:
    return page(request, "parts/record", record=_record(index, catalogue, record_id))


def _record(index: Index, catalogue: str, record_id: str) -> dict[str, Any]:
    [[found]] = index.sql("SELECT medline._shown_record(%s, %s)", [catalogue, record_id])
    written = mnemonic.lines_of(fields_for(fields_to_write(found["accepted"], Enriching())))
    return found | {"headings": editable(index, found["headings"]), "written": written}
