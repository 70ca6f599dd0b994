"""More that the ranker knows of names, terms, labels and neighbours."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0004"
down_revision = "0003"

CODE = sa.Text(collation="C")
# They are derived, and the upgrade fills them as it rebuilds the names and the model.
COLUMNS = [
    ("_name", "kind", CODE, "descriptor or concept."),
    (
        "_name",
        "is_word",
        sa.Boolean,
        "Whether the name is one ordinary word, which an acronym in a text must not match.",
    ),
    ("_term", "cues", ARRAY(CODE), "The three descriptors that it speaks most for, if it speaks much for any."),
    (
        "_term",
        "cue_strengths",
        ARRAY(sa.REAL),
        "How much: the term's weight, times its weight in each one's classifier.",
    ),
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
ASSESSMENT = """
    CREATE TYPE medline.text_assessment AS (note text, biomedical real);
    COMMENT ON TYPE medline.text_assessment IS 'Why a text or a part of it is not read, and how biomedical the rest is, from 0 to 1.'"""


def upgrade() -> None:
    for table, name, kind, comment in COLUMNS:
        op.add_column(table, sa.Column(name, kind, comment=comment), schema="medline")
    op.drop_column("_label", "tree_numbers", schema="medline")
    op.execute("COMMENT ON COLUMN medline._name.related IS 'The descriptors that a concept maps to.'")
    op.execute("COMMENT ON COLUMN medline._label.centre IS 'Its vector in the space of topics.'")
    op.execute(ASSESSMENT)
    op.create_table(
        "_name_set",
        sa.Column("rarest", sa.BigInteger, nullable=False, comment="Hash of the word that the fewest names have."),
        sa.Column("second", sa.BigInteger, nullable=False, comment="Hash of the next rarest."),
        sa.Column("third", sa.BigInteger, comment="Hash of a third word."),
        sa.Column("fourth", sa.BigInteger, comment="Hash of a fourth word."),
        sa.Column("ui", CODE, nullable=False, comment="What they name."),
        sa.Index("_name_set_rarest", "rarest", postgresql_include=["second", "third", "fourth", "ui"]),
        schema="medline",
        comment="The names of descriptors as sets of two to four words, for finding them apart or in another order.",
    )
    op.execute(DISOWN_TYPES)
