-- The descriptor that is nearest to a phrase, and whether the phrase is another name for it or a new concept beneath it.

CREATE OR REPLACE FUNCTION medline._nearness(build int, phrase text, acronym text, sample bigint[], corpus_share float8)
RETURNS TABLE (ui text, evidence vector)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    by_headings CONSTANT int := 6;  -- candidates from each source
    by_words CONSTANT int := 5;
    words text[] COLLATE "C" := medline._words(phrase);
    -- How each word starts, so that "tomographic" meets "tomography". A number or a letter must match whole.
    starts text[] COLLATE "C" := ARRAY(
        SELECT ' ' || CASE WHEN length(word) <= 2 THEN lower(word) || ' ' ELSE left(regexp_replace(word, 'i$', ''), 7) END
        FROM unnest(words) word WHERE word >= 'a' OR word < 'A' OR length(word) = 1);
    size float8 := greatest(cardinality(starts), 1);
    has_all_words tsquery := (SELECT string_agg(format('%L & %L', '<' || left(word, 3), right(word, 3) || '>'), ' & ')
                              FROM unnest(words) word WHERE word >= 'a');
    indexed float8 := (SELECT count(*) FROM unnest(sample) s (pmid) WHERE EXISTS (SELECT FROM medline._heading WHERE pmid = s.pmid));
    tokens text[] := medline._tokens(phrase);
    joined text[] := ARRAY(  -- two words for one, as in gall bladder
        SELECT n.ui FROM generate_series(1, cardinality(tokens) - 1) gap, medline._name n
        WHERE kind = 'descriptor' AND key = medline._key(array_to_string(medline._stems(
            array_to_string(tokens[:gap], ' ') || array_to_string(tokens[gap + 1:], ' ')), ' ')));
    abbreviated text[] := ARRAY(SELECT ui FROM medline._name WHERE kind = 'descriptor' AND key = medline._key(lower(_nearness.acronym)));
BEGIN
    RETURN QUERY
    WITH carried AS MATERIALIZED (  -- the share of the phrase's citations with each heading, and the share of the heading's with the phrase
        SELECT ui, of_phrase, least(of_phrase * corpus_share / share, 1) AS of_heading, ln(greatest(of_phrase / share, 1)) AS lift
        FROM (SELECT ui, count(*) / (indexed + 1) AS of_phrase FROM medline._heading WHERE pmid = ANY (sample) GROUP BY ui) h,
             LATERAL (SELECT share FROM medline._heading_share WHERE build_id = build AND ui = h.ui OFFSET 0) s
    ), candidate AS (
        (SELECT ui FROM carried ORDER BY of_phrase * lift DESC, ui LIMIT by_headings)
        UNION (SELECT ui FROM carried ORDER BY of_phrase * of_heading DESC, ui LIMIT by_headings)
        UNION (SELECT ui FROM medline._spelling WHERE stubs @@ has_all_words ORDER BY length(stubs), ui LIMIT by_words)
        UNION SELECT ui COLLATE "C" FROM medline._scattered_names(words || '{.}'::text[])
        UNION SELECT ui FROM medline._name WHERE kind = 'descriptor' AND key = ANY (ARRAY(SELECT medline._key(unnest(words))))
        UNION SELECT unnest(joined || abbreviated)
    ), term AS (
        SELECT ui, place = 1 AS is_name, spaced, length(spaced) - length(replace(spaced, ' ', '')) - 1 AS term_size
        FROM candidate c, LATERAL (SELECT name || entry_terms AS terms FROM medline._mesh WHERE ui = c.ui AND NOT retired OFFSET 0) m,
             unnest(terms) WITH ORDINALITY t (term, place),
             LATERAL (SELECT ' ' || replace(translate(lower(term COLLATE "C"), '-/,()', '  '), ' of ', ' ') || ' ' OFFSET 0) s (spaced)
    ), matched AS (  -- a bit for each word of the phrase that the term has
        SELECT ui, is_name, term_size, bits, bit_count(bits::bit(32)) AS shared FROM (
            SELECT *, (SELECT coalesce(sum(1 << n - 1), 0)::int FROM generate_series(1, cardinality(starts)) n WHERE strpos(spaced, starts[n]) > 0) AS bits
            FROM term OFFSET 0) t
    ), worded AS (
        SELECT ui, count(*) AS terms, bit_or(bits) AS bits,
               max(2 * least(shared, term_size) / (size + term_size)) AS dice,
               max(2 * least(shared, term_size) / (size + term_size)) FILTER (WHERE is_name) AS name_dice,
               max(CASE WHEN shared >= term_size AND shared < size THEN shared / size ELSE 0 END) AS within_phrase,
               bool_or(shared >= term_size AND shared < size AND bits >> cardinality(starts) - 1 = 1) AS ends_phrase,
               bool_or(shared = size) AS holds_phrase,
               bool_or(term_size = size AND shared = size - 1) AS differs_by_a_word
        FROM matched GROUP BY ui
    ), joint AS (
        SELECT *, bit_count(bits::bit(32)) / size AS covered, sqrt(of_phrase * of_heading) AS cosine
        FROM (SELECT w.*, coalesce(of_phrase, 0) AS of_phrase, coalesce(of_heading, 0) AS of_heading, coalesce(lift, 0) AS lift
              FROM worded w LEFT JOIN carried USING (ui)) j
    )
    SELECT ui COLLATE "default", ARRAY[
        1, ln(indexed + 1), size, ln(terms),
        -- from the headings
        of_phrase, sqrt(of_heading), cosine, lift / 5, of_phrase * lift / 5, (of_phrase = 0 AND indexed > 0)::int,
        max(cosine) OVER () - cosine, (max(of_phrase * lift) OVER () - of_phrase * lift) / 5,
        -- from the words
        dice, dice * dice, name_dice, covered, (covered = 1)::int, (covered = 0)::int, bits & 1, bits >> cardinality(starts) - 1,
        within_phrase, ends_phrase::int, holds_phrase::int, differs_by_a_word::int, max(dice) OVER () - dice,
        (ui = ANY (joined))::int, (ui = ANY (abbreviated))::int,
        -- from both
        dice * cosine, covered * of_phrase, within_phrase * sqrt(of_heading), holds_phrase::int * cosine
    ]::real[]::vector FROM joint;
END $$;
COMMENT ON FUNCTION medline._nearness IS
    'Descriptors that may be nearest to a phrase, each with evidence from its names and from the headings of a sample of the phrase''s citations.';

-- `python -m benchmarks.fit_nearest` writes these.
CREATE OR REPLACE FUNCTION medline._relation_weights(OUT other_name vector, OUT new_concept vector)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT '[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]'::vector,
           '[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]'::vector;
END;
COMMENT ON FUNCTION medline._relation_weights IS 'For each piece of evidence, its weight in the log odds of each relation against neither.';

CREATE OR REPLACE FUNCTION medline._relation(evidence vector, OUT relation text, OUT confidence real)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN same >= beneath THEN 'other name' ELSE 'new concept' END, (same + beneath) / (1 + same + beneath)
    FROM medline._relation_weights(), exp(inner_product(other_name, evidence)) same, exp(inner_product(new_concept, evidence)) beneath;
END;
COMMENT ON FUNCTION medline._relation IS 'The likelier relation of a phrase to a descriptor, and the probability that it has either.';
