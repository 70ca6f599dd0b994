"""What a model has learned from, and publication types."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import SPARSEVEC
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0005"
down_revision = "0004"

CODE = sa.Text(collation="C")
PMID = "PubMed identifier of the citation."
SUGGESTED_TYPE = """
    CREATE TYPE medline.suggested_publication_type AS (ui text, name text, score real);
    COMMENT ON TYPE medline.suggested_publication_type IS 'A publication type and its probability. The UI is NULL if MeSH was not loaded.';
    COMMENT ON COLUMN medline._network.name IS 'heading, title (for texts that are only a title), major, qualifier or publication type.'"""


def required(name: str, kind: Any, comment: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, comment=comment, **options)


def part_of_model(name: str, comment: str, *columns: sa.Column[Any]) -> None:
    model = required("model_id", sa.Integer, "The model.")
    op.create_table(name, model, *columns, schema="medline", comment=comment, postgresql_partition_by="LIST (model_id)")


def upgrade() -> None:
    comment = "What it learned from, how it measured, and the file that it was imported from."
    op.add_column("_model", sa.Column("provenance", JSONB, comment=comment), schema="medline")
    op.execute(SUGGESTED_TYPE)
    part_of_model(
        "_learned",
        "The citations that a model has learned from, and is therefore never measured on.",
        required("pmid", sa.BigInteger, PMID),
    )
    part_of_model(
        "_publication_type",
        "What a model has learned of each publication type.",
        required("name", CODE, "Its name, as citations give it."),
        sa.Column("ui", CODE, comment="Unique identifier in MeSH, if that was loaded."),
        required("words", ARRAY(CODE), "The stemmed words of its name."),
        required("documents", sa.Integer, "Training citations that have it."),
        required("share", sa.REAL, "Their share of the citations that could have it."),
        required("bias", sa.REAL, "Its classifier's score for an empty text."),
        required("weights", SPARSEVEC(), "Its classifier's weights."),
    )
    op.create_table(
        "_type_suggestion",
        required("pmid", sa.BigInteger, PMID, primary_key=True, autoincrement=False),
        required("score", sa.REAL, "Probability that NLM would give the type."),
        required("model_id", sa.Integer, "The model that suggested it."),
        required("name", sa.Text, "Name of the publication type.", primary_key=True),
        sa.Index("_type_suggestion_name", "name"),
        schema="medline",
        comment="Publication types suggested for the citations that NLM has not indexed.",
    )
