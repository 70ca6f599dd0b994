-- The list of phrases.

CREATE OR REPLACE FUNCTION medline._phrase_ranking(by_paper boolean, with_unlisted boolean, only_new boolean, of_words int, how_many bigint)
RETURNS TABLE (phrase text, score real, composite float8, documents int, examples bigint[])
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH best AS (
        SELECT id, phrase, score, composite, document_count, CASE WHEN by_paper THEN composite ELSE score END AS merit
        FROM medline._ranked_phrase
        WHERE (with_unlisted OR CASE WHEN by_paper THEN kept ELSE listed END)
          AND (NOT only_new OR NOT known AND (with_unlisted OR variant_of IS NULL))
          AND (of_words IS NULL OR words = of_words)
        ORDER BY merit DESC, phrase LIMIT how_many
    )
    SELECT phrase, score, composite, document_count, CASE WHEN only_new THEN ARRAY(
        SELECT pmid FROM medline._document_phrases WHERE build_id = (SELECT id FROM medline.phrase_build) AND ids @> ARRAY[best.id]
        ORDER BY pmid + 0 DESC LIMIT 3) END  -- + 0, so that they are found by phrase, and not by a walk down the PMIDs
    FROM best ORDER BY merit DESC, phrase;
END;
COMMENT ON FUNCTION medline._phrase_ranking IS 'Phrases, best first. The new ones, which the vocabulary lacks, come with their latest citations.';
