-- Choosing citations. Lists of PMIDs go to NumPy packed as bytes.

CREATE OR REPLACE FUNCTION medline._eligible(since int, journals text[]) RETURNS TABLE (pmid bigint, year int, has_abstract boolean)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT pmid, year, abstract IS NOT NULL FROM medline._citation c
    WHERE (title IS NOT NULL OR abstract IS NOT NULL) AND EXISTS (SELECT FROM medline._heading WHERE pmid = c.pmid)
      AND medline._passes_filters(c, since, journals);
END;
COMMENT ON FUNCTION medline._eligible IS 'The citations that a model may learn from.';

CREATE OR REPLACE FUNCTION medline._lot(pmid bigint, seed bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((hashint8extended(pmid, seed) & 4294967295)::float8 + 1) / 4294967297;
COMMENT ON FUNCTION medline._lot IS 'A random number between 0 and 1, the same each time for a citation and a seed.';

CREATE OR REPLACE FUNCTION medline._drawn(
    since int, journals text[], seed int, how_many int, taken bigint[], first_year int, with_undated boolean)
RETURNS bytea
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    -- Each draw has lots of its own, or it would be biased by what an earlier one left.
    RETURN (SELECT string_agg(int8send(pmid), '' ORDER BY lot, pmid) FROM (
        SELECT pmid, medline._lot(pmid, ~seed - cardinality(taken)::bigint) AS lot FROM medline._eligible(since, journals)
        WHERE (first_year IS NULL OR year >= first_year OR year IS NULL AND with_undated) AND pmid <> ALL (taken)
        ORDER BY lot, pmid LIMIT how_many) drawn);
END $$;
COMMENT ON FUNCTION medline._drawn IS 'An even draw from the citations of the newest years, without those already taken.';

-- Three passes over the headings, each with a row in memory only for each descriptor. What is larger spills to disk.
CREATE OR REPLACE FUNCTION medline._chosen(since int, journals text[], seed int, how_many int, taken bigint[], newest_year int)
RETURNS bytea
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan SET enable_nestloop = off AS $$
DECLARE
    half_life CONSTANT float8 := 10;  -- years; a citation without one counts as that old
    oldest CONSTANT int := 100;
    worth_of_title CONSTANT float8 := 0.1;  -- without an abstract: it has about that share of the words
    rarity_exponent CONSTANT float8 := 0.6;  -- 0 is an even sample, and 1 gives every descriptor the same share
    -- Of the sample. One that was nearly filled by one example of each descriptor scored 0.005 less.
    most_for_coverage CONSTANT float8 := 2.0 / 3;
BEGIN
    RETURN (
        WITH candidate AS MATERIALIZED (
            SELECT pmid, CASE WHEN has_abstract THEN 1 ELSE worth_of_title END
                         * 0.5 ^ (least(coalesce(newest_year - year, half_life), oldest) / half_life) AS preference
            FROM medline._eligible(since, journals) WHERE pmid <> ALL (taken)
        ), descriptor AS MATERIALIZED (
            SELECT ui, sum(preference) ^ -rarity_exponent AS need FROM medline._heading JOIN candidate USING (pmid) GROUP BY ui
        ), weighted AS MATERIALIZED (
            -- Ordering by this key draws in proportion to the weights (Efraimidis and Spirakis, 2006).
            SELECT pmid, (-ln(medline._lot(pmid, seed)) / (preference * need))::real AS key
            FROM (SELECT pmid, sum(need) AS need FROM medline._heading JOIN descriptor USING (ui) GROUP BY pmid) needed
            JOIN candidate USING (pmid)
        ), first_of_descriptor AS MATERIALIZED (
            SELECT DISTINCT (min(ARRAY[key::float8, pmid]))[2]::bigint AS pmid FROM medline._heading JOIN weighted USING (pmid) GROUP BY ui
        ), coverage AS (
            SELECT pmid, true AS covers FROM first_of_descriptor
            WHERE (SELECT count(*) FROM first_of_descriptor) <= most_for_coverage * how_many
        )
        SELECT string_agg(int8send(pmid), '' ORDER BY covers, key, pmid) FROM (
            SELECT * FROM weighted LEFT JOIN coverage USING (pmid) ORDER BY covers, key, pmid LIMIT how_many) best);
END $$;
COMMENT ON FUNCTION medline._chosen IS
    'One citation for each descriptor if there is room, and then a draw that favours rare descriptors, recent years and abstracts.';

CREATE OR REPLACE FUNCTION medline._typed(model int, since int, journals text[], seed int, how_many int)
RETURNS TABLE (pmid bigint, is_indexed boolean, publication_types text[])
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT pmid, indexed.pmid IS NOT NULL AS is_indexed, publication_types
    FROM medline._citation c LEFT JOIN (SELECT DISTINCT pmid FROM medline._heading) indexed USING (pmid)
    WHERE cardinality(publication_types) > 0 AND title IS NOT NULL AND medline._passes_filters(c, since, journals)
      AND NOT EXISTS (SELECT FROM medline._held_out WHERE model_id = model AND pmid = c.pmid)
    ORDER BY is_indexed DESC, year DESC NULLS LAST, medline._lot(pmid, seed) LIMIT how_many;
END;
COMMENT ON FUNCTION medline._typed IS 'The newest citations with publication types. Those that NLM has not indexed are taken only if there is room left.';
