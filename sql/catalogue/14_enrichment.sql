-- What `enrich` may add to a record of a file. The record is not stored.

CREATE OR REPLACE FUNCTION medline._offered_headings(r medline._record, with_suggestions boolean)
RETURNS TABLE (ui text, name text, source text, score real, major boolean, accepted boolean, qualifiers json, class smallint, is_incidental boolean)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT ui, h.name, source, score, major, accepted,
           (SELECT json_object_agg(medline._qualifier_named(name), name) FROM unnest(h.qualifiers) name), class, medline._is_incidental(r, ui)
    FROM medline._headings_of(r) h, LATERAL (SELECT class FROM medline._mesh m WHERE m.ui = h.ui AND NOT retired OFFSET 0) m
    WHERE accepted OR source <> 'cataloguer' AND with_suggestions
    UNION ALL
    SELECT ui, name, 'nlm', NULL, false, NULL, NULL, class, false
    FROM medline._citation c, unnest(publication_types) type JOIN medline._mesh ON ui = medline._descriptor_named(type)
    WHERE c.pmid = (r).pmid AND with_suggestions AND class = 2  -- a publication type
      AND type !~ '^(Journal Article|Research Support|English Abstract)'
      AND ui NOT IN (SELECT ui FROM medline._decisions(r));
END;
COMMENT ON FUNCTION medline._offered_headings IS 'The headings that could be written into a record, and its citation''s publication types, except the commonest.';

CREATE OR REPLACE FUNCTION medline._unstored_record(catalogue text, given medline._given_record) RETURNS medline._record
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    r medline._record;
BEGIN
    SELECT * INTO r.record_id, r.title, r.abstract, r.year, r.given_pmid, r.doi, r.pmcid, r.issns, r.serial, r.first_year, r.last_year,
        r.first_month, r.last_month, r.embargo, r.coverage_depth, r.headings, r.author, r.journal, r.form, r.language, r.other_titles,
        r.series, r.subjects, r.class_numbers, r.biomedical
    FROM medline._normalised(given);
    r.catalogue := catalogue;
    IF NOT r.serial THEN
        r.pmid := (medline._match(r)).pmid;
    END IF;
    RETURN r;
END $$;
COMMENT ON FUNCTION medline._unstored_record IS 'A record of a file as it would be stored and linked.';

CREATE OR REPLACE FUNCTION medline._enrichment(
    catalogue text, given medline._given_record, min_score real, is_medical boolean, with_catalogued boolean, accepted_only boolean,
    OUT headings json, OUT present json, OUT reason text, OUT is_overruled boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 15000 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    r medline._record := medline._unstored_record(catalogue, given);
BEGIN
    r.biomedical := is_medical OR r.biomedical;
    reason := CASE WHEN accepted_only THEN 'no heading was accepted'
                   WHEN medline._has_own_mesh(r.headings) AND NOT with_catalogued THEN 'it has MeSH from a cataloguer' END;
    IF reason IS NULL THEN
        r := medline._with_suggestions(r, min_score);
    ELSE
        r.suggested_by := (SELECT model_id FROM medline._current_model);
    END IF;
    IF r.suggestions <> '[]' OR r.pmid IS NOT NULL OR EXISTS (SELECT FROM medline._decision WHERE record_id = r.record_id) THEN
        headings := (SELECT json_agg(h) FROM medline._offered_headings(r, with_suggestions => reason IS NULL) h);
        SELECT json_agg(ARRAY[descriptor, lower(qualifiers ->> 0)]), bool_or(machine AND descriptor IN (SELECT ui FROM medline._decisions(r)))
        INTO present, is_overruled
        FROM jsonb_to_recordset(r.headings) AS h (ui text, name text, qualifiers jsonb, machine boolean),
             coalesce(h.ui, medline._descriptor_named(name)) descriptor;
    END IF;
    reason := coalesce(reason, r.reason, CASE WHEN headings IS NULL THEN 'all its headings were rejected' END);
END $$;
COMMENT ON FUNCTION medline._enrichment IS 'The headings on offer for a record, the pairs that it has, why there may be none, and whether it holds unreviewed ones that were since decided.';
