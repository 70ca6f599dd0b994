-- Full-text search.

CREATE OR REPLACE FUNCTION medline._lexemes(title text, abstract text) RETURNS tsvector
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 50000 AS $$
BEGIN
    RETURN to_tsvector('english', medline._us_text(left(concat(title, ' ', abstract), 100000)));
END $$;
COMMENT ON FUNCTION medline._lexemes IS 'A text for full-text search.';

CREATE OR REPLACE FUNCTION medline._skimmed(title text, abstract text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN medline._us_spelled(lower(medline._plain(medline._clean(concat(title, ' ', abstract))) COLLATE "C"));
COMMENT ON FUNCTION medline._skimmed IS 'A text spelled as its lexemes are, but neither split nor stemmed.';

CREATE OR REPLACE FUNCTION medline.search_documents(query text, max_results int DEFAULT NULL)
RETURNS SETOF medline.search_hit
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 50000 ROWS 200 SET plan_cache_mode = force_custom_plan SET work_mem = '64MB' AS $$
DECLARE
    -- Only quotation marks, and a minus before a word, mean anything.
    words text := regexp_replace(
        replace(lower(medline._plain(translate(medline._clean(query), '“”', '""')) COLLATE "C") || ' ', '''s ', ' '),
            '[^a-z0-9" -]|(?<=[a-z0-9])-', ' ', 'g');
    wanted tsquery := websearch_to_tsquery('english', medline._us_spelled(regexp_replace(words COLLATE "C", '([a-z])"', '\1 "', 'g')));
    -- Without the index, looking for the words' first letters spares most texts the dear test.
    hints text[] := CASE WHEN to_regclass('medline._citation_search') IS NULL AND querytree(wanted) <> 'T' THEN ARRAY(
        SELECT '%' || left(stem[1], greatest(length(stem[1]) - 2, 1)) || '%'
            FROM regexp_matches(querytree(wanted), '''(\w+)''', 'g') stem) END;
    needs_all boolean := strpos(wanted::text, '|') + strpos(wanted::text, '!') = 0;
BEGIN
    PERFORM medline._require('search index');
    RETURN QUERY
    WITH hit AS MATERIALIZED (
        SELECT pmid, year, row_number() OVER (ORDER BY pmid + 0 DESC) AS age
        FROM medline._citation
        WHERE (hints IS NULL OR CASE WHEN needs_all THEN medline._skimmed(title, abstract) LIKE ALL (hints)
                                     ELSE medline._skimmed(title, abstract) LIKE ANY (hints) END)
          AND medline._lexemes(title, abstract) @@ wanted)
    -- Reading texts is dear, so only the newest hits are ranked by their titles, and the best of those by their abstracts too.
    SELECT pmid, (2 * by_title + CASE WHEN place > 500 THEN 0 ELSE (
               SELECT ts_rank(medline._lexemes(title, abstract), wanted) FROM medline._citation WHERE pmid = ranked.pmid) END)::real
    FROM (SELECT *, row_number() OVER (ORDER BY by_title DESC, year DESC NULLS LAST, pmid DESC) AS place
          FROM (SELECT pmid, year, CASE WHEN age > 10000 THEN 0 ELSE (
                           SELECT ts_rank(medline._lexemes(title, NULL), wanted) FROM medline._citation WHERE pmid = hit.pmid) END
                FROM hit OFFSET 0) titled (pmid, year, by_title)) ranked
    ORDER BY 2 DESC, place LIMIT max_results;
END $$;
COMMENT ON FUNCTION medline.search_documents IS
    'Citations whose title or abstract has all the words, best first. The query may hold "a phrase", OR, and -word.';
