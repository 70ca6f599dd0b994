"""All that a record says of a book or a holding, decisions on whole fields, and what is learned from a library."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import VECTOR

revision = "0008"
down_revision = "0007"

TEXTS, CODES = sa.ARRAY(sa.Text), sa.ARRAY(sa.Text(collation="C"))
RECORD_COLUMNS = [
    ("digest", sa.Uuid, "Hash of all that its catalogue says of it."),
    ("form", sa.Text, "article, book, fiction, music, map or object, if its catalogue says. A thesis is a book."),
    ("language", sa.Text, "Its language, as its catalogue writes it."),
    ("other_titles", TEXTS, "Its variant, uniform and translated titles."),
    ("series", TEXTS, "The series that it is part of."),
    ("subjects", TEXTS, "Its subjects other than MeSH, with -- before each subdivision."),
    ("class_numbers", TEXTS, "Its class numbers."),
    ("first_month", sa.SmallInteger, "First month of a serial's coverage."),
    ("last_month", sa.SmallInteger, "Last month of a serial's coverage."),
    ("embargo", sa.Text, "A serial's embargo or rolling window, as in KBART."),
    ("coverage_depth", sa.Text, "Whether a serial is held as full text, selected articles or abstracts."),
    ("reason", sa.Text, "Why it got no suggestions."),
]
# A decision on another work that had the same id stays beside the new one.
DECISION_KEY = """
    ALTER TABLE medline._decision ALTER decided_at DROP DEFAULT, DROP CONSTRAINT _decision_pkey,
        ADD PRIMARY KEY (record_id, catalogue, ui, decided_at)"""
JOURNAL_COVERAGE = """
    CREATE TYPE medline.journal_coverage AS (journal text, citations bigint, covered bigint);
    COMMENT ON TYPE medline.journal_coverage IS 'A journal, its citations on a subject, and how many of those a library holds.'"""


def key(name: str, kind: type[sa.types.TypeEngine], comment: str) -> sa.Column:
    return sa.Column(name, kind, primary_key=True, autoincrement=False, comment=comment)


def upgrade() -> None:
    for name, kind, comment in RECORD_COLUMNS:
        op.add_column("_record", sa.Column(name, kind, comment=comment), schema="medline")
    op.execute("UPDATE medline._record SET suggested_by = NULL, suggestions = NULL WHERE suggestions IS NOT NULL")
    for column in (
        sa.Column(
            "qualifiers",
            CODES,
            nullable=False,
            server_default="{}",
            comment="The subheadings that were accepted with it.",
        ),
        sa.Column("major", sa.Boolean, comment="Whether it was accepted as a major topic. NULL if that was not said."),
        sa.Column(
            "added",
            sa.Boolean,
            nullable=False,
            server_default="false",
            comment="Whether the cataloguer chose it, and no machine.",
        ),
    ):
        op.add_column("_decision", column, schema="medline")
    op.execute(DECISION_KEY)
    op.execute(JOURNAL_COVERAGE)
    op.create_table(
        "_medical_catalogue",
        key("catalogue", sa.Text, "Name of the catalogue."),
        schema="medline",
        comment="The catalogues whose records all count as biomedical.",
    )
    op.create_table(
        "_library",
        key("id", sa.Integer, "Its number."),
        sa.Column(
            "trained_at",
            sa.DateTime(timezone=True),
            nullable=False,
            server_default=sa.text("now()"),
            comment="When it was learned.",
        ),
        sa.Column("catalogues", TEXTS, comment="The catalogues that it was learned from."),
        sa.Column("records", sa.Integer, nullable=False, comment="The number of records that it was learned from."),
        sa.Column("works", sa.ARRAY(sa.BigInteger), comment="The _work_key of each that the weights were fitted on."),
        sa.Column("weights", VECTOR, comment="Of a candidate's features."),
        sa.Column("f_before", sa.REAL, comment="F on those records without it."),
        sa.Column("f_after", sa.REAL, comment="F with it, by cross-validation."),
        schema="medline",
        comment="What was learned from a library's own headings and decisions. A row without weights is a draft.",
    )
    op.create_table(
        "_precedent",
        key("library_id", sa.Integer, "The row of _library."),
        key(
            "key",
            sa.BigInteger,
            "Hash of a subject, class, series, word of the title, or heading that we would suggest.",
        ),
        key("work", sa.BigInteger, "The record's _work_key."),
        sa.Column("uis", CODES, nullable=False, comment="Its topics."),
        schema="medline",
        comment="The topics that a library gave its records, under each thing that a new record may have in common with them.",
    )
