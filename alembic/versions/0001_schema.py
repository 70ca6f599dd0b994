"""The first schema."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC, SPARSEVEC, VECTOR
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None

# Functions return these, so that ALTER TYPE can add a column without dropping a user's view.
TYPES = """
CREATE TYPE medline.similar_document AS (pmid bigint, similarity real);
COMMENT ON TYPE medline.similar_document IS 'A citation, and the cosine of its vector with that of the query.';
CREATE TYPE medline.scored_heading AS (ui text, name text, score real);
COMMENT ON TYPE medline.scored_heading IS 'A descriptor suggested by the formula of the LSA paper.';
CREATE TYPE medline.suggested_heading AS (ui text, name text, score real, major boolean);
COMMENT ON TYPE medline.suggested_heading IS 'A descriptor, the probability that NLM would give it, and whether as a major topic.';
CREATE TYPE medline.suggested_qualifier AS (ui text, name text, qualifier_ui text, qualifier text, score real);
COMMENT ON TYPE medline.suggested_qualifier IS 'A qualifier for a suggested descriptor, and its probability if that is right.';
CREATE TYPE medline.named_concept AS (ui text, name text, mentions int);
COMMENT ON TYPE medline.named_concept IS 'A supplementary concept, and how often a text names it.';
CREATE TYPE medline.explained_heading AS (
    ui text, name text, score real, major boolean, neighbours bigint[], sentence text, words text[]);
COMMENT ON TYPE medline.explained_heading IS 'A suggestion with the neighbours that carry it, the sentence that names it, and its words.';
CREATE TYPE medline.found_document AS (pmid bigint);
COMMENT ON TYPE medline.found_document IS 'A citation that was asked for.';
CREATE TYPE medline.search_hit AS (pmid bigint, score real);
COMMENT ON TYPE medline.search_hit IS 'A citation that matches a query, and how well.';
CREATE TYPE medline.found_descriptor AS (ui text, name text, term text, score real);
COMMENT ON TYPE medline.found_descriptor IS 'A descriptor, its name or entry term that matched, and how well: 1 is exactly.';
CREATE TYPE medline.notable_phrase AS (phrase text, documents int, expected real, score real);
COMMENT ON TYPE medline.notable_phrase IS 'A phrase, how many documents contain it, how many were expected to, and the deviance.';
CREATE TYPE medline._mention AS (
    ui text COLLATE "C", start int, length int, longest boolean, preferred boolean, related text[] COLLATE "C");
COMMENT ON TYPE medline._mention IS 'A run of words that is a name in MeSH.';
CREATE TYPE medline._neighbour AS (pmid bigint, similarity float8, overlap float8, uis text[] COLLATE "C");
COMMENT ON TYPE medline._neighbour IS 'An indexed citation near a text: by LSA, and by the terms that they share.';
CREATE TYPE medline._reading AS (content text, words text[] COLLATE "C", title_words int, mentions medline._mention[]);
COMMENT ON TYPE medline._reading IS 'What is known of a text without a model.';
CREATE TYPE medline._encoding AS (features sparsevec, embedding halfvec, journal text, year int);
COMMENT ON TYPE medline._encoding IS 'A text as a model sees it.';
CREATE TYPE medline._perceptron AS (units vector[], output vector, threshold real);
COMMENT ON TYPE medline._perceptron IS 'A network with one hidden layer.';
"""

# Those of Kim and Wilbur (2000).
COEFFICIENTS = """
INSERT INTO medline._coefficient
SELECT 2, 's' || place, x FROM unnest('{-0.8, 3.9, 0.9, 3.1, 1.2, 1.7}'::float8[]) WITH ORDINALITY c (x, place) UNION ALL
SELECT 3, 's' || place, x FROM unnest('{-1.0, 1.5, 1.7, 2.6, 1.0, 2.2}'::float8[]) WITH ORDINALITY c (x, place)
"""


def upgrade() -> None:
    op.execute(TYPES)
    op.create_table(
        "_scripts",
        sa.Column(
            "digest", sa.Text(collation="C"), autoincrement=False, nullable=False, comment="SHA-256 of the SQL scripts."
        ),
        sa.PrimaryKeyConstraint("digest"),
        schema="medline",
        comment="Which text of the functions and views is installed.",
    )
    op.create_table(
        "_record",
        sa.Column("catalogue", sa.Text(), autoincrement=False, nullable=False, comment="Name of the catalogue."),
        sa.Column(
            "record_id",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The catalogue's identifier of the record.",
        ),
        sa.Column("title", sa.Text(), nullable=True, comment="Its title."),
        sa.Column("abstract", sa.Text(), nullable=True, comment="Its summary or contents."),
        sa.Column("year", sa.Integer(), nullable=True, comment="Year of publication."),
        sa.Column("given_pmid", sa.BigInteger(), nullable=True, comment="The PMID that it states."),
        sa.Column("doi", sa.Text(collation="C"), nullable=True, comment="The DOI that it states."),
        sa.Column(
            "pmcid", sa.Text(collation="C"), nullable=True, comment="The PubMed Central identifier that it states."
        ),
        sa.Column(
            "issns", postgresql.ARRAY(sa.Text(collation="C")), nullable=False, comment="The ISSNs that it states."
        ),
        sa.Column("serial", sa.Boolean(), nullable=False, comment="Whether it describes a whole journal."),
        sa.Column("first_year", sa.Integer(), nullable=True, comment="First year of a serial's coverage."),
        sa.Column("last_year", sa.Integer(), nullable=True, comment="Last year of a serial's coverage."),
        sa.Column(
            "biomedical", sa.Boolean(), nullable=True, comment="What its classification or form says, if anything."
        ),
        sa.Column(
            "headings", postgresql.JSONB(), nullable=False, comment="The cataloguer's MeSH: name, and ui if given."
        ),
        sa.Column("pmid", sa.BigInteger(), nullable=True, comment="The citation that it is linked to."),
        sa.Column(
            "method",
            sa.Text(collation="C"),
            nullable=True,
            comment="How it matched: pmid, doi, pmcid, title and year, title, or issn.",
        ),
        sa.Column(
            "candidates",
            postgresql.ARRAY(sa.BigInteger()),
            nullable=True,
            comment="The citations that it might be, if the match is ambiguous.",
        ),
        sa.Column(
            "linking_issns",
            postgresql.ARRAY(sa.Text(collation="C")),
            nullable=True,
            comment="A serial's ISSNs, with the linking ISSN that MEDLINE gives it.",
        ),
        sa.Column(
            "linked_through",
            sa.Integer(),
            nullable=True,
            comment="The last file that had been loaded when it was matched. NULL if it is due.",
        ),
        sa.Column(
            "suggested_by",
            sa.Integer(),
            nullable=True,
            comment="The model that made its suggestions. NULL if they are due.",
        ),
        sa.Column("suggestions", postgresql.JSONB(), nullable=True, comment="Those suggestions."),
        sa.PrimaryKeyConstraint("catalogue", "record_id"),
        schema="medline",
        comment="What linking and suggesting need of each catalogue record, and what they found.",
    )
    op.create_index("_record_pmid", "_record", ["pmid"], schema="medline")
    op.create_table(
        "_decision",
        sa.Column(
            "record_id",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The catalogue's identifier of the record.",
        ),
        sa.Column("catalogue", sa.Text(), autoincrement=False, nullable=False, comment="Name of the catalogue."),
        sa.Column(
            "ui",
            sa.Text(collation="C"),
            autoincrement=False,
            nullable=False,
            comment="Unique identifier of the MeSH descriptor.",
        ),
        sa.Column(
            "accepted", sa.Boolean(), nullable=False, comment="Whether the heading was accepted, or else rejected."
        ),
        sa.Column(
            "title_key",
            sa.BigInteger(),
            nullable=True,
            comment="Hash of the record's title, by which it is known in another file.",
        ),
        sa.Column(
            "decided_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False, comment="When."
        ),
        sa.PrimaryKeyConstraint("record_id", "catalogue", "ui"),
        schema="medline",
        comment="Cataloguers' decisions on headings. Nothing but another decision changes one.",
    )
    op.create_table(
        "_file",
        sa.Column(
            "id",
            sa.Integer(),
            sa.Identity(always=False),
            nullable=False,
            comment="Number of the file, in the order of loading.",
        ),
        sa.Column("name", sa.Text(), nullable=False, comment="Name of the file, without its folder."),
        sa.Column(
            "digest",
            sa.Text(collation="C"),
            nullable=False,
            comment="MD5 of the file's bytes, as in NLM's checksum files.",
        ),
        sa.Column(
            "stamp",
            sa.Text(),
            nullable=True,
            comment="What the mirror said of its version, for MeSH files, which change under one name.",
        ),
        sa.Column(
            "richness",
            sa.SmallInteger(),
            nullable=False,
            comment="How much its format can hold: 3 XML, 2 MEDLINE text, 1 BioASQ.",
        ),
        sa.Column(
            "swept",
            sa.Boolean(),
            server_default="false",
            nullable=False,
            comment="Whether what it alone held has gone with a later baseline.",
        ),
        sa.Column(
            "sequence",
            sa.Integer(),
            nullable=True,
            comment="Place in NLM's distribution: 2601335 for pubmed26n1335. NULL for other files.",
        ),
        sa.Column("as_of", sa.Date(), nullable=True, comment="Latest revision date of any citation in the file."),
        sa.Column(
            "records",
            sa.Integer(),
            server_default="0",
            nullable=False,
            comment="Citations or MeSH records in the file.",
        ),
        sa.Column("deletions", sa.Integer(), server_default="0", nullable=False, comment="Deletions in the file."),
        sa.Column(
            "loaded_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
            comment="When it was loaded.",
        ),
        sa.PrimaryKeyConstraint("id"),
        schema="medline",
        comment="The ledger: one row for each file loaded, written in the transaction that loaded it.",
    )
    op.create_table(
        "_citation",
        sa.Column(
            "pmid", sa.BigInteger(), autoincrement=False, nullable=False, comment="PubMed identifier of the citation."
        ),
        sa.Column(
            "version", sa.SmallInteger(), nullable=False, comment="Version of the citation; the highest is kept."
        ),
        sa.Column(
            "title",
            sa.Text(),
            nullable=True,
            comment="Title, without the brackets of a translation. The original title if there is no other.",
        ),
        sa.Column(
            "abstract",
            sa.Text(),
            nullable=True,
            comment="Abstract, a line for each section, without labels or the copyright line.",
        ),
        sa.Column(
            "original_title",
            sa.Text(),
            nullable=True,
            comment="Title in the language of publication, if that is not English.",
        ),
        sa.Column(
            "journal",
            sa.Text(),
            nullable=True,
            comment="Full title of the journal, or of the book that holds a chapter.",
        ),
        sa.Column(
            "journal_abbreviation", sa.Text(), nullable=True, comment="NLM's abbreviation of the journal's title."
        ),
        sa.Column(
            "journal_id", sa.Text(collation="C"), nullable=True, comment="NLM's unique identifier of the journal."
        ),
        sa.Column("issn_print", sa.Text(collation="C"), nullable=True, comment="ISSN of the print edition."),
        sa.Column("issn_electronic", sa.Text(collation="C"), nullable=True, comment="ISSN of the electronic edition."),
        sa.Column(
            "issn_linking", sa.Text(collation="C"), nullable=True, comment="Linking ISSN, shared by all editions."
        ),
        sa.Column("volume", sa.Text(), nullable=True, comment="Volume of the journal."),
        sa.Column("issue", sa.Text(), nullable=True, comment="Issue of the journal."),
        sa.Column("pages", sa.Text(), nullable=True, comment="Pages, as MEDLINE writes them."),
        sa.Column("year", sa.SmallInteger(), nullable=True, comment="Year of publication; the first of a range."),
        sa.Column(
            "publication_date",
            sa.Text(),
            nullable=True,
            comment="Date of publication as the journal gives it, such as 1998 Dec-1999 Jan.",
        ),
        sa.Column("electronic_date", sa.Date(), nullable=True, comment="Day of electronic publication."),
        sa.Column("entry_date", sa.Date(), nullable=True, comment="Day that the citation entered PubMed."),
        sa.Column("completed_date", sa.Date(), nullable=True, comment="Day that NLM completed the citation."),
        sa.Column("revised_date", sa.Date(), nullable=True, comment="Day that NLM last revised the citation."),
        sa.Column("doi", sa.Text(collation="C"), nullable=True, comment="DOI, in lower case."),
        sa.Column("pmcid", sa.Text(collation="C"), nullable=True, comment="PubMed Central identifier, such as PMC123."),
        sa.Column(
            "status",
            sa.Text(),
            nullable=True,
            comment="NLM's status, such as MEDLINE, In-Process or Publisher; Book for books.",
        ),
        sa.Column(
            "indexing_method",
            sa.Text(),
            nullable=True,
            comment="Automated, Curated or Manual, as NLM states it. NULL if it does not.",
        ),
        sa.Column("retracted", sa.Boolean(), nullable=False, comment="Whether the work has been retracted."),
        sa.Column(
            "languages",
            postgresql.ARRAY(sa.Text()),
            nullable=False,
            comment="Languages of the work, as MARC codes such as eng.",
        ),
        sa.Column(
            "publication_types",
            postgresql.ARRAY(sa.Text()),
            nullable=False,
            comment="Publication types, such as Review.",
        ),
        sa.Column("copyright", sa.Text(), nullable=True, comment="Copyright line of the abstract."),
        sa.Column(
            "section_labels",
            postgresql.JSONB(),
            nullable=True,
            comment="Label and category of each line of the abstract.",
        ),
        sa.Column("keywords", postgresql.JSONB(), nullable=True, comment="Keywords."),
        sa.Column("substances", postgresql.JSONB(), nullable=True, comment="Chemicals and supplementary concepts."),
        sa.Column("grants", postgresql.JSONB(), nullable=True, comment="Grants."),
        sa.Column("links", postgresql.JSONB(), nullable=True, comment="Comments, corrections and retractions."),
        sa.Column(
            "digest",
            sa.BigInteger(),
            nullable=False,
            comment="Hash of the whole record, which tells a revision from a repeat.",
        ),
        sa.Column(
            "file_id", sa.Integer(), nullable=False, comment="The latest file that held this citation; see loaded_file."
        ),
        sa.PrimaryKeyConstraint("pmid"),
        schema="medline",
        comment="The current version of each citation.",
        postgresql_with={"toast_tuple_target": 8160},
    )
    op.create_index(
        "_citation_doi", "_citation", ["doi"], schema="medline", postgresql_where=sa.text("doi IS NOT NULL")
    )
    op.create_index(
        "_citation_pmcid", "_citation", ["pmcid"], schema="medline", postgresql_where=sa.text("pmcid IS NOT NULL")
    )
    op.create_index("_citation_year", "_citation", ["year"], schema="medline")
    op.create_table(
        "_deletion",
        sa.Column(
            "pmid", sa.BigInteger(), autoincrement=False, nullable=False, comment="PubMed identifier of the citation."
        ),
        sa.Column("version", sa.SmallInteger(), nullable=False, comment="Version that was deleted."),
        sa.Column("file_id", sa.Integer(), nullable=False, comment="The file that deleted it."),
        sa.PrimaryKeyConstraint("pmid"),
        schema="medline",
        comment="PMIDs that were deleted, so that an older file cannot bring them back.",
    )
    op.create_table(
        "_own_citation",
        sa.Column(
            "pmid", sa.BigInteger(), autoincrement=False, nullable=False, comment="PubMed identifier of the citation."
        ),
        sa.PrimaryKeyConstraint("pmid"),
        schema="medline",
        comment="PMIDs that came in the user's own files, which no baseline sweeps away.",
    )
    op.create_table(
        "_heading",
        sa.Column(
            "pmid", sa.BigInteger(), autoincrement=False, nullable=False, comment="PubMed identifier of the citation."
        ),
        sa.Column(
            "major",
            sa.Boolean(),
            nullable=False,
            comment="Whether the descriptor or any of its qualifiers is a major topic.",
        ),
        sa.Column(
            "descriptor_major",
            sa.Boolean(),
            nullable=False,
            comment="Whether the descriptor itself is flagged as a major topic.",
        ),
        sa.Column(
            "ui",
            sa.Text(collation="C"),
            autoincrement=False,
            nullable=False,
            comment="Unique identifier of the MeSH descriptor.",
        ),
        sa.Column(
            "qualifiers",
            sa.Text(collation="C"),
            nullable=True,
            comment="Qualifier UIs separated by /, with * before a major one.",
        ),
        sa.PrimaryKeyConstraint("pmid", "ui"),
        schema="medline",
        comment="NLM's headings.",
    )
    op.create_index("_heading_ui", "_heading", ["ui"], schema="medline")
    op.create_table(
        "_named_heading",
        sa.Column(
            "pmid", sa.BigInteger(), autoincrement=False, nullable=False, comment="PubMed identifier of the citation."
        ),
        sa.Column(
            "major",
            sa.Boolean(),
            nullable=False,
            comment="Whether the descriptor or any of its qualifiers is a major topic.",
        ),
        sa.Column(
            "descriptor_major",
            sa.Boolean(),
            nullable=False,
            comment="Whether the descriptor itself is flagged as a major topic.",
        ),
        sa.Column(
            "name",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="Name of the descriptor, as the file gave it.",
        ),
        sa.Column(
            "qualifiers", sa.Text(), nullable=True, comment="Qualifier names separated by /, with * before a major one."
        ),
        sa.PrimaryKeyConstraint("pmid", "name"),
        schema="medline",
        comment="Headings that came without a UI, until MeSH resolves their names.",
    )
    op.create_table(
        "_author",
        sa.Column(
            "pmid", sa.BigInteger(), autoincrement=False, nullable=False, comment="PubMed identifier of the citation."
        ),
        sa.Column(
            "position",
            sa.Integer(),
            autoincrement=False,
            nullable=False,
            comment="Place in the list of authors, from 1.",
        ),
        sa.Column("last_name", sa.Text(), nullable=True, comment="Family name."),
        sa.Column("fore_name", sa.Text(), nullable=True, comment="Given names."),
        sa.Column("initials", sa.Text(), nullable=True, comment="Initials of the given names."),
        sa.Column("collective_name", sa.Text(), nullable=True, comment="Name of a group author."),
        sa.Column("orcid", sa.Text(collation="C"), nullable=True, comment="ORCID, as 0000-0000-0000-0000."),
        sa.Column("affiliations", sa.Text(), nullable=True, comment="Affiliations, a line each."),
        sa.PrimaryKeyConstraint("pmid", "position"),
        schema="medline",
        comment="Authors.",
    )
    op.create_table(
        "_reference",
        sa.Column(
            "pmid",
            sa.BigInteger(),
            autoincrement=False,
            nullable=False,
            comment="PubMed identifier of the citing work.",
        ),
        sa.Column(
            "position",
            sa.Integer(),
            autoincrement=False,
            nullable=False,
            comment="Place in the reference list, from 1.",
        ),
        sa.Column("cited_pmid", sa.BigInteger(), nullable=True, comment="PubMed identifier of the cited work."),
        sa.Column("cited_doi", sa.Text(collation="C"), nullable=True, comment="DOI of the cited work, in lower case."),
        sa.Column("citation", sa.Text(), nullable=True, comment="The reference as printed."),
        sa.PrimaryKeyConstraint("pmid", "position"),
        schema="medline",
        comment="Reference lists.",
    )
    op.create_index(
        "_reference_cited",
        "_reference",
        ["cited_pmid"],
        schema="medline",
        postgresql_where=sa.text("cited_pmid IS NOT NULL"),
    )
    op.create_table(
        "_change",
        sa.Column("pmid", sa.BigInteger(), nullable=False, comment="PubMed identifier of the citation."),
        sa.Column("file_id", sa.Integer(), nullable=False, comment="The file that made the change; see loaded_file."),
        sa.Column("change", sa.Text(collation="C"), nullable=False, comment="added, revised, deleted or retracted."),
        schema="medline",
        comment="The log of changes to citations.",
    )
    op.create_index(
        "_change_file",
        "_change",
        ["file_id"],
        schema="medline",
        postgresql_using="brin",
        postgresql_with={"autosummarize": "on"},
    )
    op.create_table(
        "_mesh_change",
        sa.Column("file_id", sa.Integer(), nullable=False, comment="The file that made the change; see loaded_file."),
        sa.Column("ui", sa.Text(collation="C"), nullable=False, comment="Unique identifier in MeSH."),
        sa.Column("change", sa.Text(collation="C"), nullable=False, comment="added, renamed or retired."),
        sa.Column("old_name", sa.Text(), nullable=True, comment="The name that it had before."),
        schema="medline",
        comment="The log of changes to MeSH.",
    )
    op.create_table(
        "_stale",
        sa.Column(
            "pmid", sa.BigInteger(), autoincrement=False, nullable=False, comment="PubMed identifier of the citation."
        ),
        sa.PrimaryKeyConstraint("pmid"),
        schema="medline",
        comment="Citations whose vectors and suggestions are out of date.",
    )
    op.create_table(
        "_recount",
        sa.Column(
            "pmid", sa.BigInteger(), autoincrement=False, nullable=False, comment="PubMed identifier of the citation."
        ),
        sa.Column("title", sa.Text(), nullable=True, comment="The title that was counted."),
        sa.Column("abstract", sa.Text(), nullable=True, comment="The abstract that was counted."),
        sa.PrimaryKeyConstraint("pmid"),
        schema="medline",
        comment="Citations whose text has changed since its phrases were counted.",
    )
    op.create_table(
        "_mesh",
        sa.Column(
            "ui", sa.Text(collation="C"), autoincrement=False, nullable=False, comment="Unique identifier in MeSH."
        ),
        sa.Column("kind", sa.Text(collation="C"), nullable=False, comment="descriptor, qualifier or concept."),
        sa.Column("name", sa.Text(), nullable=False, comment="Preferred name."),
        sa.Column(
            "class",
            sa.SmallInteger(),
            nullable=True,
            comment="MeSH's class. Descriptors: 1 topic, 2 publication type, 3 check tag, 4 place.",
        ),
        sa.Column("note", sa.Text(), nullable=True, comment="Scope note."),
        sa.Column(
            "entry_terms", postgresql.ARRAY(sa.Text()), server_default="{}", nullable=False, comment="Other names."
        ),
        sa.Column(
            "tree_numbers",
            postgresql.ARRAY(sa.Text(collation="C")),
            server_default="{}",
            nullable=False,
            comment="Places in the MeSH tree.",
        ),
        sa.Column(
            "qualifiers",
            postgresql.ARRAY(sa.Text(collation="C")),
            server_default="{}",
            nullable=False,
            comment="Qualifiers that a descriptor allows.",
        ),
        sa.Column(
            "mapped_to",
            postgresql.ARRAY(sa.Text(collation="C")),
            server_default="{}",
            nullable=False,
            comment="Descriptors under which a supplementary concept is indexed.",
        ),
        sa.Column(
            "in_mesh",
            sa.Boolean(),
            server_default="false",
            nullable=False,
            comment="False if only citations have named it, and no MeSH file.",
        ),
        sa.Column(
            "edition",
            sa.SmallInteger(),
            nullable=True,
            comment="Year of the latest MeSH edition that held it, if the file said.",
        ),
        sa.Column(
            "retired",
            sa.Boolean(),
            server_default="false",
            nullable=False,
            comment="Whether a later edition has dropped it.",
        ),
        sa.PrimaryKeyConstraint("ui"),
        schema="medline",
        comment="Descriptors, qualifiers and supplementary concepts, from MeSH files or as citations name them.",
    )
    op.create_index("_mesh_kind", "_mesh", ["kind"], schema="medline")
    op.create_table(
        "_spelling",
        sa.Column(
            "ui", sa.Text(collation="C"), autoincrement=False, nullable=False, comment="Unique identifier in MeSH."
        ),
        sa.Column("stubs", postgresql.TSVECTOR(), nullable=False, comment="Such as <ast and hma>."),
        sa.PrimaryKeyConstraint("ui"),
        schema="medline",
        comment="The first and the last three letters of the words that name each descriptor. A misspelling mostly keeps one.",
    )
    op.create_table(
        "_name",
        sa.Column("key", sa.BigInteger(), nullable=False, comment="Hash of the words."),
        sa.Column(
            "ui",
            sa.Text(collation="C"),
            nullable=True,
            comment="What they name. NULL marks words that begin a longer name.",
        ),
        sa.Column("preferred", sa.Boolean(), nullable=True, comment="Whether this is the preferred name."),
        sa.Column(
            "acronym",
            sa.Text(collation="C"),
            nullable=True,
            comment="The spelling that a text must have, for a name that is a few capitals.",
        ),
        sa.Column(
            "related",
            postgresql.ARRAY(sa.Text(collation="C")),
            nullable=True,
            comment="The tree numbers just above a descriptor, or the descriptors that a concept maps to.",
        ),
        sa.Column(
            "followers",
            sa.BigInteger(),
            nullable=True,
            comment="For words that begin longer names, the _follower bits of the words that come next.",
        ),
        schema="medline",
        comment="The names of descriptors and supplementary concepts as stemmed words, for finding them in a text.",
    )
    op.create_index(
        "_name_key", "_name", ["key"], schema="medline", postgresql_using="hash", postgresql_with={"fillfactor": 40}
    )
    op.create_table(
        "_model",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False, comment="Number of the model."),
        sa.Column("settings", postgresql.JSONB(), nullable=False, comment="The options that it was trained with."),
        sa.Column("documents", sa.Integer(), nullable=True, comment="How many citations it was trained on."),
        sa.Column("dimensions", sa.SmallInteger(), nullable=True, comment="Dimensions of its LSA space."),
        sa.Column(
            "eras",
            postgresql.ARRAY(sa.Integer()),
            nullable=True,
            comment="The years that divide its citations into eras of about equal size.",
        ),
        sa.Column("terms", sa.Integer(), nullable=True, comment="How many terms it knows."),
        sa.Column(
            "shards",
            sa.SmallInteger(),
            nullable=True,
            comment="Partitions that hold the vectors of citations outside its pool.",
        ),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True, comment="When it became current."),
        sa.PrimaryKeyConstraint("id"),
        schema="medline",
        comment="Models: the current one, the one before it, and any being trained.",
    )
    op.create_table(
        "_current_model",
        sa.Column("only_row", sa.Boolean(), autoincrement=False, nullable=False, comment="Keeps the table to one row."),
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model."),
        sa.CheckConstraint("only_row", name="_current_model_only_row"),
        sa.PrimaryKeyConstraint("only_row"),
        schema="medline",
        comment="The model that answers queries.",
    )
    op.create_table(
        "_held_out",
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model."),
        sa.Column("pmid", sa.BigInteger(), nullable=False, comment="PubMed identifier of the citation."),
        schema="medline",
        comment="Indexed citations that a model never learns from.",
        postgresql_partition_by="LIST (model_id)",
    )
    op.create_table(
        "_term",
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model."),
        sa.Column("key", sa.BigInteger(), nullable=False, comment="Hash of the term."),
        sa.Column("feature", sa.Integer(), nullable=False, comment="Its place in a sparse vector, from 1."),
        sa.Column("weight", sa.REAL(), nullable=False, comment="Its IDF, times the weight of its kind."),
        sa.Column("topic", VECTOR(), nullable=True, comment="Its vector in the space of topics."),
        schema="medline",
        comment="The terms that a model knows, of the kinds that _terms finds.",
        postgresql_partition_by="LIST (model_id)",
    )
    op.create_table(
        "_word",
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model."),
        sa.Column("key", sa.BigInteger(), nullable=False, comment="Hash of the word's stem."),
        sa.Column("embedding", VECTOR(), nullable=False, comment="Its vector, already multiplied by its IDF."),
        schema="medline",
        comment="The words of the paper's LSA space.",
        postgresql_partition_by="LIST (model_id)",
    )
    op.create_table(
        "_document_vector",
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model."),
        sa.Column(
            "shard",
            sa.SmallInteger(),
            nullable=False,
            comment="0 for the pool of neighbours that vote on headings; the rest is spread by PMID.",
        ),
        sa.Column("pmid", sa.BigInteger(), nullable=False, comment="PubMed identifier of the citation."),
        sa.Column("embedding", HALFVEC(), nullable=False, comment="The citation's vector, of length 1."),
        schema="medline",
        comment="Citations in the LSA space.",
        postgresql_partition_by="RANGE (model_id, shard)",
    )
    op.create_table(
        "_example",
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model."),
        sa.Column("pmid", sa.BigInteger(), nullable=False, comment="PubMed identifier of the citation."),
        sa.Column("uis", postgresql.ARRAY(sa.Text(collation="C")), nullable=False, comment="Its descriptors."),
        sa.Column(
            "embedding", HALFVEC(dim=200), nullable=True, comment="Its vector in the space of topics, of length 1."
        ),
        sa.Column("features", SPARSEVEC(), nullable=False, comment="Its weighted terms, of length 1."),
        schema="medline",
        comment="The pool of indexed citations that vote on headings.",
        postgresql_partition_by="LIST (model_id)",
    )
    op.create_table(
        "_label",
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model."),
        sa.Column("ui", sa.Text(collation="C"), nullable=False, comment="Unique identifier in MeSH."),
        sa.Column("documents", sa.Integer(), nullable=False, comment="Training citations that carry it."),
        sa.Column("bias", sa.REAL(), nullable=False, comment="Its classifier's score for an empty text."),
        sa.Column("reliability", sa.REAL(), nullable=False, comment="How often it was right when a text named it."),
        sa.Column(
            "centre", HALFVEC(), nullable=True, comment="The mean direction of those citations in the space of topics."
        ),
        sa.Column(
            "by_era",
            postgresql.ARRAY(sa.REAL()),
            nullable=False,
            comment="For each era, how much more it was used, and how much more often when named.",
        ),
        sa.Column("traits", VECTOR(), nullable=False, comment="The features of fusion that do not depend on the text."),
        sa.Column(
            "tree_numbers", postgresql.ARRAY(sa.Text(collation="C")), nullable=False, comment="Its places in the tree."
        ),
        sa.Column("qualifier_shares", postgresql.JSONB(), nullable=False, comment="How often it takes each qualifier."),
        sa.Column("weights", SPARSEVEC(), nullable=False, comment="Its classifier's weights."),
        schema="medline",
        comment="What a model has learned of each descriptor and qualifier.",
        postgresql_partition_by="LIST (model_id)",
    )
    op.create_table(
        "_journal",
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model."),
        sa.Column(
            "name", sa.Text(collation="C"), nullable=False, comment="Its title or abbreviation, in lower-case words."
        ),
        sa.Column("documents", sa.Integer(), nullable=False, comment="Training citations from it."),
        sa.Column("counts", postgresql.JSONB(), nullable=False, comment="How many of them carry each descriptor."),
        schema="medline",
        comment="What each journal's citations are indexed with.",
        postgresql_partition_by="LIST (model_id)",
    )
    op.create_table(
        "_network",
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model."),
        sa.Column(
            "name",
            sa.Text(collation="C"),
            nullable=False,
            comment="heading, title (for texts that are only a title), major or qualifier.",
        ),
        sa.Column("units", postgresql.ARRAY(VECTOR()), nullable=False, comment="Weights of the hidden units."),
        sa.Column("output", VECTOR(), nullable=False, comment="Weight of each unit, then the bias."),
        sa.Column(
            "threshold", sa.REAL(), nullable=False, comment="The probability from which a candidate is suggested."
        ),
        schema="medline",
        comment="The networks that turn evidence into probabilities.",
        postgresql_partition_by="LIST (model_id)",
    )
    op.create_table(
        "_suggestion",
        sa.Column(
            "pmid", sa.BigInteger(), autoincrement=False, nullable=False, comment="PubMed identifier of the citation."
        ),
        sa.Column("score", sa.REAL(), nullable=False, comment="Probability that NLM would give the heading."),
        sa.Column("model_id", sa.Integer(), nullable=False, comment="The model that suggested it."),
        sa.Column("major", sa.Boolean(), nullable=False, comment="Whether it is likely to be a major topic."),
        sa.Column(
            "ui",
            sa.Text(collation="C"),
            autoincrement=False,
            nullable=False,
            comment="Unique identifier of the MeSH descriptor.",
        ),
        sa.PrimaryKeyConstraint("pmid", "ui"),
        schema="medline",
        comment="Headings suggested for the citations that NLM has not indexed.",
    )
    op.create_index("_suggestion_ui", "_suggestion", ["ui"], schema="medline")
    op.create_table(
        "_build",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False, comment="Number of the build."),
        sa.Column("stop_words", postgresql.ARRAY(sa.Text()), nullable=False, comment="Its stop list."),
        sa.Column(
            "gold",
            sa.LargeBinary(),
            nullable=True,
            comment="Its gold terms, compressed, for rebuilding. NULL if it used MeSH.",
        ),
        sa.Column(
            "scores_only",
            sa.Boolean(),
            nullable=False,
            comment="Whether it has only the counts and scores of the paper.",
        ),
        sa.Column("documents", sa.Integer(), nullable=True, comment="N: how many citations had any text."),
        sa.Column(
            "changes",
            sa.Integer(),
            server_default="0",
            nullable=False,
            comment="How many texts have been added, changed or removed since.",
        ),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True, comment="When it became current."),
        sa.PrimaryKeyConstraint("id"),
        schema="medline",
        comment="Builds of the phrase statistics: the current one, the one before it, and any in progress.",
    )
    op.create_table(
        "_current_build",
        sa.Column("only_row", sa.Boolean(), autoincrement=False, nullable=False, comment="Keeps the table to one row."),
        sa.Column("build_id", sa.Integer(), nullable=False, comment="The build."),
        sa.CheckConstraint("only_row", name="_current_build_only_row"),
        sa.PrimaryKeyConstraint("only_row"),
        schema="medline",
        comment="The phrase build that answers queries.",
    )
    op.create_table(
        "_ngram",
        sa.Column("build_id", sa.Integer(), nullable=False, comment="The build."),
        sa.Column("key", sa.BigInteger(), nullable=False, comment="Hash of the phrase."),
        sa.Column("first_key", sa.BigInteger(), nullable=False, comment="Hash of its first word."),
        sa.Column("rest_key", sa.BigInteger(), nullable=False, comment="Hash of its second part."),
        sa.Column("s4", sa.Double(), nullable=False, comment="Odds of its last three letters among gold terms."),
        sa.Column(
            "s5", sa.Double(), nullable=False, comment="-log10 of the chance that its parts share so many documents."
        ),
        sa.Column(
            "s6",
            sa.Double(),
            nullable=False,
            comment="-log10 of the chance that its occurrences fall in so few documents.",
        ),
        sa.Column("id", sa.Integer(), nullable=False, comment="Its number within the build."),
        sa.Column("document_count", sa.Integer(), nullable=False, comment="Documents that contain it."),
        sa.Column("occurrence_count", sa.Integer(), nullable=False, comment="Its occurrences."),
        sa.Column("end_count", sa.Integer(), nullable=False, comment="Occurrences that end a segment."),
        sa.Column(
            "cooccurrence_count",
            sa.Integer(),
            nullable=False,
            comment="Documents that hold both its first word and the rest, anywhere.",
        ),
        sa.Column("learned", sa.REAL(), nullable=True, comment="Probability that it is a term of the gold vocabulary."),
        sa.Column("words", sa.SmallInteger(), nullable=False, comment="Its number of words."),
        sa.Column(
            "plain",
            sa.Boolean(),
            nullable=False,
            comment="Whether it is free of stop words, as the paper's phrases are.",
        ),
        sa.Column(
            "known",
            sa.Boolean(),
            nullable=False,
            comment="Whether the gold vocabulary has it, in this form or another.",
        ),
        sa.Column(
            "usable",
            sa.Boolean(),
            nullable=False,
            comment="False for a fragment, a throw-away, and a phrase that the ranking finds unlikely.",
        ),
        sa.Column(
            "phrase",
            sa.Text(collation="C"),
            nullable=False,
            comment="The phrase, in lower case, with spaces for hyphens.",
        ),
        sa.Column(
            "variant_of",
            sa.Text(collation="C"),
            nullable=True,
            comment="Its commonest form, if that is another: lung cancer for cancers of the lung.",
        ),
        schema="medline",
        comment="The candidate phrases, with their counts at the time of the build.",
        postgresql_partition_by="LIST (build_id)",
    )
    op.create_table(
        "_ngram_change",
        sa.Column("build_id", sa.Integer(), nullable=False, comment="The build."),
        sa.Column("key", sa.BigInteger(), nullable=False, comment="Hash of the phrase."),
        sa.Column("document_count", sa.Integer(), nullable=False, comment="The change."),
        sa.Column("occurrence_count", sa.Integer(), nullable=False, comment="The change."),
        sa.Column("end_count", sa.Integer(), nullable=False, comment="The change."),
        sa.Column("cooccurrence_count", sa.Integer(), nullable=False, comment="The change."),
        schema="medline",
        comment="What has been added to the counts since the build.",
        postgresql_partition_by="LIST (build_id)",
    )
    op.create_table(
        "_document_phrases",
        sa.Column("build_id", sa.Integer(), nullable=False, comment="The build."),
        sa.Column("pmid", sa.BigInteger(), nullable=False, comment="PubMed identifier of the citation."),
        sa.Column("ids", postgresql.ARRAY(sa.Integer()), nullable=False, comment="Their numbers."),
        schema="medline",
        comment="The candidate phrases of each citation.",
        postgresql_partition_by="LIST (build_id)",
    )
    op.create_table(
        "_coefficient",
        sa.Column(
            "words",
            sa.SmallInteger(),
            autoincrement=False,
            nullable=False,
            comment="2 for pairs; 3 for triples and longer phrases.",
        ),
        sa.Column("measure", sa.Text(collation="C"), autoincrement=False, nullable=False, comment="s1 to s6."),
        sa.Column("value", sa.Double(), nullable=False, comment="Weight of the measure's logarithm."),
        sa.CheckConstraint("abs(value) < 1000", name="_coefficient_is_finite"),
        sa.PrimaryKeyConstraint("words", "measure"),
        schema="medline",
        comment="The weights of the composite score.",
    )
    op.execute(COEFFICIENTS)
