-- Study designs and other publication types.

CREATE OR REPLACE FUNCTION medline._type_evidence(model medline._model, reading medline._reading, encoding medline._encoding)
RETURNS TABLE (ui text, name text, evidence vector)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    features sparsevec := encoding.features;
    all_words text[] := reading.words;
    title text[] := all_words[:reading.title_words];
    spaced text COLLATE "C" := ' ' || array_to_string(all_words, ' ') || ' ';
BEGIN
    RETURN QUERY
    SELECT ui COLLATE "default", name COLLATE "default", {{ features publication_type }}
    FROM (SELECT *, bias - (weights <#> features) AS classifier,
                 cardinality(string_to_array(spaced, ' ' || array_to_string(words, ' ') || ' ')) - 1 AS times_named
          FROM medline._publication_type WHERE model_id = model.id OFFSET 0) t;
END $$;
COMMENT ON FUNCTION medline._type_evidence IS 'Each publication type that a model knows, with its features.';

CREATE OR REPLACE FUNCTION medline._publication_types(model medline._model, passages medline._passage[], min_score real)
RETURNS SETOF medline.suggested_publication_type
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    opening medline._passage := passages[1];  -- a work says at its start what kind it is
    net medline._perceptron;
BEGIN
    SELECT * INTO net FROM medline._network_of(model, 'publication type');
    IF NOT FOUND THEN
        RAISE 'the model knows no publication types, since its citations had none; train it on NLM''s XML files'
            USING ERRCODE = 'object_not_in_prerequisite_state';
    ELSIF cardinality(passages) > 0 THEN
        RETURN QUERY
        SELECT * FROM (SELECT ui, name, medline._probability(net.units, net.output, evidence) AS score
                       FROM medline._type_evidence(model, opening.reading, opening.encoding) OFFSET 0) scored
        WHERE score >= coalesce(min_score, net.threshold) ORDER BY score DESC, name;
    END IF;
END $$;
COMMENT ON FUNCTION medline._publication_types IS 'The publication types of a text, best first.';
