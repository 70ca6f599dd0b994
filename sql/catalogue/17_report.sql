-- What a librarian should know of a catalogue.

CREATE OR REPLACE FUNCTION medline._findings(catalogues text[])
RETURNS TABLE (catalogue text, finding text, record_id text, detail text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH record AS NOT MATERIALIZED (
        SELECT catalogue, record_id, headings, suggestions, candidates, serial, coverage_depth, issns, first_year, last_year
        FROM medline._record WHERE catalogue = ANY (catalogues)
    ), written AS MATERIALIZED (
        SELECT DISTINCT catalogue, record_id, heading - 'major' - 'machine' AS heading, heading ? 'machine' AS is_machine_made
        FROM record, jsonb_array_elements(headings) heading
    ), checked AS MATERIALIZED (
        SELECT heading, ui, findings FROM (SELECT DISTINCT heading FROM written) w, medline._checked_heading(heading)
    ), own_or_ours AS (
        SELECT catalogue, record_id, ui, true AS is_own FROM written JOIN checked USING (heading) JOIN record USING (catalogue, record_id)
        WHERE suggestions IS NOT NULL AND NOT is_machine_made AND medline._has_own_mesh(headings)
        UNION ALL
        SELECT catalogue, record_id, ui, false FROM record, jsonb_to_recordset(suggestions) AS s (ui text) WHERE medline._has_own_mesh(headings)
    ), compared AS (
        SELECT catalogue, record_id, ui, bool_or(is_own) AS is_own, bool_or(NOT is_own) AS is_ours
        FROM own_or_ours WHERE ui <> ALL (medline._check_tags()) GROUP BY catalogue, record_id, ui
    ), agreement AS (
        SELECT catalogue, format(
            'on %s records with MeSH, we suggest %s of its %s headings, and %s others', count(DISTINCT record_id),
            count(*) FILTER (WHERE is_own AND is_ours), count(*) FILTER (WHERE is_own), count(*) FILTER (WHERE NOT is_own)) AS detail
        FROM compared GROUP BY catalogue
    )
    SELECT catalogue, 'agreement', NULL, detail FROM agreement
    UNION ALL
    SELECT DISTINCT catalogue, finding, record_id, detail FROM written JOIN checked USING (heading), unnest(findings)
    UNION ALL
    SELECT catalogue, 'no headings', record_id, reason
    FROM medline.catalogue_without_headings JOIN record USING (catalogue, record_id) WHERE NOT serial
    UNION ALL
    SELECT catalogue, 'decisions set aside', record_id, format('%s, made on "%s"', count(*), title)
    FROM medline.catalogue_decision WHERE set_aside AND catalogue = ANY (catalogues) GROUP BY catalogue, record_id, title
    UNION ALL
    SELECT catalogue, 'not full text', record_id, format('its depth of coverage is "%s", so it links to no citation', coverage_depth)
    FROM record WHERE serial AND NOT medline._is_full_text(coverage_depth)
    UNION ALL
    SELECT catalogue, 'covers nothing', record_id, CASE WHEN issns = '{}' THEN 'it has no ISSN' ELSE 'its coverage ends before it begins' END
    FROM record WHERE serial AND (issns = '{}' OR first_year > last_year)
    UNION ALL
    SELECT catalogue, 'retracted', record_id, format('PMID %s: %s', pmid, title)
    FROM medline.catalogue_link JOIN medline.document USING (pmid) WHERE retracted AND catalogue = ANY (catalogues)
    UNION ALL
    SELECT catalogue, 'ambiguous link', record_id, 'may be PMID ' || array_to_string(candidates[:20], ', ')
    FROM record WHERE candidates IS NOT NULL
    ORDER BY 1, 2, 3, 4;
END;
COMMENT ON FUNCTION medline._findings IS 'All that the report says of these catalogues.';

CREATE OR REPLACE FUNCTION medline.catalogue_coverage(subject text, catalogue text DEFAULT NULL) RETURNS SETOF medline.journal_coverage
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN QUERY
    WITH cited AS MATERIALIZED (
        SELECT c.pmid, coalesce(journal, journal_abbreviation) AS journal, year, publication_date,
               ARRAY[issn_print, issn_electronic, issn_linking] AS issns
        FROM medline.documents_under(subject) JOIN medline._citation c USING (pmid)
    ), held AS (
        SELECT r.pmid FROM medline._record r WHERE (r.catalogue <> catalogue_coverage.catalogue) IS NOT TRUE
        UNION
        SELECT pmid FROM (SELECT pmid, year, publication_date, unnest(issns) AS issn FROM cited) c
        JOIN (SELECT h.catalogue, unnest(linking_issns) AS issn, since, until FROM medline._holding h) h USING (issn)
        WHERE (h.catalogue <> catalogue_coverage.catalogue) IS NOT TRUE AND medline._is_published_in(year, publication_date, since, until)
    )
    SELECT journal, count(*), count(held.pmid) FROM cited LEFT JOIN held USING (pmid) GROUP BY journal
    ORDER BY journal IS NULL, count(*) - count(held.pmid) DESC, count(*) DESC, journal;
END $$;
COMMENT ON FUNCTION medline.catalogue_coverage IS
    'For each journal, how many citations it has under a heading, and how many of those a catalogue holds. Without a catalogue''s name, all catalogues count. The largest gap comes first, and the citations that name no journal come last.';
