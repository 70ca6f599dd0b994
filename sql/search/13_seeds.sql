-- Testing a search against seeds: citations that the searcher knows it should find.

CREATE OR REPLACE FUNCTION medline._losing_clauses(searched jsonb, missed bigint[], in_line int) RETURNS SETOF medline.checked_seed
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    part jsonb;
    lost bigint[];
BEGIN
    IF searched ->> 'kind' <> 'all' THEN
        RETURN QUERY SELECT unnest(missed), 'missed', in_line, searched ->> 'shown';
        RETURN;
    END IF;
    FOR part IN SELECT jsonb_array_elements(searched -> 'required') LOOP
        lost := medline._without(missed, medline._hits(part, missed));
        CONTINUE WHEN lost = '{}';
        RETURN QUERY SELECT * FROM medline._losing_clauses(part, lost, coalesce((part -> 'line')::int, in_line));
    END LOOP;
    FOR part IN SELECT jsonb_array_elements(searched -> 'excluded') LOOP
        RETURN QUERY SELECT unnest(medline._hits(part, missed)), 'missed', in_line, 'NOT ' || (medline._operands(ARRAY[part]))[1];
    END LOOP;
END $$;
COMMENT ON FUNCTION medline._losing_clauses IS 'For citations that a clause misses, each of its required parts that they fail, and each NOT that they meet.';

CREATE OR REPLACE FUNCTION medline.check_seeds(query text, seeds bigint[], suggested boolean DEFAULT false) RETURNS SETOF medline.checked_seed
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    lines medline._parsed_line[] := medline._parse_with_notices(query, suggested);
    last medline._parsed_line := medline._last(lines);
    stored bigint[] := ARRAY(SELECT pmid FROM medline._citation WHERE pmid = ANY (seeds));
    hits bigint[] := medline._hits(last.clause, stored);
BEGIN
    RETURN QUERY
    SELECT DISTINCT lost.pmid, lost.outcome, lost.line, CASE WHEN lost.clause ~ '^#[0-9]+$' THEN l.clause ->> 'shown' ELSE lost.clause END
    FROM medline._losing_clauses(last.clause, medline._without(stored, hits), last.line) lost JOIN unnest(lines) l USING (line)
    UNION ALL SELECT unnest(hits), 'found', NULL, NULL
    UNION ALL SELECT seed, 'not stored', NULL, NULL FROM (SELECT unnest(seeds) EXCEPT SELECT unnest(stored)) s (seed) WHERE seed IS NOT NULL
    ORDER BY 1, 3, 4;
END $$;
COMMENT ON FUNCTION medline.check_seeds IS
    'Says whether a search finds each of the seeds, which are PMIDs that it ought to find. A missed seed has a row for each part of the search that loses it.';
COMMENT ON TYPE medline.checked_seed IS
    'The outcome is found, missed or not stored. For a missed seed, clause is the part of that line which loses it.';

CREATE OR REPLACE FUNCTION medline._phrases_in(words text) RETURNS SETOF text
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT DISTINCT array_to_string(phrase, ' ')
    FROM string_to_array(words, ' ') terms, generate_subscripts(terms, 1) start, generate_series(1, 3) size,
         LATERAL (SELECT terms[start:start + size - 1]) p (phrase)
    WHERE array_to_string(phrase, ' ') ~ '^(?=.*[a-z]{3})[a-z][a-z0-9]*( [a-z0-9]+)*$'
      AND NOT medline._is_search_stop_word(phrase[1]) AND NOT medline._is_search_stop_word(phrase[cardinality(phrase)]);
END;
COMMENT ON FUNCTION medline._phrases_in IS 'The runs of one to three words in a citation''s string that neither begin nor end with a stop word.';

CREATE OR REPLACE FUNCTION medline.propose_terms(query text, seeds bigint[], max_results int DEFAULT 10, suggested boolean DEFAULT false)
RETURNS SETOF medline.proposed_term
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET work_mem = '256MB' AS $$
DECLARE
    most_seeds CONSTANT int := 1000;
    -- Each candidate costs a search. The seeds share many common words, so these are many more than are proposed.
    most_candidates CONSTANT int := 150;
    least_lift CONSTANT real := 3;  -- how many times as common a term must be among the seeds as among all citations
    lines medline._parsed_line[] := medline._parse(query, suggested);
    hits bigint[] := medline._hits((medline._last(lines)).clause);
    stored bigint[] := ARRAY(SELECT pmid FROM medline._citation WHERE pmid = ANY (seeds));
    missed bigint[] := medline._without(stored, hits);
    corpus real := (SELECT sum(amount) FROM medline._tally WHERE item = 'documents');
    asked text := (SELECT string_agg(clause ->> 'shown', ' ') FROM unnest(lines));
    asked_phrases text[] := ARRAY(SELECT replace(phrase[1], '*', '%') FROM regexp_matches(asked, '"([^"]+)"\[(?:tiab|tw|all)\]', 'g') phrase);
    asked_headings text[] := ARRAY(
        SELECT jsonb_path_query(clause, 'strict $.** ? (@.kind == "heading" && @.exact == true).values[*]', silent => true) #>> '{}' FROM unnest(lines));
BEGIN
    IF cardinality(stored) > most_seeds THEN
        RAISE 'terms are proposed from at most % seeds', most_seeds USING ERRCODE = 'program_limit_exceeded';
    END IF;
    RETURN QUERY
    WITH held (is_heading, value, pmid) AS (
        SELECT true, ui, pmid FROM medline._heading WHERE pmid = ANY (stored) AND ui <> ALL (asked_headings)
        UNION ALL
        SELECT false, phrase, pmid FROM medline._read_for_search(stored), medline._phrases_in(words) phrase
    ), shared AS (
        SELECT is_heading, value, row_number() OVER (
            PARTITION BY is_heading, value LIKE '% %' ORDER BY count(*) + count(*) FILTER (WHERE pmid = ANY (missed)) DESC, length(value) DESC, value) AS place
        FROM held GROUP BY is_heading, value
        HAVING count(*) >= least(2, cardinality(stored))
           AND (is_heading OR NOT EXISTS (SELECT FROM unnest(asked_phrases) known WHERE ' ' || value || ' ' LIKE '% ' || known || ' %'))
    ), searched AS MATERIALIZED (
        SELECT is_heading, clause ->> 'shown' AS term, clause, cardinality(medline._listed(clause)) AS at_most,
               cardinality(medline._hits(clause, stored)) AS sharing, cardinality(medline._hits(clause, missed)) AS recovered
        FROM shared, LATERAL (SELECT CASE WHEN is_heading THEN medline._subject_clause(value, suggested)
                                          ELSE medline._words_clause(ARRAY[value], 'tiab') END OFFSET 0) c (clause)
        WHERE place <= most_candidates / 3
    ), promising AS MATERIALIZED (
        SELECT *, medline._hits(clause) AS own_hits FROM (
            SELECT *, row_number() OVER (PARTITION BY is_heading ORDER BY (sharing + recovered) * ln(corpus / (at_most + 1)) DESC, term) AS place
            FROM searched) ordered
        WHERE place <= 2 * max_results
    ), chosen AS (
        SELECT *, row_number() OVER (
            PARTITION BY is_heading ORDER BY (sharing + recovered) * ln(corpus / cardinality(own_hits)) DESC, term) AS final_place
        FROM promising WHERE sharing::real / cardinality(stored) >= least_lift * (cardinality(own_hits) - sharing) / corpus
    )
    SELECT term, sharing, recovered, cardinality(medline._without(own_hits, hits))::bigint FROM chosen
    WHERE final_place <= max_results ORDER BY is_heading DESC, final_place;
END $$;
COMMENT ON FUNCTION medline.propose_terms IS
    'Headings, and then words and phrases, that the seeds (PMIDs that a search ought to find) share and the search lacks. There are up to max_results of each kind.';
COMMENT ON TYPE medline.proposed_term IS
    'seeds and missed_seeds count those that have the term, and added_hits is how many hits OR with the term would add.';
