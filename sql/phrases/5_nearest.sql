-- The descriptor that is nearest to a phrase, and whether the phrase is another name for it or a new concept beneath it.

CREATE TYPE medline._phrase_word AS (start text COLLATE "C", stubs tsquery, first_stub tsquery, rarity float8);
COMMENT ON TYPE medline._phrase_word IS 'A word of a phrase: how to look for it in the names of descriptors, and how rare it is there, from 0 to 1.';

CREATE OR REPLACE FUNCTION medline._phrase_words(phrase text) RETURNS medline._phrase_word[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    common CONSTANT int := 300;  -- descriptors with a word in their names
BEGIN
    RETURN ARRAY(
        -- Six letters of a stem, so that "tomographic" meets "tomography". A number or a letter must match whole.
        SELECT ROW(' ' || CASE WHEN length(word) <= 2 THEN lower(word) || ' ' ELSE left(regexp_replace(word, '(?<=...)i$', ''), 6) END,
                   first_stub && last_stub, first_stub,
                   1 - ln(1 + (SELECT count(*) FROM (SELECT FROM medline._spelling WHERE stubs @@ (first_stub && last_stub) LIMIT common) s))
                       / ln(4 * common))::medline._phrase_word
        FROM unnest(medline._words(phrase) COLLATE "C") word,
             LATERAL (SELECT quote_literal('<' || left(word, 3))::tsquery, quote_literal(right(word, 3) || '>')::tsquery) s (first_stub, last_stub)
        WHERE word >= 'a' OR word < 'A' OR length(word) = 1);  -- stop words are in capitals
END $$;
COMMENT ON FUNCTION medline._phrase_words IS 'The words of a phrase, without its stop words.';

CREATE OR REPLACE FUNCTION medline._descriptors_worded_alike(build int, phrase text, words medline._phrase_word[], carried text[]) RETURNS SETOF text
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    from_each CONSTANT int := 6;  -- of the ways below
    least_rarity CONSTANT float8 := 0.4;  -- of a word that is to match alone
    stems text[] := medline._words(phrase);
    word_stubs tsquery[] := ARRAY(SELECT stubs FROM unnest(words));
    all_words tsquery := array_to_string(word_stubs, ' & ');
    all_starts tsquery := (SELECT string_agg(first_stub::text, ' & ') FROM unnest(words));
    rarest_word tsquery := (SELECT stubs FROM unnest(words) ORDER BY rarity DESC, stubs LIMIT 1);
    all_but_one tsquery := (
        SELECT string_agg('(' || array_to_string(word_stubs[:n - 1] || word_stubs[n + 1:], ' & ') || ')', ' | ')
        FROM generate_subscripts(words, 1) n WHERE cardinality(words) > 2 OR words[3 - n].rarity > least_rarity AND cardinality(words) = 2);
BEGIN
    RETURN QUERY
    SELECT ui COLLATE "default" FROM (
        (SELECT ui FROM medline._spelling WHERE stubs @@ all_words ORDER BY length(stubs), ui LIMIT from_each)
        UNION (SELECT ui FROM medline._spelling WHERE stubs @@ all_starts ORDER BY length(stubs), ui LIMIT from_each)
        UNION (SELECT ui FROM medline._spelling JOIN medline._heading_share USING (ui)
               WHERE stubs @@ all_but_one AND build_id = build ORDER BY share DESC, ui LIMIT from_each)
        UNION (SELECT ui FROM medline._spelling WHERE ui = ANY (carried) AND stubs @@ (all_starts || rarest_word)
               ORDER BY array_position(carried, ui COLLATE "default") LIMIT 2 * from_each)
        -- Those with a name that is a part of the phrase.
        UNION SELECT ui FROM medline._scattered_names(stems || '{.}'::text[])
        UNION SELECT ui FROM medline._name WHERE kind = 'descriptor' AND key = ANY (ARRAY(SELECT medline._key(unnest(stems))))) alike (ui);
END $$;
COMMENT ON FUNCTION medline._descriptors_worded_alike IS
    'Descriptors whose names share words with a phrase. Of those that its citations carry, commonest first, one word is enough.';

CREATE OR REPLACE FUNCTION medline._shared_wording(descriptor text, words medline._phrase_word[], trigrams text[])
RETURNS TABLE (terms bigint, depth int, dice float8, name_dice float8, part_of_phrase float8, ends_phrase boolean, holds_phrase boolean,
               differs_by_a_word boolean, covered float8, has_first boolean, has_last boolean, rarity float8, by_letters float8, letters_covered float8)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH term AS (
        SELECT place, tree_numbers, ' ' || replace(translate(lower(term COLLATE "C"), '-/,()', '  '), ' of ', ' ') || ' ' AS spaced
        FROM medline._mesh, unnest(name || entry_terms) WITH ORDINALITY t (term, place) WHERE ui = descriptor AND NOT retired OFFSET 0
    ), matched AS (
        SELECT place, tree_numbers, spaced, replace(spaced, ' ', '') AS letters, cardinality(words)::float8 AS size,
               cardinality(string_to_array(btrim(spaced), ' ')) AS term_size,
               (SELECT count(*) FROM unnest(words) WHERE strpos(spaced, start) > 0) AS shared
        FROM term OFFSET 0
    ), summed AS (
        SELECT count(*) AS terms, coalesce(min(cardinality(string_to_array(tree_numbers[1], '.'))), 4) AS depth,
               max(dice) AS dice, max(dice) FILTER (WHERE place = 1) AS name_dice,
               max(CASE WHEN is_part THEN shared / size ELSE 0 END) AS part_of_phrase,
               bool_or(is_part AND strpos(spaced, (words[cardinality(words)]).start) > 0) AS ends_phrase,
               bool_or(shared = size) AS holds_phrase, bool_or(term_size = size AND shared = size - 1) AS differs_by_a_word,
               string_agg(spaced, '') AS all_terms, string_agg(letters, ' ') AS all_letters,
               (array_agg(letters ORDER BY dice DESC, spaced))[1] AS best_letters
        FROM matched, LATERAL (SELECT 2 * least(shared, term_size) / (size + term_size), shared >= term_size AND shared < size) d (dice, is_part)
        HAVING count(*) > 0
    )
    SELECT terms, depth, dice, name_dice, part_of_phrase, ends_phrase, holds_phrase, differs_by_a_word, by_words.*, by_trigrams.*
    FROM summed,
         LATERAL (SELECT avg(is_there::int), bool_or(is_there AND place = 1), bool_or(is_there AND place = cardinality(words)), sum(rarity * is_there::int)
                  FROM (SELECT ordinality AS place, rarity, strpos(all_terms, start) > 0 AS is_there FROM unnest(words) WITH ORDINALITY) w) by_words,
         LATERAL (SELECT 2.0 * count(*) FILTER (WHERE strpos(best_letters, trigram) > 0) / (count(*) + length(best_letters)),
                         avg((strpos(all_letters, trigram) > 0)::int)
                  FROM unnest(trigrams) trigram) by_trigrams;
END;
COMMENT ON FUNCTION medline._shared_wording IS 'How much the names of a descriptor share with a phrase, by words and by letters. No row if it is retired.';

CREATE OR REPLACE FUNCTION medline._nearness(build int, phrase text, acronym text, sample bigint[], corpus_share float8)
RETURNS TABLE (ui text, evidence float8[], other_name float8, new_concept float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    from_each CONSTANT int := 8;  -- of the two orders of headings
    words medline._phrase_word[] := medline._phrase_words(phrase);
    tokens text[] := medline._tokens(phrase);
    trigrams text[] := ARRAY(SELECT btrim(unnest(medline._trigrams(array_to_string(tokens, '')))));
    indexed float8 := (SELECT count(*) FROM unnest(sample) s (pmid) WHERE EXISTS (SELECT FROM medline._heading WHERE pmid = s.pmid));
    joined text[] := ARRAY(
        SELECT n.ui FROM generate_series(1, cardinality(tokens) - 1) gap, medline._name n
        WHERE kind = 'descriptor' AND key = medline._key(array_to_string(medline._stems(
            array_to_string(tokens[:gap], ' ') || array_to_string(tokens[gap + 1:], ' ')), ' ')));
    abbreviated text[] := ARRAY(SELECT ui FROM medline._name WHERE kind = 'descriptor' AND key = medline._key(lower(_nearness.acronym)));
BEGIN
    RETURN QUERY
    WITH carried AS MATERIALIZED (
        -- `of_phrase` is the share of the phrase's citations with a heading, and `of_heading` the share of the heading's with the phrase.
        SELECT ui, of_phrase, as_major, least(of_phrase * corpus_share / share, 1) AS of_heading, of_phrase * ln(greatest(of_phrase / share, 1)) AS surprise
        FROM (SELECT ui, count(*) / (indexed + 1) AS of_phrase, count(*) FILTER (WHERE major) / (indexed + 1) AS as_major
              FROM medline._heading WHERE pmid = ANY (sample) GROUP BY ui) h,
             LATERAL (SELECT share FROM medline._heading_share WHERE build_id = build AND ui = h.ui OFFSET 0) s
    ), candidate AS (
        (SELECT ui FROM carried ORDER BY surprise DESC, ui LIMIT from_each)
        UNION (SELECT ui FROM carried ORDER BY of_phrase * of_heading DESC, ui LIMIT from_each)
        UNION SELECT medline._descriptors_worded_alike(build, phrase, words, ARRAY(SELECT ui COLLATE "default" FROM carried ORDER BY of_phrase DESC, 1))
        UNION SELECT unnest(joined || abbreviated)
    ), joint AS (
        SELECT ui, wording.*, coalesce(of_phrase, 0) AS of_phrase, coalesce(of_heading, 0) AS of_heading, coalesce(as_major, 0) AS as_major,
               coalesce(surprise, 0) AS surprise, coalesce(sqrt(of_phrase * of_heading), 0) AS cosine
        FROM candidate LEFT JOIN carried USING (ui), medline._shared_wording(ui, words, trigrams) wording WHERE words <> '{}'
    ), best AS (
        SELECT max(cosine) AS best_cosine, max(surprise) AS best_surprise, max(dice) AS best_dice, max(rarity) AS best_rarity,
               (SELECT sum(rarity) FROM unnest(words)) AS whole_rarity
        FROM joint
    )
    SELECT ui COLLATE "default", weighed.* FROM joint, best, LATERAL (
        SELECT array_agg(value), exp(sum(value * for_other_name)), exp(sum(value * for_new_concept))
        -- The weights are those of a multinomial logistic regression. `python -m benchmarks.fit_nearest` writes them.
        FROM (VALUES
            (-3.00, -2.72, 1::float8),
            (-0.47,  0.01, ln(indexed + 1)),
            (-0.26,  0.16, cardinality(words)),
            (-0.14, -0.16, ln(terms)),
            (-0.52, -1.07, ln(depth)),
            -- From the headings of the phrase's citations.
            ( 1.99,  2.42, sqrt(of_phrase)),
            ( 0.02,  1.21, as_major),
            ( 1.45,  2.57, surprise / 5),
            (-0.70,  0.20, (of_phrase = 0 AND indexed > 0)::int),
            ( 2.04,  1.49, cosine * ln(indexed + 1)),
            (-3.44, -0.03, best_cosine - cosine),
            (-1.94, -0.92, (best_surprise - surprise) / 5),
            -- From the one name of the descriptor that fits best.
            ( 1.04, -0.17, dice * dice),
            (-2.21, -1.60, best_dice - dice),
            ( 0.84,  1.23, name_dice),
            (-0.12,  1.39, part_of_phrase),
            ( 1.02,  1.14, ends_phrase::int),  -- as Carcinoma ends "thymic carcinoma"
            (-1.16, -0.18, holds_phrase::int),
            ( 0.94,  0.39, differs_by_a_word::int),
            ( 1.63,  1.99, by_letters),
            ( 2.73,  0.65, (ui = ANY (joined))::int),  -- two words for one, as in "gall bladder"
            ( 2.59,  0.79, (ui = ANY (abbreviated))::int),  -- the phrase's acronym is one of its names
            -- From all of its names together.
            (-2.03, -3.19, covered),
            ( 1.18,  0.23, (covered = 1)::int),
            ( 0.34, -1.25, (covered = 0)::int),
            ( 0.43, -0.55, has_first::int),
            ( 0.69,  0.34, has_last::int),
            ( 2.54,  1.35, rarity),
            (-0.75, -3.09, rarity / whole_rarity),
            (-0.42, -0.94, best_rarity - rarity),
            ( 2.58,  1.34, letters_covered),
            -- From headings and names at once.
            (-3.57, -2.28, dice * cosine),
            (-2.61, -0.92, part_of_phrase * sqrt(of_heading)),
            (-3.19, -1.28, holds_phrase::int * cosine),
            (-2.04, -1.56, rarity * sqrt(of_phrase)),
            (-1.18, -2.36, ends_phrase::int * of_phrase)
        ) feature (for_other_name, for_new_concept, value)) weighed;
END $$;
COMMENT ON FUNCTION medline._nearness IS
    'Descriptors that may be nearest to a phrase, with the evidence, and the odds that it is another name for each or a new concept beneath it.';
