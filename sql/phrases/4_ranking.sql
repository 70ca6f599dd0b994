-- The list of phrases.

CREATE OR REPLACE FUNCTION medline._phrases_of_field(heading text, search text) RETURNS int[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan SET work_mem = '64MB' AS $$
DECLARE
    least_lift CONSTANT int := 3;  -- times as common in the field as in the corpus
    build int := medline._phrase_build(true);
    corpus float8 := (SELECT documents FROM medline.phrase_build);
    under bigint[] := CASE WHEN heading IS NOT NULL THEN ARRAY(SELECT pmid FROM medline.documents_under(heading)) END;
    hits bigint[] := CASE WHEN search IS NOT NULL THEN ARRAY(SELECT pmid FROM medline.search_documents(search)) END;
    field bigint[] := ARRAY(SELECT unnest(coalesce(under, hits)) INTERSECT SELECT unnest(coalesce(hits, under)));
BEGIN
    IF field = '{}' THEN
        RAISE 'no stored citation %', concat_ws(' and ', 'is under "' || heading || '"', CASE WHEN search IS NOT NULL THEN 'matches the search' END)
            USING ERRCODE = 'no_data_found';
    END IF;
    -- In a field that is much of the corpus no phrase can be that common, so it is enough that most of its citations are there.
    RETURN ARRAY(
        SELECT id FROM medline._phrase_shares(build, field) JOIN medline._ngram USING (id)
        WHERE build_id = build AND containing >= least(sampled, 2)
          AND (containing >= least(sampled, 3) AND containing / sampled >= least_lift * document_count / corpus
               OR containing * total / sampled > document_count / 2.0));
END $$;
COMMENT ON FUNCTION medline._phrases_of_field IS 'The ids of the phrases that are typical of the citations under a heading, found by a search, or both.';

CREATE OR REPLACE FUNCTION medline._phrase_ranking(
    by_paper boolean, with_unlisted boolean, only_new boolean, of_words int, heading text, search text, how_many bigint)
RETURNS TABLE (phrase text, score real, composite float8, documents int, id int)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan SET work_mem = '64MB' AS $$
#variable_conflict use_column
DECLARE
    build int := medline._phrase_build(false);
    of_field int[] := CASE WHEN num_nonnulls(heading, search) > 0 THEN medline._phrases_of_field(heading, search) END;
    decided text[] := ARRAY(  -- a decision on any form of a term is one on its commonest
        SELECT coalesce(n.variant_of, n.phrase) FROM medline._phrase_decision d JOIN medline._ngram n
            ON build_id = build AND n.phrase = medline._phrase_as_stored(d.phrase) COLLATE "C");
BEGIN
    RETURN QUERY
    SELECT phrase COLLATE "default", score, composite, document_count, id FROM medline._ranked_phrase
    WHERE (with_unlisted OR CASE WHEN by_paper THEN kept ELSE listed END)
      AND (NOT only_new OR NOT known AND (with_unlisted OR variant_of IS NULL) AND coalesce(variant_of, phrase) <> ALL (decided))
      AND (of_words IS NULL OR words = of_words) AND (of_field IS NULL OR id = ANY (of_field))
    ORDER BY CASE WHEN by_paper THEN composite ELSE score END DESC, phrase COLLATE "C" LIMIT how_many;
END $$;
COMMENT ON FUNCTION medline._phrase_ranking IS 'Phrases, best first. The new ones are those that the vocabulary lacks and nobody has decided on.';

CREATE OR REPLACE FUNCTION medline._latest_users(phrase_id int) RETURNS bigint[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(
    SELECT pmid FROM medline._document_phrases WHERE build_id = (SELECT build_id FROM medline._current_build) AND ids @> ARRAY[phrase_id]
    ORDER BY pmid + 0 DESC LIMIT 3);  -- + 0, so that they are found by phrase, and not by a walk down the PMIDs
COMMENT ON FUNCTION medline._latest_users IS 'The three highest PMIDs of the citations that contain a phrase.';
