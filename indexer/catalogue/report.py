"""What a librarian should know of a catalogue."""

from typing import NamedTuple

from indexer.catalogue import review
from indexer.db.connection import Database
from indexer.formats.check_tags import CHECK_TAGS


class Finding(NamedTuple):
    catalogue: str
    finding: str
    record_id: str | None
    detail: str


_FINDINGS = """
    WITH record AS NOT MATERIALIZED (SELECT * FROM medline._record WHERE catalogue = ANY(%(catalogues)s)),
    own AS MATERIALIZED (
        SELECT DISTINCT catalogue, record_id, coalesce(ui, medline._descriptor_named(name)) AS ui, name
        FROM record, jsonb_to_recordset(headings) AS h (ui text, name text)
    ), compared AS (
        SELECT catalogue, record_id, ui, bool_or(is_own) AS is_own, bool_or(NOT is_own) AS is_ours
        FROM (SELECT catalogue, record_id, ui, true AS is_own FROM own JOIN record USING (catalogue, record_id)
            WHERE suggestions IS NOT NULL
              UNION ALL
              SELECT catalogue, record_id, ui, false FROM record, jsonb_to_recordset(suggestions) AS s (ui text)
                  WHERE headings <> '[]') given
        WHERE ui <> ALL(%(check_tags)s) GROUP BY 1, 2, 3)
    SELECT catalogue, 'agreement', NULL,
           format('on %%s records with MeSH, we suggest %%s of its %%s headings, and %%s others', count(DISTINCT record_id),
                  count(*) FILTER (WHERE is_own AND is_ours), count(*) FILTER (WHERE is_own), count(*) FILTER (WHERE NOT is_own))
    FROM compared GROUP BY catalogue
    UNION ALL
    SELECT catalogue, CASE WHEN d.ui IS NULL THEN 'unknown heading' WHEN retired THEN 'retired heading'
        ELSE 'renamed heading' END, record_id,
           own.name || CASE WHEN NOT retired THEN ' is now ' || d.name ELSE '' END
    FROM own LEFT JOIN medline.descriptor d USING (ui) WHERE d.ui IS NULL OR retired OR medline._tokens(own.name) <> medline._tokens(d.name)
    UNION ALL
    SELECT catalogue, 'retracted', record_id, format('PMID %%s: %%s', pmid, title)
    FROM medline.catalogue_link JOIN medline.document USING (pmid) WHERE retracted AND catalogue = ANY(%(catalogues)s)
    UNION ALL
    SELECT catalogue, 'ambiguous link', record_id, 'may be PMID ' || array_to_string(candidates[:20], ', ') FROM record
        WHERE candidates IS NOT NULL
    ORDER BY 1, 2, 3, 4"""


def report(database: Database, name: str | None) -> list[Finding]:
    review.store_suggestions(database, name)
    return list(
        map(
            Finding._make,
            database.rows(_FINDINGS, {"catalogues": review.catalogues(database, name), "check_tags": list(CHECK_TAGS)}),
        )
    )
