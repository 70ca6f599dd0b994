-- The candidates of the ranked method, each with the features of features.toml, in training and in serving.

CREATE OR REPLACE FUNCTION medline._evidence(model medline._model, passage medline._passage)
RETURNS TABLE (ui text, evidence vector)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    -- These two leave a hundred candidates. Half as many again gained 0.0004 of micro-F.
    fewest_votes CONSTANT float8 := 0.05;
    least_reliability CONSTANT float8 := 0.03;  -- texts are full of "Time" and "Role"
    reading medline._reading := passage.reading;
    encoding medline._encoding := passage.encoding;
    neighbours medline._neighbour[] := passage.neighbours;
    words text[] := reading.words;
    word_count float8 := cardinality(words);
    features sparsevec := encoding.features;
    topics halfvec := encoding.embedding;
    era int := coalesce(1 + width_bucket(encoding.year, model.eras), 0);
    bracketed text[];
    above_named jsonb;
    all_closeness float8;
    all_likeness float8;
    journal_size float8;
    journal_counts jsonb;
    of_text vector;
    -- A descriptor that is newer than the model is taken for one that it never saw in use.
    unseen vector := (SELECT traits FROM medline._label l WHERE model_id = model.id AND l.ui = '');
BEGIN
    IF encoding.journal IS NOT NULL THEN
        SELECT documents, counts || '{}' INTO journal_size, journal_counts  -- || unpacks it, once
        FROM medline._journal WHERE model_id = model.id AND name = medline._journal_key(encoding.journal);
    END IF;
    journal_size := coalesce(journal_size, 0);
    SELECT sum(closeness), sum(likeness), {{ features text }},
           ARRAY(SELECT split_part(unnest((string_to_array(reading.content, '('))[2:]), ')', 1)),
           (SELECT jsonb_object(branches, branches) FROM (
                SELECT ARRAY(SELECT unnest(related) FROM unnest(reading.mentions) WHERE longest AND kind = 'descriptor')
                OFFSET 0) b (branches))
    INTO all_closeness, all_likeness, of_text, bracketed, above_named FROM medline._weighted(neighbours);

    RETURN QUERY
    WITH voted AS (
        SELECT ui, sum(closeness) / all_closeness AS close_votes, sum(likeness) / all_likeness AS alike_votes
        FROM (SELECT unnest(uis) AS ui, closeness, likeness FROM medline._weighted(neighbours)) vote GROUP BY ui
    ), mention AS (
        SELECT unnest(medline._descriptors_of(ui, kind, longest, related)) AS ui, kind = 'descriptor' AS direct,
               start, length, longest, preferred, start <= reading.title_words AS in_title,
               -- After "heart failure (HF)", each HF is another mention.
               CASE WHEN kind = 'descriptor' AND longest AND upper(words[start + length] COLLATE "C") = ANY (bracketed)
                    THEN cardinality(array_positions(words, words[start + length])) ELSE 0 END AS abbreviated
        FROM unnest(reading.mentions)
    ), named AS (
        SELECT ui, {{ features mention }} AS as_named, bool_or(in_title) AS in_title FROM mention GROUP BY ui
    ), candidate AS (
        SELECT ui, coalesce(close_votes, 0) AS close_votes, coalesce(alike_votes, 0) AS alike_votes, as_named, in_title,
               coalesce((journal_counts -> ui)::float8, 0) AS in_journal
        FROM voted FULL JOIN named USING (ui)
        WHERE close_votes + alike_votes > fewest_votes OR as_named IS NOT NULL
        OFFSET 0
    )
    SELECT ui COLLATE "default",
           of_text || coalesce(as_named, {{ defaults mention }}) || {{ features candidate }} || coalesce(label.traits, unseen)
    FROM candidate c LEFT JOIN LATERAL (
        SELECT bias, reliability, weights, centre, by_era, tree_numbers, traits
        FROM medline._label WHERE model_id = model.id AND ui = c.ui OFFSET 0) label ON true
    WHERE close_votes + alike_votes > fewest_votes OR in_title OR coalesce(label.reliability, 1) > least_reliability;
END $$;
COMMENT ON FUNCTION medline._evidence IS 'The candidate descriptors of a passage, each with the features that fusion weighs.';
