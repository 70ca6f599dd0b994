"""Superseded versions, lent headings, foreign abstracts, and what keeps baselines and `status` cheap."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0002"
down_revision = "0001"

PMID = "PubMed identifier of the citation."

# The log of changes shows where a poorer file touched a citation, and how many files changed it afterwards.
# None: the headings are lent. One: they may be, unless they have flags that BioASQ lacks. They are then ranked as XML,
# so that no poorer copy displaces them. More: any that were lent are lost, and their files may be loaded again.
FIND_LOANS = """
WITH touched AS MATERIALIZED (
    SELECT c.pmid, array_agg(poorer.id) AS files, max(poorer.id) AS lender, standing.richness
    FROM medline._change c
    JOIN medline._file poorer ON poorer.id = c.file_id AND poorer.richness IN (1, 2)
    JOIN medline._citation d USING (pmid)
    JOIN medline._file standing ON standing.id = d.file_id AND standing.richness > poorer.richness
    GROUP BY c.pmid, standing.richness
), judged AS (
    SELECT pmid, files, lender, richness, count(DISTINCT c.file_id) FILTER (WHERE c.file_id > lender) AS later_files,
           (SELECT bool_or(major OR qualifiers IS NOT NULL) FROM (
               SELECT major, qualifiers FROM medline._heading WHERE pmid = t.pmid
               UNION ALL SELECT major, qualifiers COLLATE "C" FROM medline._named_heading WHERE pmid = t.pmid) h) AS has_flags
    FROM touched t JOIN medline._change c USING (pmid) GROUP BY t.pmid, files, lender, richness
), reopened AS (
    UPDATE medline._file SET read_again = true
    WHERE id IN (SELECT unnest(files) FROM judged WHERE later_files > 1 AND has_flags IS NULL)
)
INSERT INTO medline._loan (pmid, richness)
SELECT pmid, CASE WHEN later_files = 0 THEN f.richness ELSE j.richness END
FROM judged j JOIN medline._file f ON f.id = lender
WHERE later_files <= 1 AND has_flags IS NOT NULL AND NOT (has_flags AND f.richness = 1)
"""

# The digest stays as it was, so a later copy of the record differs from it, and brings any real abstract.
DROP_NOTICES = r"""
WITH notice AS MATERIALIZED (
    SELECT pmid, title, abstract FROM medline._citation
    WHERE octet_length(abstract) < 200
      AND abstract ~* '^(publisher: )?abstracts? (in \w+ )?(is |are )?available (in \w+ )?from (the )?publisher\.?$'
), stale AS (
    INSERT INTO medline._stale SELECT pmid FROM notice WHERE EXISTS (SELECT FROM medline._model) ON CONFLICT DO NOTHING
), recounted AS (
    INSERT INTO medline._recount (pmid, title, abstract)
    SELECT * FROM notice WHERE EXISTS (SELECT FROM medline._current_build) ON CONFLICT DO NOTHING
)
UPDATE medline._citation SET abstract = NULL, section_labels = NULL, copyright = NULL WHERE pmid IN (SELECT pmid FROM notice)
"""

# Sweeps were noted under a baseline's last file, which itself deletes nothing, and relinking passed over them.
MEND_SWEEPS = """
UPDATE medline._deletion d SET file_id = first.id
FROM medline._file last JOIN medline._file first ON first.sequence = last.sequence / 100000 * 100000 + 1
WHERE last.id = d.file_id AND last.deletions = 0;
UPDATE medline._record r SET linked_through = NULL
WHERE EXISTS (SELECT FROM unnest(candidates || pmid) linked
              WHERE linked IS NOT NULL AND NOT EXISTS (SELECT FROM medline._citation WHERE pmid = linked))
"""

# A MeSH file without a year could revert names. The files before it may be loaded again, which brings them back.
DATE_MESH = r"""
UPDATE medline._file SET edition = substring(name FROM '^(?:desc|qual|supp)(20\d\d)')::smallint WHERE richness = 0;
UPDATE medline._file SET read_again = true WHERE edition IS NOT NULL AND id < (
    SELECT max(id) FROM medline._file f WHERE richness = 0 AND edition IS NULL
      AND id IN (SELECT file_id FROM medline._mesh_change WHERE change = 'renamed'));
UPDATE medline._mesh m SET named_in = allowing.edition
FROM (SELECT qualifier, max(edition) AS edition FROM medline._mesh, unnest(qualifiers) qualifier GROUP BY 1) allowing
WHERE m.ui = allowing.qualifier
"""

# The queues are counted where their triggers are made.
COUNT = """
INSERT INTO medline._tally (item, amount)
SELECT 'documents', count(*) FROM medline._citation
UNION ALL SELECT 'indexed_documents', count(*) FROM medline._citation c WHERE EXISTS (SELECT FROM medline._heading WHERE pmid = c.pmid)
UNION ALL SELECT 'unresolved_headings', count(*) FROM medline._named_heading
"""


def upgrade() -> None:
    _add_columns()
    _create_tables()
    _change_columns()
    for statements in FIND_LOANS, DROP_NOTICES, MEND_SWEEPS, DATE_MESH, COUNT:
        op.get_bind().exec_driver_sql(statements)


def _add_columns() -> None:
    for table, column in [
        ("_file", sa.Column("folder", sa.Text, comment="Address of the folder in which sync last found it.")),
        (
            "_file",
            sa.Column(
                "checked_at", sa.DateTime(timezone=True), comment="When sync last compared it with the mirror's."
            ),
        ),
        ("_file", sa.Column("edition", sa.SmallInteger, comment="Year of a MeSH file, if it gave one.")),
        (
            "_file",
            sa.Column(
                "read_again",
                sa.Boolean,
                nullable=False,
                server_default="false",
                comment="Whether some of what it held was lost, so that it may be loaded again.",
            ),
        ),
        (
            "_citation",
            sa.Column("other_abstracts", postgresql.JSONB, comment="Abstracts in other languages than English."),
        ),
        (
            "_mesh",
            sa.Column(
                "named_in",
                sa.SmallInteger,
                comment="For a qualifier, the year of the latest file of descriptors that named it.",
            ),
        ),
    ]:
        op.add_column(table, column, schema="medline")


def _create_tables() -> None:
    op.create_table(
        "_repeat",
        sa.Column("pmid", sa.BigInteger, primary_key=True, autoincrement=False, comment=PMID),
        sa.Column("file_id", sa.Integer, nullable=False, comment="The latest such file."),
        schema="medline",
        comment="Citations that a later file of NLM's held unchanged. Noting that in _citation would rewrite its rows and indexes.",
    )
    op.create_table(
        "_superseded",
        sa.Column("pmid", sa.BigInteger, primary_key=True, autoincrement=False, comment=PMID),
        sa.Column(
            "version", sa.SmallInteger, primary_key=True, autoincrement=False, comment="Version of the citation."
        ),
        sa.Column("file_id", sa.Integer, nullable=False, comment="The latest file that held this version."),
        sa.Column(
            "content",
            postgresql.JSONB,
            nullable=False,
            comment="Its rows for each table, with the values as COPY writes them.",
        ),
        schema="medline",
        comment="Versions of citations that are not the current one, and come back if that is deleted.",
    )
    op.create_table(
        "_loan",
        sa.Column("pmid", sa.BigInteger, primary_key=True, autoincrement=False, comment=PMID),
        sa.Column("richness", sa.SmallInteger, nullable=False, comment="Richness of the lender's format, as in _file."),
        sa.Column("revised_date", sa.Date, comment="The lender's date of revision."),
        schema="medline",
        comment="Citations whose headings were lent by a poorer copy, and so outlast revisions that have none.",
    )
    op.create_table(
        "_tally",
        sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True, comment="Number of the row."),
        sa.Column(
            "item",
            sa.Text(collation="C"),
            nullable=False,
            comment="What is counted: documents, indexed_documents, unresolved_headings, _stale or _recount.",
        ),
        sa.Column("amount", sa.BigInteger, nullable=False, comment="By how much the count changed."),
        schema="medline",
        comment="Counts for `status`, each the sum of its rows. Writers add rows, so that none waits for another.",
    )


def _change_columns() -> None:
    op.execute(
        """
        ALTER TABLE medline._file ALTER digest DROP NOT NULL, ALTER loaded_at DROP NOT NULL, ALTER loaded_at DROP DEFAULT;
        ALTER TABLE medline._deletion DROP CONSTRAINT _deletion_pkey, ADD PRIMARY KEY (pmid, version);
        DROP INDEX medline._mesh_kind;
        CREATE INDEX _mesh_kind ON medline._mesh (kind, edition);
        COMMENT ON TABLE medline._file IS
            'The ledger: one row for each file loaded and for each sweep, written in the transaction that did it.';
        COMMENT ON COLUMN medline._file.digest IS 'MD5 of the file''s bytes, as in NLM''s checksum files. NULL for a sweep.';
        COMMENT ON COLUMN medline._file.stamp IS 'What the mirror said of its version, since a file can change under one name.';
        COMMENT ON COLUMN medline._file.loaded_at IS 'A time just after its commit; NULL until that is noted.';
        COMMENT ON COLUMN medline._citation.version IS 'Version of the citation; the highest that is not deleted.';
        COMMENT ON COLUMN medline._citation.file_id IS 'The file that this row was written from; see also _repeat.';
        COMMENT ON TABLE medline._deletion IS
            'Versions of citations that were deleted, so that an older file cannot bring them back.'
        """
    )
