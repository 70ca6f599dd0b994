"""Our own routes, for what Annif's API lacks."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from indexer.api import Text
from indexer.catalogue import review
from indexer.headings.settings import Method
from indexer.parallel import cancellation
from indexer.web.common import AUTHORISED, Limit, Pmid, Reader, Storable, records, whole_answer

router = APIRouter(prefix="/v1", tags=["medline-indexer"])


class Work(BaseModel):
    title: Storable | None = None
    abstract: Storable | None = None
    journal: Storable | None = None
    year: int | None = Field(None, ge=1000, le=3000)


class Content(BaseModel):
    text: Storable


class Decision(BaseModel):
    catalogue: Storable
    record_id: Storable
    ui: Storable
    accepted: bool | None = Field(description="null takes a decision back")
    qualifiers: list[Storable] = Field([], max_length=100)
    major: bool | None = None
    added: bool = Field(False, description="The cataloguer chose the heading, and no machine")
    replaces: datetime | None = Field(
        None,
        description="If given, the `decided_at` that the reviewer saw, or null for no decision. Any other gives 409.",
    )


@router.get("/health")
def health(index: Reader) -> dict[str, Any]:
    """503 if the database does not answer."""
    return {"status": "ok", "model": index.sql("SELECT max(id) FROM medline.model")[0][0]}


@router.post("/explain")
def explain(work: Work, index: Reader) -> dict[str, Any]:
    """Headings with their evidence and subheadings, supplementary concepts, and publication types if the model knows any."""
    return whole_answer(index, Text(**work.model_dump())).as_json()


@router.get("/documents/{pmid}/similar")
def similar_to_stored(pmid: Pmid, index: Reader, limit: Limit = 20) -> list[dict[str, Any]]:
    return [found._asdict() for found in index.similar(pmid, limit)]


@router.post("/similar")
def similar_to_text(content: Content, index: Reader, limit: Limit = 20) -> list[dict[str, Any]]:
    return [found._asdict() for found in index.similar(content.text, limit)]


@router.get("/phrases")
def phrases(
    index: Reader, new: bool = False, method: Method = Method.RANKED, limit: Limit = 100
) -> list[dict[str, Any]]:
    return [phrase._asdict() for phrase in index.phrases.ranking(method, new=new, limit=limit)]


@router.get("/phrases/documents")
def phrase_documents(phrase: Storable, index: Reader, limit: Limit = 100) -> list[dict[str, Any]]:
    return records(
        index, "SELECT pmid FROM medline.documents_with_phrase(%s) ORDER BY 1 DESC LIMIT %s", [phrase, limit]
    )


@router.post("/mark")
def mark(content: Content, index: Reader, method: Method = Method.RANKED) -> dict[str, Any]:
    [marked] = index.phrases.mark([content.text], method)
    return {"text": marked.text, "marks": [found._asdict() for found in marked.marks], "html": marked.html()}


@router.get("/review")
def pending(index: Reader, limit: Annotated[int, Query(ge=0, le=50)] = 10) -> list[dict[str, Any]]:
    """The next records with undecided suggestions."""
    return review.queue(index.database, limit)


@router.post("/decisions", status_code=204, dependencies=[AUTHORISED])
def decide(decision: Decision, index: Reader) -> None:
    # It is stored even if the reviewer has already left the page.
    with cancellation.within(cancellation.PROCESS), index.database.transaction() as connection:
        connection.execute("SET TRANSACTION READ WRITE")
        heading = decision.catalogue, decision.record_id, decision.ui
        if "replaces" in decision.model_fields_set:
            connection.execute("CALL medline._require_unchanged(%s, %s, %s, %s)", [*heading, decision.replaces])
        field = decision.accepted, decision.qualifiers, decision.major, decision.added
        connection.execute("CALL medline.decide(%s, %s, %s, %s, %s, %s, %s)", [*heading, *field])
