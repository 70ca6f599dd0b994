"""What made the derived parts, and which objects are ours."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# Release 0.1.0 kept no list of what it made.
MADE_BY_0_1_0 = {
    "function": """_current() _decisions(_record) _descriptor_named(text) _descriptor_ui(text)
        _encode(_model,_reading,text,int) _evidence(_model,_reading,_encoding,_neighbour[])
        _excess(float8,float8) _fold(int,text[]) _follower(text) _headings_of(_record,text)
        _is_title_only(_reading) _journal_key(text) _key(text) _lexemes(text,text) _link(text)
        _load_pgvector() _match(_record) _nearest(_model,halfvec,int,bigint,text)
        _neighbours(_model,_encoding,bigint) _network_of(_model,text)
        _packed_evidence(_model,bigint,boolean,boolean,boolean,boolean) _packed_terms(text,text,text,int)
        _passages(text,text) _passes_filters(_citation,int,text[]) _pending(_record,text[])
        _phrase_build(boolean) _phrase_shares(int,bigint[]) _plain(text)
        _probability(vector[],vector,vector) _qualifier_evidence(_model,_encoding,_neighbour[],text[])
        _read(text,text) _search_path() _similar(_model,halfvec,int,bigint,int,int,text)
        _stored_copies(bigint[]) _subtree(text) _suggest_for(_record) _sweep(int,int,bigint)
        _terms(text,text[],int,_mention[],text,int) _title_key(text) _title_letters(text)
        _to_review(_record,text[]) _tokens(text) _trigrams(text) _words(text) changes_since(text)
        changes_since(timestamptz) distinctive_phrases(bigint[],int) distinctive_phrases(text,int)
        documents_under(text,boolean,boolean) documents_with_phrase(text,boolean)
        explain_mesh(text,text,text,bigint,int,real,int) find_descriptors(text,int) normalize_doi(text)
        normalize_issn(text) normalize_pmcid(text) normalize_pmid(text)
        rising_phrases(int,int,int,int,text,int) search_documents(text,int)
        similar_documents(bigint,int,real,int,int,text) similar_documents(text,int,real,int,int,text,bigint)
        suggest_concepts(text,text) suggest_mesh(text,text,text,bigint,int,real,int)
        suggest_mesh_paper(text,text,int,real,real,int,bigint)
        suggest_qualifiers(text,text,text,bigint,text[],real,int)""",
    "materialized view": """_phrase_score""",
    "procedure": """_index_names(text[]) _own(bigint[]) _queue(bigint[]) _refresh(bigint[],boolean)
        _refresh_statistics() _remove(bigint[],boolean) _requeue(int) _resolve_headings() _retire(int,text)
        _seen_again(bigint[],int) _store_mesh(int,text,int,boolean,jsonb) allow_reading(regrole)
        decide(text,text,text,boolean) refresh_phrase_scores()""",
    "table": """_author _build _change _citation _coefficient _current_build _current_model _decision _deletion
        _document_phrases _document_vector _example _file _heading _held_out _journal _label _mesh
        _mesh_change _model _name _named_heading _network _ngram _ngram_change _own_citation _record
        _recount _reference _revision _scripts _spelling _stale _suggestion _term _word""",
    "type": """_encoding _mention _neighbour _perceptron _reading explained_heading found_descriptor found_document
        named_concept notable_phrase scored_heading search_hit similar_document suggested_heading
        suggested_qualifier""",
    "view": """_current_ngram _mesh_terms _ranked_phrase abstract_section allowed_qualifier author
        catalogue_decision catalogue_heading catalogue_link catalogue_record change_log chemical concept
        descriptor descriptor_tree document document_concept document_link document_vector entry_term
        funding heading heading_qualifier held_out keyword loaded_file mesh_change model ngram phrase_build
        phrase_coefficient phrase_score qualifier reference status suggestion unresolved_heading""",
}
LIST_THEM = """
    INSERT INTO medline._made
    SELECT :kind, coalesce(CASE WHEN name LIKE '%(%' THEN to_regprocedure(name)::text END, name), :fingerprint
    FROM unnest(CAST(:names AS text[])) name"""

# Nor did it note the stemmer, so whatever it derived is made anew.
MARK_STALE = """
    INSERT INTO medline._recipe (part, installed, uses_stemmer, made_by)
    SELECT part, '', true, '0.1.0' FROM (VALUES
        ('index of names', EXISTS (SELECT FROM medline._mesh)),
        ('search index', to_regclass('medline._citation_search') IS NOT NULL),
        ('index of titles', to_regclass('medline._citation_title') IS NOT NULL OR EXISTS (SELECT FROM medline._decision)),
        ('phrase build', EXISTS (SELECT FROM medline._current_build)),
        ('model', EXISTS (SELECT FROM medline._current_model))) derived (part, is_made)
    WHERE is_made"""
# By the function of 0.1.0, which is still there. A decision on a record that is gone keeps only its hash.
KEEP_TITLES = """
    UPDATE medline._decision d SET title = r.title FROM medline._record r
    WHERE r.record_id = d.record_id AND medline._title_key(r.title) = d.title_key"""


def upgrade() -> None:
    op.create_table(
        "_made",
        sa.Column(
            "kind",
            sa.Text(collation="C"),
            autoincrement=False,
            nullable=False,
            comment="table, view, materialized view, type, function or procedure.",
        ),
        sa.Column(
            "identity",
            sa.Text(collation="C"),
            autoincrement=False,
            nullable=False,
            comment="Its name with the schema, and for a routine the types of its arguments.",
        ),
        sa.Column(
            "fingerprint",
            sa.Text(collation="C"),
            nullable=True,
            comment="Of its definition in the scripts. NULL if a migration made it.",
        ),
        sa.PrimaryKeyConstraint("kind", "identity"),
        schema="medline",
        comment="The objects in this schema that are ours. Nothing else there is ever changed or dropped.",
    )
    op.create_table(
        "_recipe",
        sa.Column(
            "part",
            sa.Text(collation="C"),
            autoincrement=False,
            nullable=False,
            comment="Such as model, or index of names.",
        ),
        sa.Column(
            "installed",
            sa.Text(collation="C"),
            nullable=False,
            comment="Fingerprint of the installed code that makes it.",
        ),
        sa.Column(
            "uses_stemmer", sa.Boolean(), nullable=False, comment="Whether it also depends on the server's stemmer."
        ),
        sa.Column(
            "made_by",
            sa.Text(collation="C"),
            nullable=True,
            comment="Fingerprint of the code that made it. NULL if it has not been made.",
        ),
        sa.Column(
            "stemmer", sa.Text(collation="C"), nullable=True, comment="The stemmer of the server on which it was made."
        ),
        sa.PrimaryKeyConstraint("part"),
        schema="medline",
        comment="The parts that are derived from our handling of text, and what made them.",
    )
    op.add_column(
        "_decision",
        sa.Column("title", sa.Text(), nullable=True, comment="That title, from which the hash can be made anew."),
        schema="medline",
    )
    op.add_column(
        "_scripts",
        sa.Column(
            "edition",
            sa.Integer(),
            server_default="0",
            nullable=False,
            comment="Its place among all such texts; a later one has a higher number.",
        ),
        schema="medline",
    )
    if op.get_bind().scalar(sa.text("SELECT count(*) FROM medline._scripts")):  # or else the database is new
        for kind, names in MADE_BY_0_1_0.items():
            qualified = ["medline." + re.sub(r"(?<=[(,])_", "medline._", name) for name in names.split()]
            fingerprint = None if kind in ("table", "type") else "0.1.0"
            op.get_bind().execute(sa.text(LIST_THEM), {"kind": kind, "names": qualified, "fingerprint": fingerprint})
        op.execute(MARK_STALE)
        op.execute(KEEP_TITLES)
