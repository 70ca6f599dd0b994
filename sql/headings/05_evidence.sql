-- The candidates of the ranked method, each with the features of features.toml, in training and in serving.

-- On a split of the training citations, 80 that votes and cues point to gained nothing over 60.
CREATE OR REPLACE FUNCTION medline._evidence(model medline._model, passage medline._passage, most_pointed_to int DEFAULT 60)
RETURNS TABLE (ui text, evidence vector)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    worth_of_cues CONSTANT float8 := 0.15;  -- beside votes; twice as much did no better
    least_reliability CONSTANT float8 := 0.03;  -- of a name outside the title: texts are full of "Time" and "Role"
    reading medline._reading := passage.reading;
    encoding medline._encoding := passage.encoding;
    neighbours medline._neighbour[] := passage.neighbours;
    words text[] := reading.words;
    tokens text[] := reading.tokens;
    word_count float8 := cardinality(words);
    features sparsevec := encoding.features;
    topics halfvec := encoding.embedding;
    era int := coalesce(1 + width_bucket(encoding.year, model.eras), 0);
    bracketed text[];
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
           ARRAY(SELECT split_part(unnest((string_to_array(reading.content, '('))[2:]), ')', 1))
    INTO all_closeness, all_likeness, of_text, bracketed FROM medline._weighted(neighbours);

    RETURN QUERY
    WITH pointer AS (
        SELECT unnest(uis) AS ui, closeness / all_closeness AS close_vote, likeness / all_likeness AS alike_vote, 0::real AS cue
        FROM medline._weighted(neighbours)
        UNION ALL
        SELECT unnest(encoding.cues), 0, 0, unnest(encoding.cue_strengths)
    ), pointed_to AS (
        SELECT ui, sum(close_vote) AS close_votes, sum(alike_vote) AS alike_votes, sum(cue) / encoding.size AS cues
        FROM pointer GROUP BY ui HAVING ui IS NOT NULL
        ORDER BY sum(close_vote) + sum(alike_vote) + worth_of_cues * (sum(cue) / encoding.size) DESC, ui LIMIT most_pointed_to
    ), scattered AS (
        SELECT ui, {{ features scattered }} AS as_scattered FROM medline._scattered_names(words) GROUP BY ui
    ), mention AS (
        SELECT unnest(medline._descriptors_of(ui, kind, longest, related)) AS ui, kind = 'descriptor' AS direct,
               start, length, longest, preferred, start <= reading.title_words AS in_title,
               -- After "heart failure (HF)", each HF is another mention.
               CASE WHEN kind = 'descriptor' AND longest AND tokens[start + length] = ANY (bracketed)
                    THEN cardinality(array_positions(words, words[start + length])) ELSE 0 END AS abbreviated
        FROM unnest(reading.mentions)
    ), named AS (
        SELECT ui, {{ features mention }} AS as_named, bool_or(in_title) AS in_title FROM mention GROUP BY ui
    ), candidate AS (
        SELECT ui, coalesce(close_votes, 0) AS close_votes, coalesce(alike_votes, 0) AS alike_votes, cues, as_named, as_scattered,
               coalesce((journal_counts -> ui)::float8, 0) AS in_journal,
               cues IS NOT NULL OR in_title OR as_scattered IS NOT NULL AS is_sure
        FROM pointed_to FULL JOIN (named FULL JOIN scattered USING (ui)) USING (ui)
        OFFSET 0
    )
    SELECT ui COLLATE "default",
           of_text || coalesce(as_named, {{ defaults mention }}) || coalesce(as_scattered, {{ defaults scattered }})
           || {{ features candidate }} || coalesce(label.traits, unseen)
    FROM candidate c LEFT JOIN LATERAL (
        SELECT bias, reliability, weights, centre, by_era, traits
        FROM medline._label WHERE model_id = model.id AND ui = c.ui OFFSET 0) label ON true
    WHERE is_sure OR coalesce(label.reliability, 1) > least_reliability;
END $$;
COMMENT ON FUNCTION medline._evidence IS 'The candidate descriptors of a passage, each with the features that fusion weighs.';
