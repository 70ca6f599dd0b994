"""What the pages share: their templates, their lists, and their errors."""

import calendar
import math
import re
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from fastapi import Request, Response
from jinja2 import Environment, FileSystemLoader
from pydantic import Field
from starlette.templating import Jinja2Templates

from indexer.api import Index
from indexer.web.common import records
from indexer.web.guard import MAX_UPLOAD_BYTES
from indexer.wording import counted

PAGE_SIZE = 25
PageNumber = Annotated[int, Field(ge=1, le=10**7)]
DID_YOU_MEAN = re.compile(r'did you mean "(.+?)"\?')
_NUMBERED_MONTH = re.compile(r"(?<=^\d{4} )(1[0-2]|0?[1-9])\b")
_ZERO_BEFORE_DAY = re.compile(r"(?<= )0(?=\d$)")


class Paging(NamedTuple):
    page: int
    total: int

    @property
    def skipped(self) -> int:
        return (self.page - 1) * PAGE_SIZE

    @property
    def last(self) -> int:
        return max(math.ceil(self.total / PAGE_SIZE), 1)

    @property
    def status(self) -> int:
        return HTTPStatus.OK if self.page <= self.last else HTTPStatus.NOT_FOUND


def _readable_date(written: str | None) -> str:
    """Some journals number their months, as in 2021 05 20."""
    named = _NUMBERED_MONTH.sub(lambda month: calendar.month_abbr[int(month[0])], written or "")
    return _ZERO_BEFORE_DAY.sub("", named)


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters |= {
    "date": _readable_date,
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "counted": counted,
    "sentence": lambda text: text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else "."),
}
_environment.globals["most_upload_bytes"] = MAX_UPLOAD_BYTES
_templates = Jinja2Templates(env=_environment)


def page(request: Request, name: str, status: int = HTTPStatus.OK, **context: Any) -> Response:
    return _templates.TemplateResponse(request, f"{name}.html", context, status)


def error(request: Request, status: int, detail: str, is_bad_address: bool) -> Response:
    if is_bad_address or detail == HTTPStatus.NOT_FOUND.phrase:
        status, detail = HTTPStatus.NOT_FOUND, "there is no page at this address; part of it may be mistyped or missing"
    meant = DID_YOU_MEAN.search(detail)
    detail = detail[: meant.start()].rstrip("; ") if meant else detail
    return page(request, "error", status, title=HTTPStatus(status).phrase, detail=detail, meant=meant and meant[1])


def listed(index: Index, pmids: Iterable[int]) -> list[dict[str, Any]]:
    return records(index, "SELECT * FROM medline._listed_citations(%s::bigint[])", [list(pmids)])


def editable(index: Index, headings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each heading with its scope note, and the subheadings that can be ticked for it."""
    facts = {
        row["ui"]: row for row in records(index, "SELECT * FROM medline._editable(%s)", [[h["ui"] for h in headings]])
    }
    return [h | facts[h["ui"]] | {"allowed": sorted({*facts[h["ui"]]["allowed"], *h["qualifiers"]})} for h in headings]
