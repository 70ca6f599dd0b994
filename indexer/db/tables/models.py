"""Trained models. Each has its own partitions, which are attached before one row is switched to it."""

from typing import Any

from pgvector.sqlalchemy import HALFVEC, VECTOR
from sqlalchemy import BigInteger, Boolean, CheckConstraint, Column, DateTime, Identity, Integer, SmallInteger, text
from sqlalchemy.dialects.postgresql import JSONB

from indexer.db.tables.base import Code, key, optional, required, table
from indexer.db.tables.citations import PMID


def part(name: str, comment: str, *columns: Any, by: str = "LIST (model_id)") -> None:
    table(name, comment, required("model_id", Integer, "The model."), *columns, postgresql_partition_by=by)


table(
    "_model",
    "Models: the current one, the one before it, and any being trained.",
    Column("id", Integer, Identity(), primary_key=True, comment="Number of the model."),
    required("settings", JSONB, "The options that it was trained with."),
    required("documents", Integer, "How many citations it was trained on."),
    required("dimensions", SmallInteger, "Dimensions of its LSA space."),
    required("shards", SmallInteger, "Partitions that hold the vectors of citations outside its pool."),
    optional("trained_at", DateTime(timezone=True), "When it became current."),
)

table(
    "_current_model",
    "The model that answers queries.",
    key("only_row", Boolean, "Keeps the table to one row."),
    required("model_id", Integer, "The model."),
    CheckConstraint(text("only_row"), name="_current_model_only_row"),
)

part(
    "_held_out",
    "Indexed citations that a model never learns from.",
    required("pmid", BigInteger, PMID),
)

part(
    "_lsa_term",
    "Words in the LSA space.",
    required("term", Code, "The stemmed word."),
    required("embedding", VECTOR(), "Its vector, already multiplied by its IDF."),
)

part(
    "_document_vector",
    "Citations in the LSA space.",
    required("shard", SmallInteger, "0 for the pool of neighbours that vote on headings; the rest is spread by PMID."),
    required("pmid", BigInteger, PMID),
    required("embedding", HALFVEC(), "The citation's vector, of length 1."),
    by="RANGE (model_id, shard)",
)

part(
    "_label",
    "The descriptors that a model can suggest.",
    required("ui", Code, "Unique identifier of the MeSH descriptor."),
    required("documents", Integer, "Training citations that carry it."),
)
