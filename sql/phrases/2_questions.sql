-- What analysts ask of phrases.

CREATE OR REPLACE FUNCTION medline._phrase_build(with_documents boolean) RETURNS int
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    build medline.phrase_build := (SELECT b FROM medline.phrase_build b);
BEGIN
    IF build.id IS NULL OR build.scores_only AND with_documents THEN
        RAISE 'the phrases are not built; run `indexer phrases build`%', CASE WHEN build.scores_only
            THEN ' without --scores-only' ELSE '' END
            USING ERRCODE = 'object_not_in_prerequisite_state';
    ELSIF to_regclass('medline._ngram_' || build.id) IS NULL THEN
        RAISE 'the phrases that this transaction sees have been replaced; start a new transaction'
            USING ERRCODE = 'serialization_failure';
    END IF;
    PERFORM medline._require('phrase build');
    RETURN build.id;
END $$;
COMMENT ON FUNCTION medline._phrase_build IS 'The number of the current build, or an error.';

CREATE OR REPLACE FUNCTION medline._phrase_as_stored(written text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN btrim(regexp_replace(translate(lower(written), '’', ''''), '[-‐‑\s]+', ' ', 'g'));
COMMENT ON FUNCTION medline._phrase_as_stored IS 'A phrase in lower case, with spaces for its hyphens.';

CREATE OR REPLACE FUNCTION medline._candidate_phrase(build int, written text) RETURNS medline._ngram
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    candidate medline._ngram;
BEGIN
    SELECT * INTO candidate FROM medline._ngram WHERE build_id = build AND phrase = medline._phrase_as_stored(written) COLLATE "C";
    IF NOT FOUND THEN
        RAISE '"%" is not among the candidate phrases, which have 2 to 6 words and are in 3 documents or more', written
            USING ERRCODE = 'no_data_found';
    END IF;
    RETURN candidate;
END $$;
COMMENT ON FUNCTION medline._candidate_phrase IS 'The candidate that is written so, or an error.';

CREATE OR REPLACE FUNCTION medline.documents_with_phrase(phrase text, variants boolean DEFAULT false)
RETURNS SETOF medline.found_document
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 100 SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    build int := medline._phrase_build(true);
    n medline._ngram := medline._candidate_phrase(build, phrase);
    forms int[] := n.id || ARRAY(
        SELECT id FROM medline._ngram v
        WHERE variants AND build_id = build AND coalesce(v.variant_of, v.phrase) = coalesce(n.variant_of, n.phrase));
BEGIN
    RETURN QUERY SELECT pmid FROM medline._document_phrases WHERE build_id = build AND ids && forms;
END $$;
COMMENT ON FUNCTION medline.documents_with_phrase IS
    'The citations that contain a phrase from the view ngram. With variants, its other forms count too.';

CREATE OR REPLACE FUNCTION medline._phrase_shares(build int, pmids bigint[])
RETURNS TABLE (id int, containing float8, sampled float8, total float8)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH wanted AS (SELECT DISTINCT unnest(pmids) AS pmid),
         sample AS (SELECT ids FROM medline._document_phrases
                    WHERE build_id = build AND pmid IN (SELECT pmid FROM wanted ORDER BY hashint8(pmid) LIMIT 10000))
    SELECT id, count(*), (SELECT count(*) FROM sample),
           (SELECT count(*) FROM sample) * (SELECT greatest(count(*) / 10000::float8, 1) FROM wanted)
    FROM (SELECT unnest(ids) FROM sample) p (id) GROUP BY id;
END;
COMMENT ON FUNCTION medline._phrase_shares IS 'How many of these citations, or of 10,000 drawn from them, contain each phrase.';

CREATE OR REPLACE FUNCTION medline._excess(observed float8, expected float8) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 2 * (observed * ln(observed / expected) - observed + expected);
COMMENT ON FUNCTION medline._excess IS 'The Poisson deviance of a count.';

CREATE OR REPLACE FUNCTION medline.distinctive_phrases(pmids bigint[], max_results int DEFAULT 20)
RETURNS SETOF medline.notable_phrase
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 100000 ROWS 20 SET plan_cache_mode = force_custom_plan SET work_mem = '64MB' AS $$
DECLARE
    build int := medline._phrase_build(true);
    corpus float8 := (SELECT documents FROM medline.phrase_build);
BEGIN
    RETURN QUERY
    SELECT phrase COLLATE "default", documents, expected, excess
    FROM (SELECT id, (containing * total / sampled)::int AS documents, (total * share)::real AS expected,
                 medline._excess(containing, sampled * share) AS excess
          FROM medline._phrase_shares(build, pmids) JOIN medline._ngram USING (id), LATERAL (SELECT document_count / corpus) s (share)
          WHERE build_id = build AND containing >= least(sampled - 1, 2) AND containing > sampled * share
          ORDER BY excess DESC OFFSET 0) frequent,
         LATERAL (SELECT phrase FROM medline._ranked_phrase WHERE id = frequent.id AND listed OFFSET 0) p  -- only for the first few
    ORDER BY excess DESC, phrase LIMIT max_results;
END $$;
COMMENT ON FUNCTION medline.distinctive_phrases(bigint[], int) IS
    'The phrases that are more common in these citations than in all stored citations.';
COMMENT ON TYPE medline.notable_phrase IS
    'documents is how many of the citations contain the phrase, and expected is how many would at the rate that they are compared with. The score (the Poisson deviance) grows with the excess.';

CREATE OR REPLACE FUNCTION medline.distinctive_phrases(heading text, max_results int DEFAULT 20)
RETURNS SETOF medline.notable_phrase
LANGUAGE sql STABLE PARALLEL SAFE ROWS 20
BEGIN ATOMIC
    SELECT * FROM medline.distinctive_phrases(ARRAY(SELECT pmid FROM medline.documents_under(heading)), max_results);
END;
COMMENT ON FUNCTION medline.distinctive_phrases(text, int) IS
    'The phrases that are more common in the citations under a heading than in all stored citations.';

CREATE OR REPLACE FUNCTION medline.rising_phrases(
    before_from int, before_to int, after_from int, after_to int, heading text DEFAULT NULL, max_results int DEFAULT 20)
RETURNS SETOF medline.notable_phrase
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 100000 ROWS 20 SET plan_cache_mode = force_custom_plan SET work_mem = '64MB' AS $$
DECLARE
    build int := medline._phrase_build(true);
    earlier bigint[];
    later bigint[];
BEGIN
    -- Only citations with an abstract count, or every phrase would rise with the share of those.
    SELECT array_agg(pmid) FILTER (WHERE year BETWEEN before_from AND before_to),
        array_agg(pmid) FILTER (WHERE year BETWEEN after_from AND after_to)
    INTO earlier, later FROM medline._citation
    WHERE (year BETWEEN before_from AND before_to OR year BETWEEN after_from AND after_to) AND abstract IS NOT NULL
      AND (heading IS NULL OR pmid IN (SELECT pmid FROM medline.documents_under(heading)));
    IF earlier IS NULL OR later IS NULL THEN
        RAISE 'no citation with an abstract is from the % period', CASE WHEN earlier IS NULL THEN 'earlier' ELSE 'later' END
            USING ERRCODE = 'no_data_found';
    END IF;
    RETURN QUERY
    SELECT phrase COLLATE "default", documents, expected, excess
    FROM (SELECT id, (a.containing * a.total / a.sampled)::int AS documents, (a.total * share)::real AS expected,
                 medline._excess(a.containing, a.sampled * share) AS excess
          FROM medline._phrase_shares(build, later) a LEFT JOIN medline._phrase_shares(build, earlier) b USING (id),
               LATERAL (SELECT (coalesce(b.containing, 0) + 1) / (least(cardinality(earlier), 10000) + 1)) s (share)
          WHERE a.containing > 1 AND a.containing > a.sampled * share ORDER BY excess DESC OFFSET 0) risen,
         LATERAL (SELECT phrase FROM medline._ranked_phrase WHERE id = risen.id AND listed OFFSET 0) p  -- only for the first few
    ORDER BY excess DESC, phrase LIMIT max_results;
END $$;
COMMENT ON FUNCTION medline.rising_phrases IS 'The phrases whose share of abstracts grew most from one span of years to another.';
