-- The hits of a search, and their order.

CREATE OR REPLACE FUNCTION medline._relevance(words text, ranked jsonb) RETURNS real
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    -- Okapi BM25's usual constants, and the length of a usual abstract.
    k1 CONSTANT real := 1.2;
    b CONSTANT real := 0.75;
    usual_length CONSTANT real := 1400;
    title text := split_part(split_part(words, '||', 2), '|', 1);
    damping real := k1 * (1 - b + b * octet_length(words) / usual_length);
    needle text;
    uses int;
    in_title int;
    score real := 0;
BEGIN
    FOR term IN 0..jsonb_array_length(ranked) - 1 LOOP
        uses := 0;
        in_title := 0;
        FOR form IN 0..jsonb_array_length(ranked -> term) - 1 LOOP
            needle := split_part(' ' || (ranked -> term ->> form) || ' ', '*', 1);
            uses := uses + (octet_length(words) - octet_length(replace(words, needle, ''))) / octet_length(needle);
            IF strpos(title, needle) > 0 THEN
                in_title := greatest(in_title, octet_length(needle));
            END IF;
        END LOOP;
        score := score + uses / (uses + damping) + CASE WHEN in_title > 0 THEN 1 + in_title::real / octet_length(title) ELSE 0 END;
    END LOOP;
    RETURN score;
END $$;
COMMENT ON FUNCTION medline._relevance IS 'For each term: up to 1 for how often a citation uses it, and 1 to 2 for how much of the title it is.';

CREATE OR REPLACE FUNCTION medline._best_first(hits bigint[], clause jsonb, query text, how_many int) RETURNS TABLE (pmid bigint, score real)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan SET work_mem = '256MB' SET enable_mergejoin = off SET enable_nestloop = off AS $$
#variable_conflict use_column
DECLARE
    most_read CONSTANT int := 1000;
    most_terms CONSTANT int := 16;
    exact_title CONSTANT real := 100;
    ranked jsonb := (SELECT coalesce(jsonb_agg(value), '[]') FROM (
        SELECT value FROM jsonb_array_elements(coalesce(clause -> 'ranked', '[]')) WITH ORDINALITY
        GROUP BY value ORDER BY min(ordinality) LIMIT most_terms) first_ones);
    whole_title jsonb := medline._title_clause(regexp_replace(query, '\[[A-Za-z/ ]+\]\s*$', ''));
    titled bigint[] := medline._hits(whole_title, hits[:most_read]);
    wanted int := greatest(coalesce(how_many, cardinality(hits)), most_read);
    by_title bigint[];
BEGIN
    -- Reading is slow, so the index picks those to read: the newest of those with the most terms in their titles.
    IF cardinality(hits) > most_read THEN
        titled := titled || medline._listed(whole_title);
        by_title := ARRAY(
            SELECT pmid FROM (
                SELECT pmid, count(*) AS terms
                FROM (SELECT unnest(medline._listed(medline._text_clause('{ti}', medline._strings(value)))) FROM jsonb_array_elements(ranked)
                      -- An exact title counts for more than all the terms together.
                      UNION ALL SELECT unnest(titled) FROM generate_series(0, most_terms)) in_title (pmid)
                GROUP BY pmid) counted JOIN (SELECT unnest(hits)) hit (pmid) USING (pmid)
            ORDER BY terms DESC, pmid DESC);
        hits := (CASE WHEN cardinality(by_title) >= wanted THEN by_title
                      ELSE by_title || ARRAY(SELECT unnest(medline._without(hits, by_title)) ORDER BY 1 DESC) END)[:wanted];
    END IF;
    RETURN QUERY
    SELECT candidate, CASE WHEN place > most_read THEN 0 ELSE
               CASE WHEN candidate = ANY (titled) THEN exact_title ELSE 0 END + medline._relevance(coalesce(
                   (SELECT words || '' FROM medline._search_text WHERE pmid = candidate),
                   (SELECT words FROM medline._read_for_search(ARRAY[candidate]))), ranked) END::real
    FROM unnest(hits) WITH ORDINALITY h (candidate, place)
    ORDER BY 2 DESC, CASE WHEN place > most_read THEN place END NULLS FIRST, candidate DESC LIMIT how_many;
END $$;
COMMENT ON FUNCTION medline._best_first IS 'Hits by their relevance. Past the first thousand they score 0, and follow by their titles and age.';

CREATE OR REPLACE FUNCTION medline._only_by_suggestion(query text, hits bigint[]) RETURNS bigint[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN medline._without(hits, medline._hits((medline._last(medline._parse(query, false))).clause, hits));
COMMENT ON FUNCTION medline._only_by_suggestion IS 'Those of some hits that a search would not find without our suggestions.';

-- The query is a varchar only so that a call without `suggested` has one best match: the function below, on which users' views lean.
CREATE OR REPLACE FUNCTION medline.search_documents(query varchar, max_results int DEFAULT NULL, suggested boolean DEFAULT false)
RETURNS SETOF medline.search_hit
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 50000 ROWS 1000 SET plan_cache_mode = force_generic_plan SET work_mem = '256MB' AS $$
DECLARE
    always_ranked CONSTANT int := 500;
    clause jsonb;
    hits bigint[];
    scores real[];
    by_suggestion bigint[];
BEGIN
    IF query IS NULL THEN
        RETURN;
    END IF;
    clause := (medline._last(medline._parse_with_notices(query, suggested))).clause;
    hits := medline._hits(clause);
    IF max_results IS NOT NULL OR cardinality(hits) <= always_ranked THEN
        SELECT array_agg(pmid), array_agg(score) INTO hits, scores FROM medline._best_first(hits, clause, query, max_results);
    END IF;
    IF suggested AND hits IS NOT NULL THEN
        by_suggestion := medline._in_both(hits, medline._listed(medline._text_clause('{sb}', '{unindexed}')) || ARRAY(TABLE medline._awaiting_search));
        by_suggestion := medline._only_by_suggestion(query, by_suggestion);
        RETURN QUERY SELECT pmid, coalesce(score, 0), pmid IN (SELECT unnest(by_suggestion)) FROM unnest(hits, scores) hit (pmid, score);
    ELSIF scores IS NULL THEN
        RETURN QUERY SELECT unnest(hits), 0::real, false;
    ELSE
        RETURN QUERY SELECT unnest(hits), unnest(scores), false;
    END IF;
END $$;
COMMENT ON FUNCTION medline.search_documents(varchar, int, boolean) IS
    'The hits of a query or strategy in PubMed''s language: all of them, or the best max_results. With suggested, the model''s suggestions count for citations that NLM has not indexed.';
COMMENT ON TYPE medline.search_hit IS
    'A higher score is a better match. suggested is true if only the model''s suggestions made it a hit.';

CREATE OR REPLACE FUNCTION medline.search_documents(query text, max_results int DEFAULT NULL) RETURNS SETOF medline.search_hit
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT * FROM medline.search_documents(query, max_results, suggested => false);
END;
COMMENT ON FUNCTION medline.search_documents(text, int) IS 'The same search, in which only NLM''s headings count.';

CREATE OR REPLACE FUNCTION medline.documents_under(ui_or_name text, major_only boolean DEFAULT false, suggested boolean DEFAULT false)
RETURNS SETOF medline.found_document
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 5000 SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    subject medline._mesh := (SELECT m FROM medline._mesh m WHERE ui = (SELECT coalesce(
        medline._descriptor_meant(ui_or_name), medline._concept_named(ui_or_name))));
    uis text[];
    clause jsonb;
BEGIN
    IF subject.ui IS NULL THEN  -- citations may name what the loaded MeSH lacks
        clause := medline._text_clause('{pt, nm}', medline._search_values(ui_or_name) || '{-}');
        IF NOT medline._occurs(clause) THEN
            PERFORM medline._descriptor_ui(ui_or_name);  -- for its error
        END IF;
    ELSIF subject.kind = 'concept' OR medline._is_publication_type(subject) THEN
        clause := medline._subject_clause(subject.ui, suggested);
    END IF;
    IF clause IS NULL THEN
        uis := medline._exploded(subject.ui);
        RETURN QUERY
        SELECT pmid FROM medline._heading WHERE ui = ANY (uis) AND (major OR NOT major_only)
        UNION
        SELECT pmid FROM medline._suggestion WHERE suggested AND ui = ANY (uis) AND (major OR NOT major_only);
    ELSIF major_only THEN
        RAISE '"%" is no heading, so it is never a major topic', ui_or_name USING ERRCODE = 'invalid_parameter_value';
    ELSE
        RETURN QUERY SELECT unnest(medline._hits(clause));
    END IF;
END $$;
COMMENT ON FUNCTION medline.documents_under IS
    'The citations that have a heading, publication type or supplementary concept, or any below it in the MeSH tree. Each comes once. With major_only, the heading must be a major topic. With suggested, the model''s suggestions count for citations that NLM has not indexed.';
COMMENT ON TYPE medline.found_document IS 'Each row is one citation; join it to document for the rest.';
