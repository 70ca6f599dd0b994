-- A catalogue, as the review page goes through it. Only the records on a page need their suggestions.

CREATE OR REPLACE VIEW medline._review_state AS
SELECT catalogue, record_id,
       CASE WHEN reviewed THEN 'decided'
            WHEN headings <> '[]' AND medline._has_own_mesh(headings) THEN 'indexed'
            WHEN pmid IS NOT NULL AND (SELECT true FROM medline._heading h WHERE h.pmid = r.pmid LIMIT 1) THEN 'indexed'
            WHEN (suggested_by = (SELECT model_id FROM medline._current_model)) IS NOT TRUE THEN 'unexamined'
            WHEN reason IS NOT NULL THEN 'nothing' ELSE 'pending' END AS state
FROM medline._record r;
COMMENT ON VIEW medline._review_state IS 'How far each record has come, as far as that is known without asking the model.';
COMMENT ON COLUMN medline._review_state.state IS 'decided, indexed (by a cataloguer or NLM), pending, nothing, or unexamined: one of those two.';

CREATE OR REPLACE FUNCTION medline._records_in(wanted text, states text[], after text, how_many int) RETURNS SETOF text
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan SET enable_sort = off AS $$
BEGIN
    RETURN QUERY
    SELECT record_id FROM medline._review_state
    WHERE catalogue = wanted AND (length(record_id), record_id) > (length(after), after) AND state = ANY (states)
    ORDER BY length(record_id), record_id LIMIT how_many;
END $$;
COMMENT ON FUNCTION medline._records_in IS 'The next ids in some states. Shorter ids come first, so that numbers are in their order.';

CREATE OR REPLACE FUNCTION medline._shown_record(wanted text, wanted_id text) RETURNS json
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    r medline._record := medline._with_suggestions(medline._stored_record(wanted, wanted_id));
BEGIN
    RETURN json_build_object(
        'catalogue', r.catalogue, 'record_id', r.record_id, 'title', medline._work_title(r), 'abstract', r.abstract, 'year', r.year,
        'author', r.author, 'subjects', r.subjects, 'class_numbers', r.class_numbers, 'pmid', r.pmid, 'reviewed', r.reviewed,
        'own_headings', r.headings, 'reason', r.reason,
        'headings', ARRAY(SELECT h FROM medline._to_review(r, with_catalogued => false, with_decided => true, with_evidence => false) h),
        'accepted', ARRAY(SELECT h FROM medline._offered_headings(r, with_suggestions => false) h));
END $$;
COMMENT ON FUNCTION medline._shown_record IS 'A record with its suggestions and decisions, and the headings that would be written.';

CREATE OR REPLACE FUNCTION medline._review_queue(how_many bigint) RETURNS TABLE (entry json)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT json_build_object('catalogue', catalogue, 'record_id', record_id, 'title', title, 'abstract', abstract, 'headings', pending)
    FROM (SELECT catalogue, record_id FROM medline._review_state WHERE state IN ('pending', 'unexamined')
          ORDER BY catalogue, length(record_id), record_id OFFSET 0) open,
         LATERAL (SELECT title, abstract, (SELECT json_agg(h) FROM medline._to_review(r, with_catalogued => false, with_decided => false) h)
                  FROM medline._record r WHERE (r.catalogue, r.record_id) = (open.catalogue, open.record_id) OFFSET 0) p (title, abstract, pending)
    WHERE pending IS NOT NULL LIMIT how_many;
END;
COMMENT ON FUNCTION medline._review_queue IS 'The first records with undecided suggestions, each with those and their evidence.';
