"""The words that stand for one another in MeSH's names."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    code = sa.Text(collation="C")
    op.create_table(
        "_word_swap",
        sa.Column("build_id", sa.Integer, nullable=False, comment="The build."),
        sa.Column("word", code, nullable=False, comment="A stem."),
        sa.Column("other", code, nullable=False, comment="The stem that takes its place."),
        sa.Column("descriptors", sa.Integer, nullable=False, comment="How many have two names that differ only so."),
        schema="medline",
        comment="The words that stand for one another in MeSH's names, as renal does for kidney.",
        postgresql_partition_by="LIST (build_id)",
    )
