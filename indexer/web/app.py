"""The service: its routes put together, and errors turned into answers."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles

from indexer import progress
from indexer.api import Index
from indexer.errors import DatabaseError, IndexerError
from indexer.parallel import cancellation
from indexer.web import annif, pages, reconcile, routes, search
from indexer.web.guard import MAX_UPLOAD_BYTES, OPENREFINE, Guard, Policy, problem
from indexer.web.pages import rendering

_STATUSES = {  # by SQLSTATE, or by its class
    "22": HTTPStatus.BAD_REQUEST,
    "27": HTTPStatus.CONFLICT,  # with another reviewer's decision
    "54": HTTPStatus.CONTENT_TOO_LARGE,
    "55000": HTTPStatus.SERVICE_UNAVAILABLE,  # there is no model yet, or there are no phrases
    "P0002": HTTPStatus.NOT_FOUND,
}


def create_app(url: str, token: str, policy: Policy | None = None, time_limit: float = 10) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with Index(url, reading_seconds=time_limit) as app.state.reader:
            yield

    # The usual pages of documentation load their scripts from another host.
    app = FastAPI(
        title="medline-indexer",
        version=version("medline-indexer"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        form_limits={"max_part_size": MAX_UPLOAD_BYTES},
    )
    app.state.token = token
    for module in annif, routes, search, reconcile, pages:
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in HTTPException, RequestValidationError, IndexerError:
        app.add_exception_handler(kind, _answer)
    policy = policy or Policy()
    # From the inside out. OpenRefine is let in only where the guard allows, and invited sites can read the guard's refusals too.
    _share_with(app, OPENREFINE)
    app.add_middleware(Guard, policy=policy)
    _share_with(app, policy.origins)
    return app


def _share_with(app: FastAPI, origins: Sequence[str]) -> None:
    if origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["Content-Type", "Authorization"]
        )


def _answer(request: Request, error: Exception) -> Response:
    status, detail = _explain(error)
    response = (
        rendering.error(request, status, detail, is_bad_address=isinstance(error, RequestValidationError))
        if "text/html" in request.headers.get("accept", "")
        else problem(status, detail)
    )
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 400, "; ".join(f"{found['loc'][-1]!a}: {found['msg']}" for found in error.errors()[:5])
        case DatabaseError(sqlstate=state):
            if status := _STATUSES.get(state or "") or _STATUSES.get((state or "")[:2]):
                return status, str(error)
            if not cancellation.current().cancelled:
                progress.log.warning(f"The database did not answer: {error}")  # the cause may name hosts and roles
            return 503, "the database is busy or out of reach, or the query took too long"
    return 400, str(error)
