-- The descriptor that is nearest to a phrase, and whether the phrase is another name for it or a new concept beneath it.

CREATE OR REPLACE FUNCTION medline._telling_stems(phrase text) RETURNS SETOF text
LANGUAGE sql STABLE PARALLEL SAFE ROWS 3
BEGIN ATOMIC
    SELECT word FROM unnest(medline._words(phrase) COLLATE "C") word
    WHERE word >= 'a' OR word < 'A' OR length(word) = 1;  -- stop words are in capitals
END;
COMMENT ON FUNCTION medline._telling_stems IS 'The stems of a phrase, without its stop words.';

CREATE OR REPLACE FUNCTION medline._word_swaps() RETURNS TABLE (word text, other text, descriptors int)
LANGUAGE sql STABLE PARALLEL SAFE SET work_mem = '64MB'
BEGIN ATOMIC
    WITH wording AS MATERIALIZED (
        SELECT DISTINCT ui, ARRAY(SELECT stem COLLATE "C" FROM medline._telling_stems(term) stem ORDER BY 1) AS stems
        FROM medline._mesh, unnest(name || entry_terms) term
        WHERE kind = 'descriptor' AND NOT retired AND entry_terms <> '{}' AND term LIKE '% %' AND term NOT LIKE '%,%'
    ), gap AS (
        SELECT ui, array_agg(stem) AS fillers FROM wording, unnest(stems) stem
        WHERE cardinality(stems) > 1 GROUP BY ui, array_remove(stems, stem) HAVING count(*) > 1
    )
    SELECT one, another, count(DISTINCT ui) FROM gap, unnest(fillers) one, unnest(fillers) another WHERE one <> another GROUP BY 1, 2;
END;
COMMENT ON FUNCTION medline._word_swaps IS 'The pairs of stems by which alone two names of a descriptor differ.';

CREATE OR REPLACE FUNCTION medline._word_start(stem text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ' ' || CASE WHEN length(stem) <= 2 THEN lower(stem) || ' ' ELSE left(regexp_replace(stem, '(?<=...)i$', ''), 6) END;
COMMENT ON FUNCTION medline._word_start IS
    'What to look for in a name: six letters of a stem, so that "tomographic" meets "tomography". A number or a letter must match whole.';

CREATE TYPE medline._phrase_word AS (
    stem text COLLATE "C", start text COLLATE "C", stubs tsquery, first_stub tsquery, rarity float8,
    swaps text[] COLLATE "C", swap_starts text[] COLLATE "C", swap_strengths float8[]);
COMMENT ON TYPE medline._phrase_word IS
    'A word of a phrase: how to look for it in the names of descriptors, how rare it is there, and the words that may stand for it.';

CREATE OR REPLACE FUNCTION medline._phrase_words(build int, phrase text) RETURNS medline._phrase_word[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    common CONSTANT int := 300;  -- descriptors with a word in their names
    sure CONSTANT int := 11;  -- descriptors that swap two words, which are then as good as one
    most_swaps CONSTANT int := 8;
BEGIN
    RETURN ARRAY(
        SELECT ROW(stem, medline._word_start(stem), first_stub && last_stub, first_stub,
                   1 - ln(1 + (SELECT count(*) FROM (SELECT FROM medline._spelling WHERE stubs @@ (first_stub && last_stub) LIMIT common) s))
                       / ln(4 * common),
                   swaps, swap_starts, swap_strengths)::medline._phrase_word
        FROM medline._telling_stems(phrase) stem,
             LATERAL (SELECT quote_literal('<' || left(stem, 3))::tsquery, quote_literal(right(stem, 3) || '>')::tsquery) s (first_stub, last_stub),
             LATERAL (SELECT array_agg(other), array_agg(medline._word_start(other)), array_agg(least(log(1 + sure, 1 + descriptors), 1))
                      FROM (SELECT * FROM medline._word_swap WHERE build_id = build AND word = stem COLLATE "C"
                            ORDER BY descriptors DESC, other LIMIT most_swaps) best) w (swaps, swap_starts, swap_strengths));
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
        -- Those that it names once a word is swapped, as "cardiac" for "heart".
        UNION SELECT ui FROM medline._name WHERE kind = 'descriptor' AND key = ANY (ARRAY(
            SELECT medline._key(array_to_string(array_replace(stems COLLATE "C", stem, swap), ' ')) FROM unnest(words), unnest(swaps) swap))
        -- Those with a name that is a part of the phrase.
        UNION SELECT ui FROM medline._scattered_names(stems || '{.}'::text[])
        UNION SELECT ui FROM medline._name WHERE kind = 'descriptor' AND key = ANY (ARRAY(SELECT medline._key(unnest(stems))))) alike (ui);
END $$;
COMMENT ON FUNCTION medline._descriptors_worded_alike IS
    'Descriptors whose names share words with a phrase. Of those that its citations carry, commonest first, one word is enough.';

CREATE OR REPLACE FUNCTION medline._shared_wording(descriptor text, words medline._phrase_word[], trigrams text[])
RETURNS TABLE (terms bigint, depth int, is_chemical boolean, dice float8, name_dice float8, mean_dice float8, swapped_dice float8,
               part_of_phrase float8, ends_phrase boolean, holds_phrase boolean, differs_by_a_word boolean, same_head boolean,
               covered float8, has_first boolean, has_last boolean, rarity float8, by_letters float8, letters_covered float8)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH term AS (
        SELECT place, tree_numbers, name, ' ' || replace(translate(lower(term COLLATE "C"), '-/,()', '  '), ' of ', ' ') || ' ' AS spaced
        FROM medline._mesh, unnest(name || entry_terms) WITH ORDINALITY t (term, place) WHERE ui = descriptor AND NOT retired OFFSET 0
    ), matched AS (
        SELECT place, tree_numbers, name, spaced, replace(spaced, ' ', '') AS letters, cardinality(words)::float8 AS size,
               cardinality(string_to_array(btrim(spaced), ' ')) AS term_size,
               (SELECT count(*) FROM unnest(words) WHERE strpos(spaced, start) > 0) AS shared,
               (SELECT coalesce(sum((SELECT max(strength) FROM unnest(swap_starts, swap_strengths) s (other, strength) WHERE strpos(spaced, other) > 0)), 0)
                FROM unnest(words) WHERE strpos(spaced, start) = 0) AS swapped
        FROM term OFFSET 0
    ), summed AS (
        SELECT count(*) AS terms, coalesce(min(cardinality(string_to_array(tree_numbers[1], '.'))), 4) AS depth,
               coalesce(bool_or(tree_numbers[1] LIKE 'D%'), false) AS is_chemical, min(name) AS name,
               max(dice) AS dice, max(dice) FILTER (WHERE place = 1) AS name_dice, avg(dice) AS mean_dice,
               max(2 * least(shared + swapped, term_size) / (size + term_size)) AS swapped_dice,
               max(CASE WHEN is_part THEN shared / size ELSE 0 END) AS part_of_phrase,
               bool_or(is_part AND strpos(spaced, (words[cardinality(words)]).start) > 0) AS ends_phrase,
               bool_or(shared = size) AS holds_phrase, bool_or(term_size = size AND shared = size - 1) AS differs_by_a_word,
               string_agg(spaced, '') AS all_terms, string_agg(letters, ' ') AS all_letters,
               (array_agg(letters ORDER BY dice DESC, spaced))[1] AS best_letters
        FROM matched, LATERAL (SELECT 2 * least(shared, term_size) / (size + term_size), shared >= term_size AND shared < size) d (dice, is_part)
        HAVING count(*) > 0
    )
    SELECT terms, depth, is_chemical, dice, name_dice, mean_dice, swapped_dice, part_of_phrase, ends_phrase, holds_phrase, differs_by_a_word,
           -- The head of "Muscle, Smooth" and of "Smooth Muscle" alike is "muscle".
           starts_with(' ' || split_part(translate(lower(split_part(name, ',', 1)), '-', ' '), ' ', -1) || ' ', (words[cardinality(words)]).start),
           by_words.*, by_trigrams.*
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
    words medline._phrase_word[] := medline._phrase_words(build, phrase);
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
        SELECT max(cosine) AS best_cosine, max(surprise) AS best_surprise, max(swapped_dice) AS best_dice, max(rarity) AS best_rarity,
               (SELECT sum(rarity) FROM unnest(words)) AS whole_rarity
        FROM joint
    )
    SELECT ui COLLATE "default", weighed.* FROM joint, best, LATERAL (
        SELECT array_agg(value), exp(sum(value * for_other_name)), exp(sum(value * for_new_concept))
        -- The weights are those of a conditional logit. `python -m benchmarks.fit_nearest` writes them.
        FROM (VALUES
            (-3.49, -1.71, 1::float8),
            (-0.13,  0.12, ln(indexed + 1)),
            (-0.05,  0.11, cardinality(words)),
            (-0.21, -0.14, ln(terms)),
            (-0.43, -1.12, ln(depth)),
            (-0.61, -0.05, is_chemical::int),
            -- From the headings of the phrase's citations.
            ( 1.26,  1.97, sqrt(of_phrase)),
            ( 0.18,  1.30, as_major),
            ( 2.43,  2.72, surprise / 5),
            (-1.11,  0.18, (of_phrase = 0 AND indexed > 0)::int),
            ( 2.64,  2.50, cosine * ln(indexed + 1)),
            (-1.48,  0.48, best_cosine - cosine),
            (-0.10, -1.50, (best_surprise - surprise) / 5),
            -- From the one name of the descriptor that fits best.
            (-1.46, -0.83, dice * dice),
            ( 3.29,  0.40, swapped_dice * swapped_dice),
            (-2.10, -1.44, best_dice - swapped_dice),
            ( 0.20,  0.71, name_dice),
            ( 1.03,  0.82, same_head::int),
            ( 0.18,  1.91, part_of_phrase),
            ( 0.50,  0.89, ends_phrase::int),  -- as Carcinoma ends "thymic carcinoma"
            (-0.96, -0.52, holds_phrase::int),
            ( 0.86,  0.32, differs_by_a_word::int),
            ( 0.76,  1.87, by_letters),
            ( 2.33, -0.34, (ui = ANY (joined))::int),  -- two words for one, as in "gall bladder"
            ( 3.36, -0.21, (ui = ANY (abbreviated))::int),  -- the phrase's acronym is one of its names
            -- From all of its names together.
            ( 0.04,  0.38, mean_dice),
            (-1.41, -2.89, covered),
            ( 1.02, -0.87, (covered = 1)::int),
            ( 0.10, -1.51, (covered = 0)::int),
            ( 0.74, -0.48, has_first::int),
            ( 0.53,  0.36, has_last::int),
            ( 1.75,  0.27, rarity),
            (-0.48, -2.64, rarity / whole_rarity),
            ( 0.48, -0.28, best_rarity - rarity),
            ( 3.23,  1.17, letters_covered),
            -- From headings and names at once.
            (-3.19, -2.07, dice * cosine),
            (-1.59, -0.10, part_of_phrase * sqrt(of_heading)),
            (-3.62, -0.01, holds_phrase::int * cosine),
            (-2.02, -0.49, rarity * sqrt(of_phrase)),
            (-0.97, -2.75, ends_phrase::int * of_phrase)
        ) feature (for_other_name, for_new_concept, value)) weighed;
END $$;
COMMENT ON FUNCTION medline._nearness IS
    'Descriptors that may be nearest to a phrase, with the evidence, and the odds that it is another name for each or a new concept beneath it.';
