-- The headings of catalogue records, from cataloguers, from NLM and from us.

CREATE OR REPLACE FUNCTION medline._with_suggestions(r medline._record, min_score real DEFAULT NULL) RETURNS medline._record
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    model int := (SELECT model_id FROM medline._current_model);
BEGIN
    IF EXISTS (SELECT FROM medline._heading WHERE pmid = r.pmid) THEN
        r.suggestions := '[]';
        r.reason := NULL;
    ELSIF (r.suggested_by = model) IS NOT TRUE OR EXISTS (SELECT FROM medline._suggestion WHERE pmid = r.pmid) THEN
        SELECT s.suggestions, s.reason, model INTO r.suggestions, r.reason, r.suggested_by FROM medline._suggest_for(r, min_score) s;
    END IF;
    RETURN r;
END $$;
COMMENT ON FUNCTION medline._with_suggestions IS 'A record with its stored suggestions if those are current, and else with fresh ones.';

CREATE OR REPLACE FUNCTION medline._headings_of(r medline._record, only_source text DEFAULT NULL)
RETURNS TABLE (ui text, name text, source text, score real, major boolean, accepted boolean, qualifiers text[], sources text[])
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 5 SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    decisions medline._decision[] := ARRAY(SELECT d FROM medline._decisions(r) d);
BEGIN
    PERFORM medline._require('index of titles');
    IF coalesce(only_source, 'cataloguer') = 'cataloguer' AND (r.headings <> '[]' OR decisions <> '{}') THEN
        RETURN QUERY
        SELECT coalesce(h.ui, medline._descriptor_named(h.name)), h.name, 'cataloguer', NULL::real, h.major, NULL::boolean,
               coalesce(h.qualifiers, '{}'), NULL::text[]
        FROM jsonb_to_recordset(r.headings) AS h (ui text, name text, major boolean, qualifiers text[], machine boolean) WHERE machine IS NULL
        UNION ALL
        SELECT ui, name, 'cataloguer', NULL, major, accepted, medline._qualifier_names(d.qualifiers), NULL
        FROM unnest(decisions) d JOIN medline._mesh USING (ui) WHERE added AND accepted;
    END IF;
    IF coalesce(only_source, 'nlm') = 'nlm' AND r.pmid IS NOT NULL THEN
        RETURN QUERY
        SELECT ui, (SELECT name FROM medline._mesh WHERE ui = h.ui), 'nlm', NULL::real, coalesce(d.major, h.major), accepted,
               medline._qualifier_names(coalesce(d.qualifiers, ARRAY(
                   SELECT qualifier_ui FROM medline.heading_qualifier JOIN medline.allowed_qualifier USING (ui, qualifier_ui)
                   WHERE (pmid, ui) = (r.pmid, h.ui) ORDER BY major DESC, qualifier_ui))), NULL::text[]
        FROM medline._heading h LEFT JOIN unnest(decisions) d USING (ui) WHERE pmid = r.pmid AND (NOT accepted OR added) IS NOT TRUE;
    END IF;
    IF coalesce(only_source, 'suggested') = 'suggested' THEN
        RETURN QUERY  -- an accepted heading stays as it was accepted, whatever a later model thinks
        SELECT ui, name, 'suggested', score, CASE WHEN accepted THEN d.major ELSE s.major END, accepted,
               medline._qualifier_names(coalesce(d.qualifiers, s.qualifiers)), sources
        FROM jsonb_populate_recordset(NULL::medline._proposal, (medline._with_suggestions(r)).suggestions) WITH ORDINALITY s
        FULL JOIN unnest(decisions) d USING (ui), LATERAL (SELECT name FROM medline._mesh m WHERE m.ui = coalesce(s.ui, d.ui) AND NOT retired OFFSET 0) m
        WHERE (NOT accepted OR added) IS NOT TRUE AND ui NOT IN (SELECT ui FROM medline._heading WHERE pmid = r.pmid) ORDER BY s.ordinality, ui;
    END IF;
END $$;
COMMENT ON FUNCTION medline._headings_of IS 'A record''s headings from one source or all, without those rejected.';

CREATE OR REPLACE VIEW medline.catalogue_heading AS
SELECT catalogue, record_id, ui, name, s.source, score, major, accepted, qualifiers
FROM medline._record r, unnest('{cataloguer,nlm,suggested}'::text[]) s (source), medline._headings_of(r, s.source);
COMMENT ON VIEW medline.catalogue_heading IS
    'The headings of every catalogue record. Suggestions that are not stored yet are made while the view is read, which takes longer.';
COMMENT ON COLUMN medline.catalogue_heading.ui IS
    'Unique identifier of the descriptor. NULL if MeSH does not know the name that the cataloguer wrote.';
COMMENT ON COLUMN medline.catalogue_heading.name IS
    'Name of the descriptor. A heading from the record itself is shown as the cataloguer wrote it.';
COMMENT ON COLUMN medline.catalogue_heading.source IS
    'Where the heading comes from: cataloguer, nlm (from the linked citation) or suggested.';
COMMENT ON COLUMN medline.catalogue_heading.score IS 'Probability of a suggested heading.';
COMMENT ON COLUMN medline.catalogue_heading.major IS
    'Whether it is a major topic. NULL if the cataloguer who accepted it did not say.';
COMMENT ON COLUMN medline.catalogue_heading.accepted IS 'True once a cataloguer has accepted it. A rejected one has no row.';
COMMENT ON COLUMN medline.catalogue_heading.qualifiers IS 'The names of its subheadings.';

CREATE OR REPLACE FUNCTION medline._why_no_headings(r medline._record) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1000 AS $$
BEGIN
    IF medline._has_own_mesh(r.headings) THEN
        RETURN NULL;
    END IF;
    r := medline._with_suggestions(r);
    RETURN CASE WHEN NOT EXISTS (SELECT FROM medline._headings_of(r) WHERE source <> 'cataloguer' OR accepted)
                THEN coalesce(r.reason, 'all its headings were rejected') END;
END $$;
COMMENT ON FUNCTION medline._why_no_headings IS 'The reason why a record has no headings; NULL if it has some.';

CREATE OR REPLACE VIEW medline.catalogue_without_headings AS
SELECT catalogue, record_id, title, why AS reason FROM medline._record r, medline._why_no_headings(r) why WHERE why IS NOT NULL;
COMMENT ON VIEW medline.catalogue_without_headings IS 'The records that have no headings from any source.';
COMMENT ON COLUMN medline.catalogue_without_headings.reason IS 'Why the record has no headings.';

CREATE OR REPLACE FUNCTION medline._due_records(catalogues text[]) RETURNS TABLE (catalogue text, record_id text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT catalogue, record_id FROM medline._record r, medline.model
    WHERE catalogue = ANY (catalogues) AND suggested_by IS DISTINCT FROM model.id
      AND (headings <> '[]' OR NOT EXISTS (SELECT FROM medline._heading WHERE pmid = r.pmid));
END;
COMMENT ON FUNCTION medline._due_records IS 'The records that need suggestions, and lack the current model''s.';

CREATE OR REPLACE PROCEDURE medline._store_suggestions(catalogues text[], record_ids text[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    UPDATE medline._record r SET (suggestions, reason, suggested_by) = (SELECT s.*, (SELECT id FROM medline.model) FROM medline._suggest_for(r) s)
    WHERE (catalogue, record_id) IN (SELECT * FROM unnest(catalogues, record_ids));
    CALL medline._note_reviewed(catalogues, record_ids);
END $$;
COMMENT ON PROCEDURE medline._store_suggestions IS 'Makes and stores the suggestions for these records.';

CREATE OR REPLACE PROCEDURE medline._declare_medical(wanted text, is_medical boolean)
LANGUAGE sql
BEGIN ATOMIC
    UPDATE medline._record SET suggested_by = NULL
    WHERE catalogue = wanted AND is_medical <> EXISTS (SELECT FROM medline._medical_catalogue WHERE catalogue = wanted);
    DELETE FROM medline._medical_catalogue WHERE catalogue = wanted;
    INSERT INTO medline._medical_catalogue SELECT wanted WHERE is_medical;
END;
COMMENT ON PROCEDURE medline._declare_medical IS 'Says whether all the records of a catalogue count as biomedical.';
