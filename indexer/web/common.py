"""What the routes share."""

import secrets
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from psycopg.abc import Params, QueryNoTemplate
from psycopg.rows import dict_row
from pydantic import AfterValidator

from indexer.api import Index, Text
from indexer.formats.json_records import text_of
from indexer.headings.serving.suggest import Suggestions


async def _reader(request: Request) -> Index:
    return request.app.state.reader


def _authorised(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
) -> None:
    if not given or not secrets.compare_digest(given.credentials.encode(), request.app.state.token.encode()):
        raise HTTPException(401, "this needs the token that `indexer serve` shows", {"WWW-Authenticate": "Bearer"})


AUTHORISED = Depends(_authorised)
Reader = Annotated[Index, Depends(_reader)]
Storable = Annotated[str, AfterValidator(lambda text: text_of(text) or "")]
Pmid = Annotated[int, Path(ge=0, lt=10**15)]
Limit = Annotated[int, Query(ge=0, le=1000)]


def records(index: Index, query: QueryNoTemplate, parameters: Params | None = None) -> list[dict[str, Any]]:
    with index.database.connection() as connection:
        return connection.cursor(row_factory=dict_row).execute(query, parameters).fetchall()


def whole_answer(index: Index, text: Text) -> Suggestions:
    """All that the model can say of a text."""
    [answer] = index.suggest_many([text], explain=True, subheadings=True, publication_types=index.model.knows_types())
    return answer
