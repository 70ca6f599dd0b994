-- The evidence of the ranked method. Training reads its terms and its fusion features from these same functions.

CREATE OR REPLACE FUNCTION medline._journal_key(journal text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN nullif(left(array_to_string(medline._tokens(journal), ' '), 300), '');
COMMENT ON FUNCTION medline._journal_key IS 'A journal''s name without case or punctuation.';

CREATE OR REPLACE FUNCTION medline._terms(
    content text, words text[], title_words int, mentions medline._mention[], journal text, year int)
RETURNS TABLE (kind "char", term text)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT 'w'::"char", word FROM (SELECT unnest(words)) w (word)
    WHERE word COLLATE "C" >= 'a' OR word COLLATE "C" < ':' AND ltrim(word, '0123456789.') <> ''
    UNION ALL
    SELECT 't', 't:' || word FROM (SELECT unnest(words[:title_words])) w (word) WHERE word COLLATE "C" >= 'a'
    UNION ALL
    SELECT 'p', one || ' ' || other FROM (SELECT unnest(words), unnest(words[2:])) w (one, other)
    WHERE one COLLATE "C" >= 'a' AND other COLLATE "C" >= 'a'
    UNION ALL
    SELECT 'm', 'm:' || ui FROM unnest(mentions) WHERE ui > 'D'
    UNION ALL
    SELECT 'l', 'l:' || ui FROM unnest(mentions) WHERE ui > 'D' AND longest
    UNION ALL
    SELECT 'c', unnest(CASE WHEN ui > 'D' THEN ARRAY['c:' || ui] ELSE related END)
    FROM unnest(mentions) WHERE longest AND (ui < 'D' OR start <= title_words)
    UNION ALL
    SELECT 'j', 'j:' || name FROM (SELECT medline._journal_key(journal) OFFSET 0) j (name) WHERE name IS NOT NULL
    UNION ALL
    SELECT 'y', unnest(ARRAY['y:' || (year / 5)::text, 'z:' || ((year + 2::bigint) / 10)::text]) WHERE year IS NOT NULL
    UNION ALL
    -- Ages, as MeSH's age groups divide them: "aged 18 to 65", "a 7-year-old".
    SELECT 'a', 'a:' || generate_series(width_bucket(age[1]::int, '{2,6,13,19,25,45,65,80}'::int[]),
                                        width_bucket(coalesce(age[2], age[1])::int, '{2,6,13,19,25,45,65,80}'::int[]))
    FROM (SELECT regexp_match(cue[1], '(\d\d?)(?:\.\d+)?(?:(?:-|–| to | and )(\d\d?))?')
          FROM regexp_matches(content COLLATE "C",
              '( [Aa]ge[ds]?\M[^0-9.;]{0,20}\d[0-9.]*(?:(?:-|–| to | and )\d+)?|[ (]\d[0-9.]*(?:(?:-|–| to | and )\d+)?[- ]years?[- ](?:old|of age))',
              'g') cue
          WHERE words && '{age,old}' OFFSET 0) a (age);
END;
COMMENT ON FUNCTION medline._terms IS
    'Each occurrence of a word (w), title word (t), pair (p), named descriptor (m), one whose name is not inside another (l), '
    'one named by the title or through a concept (c), journal (j), period (y) or age group (a).';

CREATE OR REPLACE FUNCTION medline._encode(model medline._model, reading medline._reading, journal text, year int)
RETURNS medline._encoding
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    entries text;
    total vector;
BEGIN
    -- Whole numbers are written and read faster than fractions, and the vector is scaled afterwards anyway.
    SELECT string_agg(feature::text || ':' || (1000 * weight * (1 + ln(n::float8)))::int::text, ','),
           sum(CASE WHEN n < 2 THEN topic WHEN n < 5 THEN topic + topic ELSE topic + topic + topic END)
    INTO entries, total
    FROM (SELECT medline._key(term) AS key, count(*)::int AS n
          FROM medline._terms(reading.content, reading.words, reading.title_words, reading.mentions, journal, year)
              GROUP BY 1) counted,
         LATERAL (SELECT feature, weight, topic FROM medline._term WHERE model_id = model.id AND key = counted.key OFFSET 0) t;
    RETURN ROW(l2_normalize(format('{%s}/%s', entries, model.terms)::sparsevec),
               CASE WHEN vector_norm(total) > 0 THEN l2_normalize(total) END, journal, year)::medline._encoding;
END $$;
COMMENT ON FUNCTION medline._encode IS 'A text''s weighted terms and its vector of topics, from one look-up of each term.';

CREATE OR REPLACE FUNCTION medline._neighbours(model medline._model, encoded medline._encoding, exclude_pmid bigint)
RETURNS medline._neighbour[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET hnsw.ef_search = 44 SET enable_seqscan = off SET enable_sort = off
SET hnsw.iterative_scan = relaxed_order SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    topics halfvec := encoded.embedding;
    terms sparsevec := encoded.features;
BEGIN
    RETURN ARRAY(
        SELECT ROW(pmid, greatest(-(embedding <#> topics), 0.001), 0.001 - (features <#> terms), uis)::medline._neighbour
        FROM medline._example WHERE model_id = model.id AND pmid IS DISTINCT FROM exclude_pmid AND topics IS NOT NULL
        ORDER BY embedding <#> topics LIMIT 40);
END $$;
COMMENT ON FUNCTION medline._neighbours IS 'The indexed citations nearest to a text.';

CREATE OR REPLACE FUNCTION medline._evidence(
    model medline._model, reading medline._reading, encoded medline._encoding, neighbours medline._neighbour[])
RETURNS TABLE (ui text, evidence vector)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    fewest_votes CONSTANT float8 := 0.05;
    words text[] := reading.words;
    size float8 := cardinality(words);
    title_words int := reading.title_words;
    bracketed text[] := ARRAY(
        SELECT split_part(part, ')', 1) FROM unnest((string_to_array(reading.content COLLATE "C", '('))[2:]) part);
    features sparsevec := encoded.features;
    topics halfvec := encoded.embedding;
    era int := coalesce(1 + width_bucket(encoded.year, model.eras), 0);
    above_named jsonb := (
        SELECT jsonb_object(branches, branches) FROM (
            SELECT ARRAY(SELECT unnest(related) FROM unnest(reading.mentions) WHERE longest AND ui > 'D') OFFSET 0) b (branches));
    by_similarity float8;
    by_overlap float8;
    journal_size float8;
    journal_counts jsonb;
    of_text vector;
    -- A descriptor that is newer than the model has the traits of one that it never saw in use.
    unseen medline._label := (SELECT l FROM medline._label l WHERE model_id = model.id AND l.ui = '');
BEGIN
    IF encoded.journal IS NOT NULL THEN
        SELECT documents, counts || '{}' INTO journal_size, journal_counts  -- || unpacks it, once
        FROM medline._journal WHERE model_id = model.id AND name = medline._journal_key(encoded.journal);
    END IF;
    journal_size := coalesce(journal_size, 0);
    SELECT sum(similarity ^ 6), sum((similarity * overlap) ^ 2),
           ARRAY[1, ln(size), coalesce(max(similarity), 0), coalesce(max(overlap), 0), ln(1 + journal_size),
                 ln(1::float8 + cardinality(reading.mentions)), sign(era), era,
                 coalesce(sum(similarity ^ 6 * cardinality(uis)) / sum(similarity ^ 6), 10)]
    INTO by_similarity, by_overlap, of_text FROM unnest(neighbours);

    RETURN QUERY
    WITH voted AS (
        SELECT unnest(uis) AS ui, near, alike
        FROM (SELECT uis, similarity ^ 6 / by_similarity AS near, (similarity * overlap) ^ 2 / by_overlap AS alike
              FROM unnest(neighbours) OFFSET 0) n
    ), named AS (
        SELECT ui, ARRAY[
            (count(*) FILTER (WHERE direct) > 0)::int,
            ln(1::float8 + count(*) FILTER (WHERE direct)),
            ln(1::float8 + count(*) FILTER (WHERE direct AND longest)),
            bool_or(direct AND start <= title_words)::int,
            bool_or(direct AND longest AND start <= title_words)::int,
            least(max(length), 4),
            bool_or(direct AND preferred)::int,
            1 - min(start) / size,
            max(start) / size,
            ln(1::float8 + max(abbreviated)),
            ln(1::float8 + count(*) FILTER (WHERE NOT direct)),
            bool_or(NOT direct AND start <= title_words)::int]::vector AS evidence,
            min(start) <= title_words AS in_title
        FROM (SELECT ui, true AS direct, start, length, longest, preferred,
                     -- After "heart failure (HF)", each HF is another mention.
                     CASE WHEN longest AND upper(words[start + length] COLLATE "C") = ANY (bracketed)
                          THEN cardinality(array_positions(words, words[start + length])) ELSE 0 END AS abbreviated
              FROM unnest(reading.mentions) WHERE ui > 'D'
              UNION ALL
              SELECT unnest(related), false, start, length, longest, preferred, 0
              FROM unnest(reading.mentions) WHERE ui < 'D' AND longest) mention
        GROUP BY ui
    ), candidate AS (
        SELECT ui, coalesce(near, 0) AS near, coalesce(alike, 0) AS alike, evidence AS as_named, in_title,
               coalesce((journal_counts -> ui)::float8, 0) AS in_journal
        FROM (SELECT ui, sum(near) AS near, sum(alike) AS alike FROM voted GROUP BY ui) votes FULL JOIN named USING (ui)
        WHERE near + alike > fewest_votes OR evidence IS NOT NULL
        OFFSET 0
    )
    SELECT ui COLLATE "default", of_text || coalesce(as_named, '[0,0,0,0,0,0,0,0,0,0,0,0]') || ARRAY[
        near, ln(0.01 + near), alike, ln(0.01 + alike), coalesce(-(l.centre <#> topics), 0),
        coalesce(l.bias - (l.weights <#> features), unseen.bias),
        in_journal / (journal_size + 2), ln(1 + in_journal),
        coalesce(l.by_era[2 * era - 1], 0), coalesce(l.by_era[2 * era], 0),
        (above_named ?| l.tree_numbers IS TRUE)::int]::vector || coalesce(l.traits, unseen.traits)
    FROM candidate c LEFT JOIN LATERAL (
        SELECT bias, reliability, weights, centre, by_era, tree_numbers, traits
        FROM medline._label WHERE model_id = model.id AND ui = c.ui OFFSET 0) l ON true
    WHERE near + alike > fewest_votes OR in_title OR coalesce(l.reliability, 1) > 0.03;  -- texts are full of "Time" and "Role"
END $$;
COMMENT ON FUNCTION medline._evidence IS 'The candidate descriptors of a text, each with the features that fusion weighs.';

CREATE OR REPLACE FUNCTION medline._qualifier_evidence(
    model medline._model, encoded medline._encoding, neighbours medline._neighbour[], uis text[])
RETURNS TABLE (ui text, qualifier_ui text, evidence vector)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    votes jsonb;
    scores jsonb;
BEGIN
    -- Neighbours vote on each descriptor with a qualifier, on the descriptor, on the qualifier, and on anything at all.
    WITH carried AS MATERIALIZED (
        SELECT n.pmid, (similarity * overlap) ^ 2 AS weight, h.*
        FROM unnest(neighbours) n, LATERAL (
            SELECT ui, string_to_array(replace(qualifiers, '*', ''), '/') AS qualifiers FROM medline._heading
            WHERE pmid = n.pmid AND EXISTS (SELECT FROM medline._heading WHERE pmid = n.pmid AND major) OFFSET 0) h)
    SELECT jsonb_object_agg(subject, weight) INTO votes FROM (
        SELECT subject, sum(weight) AS weight FROM (
            SELECT pmid, weight, unnest(qualifiers) FROM carried
            UNION SELECT pmid, weight, '' FROM carried
            UNION SELECT pmid, weight, ui FROM carried WHERE ui = ANY (uis)
            UNION SELECT pmid, weight, ui || unnest(qualifiers) FROM carried WHERE ui = ANY (uis)) v (pmid, weight, subject)
        GROUP BY subject) totals;
    SELECT jsonb_object_agg(ui, ARRAY[bias - (weights <#> encoded.features), ln(1::float8 + documents)]) INTO scores
    FROM medline._mesh q, LATERAL (SELECT bias, weights, documents FROM medline._label WHERE model_id = model.id AND ui = q.ui OFFSET 0) l
    WHERE kind = 'qualifier';

    RETURN QUERY
    WITH pair AS MATERIALIZED (
        SELECT wanted.ui, q, l.traits, coalesce((l.qualifier_shares -> q)::float8, 0) AS share,
               coalesce((scores -> q -> 0)::float8, -1) AS score, coalesce((scores -> q -> 1)::float8, 0) AS usage,
               coalesce((votes -> (wanted.ui || q))::float8, 0) AS both_vote, coalesce((votes -> wanted.ui)::float8, 0) AS ui_vote,
               coalesce((votes -> q)::float8, 0) AS q_vote, coalesce((votes -> '')::float8, 0) + 1e-9 AS all_votes
        FROM unnest(uis) wanted (ui),
             LATERAL (SELECT traits, qualifier_shares FROM medline._label
                      WHERE model_id = model.id AND ui IN (wanted.ui, '') ORDER BY ui DESC LIMIT 1) l,
             -- Without MeSH, the pairs that NLM has used stand in for the allowed ones.
             LATERAL (SELECT unnest(CASE WHEN in_mesh THEN qualifiers ELSE ARRAY(SELECT jsonb_object_keys(l.qualifier_shares)) END)
                      FROM medline._mesh WHERE ui = wanted.ui) allowed (q))
    SELECT ui, q COLLATE "default", ARRAY[
        1, share, ln(0.005 + share), score, score - max(score) OVER (PARTITION BY ui), usage,
        both_vote / (ui_vote + 0.02 * all_votes), ui_vote / all_votes, q_vote / all_votes, ln(0.01 + q_vote / all_votes),
        ln((share + 0.01) * exp(3 * score) / sum((share + 0.01) * exp(3 * score)) OVER (PARTITION BY ui))]::vector || traits
    FROM pair;
END $$;
COMMENT ON FUNCTION medline._qualifier_evidence IS 'The qualifiers that these descriptors allow, each with its features.';
