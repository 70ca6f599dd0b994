-- Citations, as the pages show them.

CREATE OR REPLACE FUNCTION medline._notices(links jsonb) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT coalesce(jsonb_agg(link || jsonb_build_object(
                   'is_stored', EXISTS (SELECT FROM medline._citation WHERE pmid = (link ->> 'linked_pmid')::bigint))), '[]')
        FROM jsonb_array_elements(links) link WHERE link ->> 'type' ^@ ANY ('{Retraction,ExpressionOfConcern,Erratum}'));
COMMENT ON FUNCTION medline._notices IS 'The retractions, expressions of concern and errata among a citation''s links.';

CREATE OR REPLACE FUNCTION medline._listed_citations(pmids bigint[])
RETURNS TABLE (pmid bigint, title text, year int, journal text, retracted boolean, notices jsonb)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT pmid, medline._clean(title), year, medline._clean(coalesce(journal_abbreviation, journal)), retracted, medline._notices(links)
    FROM unnest(pmids) WITH ORDINALITY wanted (pmid, place) JOIN medline._citation USING (pmid) ORDER BY place;
END;
COMMENT ON FUNCTION medline._listed_citations IS 'What a list shows of these citations, in their order, without stray markup.';

CREATE OR REPLACE FUNCTION medline._by_year(pmids bigint[], newest_first boolean, how_many bigint) RETURNS bigint[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan SET work_mem = '256MB' AS $$
DECLARE
    fewest_to_scan CONSTANT int := 10000;  -- for more, walking the index of years is faster than fetching each
    dated bigint[];
BEGIN
    IF cardinality(pmids) < fewest_to_scan THEN
        RETURN ARRAY(SELECT pmid FROM medline._citation, LATERAL (SELECT CASE WHEN newest_first THEN -1 ELSE 1 END) d (direction)
                     WHERE pmid = ANY (pmids) ORDER BY direction * year, direction * pmid LIMIT how_many);
    END IF;
    -- IS TRUE keeps the set a hashed filter, and so the scan in its order.
    dated := CASE WHEN newest_first
        THEN ARRAY(SELECT pmid FROM medline._citation WHERE year IS NOT NULL AND (pmid = ANY (pmids)) IS TRUE ORDER BY year DESC, pmid DESC LIMIT how_many)
        ELSE ARRAY(SELECT pmid FROM medline._citation WHERE year IS NOT NULL AND (pmid = ANY (pmids)) IS TRUE ORDER BY year, pmid LIMIT how_many) END;
    IF cardinality(dated) = how_many THEN
        RETURN dated;
    END IF;
    RETURN dated || ARRAY(SELECT pmid FROM unnest(medline._without(pmids, dated)) pmid
                          ORDER BY CASE WHEN newest_first THEN -pmid ELSE pmid END LIMIT how_many - cardinality(dated));
END $$;
COMMENT ON FUNCTION medline._by_year IS 'The first of some citations by year, and within it by PMID. Those without a year come last.';

CREATE OR REPLACE FUNCTION medline._page_of_hits(query text, suggested boolean, sort text, skipped int, how_many int,
                                                 OUT total int, OUT pmids bigint[], OUT by_suggestion bigint[])
LANGUAGE plpgsql STABLE PARALLEL SAFE SET work_mem = '256MB' AS $$
DECLARE
    clause jsonb := (medline._last(medline._parse(query, suggested))).clause;
    hits bigint[] := medline._hits(clause);
BEGIN
    total := cardinality(hits);
    pmids := (CASE WHEN skipped >= total THEN '{}'
                   WHEN sort = 'best' THEN ARRAY(SELECT pmid FROM medline._best_first(hits, clause, query, skipped + how_many))
                   ELSE medline._by_year(hits, sort = 'newest', skipped + how_many) END)[skipped + 1:];
    by_suggestion := CASE WHEN suggested THEN medline._only_by_suggestion(query, pmids) ELSE '{}' END;
END $$;
COMMENT ON FUNCTION medline._page_of_hits IS 'The number of a search''s hits, and a page of them: the best, the newest or the oldest first.';

CREATE OR REPLACE FUNCTION medline._page_with_phrase(phrase text, skipped int, how_many int, OUT total int, OUT pmids bigint[])
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT count(*), coalesce((array_agg(pmid ORDER BY pmid DESC))[skipped + 1:skipped + how_many], '{}')
    FROM medline.documents_with_phrase(phrase, variants => true);
END;
COMMENT ON FUNCTION medline._page_with_phrase IS 'The number of citations with any form of a phrase, and a page of them, latest first.';
