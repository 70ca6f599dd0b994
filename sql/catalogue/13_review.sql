-- Laying suggestions before a cataloguer.

CREATE OR REPLACE FUNCTION medline._grounds(sources text[]) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT string_agg(said, ', ' ORDER BY place)
        FROM (VALUES (1, 'subject', 'subject'), (2, 'part', 'part of a subject'), (3, 'title', 'title'), (4, 'wording', 'title or subject'),
                     (5, 'class', 'class number'), (6, 'series', 'series'), (7, 'library', 'your other records'),
                     (8, 'text', 'similar articles')) g (place, source, said)
        WHERE source = ANY (sources));
COMMENT ON FUNCTION medline._grounds IS 'What speaks for a suggestion, in words.';

CREATE OR REPLACE FUNCTION medline._to_review(r medline._record, with_catalogued boolean, with_decided boolean, with_evidence boolean DEFAULT true)
RETURNS TABLE (ui text, name text, qualifiers text[], major boolean, score real, accepted boolean, grounds text,
               neighbours bigint[], sentence text, words text[], decided_at timestamptz)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    is_left_alone boolean := medline._has_own_mesh(r.headings) AND NOT with_catalogued;
    decisions medline._decision[] := ARRAY(SELECT d FROM medline._decisions(r) d);
    proposals medline._proposal[] := ARRAY(
        SELECT p FROM medline._reviewable(CASE WHEN NOT is_left_alone THEN medline._with_suggestions(r) END) p
        WHERE with_decided OR ui NOT IN (SELECT ui FROM unnest(decisions)));
    model medline._model;
    passages medline._passage[];
    explained medline.explained_heading[];
BEGIN
    IF with_evidence AND proposals <> '{}' THEN
        model := medline._current();
        passages := (medline._analyse_record(model, r)).passages;
        explained := ARRAY(
            SELECT e FROM medline._explain(model, passages, medline._in_best_passages(model, passages, ARRAY(SELECT ui FROM unnest(proposals)))) e
            WHERE cardinality(passages) > 0);
    END IF;
    RETURN QUERY
    SELECT ui COLLATE "default", m.name, medline._qualifier_names(CASE WHEN accepted THEN d.qualifiers ELSE p.qualifiers END),
           CASE WHEN accepted THEN d.major ELSE p.major END, p.score, accepted,
           CASE WHEN added THEN 'a cataloguer' ELSE medline._grounds(sources) END, coalesce(neighbours, '{}'), sentence, coalesce(words, '{}'),
           decided_at
    FROM unnest(proposals) WITH ORDINALITY p FULL JOIN unnest(CASE WHEN with_decided THEN decisions END) d USING (ui)
    LEFT JOIN unnest(explained) e USING (ui) JOIN medline._mesh m USING (ui) WHERE NOT retired ORDER BY p.ordinality, decided_at;
END $$;
COMMENT ON FUNCTION medline._to_review IS 'A record''s undecided suggestions; on request with their evidence, and with its decisions.';

CREATE OR REPLACE FUNCTION medline._review_sheet(catalogues text[], record_ids text[], with_catalogued boolean, with_all boolean)
RETURNS TABLE (decision text, heading text, subheadings text, major text, score float8, title text, grounds text, sentence text, words text,
               neighbours text, catalogue text, record_id text, ui text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN accepted THEN 'accept' WHEN NOT accepted THEN 'reject' END, name, array_to_string(qualifiers, '; '),
           CASE WHEN major THEN 'yes' WHEN NOT major THEN 'no' END, round(score::numeric, 2)::float8, medline._work_title(r),
           coalesce(grounds, why), sentence, array_to_string(words, ', '), array_to_string(neighbours, ' '), catalogue, record_id, ui
    FROM unnest(catalogues, record_ids) WITH ORDINALITY wanted (catalogue, record_id, place) JOIN medline._record r USING (catalogue, record_id)
    CROSS JOIN LATERAL (SELECT CASE WHEN with_all THEN medline._why_no_headings(r) END) w (why)
    LEFT JOIN medline._to_review(r, with_catalogued, with_all) WITH ORDINALITY h ON true
    WHERE ui IS NOT NULL OR why IS NOT NULL ORDER BY place, h.ordinality;
END;
COMMENT ON FUNCTION medline._review_sheet IS
    'A spreadsheet''s row for each undecided suggestion of these records; on request also for each decision, and each record that has nothing.';

CREATE OR REPLACE FUNCTION medline._record_meant(written_catalogue text, written_id text, written_title text,
                                                 OUT catalogue text, OUT record_id text)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    most_zeros CONSTANT int := 20;
    records medline._record[] := ARRAY(
        SELECT r FROM medline._record r WHERE record_id = written_id AND written_catalogue IN (catalogue, ''));
BEGIN
    IF records = '{}' THEN  -- spreadsheets drop leading zeros
        records := ARRAY(SELECT r FROM medline._record r WHERE written_catalogue IN (catalogue, '')
            AND record_id = ANY (ARRAY(SELECT repeat('0', generate_series(1, most_zeros)) || written_id)));
    END IF;
    IF cardinality(records) <> 1 THEN
        RAISE '%', format(CASE WHEN records <> '{}' THEN 'several records have the id "%2$s"; give its catalogue and all its digits'
                               WHEN written_catalogue = '' THEN 'no catalogue has the record "%2$s"'
                               ELSE 'the catalogue "%s" has no record "%s"' END, written_catalogue, written_id) USING ERRCODE = 'no_data_found';
    ELSIF written_title <> '' AND NOT medline._is_same_work(written_title, medline._work_title(records[1])) THEN
        RAISE 'record % is "%", and not "%"', written_id, left(medline._work_title(records[1]), 80), left(written_title, 80)
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    catalogue := (records[1]).catalogue;
    record_id := (records[1]).record_id;
END $$;
COMMENT ON FUNCTION medline._record_meant IS 'The record that a row of a spreadsheet is about, or an error.';
