-- What `enrich` may add to a record of a file. The record is not stored.

CREATE OR REPLACE FUNCTION medline._offered_headings(r medline._record)
RETURNS TABLE (ui text, name text, source text, score real, major boolean, accepted boolean, class smallint)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH subject AS (
        SELECT h.*, class FROM medline._headings_of(r) h LEFT JOIN medline._mesh USING (ui)
        WHERE source = 'cataloguer' OR NOT retired
    ), publication_type AS (
        SELECT ui, name, class
        FROM medline._citation c, unnest(publication_types) type JOIN medline._mesh ON ui = medline._descriptor_named(type)
        WHERE c.pmid = (r).pmid AND class = 2 AND type !~ '^(Journal Article|Research Support|English Abstract)'
          AND ui NOT IN (SELECT ui FROM medline._decisions(r) WHERE NOT accepted)
    )
    SELECT * FROM subject UNION ALL SELECT ui, name, 'nlm', NULL, false, NULL, class FROM publication_type;
END;
COMMENT ON FUNCTION medline._offered_headings IS 'A record''s headings, and the telling publication types of its citation.';

CREATE OR REPLACE FUNCTION medline._offered_qualifiers(citation bigint, suggested medline.suggested_qualifier[])
RETURNS TABLE (ui text, name text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH pair AS (
        SELECT ui, qualifier_ui FROM medline.heading_qualifier JOIN medline.allowed_qualifier USING (ui, qualifier_ui)
        WHERE pmid = citation
        UNION ALL
        SELECT ui, qualifier_ui FROM unnest(suggested) WHERE score >= 0.5  -- likelier than not
    )
    SELECT pair.ui, name FROM pair JOIN medline.qualifier q ON q.ui = qualifier_ui;
END;
COMMENT ON FUNCTION medline._offered_qualifiers IS 'Descriptors with the names of their subheadings: NLM''s, and the sure ones of ours.';

CREATE OR REPLACE FUNCTION medline._enrichment(
    catalogue text, given medline._given_record, OUT headings json, OUT qualifiers json, OUT note text)
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 15000 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    r medline._record := (SELECT jsonb_populate_record(NULL::medline._record, to_jsonb(n)) FROM medline._normalised(given) n);
    suggested medline.suggested_qualifier[];
BEGIN
    r.catalogue := catalogue;
    IF NOT r.serial THEN
        r.pmid := (medline._match(r)).pmid;
    END IF;
    IF NOT EXISTS (SELECT FROM medline._heading WHERE pmid = r.pmid) THEN
        SELECT s.suggestions, s.qualifiers INTO r.suggestions, suggested FROM medline._suggest_for(r, with_subheadings => true) s;
        r.suggested_by := (SELECT id FROM medline.model);
    END IF;
    headings := (SELECT coalesce(json_agg(h), '[]') FROM medline._offered_headings(r) h);
    qualifiers := (SELECT coalesce(json_agg(ARRAY[ui, name] ORDER BY name), '[]') FROM medline._offered_qualifiers(r.pmid, suggested));
    note := medline._why_unread(r.suggestions);
END $$;
COMMENT ON FUNCTION medline._enrichment IS 'Matches a record, and gives its headings and subheadings, or why its text was not read.';
