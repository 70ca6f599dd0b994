"""Decisions on phrases, and what describing a new phrase needs."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

STATEMENTS = """
    CREATE TABLE medline._heading_share (
        build_id int NOT NULL, ui text COLLATE "C" NOT NULL, share real NOT NULL) PARTITION BY LIST (build_id);
    CREATE TABLE medline._phrase_decision (
        spelling text COLLATE "C" PRIMARY KEY, phrase text NOT NULL, ui text COLLATE "C", set_aside text,
        decided_by text NOT NULL, decided_at timestamptz NOT NULL);
    CREATE INDEX _phrase_decision_ui ON medline._phrase_decision (ui);
    CREATE INDEX _spelling_stubs ON medline._spelling USING gin (stubs) WITH (fastupdate = off);
    ALTER TABLE medline._build ADD latest_year int, ADD recent_share float8;

    ALTER TYPE medline.found_descriptor ADD ATTRIBUTE local boolean;
    COMMENT ON TYPE medline.found_descriptor IS
        'A descriptor, the name by which it was found, how well that matches, and whether that is a local name.';
    CREATE TYPE medline.described_phrase AS (
        phrase text, score real, documents int, examples bigint[], acronym text, first_year int, trend text,
        relation text, descriptor text, ui text, confidence real, sentence text, sentence_pmid bigint);
    COMMENT ON TYPE medline.described_phrase IS 'A phrase, how it is used, and the descriptor that is nearest to it.'"""
TABLE_COMMENTS = {
    "_heading_share": "How common each of NLM's headings is, by a sample of the indexed citations.",
    "_phrase_decision": "The phrases that a user has accepted as local names for descriptors, or has rejected.",
    "_word": "The words of Adams and Bedrick's LSA space.",
}
COLUMN_COMMENTS = {
    "_heading_share.build_id": "The build.",
    "_heading_share.ui": "Unique identifier of the MeSH descriptor.",
    "_heading_share.share": "Share of the citations that have it.",
    "_phrase_decision.spelling": "The phrase in lower-case ASCII, with US spellings and without punctuation.",
    "_phrase_decision.phrase": "The phrase as the user wrote it.",
    "_phrase_decision.ui": "The descriptor that it names. NULL if it was rejected.",
    "_phrase_decision.set_aside": "Why a later edition of MeSH has put the name out of use. NULL while it is in use.",
    "_phrase_decision.decided_by": "The database role that made the decision.",
    "_phrase_decision.decided_at": "When it was made.",
    "_build.latest_year": "The newest year of publication that at least one citation in a thousand reaches.",
    "_build.recent_share": "Of the abstracts of the last fifteen years, the share from the last five.",
    "_build.scores_only": "Whether it has only the counts and scores of Kim and Wilbur.",
    "_ngram.plain": "Whether it is free of stop words, as Kim and Wilbur's phrases are.",
    "_ngram_change.document_count": "Documents that contain it.",
    "_ngram_change.occurrence_count": "Its occurrences.",
    "_ngram_change.end_count": "Occurrences that end a segment.",
    "_ngram_change.cooccurrence_count": "Documents that hold both its first word and the rest, anywhere.",
}


def upgrade() -> None:
    op.execute(STATEMENTS)
    for table, comment in TABLE_COMMENTS.items():
        op.create_table_comment(table, comment, schema="medline")
    for name, comment in COLUMN_COMMENTS.items():
        table, column = name.split(".")
        op.alter_column(table, column, comment=comment, existing_type=sa.types.NullType(), schema="medline")
