"""What subheadings and explanations need of a model, and the kind of each name."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0004"
down_revision = "0003"

CODE = sa.Text(collation="C")
# They are derived, and the upgrade fills them as it rebuilds the names and the model.
COLUMNS = [
    ("_name", "kind", CODE, "descriptor or concept."),
    ("_example", "qualifiers", ARRAY(CODE), "Its qualifiers. NULL if it has no major topic, and so has lost them too."),
    (
        "_example",
        "pairs",
        ARRAY(CODE),
        "Each descriptor with each of its qualifiers, as D000001/Q000001. NULL likewise.",
    ),
    (
        "_label",
        "key_terms",
        ARRAY(sa.BigInteger),
        "Hashes of the words and pairs that speak most for it, the strongest first.",
    ),
]
# The private types belong to the scripts from here on, which make them anew.
DISOWN_TYPES = """
    INSERT INTO medline._made
    SELECT 'type', 'medline.' || unnest('{_mention,_neighbour,_reading,_encoding,_perceptron}'::text[]), 'migration 0001'
    ON CONFLICT (kind, identity) DO UPDATE SET fingerprint = excluded.fingerprint"""


def upgrade() -> None:
    for table, name, kind, comment in COLUMNS:
        op.add_column(table, sa.Column(name, kind, comment=comment), schema="medline")
    op.execute(DISOWN_TYPES)
