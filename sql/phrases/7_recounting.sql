-- The queue of citations whose phrases are to be counted again.

CREATE OR REPLACE PROCEDURE medline._unqueue_unchanged_texts()
LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM medline._recount r WHERE (title, abstract) IS NOT DISTINCT FROM (
        (SELECT title FROM medline._citation WHERE pmid = r.pmid), (SELECT abstract FROM medline._citation WHERE pmid = r.pmid));
END;
COMMENT ON PROCEDURE medline._unqueue_unchanged_texts IS 'Takes off the queue the citations whose texts are still those that were counted.';

CREATE OR REPLACE FUNCTION medline._take_changed_texts(how_many int)
RETURNS TABLE (pmid bigint, old_title text, old_abstract text, new_title text, new_abstract text)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH counted AS (
        DELETE FROM medline._recount WHERE pmid IN (SELECT pmid FROM medline._recount ORDER BY pmid LIMIT how_many) RETURNING *)
    SELECT pmid, concat(counted.title), concat(counted.abstract), concat(c.title), concat(c.abstract)
    FROM counted LEFT JOIN medline._citation c USING (pmid);
END $$;
COMMENT ON FUNCTION medline._take_changed_texts IS 'Takes citations off the queue, and gives their texts as counted and as they are now.';

CREATE OR REPLACE FUNCTION medline._touched_phrases(build int, keys bigint[]) RETURNS TABLE (packed bytea)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH present AS MATERIALIZED (SELECT unnest(keys) AS key)
    SELECT coalesce(string_agg(int8send(id) || int8send(key) || int8send(first_key) || int8send(rest_key), ''), '')
    FROM medline._ngram WHERE build_id = build AND rest_key IN (TABLE present) AND first_key IN (TABLE present);
END;
COMMENT ON FUNCTION medline._touched_phrases IS 'The ids, keys and parts of the phrases whose two parts both occur among these keys.';

-- xmin is the transaction that wrote a row, so the texts themselves need not be compared.
CREATE OR REPLACE FUNCTION medline._take_queued_writers(after_pmid bigint, how_many int) RETURNS TABLE (pmid bigint, writer bigint)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH taken AS (
        DELETE FROM medline._recount
        WHERE pmid = ANY (ARRAY(SELECT pmid FROM medline._recount WHERE pmid > after_pmid ORDER BY pmid LIMIT how_many)) RETURNING pmid)
    SELECT pmid, coalesce((SELECT xmin::text::bigint FROM medline._citation WHERE pmid = taken.pmid), 0) FROM taken ORDER BY pmid;
END $$;
COMMENT ON FUNCTION medline._take_queued_writers IS 'Takes citations off the queue, each with the transaction that wrote it, or 0 if it is gone.';

CREATE OR REPLACE FUNCTION medline._texts_by_other_writers(pmids bigint[], writers bigint[])
RETURNS TABLE (pmid bigint, title text, abstract text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT pmid, title, abstract FROM unnest(pmids, writers) AS latest (pmid, writer) LEFT JOIN medline._citation c USING (pmid)
    WHERE coalesce(c.xmin::text::bigint, 0) <> writer;
END;
COMMENT ON FUNCTION medline._texts_by_other_writers IS 'Asked in an earlier snapshot: the texts of those citations that have changed since.';
