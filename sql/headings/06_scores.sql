-- Evidence fused into probabilities.

CREATE TYPE medline._perceptron AS (units vector[], output vector, threshold real);
COMMENT ON TYPE medline._perceptron IS 'A network with one hidden layer, and the probability from which it suggests.';

CREATE TYPE medline._scored AS (ui text, name text, score real, major boolean, passage int, threshold real);
COMMENT ON TYPE medline._scored IS 'A suggested heading, the passage that speaks most for it, and the model''s own cut-off.';

CREATE OR REPLACE FUNCTION medline._network_of(model medline._model, purpose text) RETURNS SETOF medline._perceptron
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT units, output, threshold FROM medline._network WHERE model_id = (model).id AND name = purpose;
END;
COMMENT ON FUNCTION medline._network_of IS 'One of a model''s networks; none if its citations could not teach it.';

-- The units are written out, so that the function is inlined: a loop over them would cost several times as much.
-- <#> is the negated inner product, so each is a negated ReLU, and the outer <#> restores the sign.
CREATE OR REPLACE FUNCTION medline._probability(units vector[], output vector, evidence vector) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 0.5 + 0.5 * tanh(0.5 * (output <#> ARRAY[{{ units evidence }}, -1]::vector));
COMMENT ON FUNCTION medline._probability IS 'What a network makes of a candidate''s features.';

CREATE OR REPLACE FUNCTION medline._headings(model medline._model, passages medline._passage[], max_results int, min_score real)
RETURNS medline._scored[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    least_to_pool CONSTANT real := 0.05;  -- its square adds next to nothing
    room_for_retired CONSTANT bigint := 10;
    is_whole boolean := cardinality(passages) = 1;
    passage medline._passage;
    place int := 0;
    units vector[];
    output vector;
    threshold real;
    major medline._perceptron;
    found medline._scored;
    scored medline._scored[] := '{}';
BEGIN
    SELECT * INTO major FROM medline._network_of(model, 'major');
    FOREACH passage IN ARRAY passages LOOP
        place := place + 1;
        SELECT * INTO units, output, threshold
        FROM medline._network_of(model, CASE WHEN medline._is_title_only(passage.reading) THEN 'title' ELSE 'heading' END);
        FOR found IN
            SELECT ui, NULL, score, medline._probability(major.units, major.output, evidence) >= major.threshold, place, threshold
            FROM (SELECT *, medline._probability(units, output, evidence) AS score FROM medline._evidence(model, passage) OFFSET 0) c
            WHERE score >= CASE WHEN is_whole THEN coalesce(min_score, threshold) ELSE least_to_pool END
        LOOP
            scored := array_append(scored, found);
        END LOOP;
    END LOOP;
    -- The root mean square keeps what a part of a long text is plainly about, and drops what it only mentions.
    RETURN ARRAY(
        SELECT ROW(ui, name, score, is_major, best_passage, threshold)::medline._scored
        FROM (SELECT s.ui, sqrt(sum(s.score::float8 ^ 2) / place)::real AS score, coalesce(avg(s.major::int) >= 0.5, false) AS is_major,
                     (max(ARRAY[s.score, s.passage]))[2]::int AS best_passage
              FROM unnest(scored) s GROUP BY s.ui ORDER BY 2 DESC, 1 LIMIT max_results + room_for_retired) pooled,
             LATERAL (SELECT name FROM medline._mesh WHERE ui = pooled.ui AND NOT retired OFFSET 0) descriptor
        WHERE score >= coalesce(min_score, threshold) ORDER BY score DESC, ui LIMIT max_results);
END $$;
COMMENT ON FUNCTION medline._headings IS 'The headings of a text, best first.';

CREATE OR REPLACE FUNCTION medline._in_best_passages(model medline._model, passages medline._passage[], uis text[]) RETURNS medline._scored[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    scored medline._scored[] := CASE WHEN cardinality(passages) > 1 THEN medline._headings(model, passages, NULL, 0) END;
BEGIN
    RETURN ARRAY(
        SELECT ROW(ui, (SELECT name FROM medline._mesh m WHERE m.ui = given.ui COLLATE "C"), NULL, NULL, coalesce(passage, 1), NULL)::medline._scored
        FROM (SELECT DISTINCT unnest(uis) AS ui) given LEFT JOIN unnest(scored) USING (ui) ORDER BY array_position(uis, ui));
END $$;
COMMENT ON FUNCTION medline._in_best_passages IS 'Descriptors that a caller chose, without scores, each with the passage that speaks most for it.';
