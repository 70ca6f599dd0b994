-- A text as a model sees it. Training reads its terms from these same functions.

CREATE TYPE medline._encoding AS (
    features sparsevec, size float8, embedding halfvec, cues text[] COLLATE "C", cue_strengths real[], journal text, year int);
COMMENT ON TYPE medline._encoding IS 'A text as a model sees it: its weighted terms, their length before scaling, its vector of topics, and the descriptors that its terms point to.';

CREATE OR REPLACE FUNCTION medline._journal_key(journal text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN nullif(left(array_to_string(medline._tokens(journal), ' '), 300), '');
COMMENT ON FUNCTION medline._journal_key IS 'A journal''s name without case or punctuation.';

CREATE OR REPLACE FUNCTION medline._descriptors_of(ui text, kind text, longest boolean, related text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN kind = 'descriptor' THEN ARRAY[ui] WHEN longest THEN related END;
COMMENT ON FUNCTION medline._descriptors_of IS 'The descriptor that a mention names, or those that its concept maps to.';

CREATE OR REPLACE FUNCTION medline._word_terms(words text[], title_words int) RETURNS TABLE (kind "char", term text)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    -- Stop words are in capitals, which sort before 'a', as digits do. A word may begin with a digit, as 5ht does.
    SELECT 'w'::"char", word FROM (SELECT unnest(words)) w (word)
    WHERE word COLLATE "C" >= 'a' OR word COLLATE "C" < ':' AND ltrim(word, '0123456789.') <> ''
    UNION ALL
    SELECT 't', 't:' || word FROM (SELECT unnest(words[:title_words])) w (word) WHERE word COLLATE "C" >= 'a'
    UNION ALL
    SELECT 'p', one || ' ' || other FROM (SELECT unnest(words), unnest(words[2:])) w (one, other)
    WHERE one COLLATE "C" >= 'a' AND other COLLATE "C" >= 'a';
END;
COMMENT ON FUNCTION medline._word_terms IS 'Each occurrence of a word (w), a word of the title (t) or a pair of words (p).';

CREATE OR REPLACE FUNCTION medline._terms(
    content text, words text[], title_words int, mentions medline._mention[], journal text, year int)
RETURNS TABLE (kind "char", term text)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT * FROM medline._word_terms(words, title_words)
    UNION ALL
    SELECT 'm', 'm:' || ui FROM unnest(mentions) WHERE kind = 'descriptor'
    UNION ALL
    SELECT 'l', 'l:' || ui FROM unnest(mentions) WHERE kind = 'descriptor' AND longest
    UNION ALL
    SELECT 'c', unnest(CASE kind WHEN 'descriptor' THEN ARRAY['c:' || ui] ELSE related END)
    FROM unnest(mentions) WHERE longest AND (kind = 'concept' OR start <= title_words)
    UNION ALL
    SELECT 'j', 'j:' || name FROM (SELECT medline._journal_key(journal) OFFSET 0) j (name) WHERE name IS NOT NULL
    UNION ALL
    -- Spans of five years, and decades that are set off against them.
    SELECT 'y', unnest(ARRAY['y:' || (year / 5)::text, 'z:' || ((year + 2::bigint) / 10)::text]) WHERE year IS NOT NULL
    UNION ALL
    -- Ages, as MeSH's age groups divide them: "aged 18 to 65", "a 7-year-old".
    SELECT 'a', 'a:' || generate_series(width_bucket(age[1]::int, groups), width_bucket(coalesce(age[2], age[1])::int, groups))
    FROM (SELECT regexp_match(cue[1], '(\d\d?)(?:\.\d+)?(?:(?:-|–| to | and )(\d\d?))?'), '{2,6,13,19,25,45,65,80}'::int[]
          FROM regexp_matches(content COLLATE "C",
              '( [Aa]ge[ds]?\M[^0-9.;]{0,20}\d[0-9.]*(?:(?:-|–| to | and )\d+)?|[ (]\d[0-9.]*(?:(?:-|–| to | and )\d+)?[- ]years?[- ](?:old|of age))',
              'g') cue
          WHERE words && '{age,old}' OFFSET 0) a (age, groups);
END;
COMMENT ON FUNCTION medline._terms IS
    'The terms of words, and each named descriptor (m), one whose name is not inside another (l), '
    'one named by the title or through a concept (c), journal (j), period (y) and age group (a).';

CREATE OR REPLACE FUNCTION medline._encode(model medline._model, reading medline._reading, journal text, year int)
RETURNS medline._encoding
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    scale CONSTANT float8 := 1000;  -- whole numbers are written and read faster than fractions
    features sparsevec;
    total vector;
    all_cues text[];
    strengths real[];
BEGIN
    -- pgvector cannot scale a vector, so a term that recurs adds its topics two or three times.
    SELECT format('{%s}/%s', string_agg(feature::text || ':' || (scale * weight * use)::int::text, ','), model.terms),
           sum(CASE WHEN n < 2 THEN topic WHEN n < 5 THEN topic + topic ELSE topic + topic + topic END),
           array_agg(cues) FILTER (WHERE cues IS NOT NULL),
           array_agg(CASE WHEN n = 1 THEN cue_strengths
                          ELSE ARRAY[use * cue_strengths[1], use * cue_strengths[2], use * cue_strengths[3]]::real[] END)
               FILTER (WHERE cues IS NOT NULL)
    INTO features, total, all_cues, strengths
    FROM (SELECT medline._key(term) AS key, count(*)::int AS n, 1 + ln(count(*)::float8) AS use
          FROM medline._terms(reading.content, reading.words, reading.title_words, reading.mentions, journal, year)
          GROUP BY 1) counted,
         LATERAL (SELECT * FROM medline._term WHERE model_id = model.id AND key = counted.key OFFSET 0) t;
    RETURN ROW(l2_normalize(features), l2_norm(features) / scale, CASE WHEN vector_norm(total) > 0 THEN l2_normalize(total) END,
               all_cues, strengths, journal, year)::medline._encoding;
END $$;
COMMENT ON FUNCTION medline._encode IS 'A text''s weighted terms and its vector of topics, from one look-up of each term.';
