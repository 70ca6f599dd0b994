"""Names to MeSH descriptors, by version 0.2 of the Reconciliation Service API, which OpenRefine speaks."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Request
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from indexer.identifiers import MESH_URI
from indexer.web.common import Reader, Storable, records

router = APIRouter(prefix="/reconcile", tags=["Reconciliation"])
BATCH = 50
_TYPE = {"id": "TopicalDescriptor", "name": "MeSH descriptor"}
_CANDIDATES = """
    SELECT ui AS id, name, round(100 * score) AS score, score = 1 AS match,
           CASE WHEN local THEN concat('Found by the local name "', term, '", which is not in MeSH') ELSE '' END AS description
    FROM medline.find_descriptors(%s, %s)"""


class Query(BaseModel):
    query: Storable = ""
    limit: int = Field(5, ge=0, le=100)


_QUERIES = TypeAdapter(dict[Storable, Query])


@router.get("")
def manifest(request: Request, index: Reader, queries: str | None = None) -> dict[str, Any]:
    """What the service offers; or, with `queries`, their results."""
    if queries is not None:
        return reconcile(queries, index)
    return {
        "versions": ["0.2"],
        "name": "MeSH descriptors",
        "identifierSpace": MESH_URI,
        "schemaSpace": MESH_URI + "vocab#",
        "defaultTypes": [_TYPE],
        "batchSize": BATCH,
        "view": {"url": f"{request.base_url}heading/{{{{id}}}}"},
        "suggest": {"entity": {"service_url": f"{request.base_url}reconcile", "service_path": "/suggest"}},
    }


@router.post("")
def reconcile(queries: Annotated[str, Form()], index: Reader) -> dict[str, Any]:
    try:
        batch = _QUERIES.validate_json(queries)
    except ValidationError:
        raise HTTPException(400, 'queries must be JSON such as {"q0": {"query": "asthma"}}') from None
    if len(batch) > BATCH:
        raise HTTPException(413, f"a batch may hold {BATCH} queries")
    return {
        key: {"result": [row | {"type": [_TYPE]} for row in records(index, _CANDIDATES, [q.query, q.limit])]}
        for key, q in batch.items()
    }


@router.get("/suggest")
def suggest(index: Reader, prefix: Storable = "") -> dict[str, Any]:
    """Descriptors for what is being typed."""
    return {"result": records(index, "SELECT ui AS id, name FROM medline._completions(%s, 10)", [prefix])}
