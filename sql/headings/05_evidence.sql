-- The candidates of the ranked method, and the features that fusion weighs, in training and in serving.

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
