-- Learning from a library's headings and decisions, and measuring against them.

CREATE OR REPLACE FUNCTION medline._training_records(catalogues text[]) RETURNS TABLE (catalogue text, record_id text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT DISTINCT ON (medline._work_key(r)) catalogue, record_id FROM medline._record r
    WHERE catalogue = ANY (catalogues) AND NOT medline._is_article(r)
      AND (medline._has_own_mesh(headings) OR EXISTS (SELECT FROM medline._decisions(r)))
    ORDER BY medline._work_key(r), catalogue, record_id;
END;
COMMENT ON FUNCTION medline._training_records IS 'The books that have a cataloguer''s MeSH or decisions, each work once, in no meaningful order.';

CREATE OR REPLACE FUNCTION medline._true_topics(r medline._record) RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(SELECT ui FROM (SELECT ui FROM medline._headings_of(r, 'cataloguer') UNION SELECT ui FROM medline._decisions(r) WHERE accepted) h
             JOIN medline._mesh USING (ui) WHERE medline._is_topic(ui, class));
COMMENT ON FUNCTION medline._true_topics IS 'The topics that cataloguers gave a record or accepted for it.';

CREATE OR REPLACE FUNCTION medline._unjudged(r medline._record, candidates medline._candidate[]) RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(SELECT ui FROM unnest(candidates) WHERE score >= medline._book_cut_off() AND NOT medline._has_own_mesh((r).headings)
             EXCEPT SELECT ui FROM medline._decisions(r));
COMMENT ON FUNCTION medline._unjudged IS 'The suggestions that a review has yet to reach, and which therefore teach nothing.';

CREATE OR REPLACE PROCEDURE medline._store_precedents(library int, catalogues text[], record_ids text[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    model medline._model := medline._current();
    r medline._record;
    book medline._book;
    candidates medline._candidate[];
BEGIN
    FOR r IN SELECT * FROM medline._record WHERE (catalogue, record_id) IN (SELECT * FROM unnest(catalogues, record_ids)) LOOP
        book := medline._with_passage(model, medline._book_of(r));
        candidates := medline._book_candidates(model, book);
        INSERT INTO medline._precedent (library_id, key, work, uis)
        SELECT library, key, (SELECT medline._work_key(r)), (SELECT medline._true_topics(r)) FROM medline._cues(r, book, candidates)
        WHERE cue <> ALL ((SELECT medline._unjudged(r, candidates))::text[]) ON CONFLICT DO NOTHING;
    END LOOP;
END $$;
COMMENT ON PROCEDURE medline._store_precedents IS 'Files the headings of these records under each of their cues.';

CREATE OR REPLACE PROCEDURE medline._thin_precedents(library int)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    most_for_cue CONSTANT int := 30;  -- enough to estimate a share, and it bounds the time of a suggestion
BEGIN
    DELETE FROM medline._precedent WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM (SELECT ctid, row_number() OVER (PARTITION BY key ORDER BY work) AS place
                          FROM medline._precedent WHERE library_id = library) p WHERE place > most_for_cue));
    ANALYZE medline._precedent;
END $$;
COMMENT ON PROCEDURE medline._thin_precedents IS 'Keeps a sample of the records of each common cue.';

CREATE OR REPLACE FUNCTION medline._library_evidence(library int, r medline._record, OUT truth text[], OUT candidates json)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    model medline._model := medline._current();
    book medline._book := medline._with_passage(model, medline._book_of(r));
    general medline._candidate[] := medline._book_candidates(model, book);
    unjudged text[] := medline._unjudged(r, general);
BEGIN
    truth := medline._true_topics(r);
    candidates := (SELECT coalesce(json_agg(json_build_array(ui, coalesce(score, 0), evidence::real[])), '[]')
                   FROM unnest(medline._with_precedents(library, r, book, general)) WHERE ui <> ALL (unjudged));
END $$;
COMMENT ON FUNCTION medline._library_evidence IS 'A record''s true topics, and each candidate''s UI, score without the library, and features.';

CREATE OR REPLACE PROCEDURE medline._keep_library(library int)
LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM medline._precedent WHERE library_id IS DISTINCT FROM library;
    DELETE FROM medline._library WHERE id IS DISTINCT FROM library;
END;
COMMENT ON PROCEDURE medline._keep_library IS 'Deletes all that was learned from libraries, but for this.';

CREATE OR REPLACE FUNCTION medline._compared(given medline._given_record, is_medical boolean, OUT truth text[], OUT unknown text[],
                                             OUT suggested text[], OUT reason text, OUT is_learned boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    place_class CONSTANT int := 4;
    r medline._record := medline._unstored_record(NULL, given);
    suggestions jsonb;
BEGIN
    SELECT array_agg(DISTINCT known) FILTER (WHERE known IS NOT NULL), array_agg(name) FILTER (WHERE known IS NULL) INTO truth, unknown
    FROM jsonb_to_recordset(r.headings) AS h (tag text, ui text, name text, machine boolean), coalesce(ui, medline._descriptor_named(name)) known
    WHERE coalesce(tag, '650') = '650' AND machine IS NULL AND NOT medline._is_incidental(r, coalesce(known, ''));
    r.headings := '[]';
    r.biomedical := is_medical OR r.biomedical;
    SELECT s.suggestions, s.reason INTO suggestions, reason FROM medline._suggest_for(r) s;
    suggested := ARRAY(SELECT ui FROM jsonb_populate_recordset(NULL::medline._proposal, suggestions) JOIN medline._mesh USING (ui)
                       WHERE class IS DISTINCT FROM place_class AND NOT medline._is_incidental(r, ui));
    is_learned := EXISTS (SELECT FROM medline._library WHERE medline._work_key(r) = ANY (works));
END $$;
COMMENT ON FUNCTION medline._compared IS 'The cataloguer''s topics for a record, and what we suggest when those are hidden.';
