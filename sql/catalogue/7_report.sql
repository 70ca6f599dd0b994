-- What a librarian should know of a catalogue.

CREATE OR REPLACE FUNCTION medline._findings(catalogues text[], left_out text[])
RETURNS TABLE (catalogue text, finding text, record_id text, detail text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH record AS NOT MATERIALIZED (
        SELECT catalogue, record_id, headings, suggestions, candidates FROM medline._record WHERE catalogue = ANY (catalogues)
    ), own AS MATERIALIZED (
        SELECT DISTINCT catalogue, record_id, coalesce(ui, medline._descriptor_named(name)) AS ui, name
        FROM record, jsonb_to_recordset(headings) AS h (ui text, name text)
    ), own_or_ours AS (
        SELECT catalogue, record_id, ui, true AS is_own FROM own JOIN record USING (catalogue, record_id) WHERE suggestions IS NOT NULL
        UNION ALL
        SELECT catalogue, record_id, ui, false FROM record, jsonb_to_recordset(suggestions) AS s (ui text) WHERE headings <> '[]'
    ), compared AS (
        SELECT catalogue, record_id, ui, bool_or(is_own) AS is_own, bool_or(NOT is_own) AS is_ours
        FROM own_or_ours WHERE ui <> ALL (left_out) GROUP BY catalogue, record_id, ui
    ), agreement AS (
        SELECT catalogue, format(
            'on %s records with MeSH, we suggest %s of its %s headings, and %s others', count(DISTINCT record_id),
            count(*) FILTER (WHERE is_own AND is_ours), count(*) FILTER (WHERE is_own), count(*) FILTER (WHERE NOT is_own)) AS detail
        FROM compared GROUP BY catalogue
    ), outdated AS (
        SELECT catalogue, CASE WHEN d.ui IS NULL THEN 'unknown heading' WHEN retired THEN 'retired heading' ELSE 'renamed heading' END,
               record_id, own.name || CASE WHEN NOT retired THEN ' is now ' || d.name ELSE '' END AS detail
        FROM own LEFT JOIN medline.descriptor d USING (ui)
        WHERE d.ui IS NULL OR retired OR medline._tokens(own.name) <> medline._tokens(d.name)
    )
    SELECT catalogue, 'agreement', NULL, detail FROM agreement
    UNION ALL
    SELECT * FROM outdated
    UNION ALL
    SELECT catalogue, 'retracted', record_id, format('PMID %s: %s', pmid, title)
    FROM medline.catalogue_link JOIN medline.document USING (pmid) WHERE retracted AND catalogue = ANY (catalogues)
    UNION ALL
    SELECT catalogue, 'ambiguous link', record_id, 'may be PMID ' || array_to_string(candidates[:20], ', ')
    FROM record WHERE candidates IS NOT NULL
    ORDER BY 1, 2, 3, 4;
END;
COMMENT ON FUNCTION medline._findings IS 'Agreement with the library''s MeSH, outdated headings, retracted holdings and ambiguous links.';
