"""Pages for people, rendered on the server."""

from fastapi import APIRouter

from indexer.web.pages import browsing, reviewing, searching, suggesting

router = APIRouter(include_in_schema=False)
for module in suggesting, reviewing, searching, browsing:
    router.include_router(module.router)
