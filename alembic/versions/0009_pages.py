"""What the pages need to answer quickly: how far a review has come, and citations in the order of their years."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

REVIEWED = "Whether it has decisions, and none of its stored suggestions lacks one."
MARK_REVIEWED = """
    UPDATE medline._record SET reviewed = true
    WHERE (catalogue, record_id, title) IN (SELECT catalogue, record_id, title FROM medline._decision)"""


def upgrade() -> None:
    op.add_column(
        "_record",
        sa.Column("reviewed", sa.Boolean, nullable=False, server_default="false", comment=REVIEWED),
        schema="medline",
    )
    op.execute(MARK_REVIEWED)
    op.create_index(
        "_record_order", "_record", ["catalogue", sa.text("length(record_id)"), "record_id"], schema="medline"
    )
    op.drop_index("_citation_year", schema="medline")
    op.create_index("_citation_year", "_citation", ["year", "pmid"], schema="medline")
