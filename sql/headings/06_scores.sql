-- The ranked method: evidence fused into probabilities.

CREATE OR REPLACE VIEW medline.suggestion AS
SELECT pmid, ui, score, major, model_id FROM medline._suggestion;
COMMENT ON VIEW medline.suggestion IS 'Our headings for the stored citations that NLM has not indexed.';

CREATE OR REPLACE FUNCTION medline._network_of(model medline._model, purpose text) RETURNS medline._perceptron
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (SELECT ROW(units, output, threshold)::medline._perceptron
            FROM medline._network WHERE model_id = model.id AND name = purpose);
END $$;
COMMENT ON FUNCTION medline._network_of IS 'One of a model''s networks, or NULL if its citations could not teach it.';

-- Written out, so that it is inlined: a loop over the units would cost several times as much.
-- <#> is the negated inner product, so each least() is a negated ReLU, and the outer <#> restores the sign.
CREATE OR REPLACE FUNCTION medline._probability(u vector[], output vector, x vector) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 0.5 + 0.5 * tanh(0.5 * (output <#> ARRAY[
    least(x <#> u[1], 0), least(x <#> u[2], 0), least(x <#> u[3], 0), least(x <#> u[4], 0),
    least(x <#> u[5], 0), least(x <#> u[6], 0), least(x <#> u[7], 0), least(x <#> u[8], 0),
    least(x <#> u[9], 0), least(x <#> u[10], 0), least(x <#> u[11], 0), least(x <#> u[12], 0),
    least(x <#> u[13], 0), least(x <#> u[14], 0), least(x <#> u[15], 0), least(x <#> u[16], 0), -1]::vector));
COMMENT ON FUNCTION medline._probability IS 'What a network of 16 hidden units makes of the features x.';

CREATE OR REPLACE FUNCTION medline._passages(title text, abstract text) RETURNS TABLE (heading text, body text)
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    PERFORM medline._words(concat(title, abstract)) WHERE length(concat(title, abstract)) > 2000000;  -- states the limit
    heading := nullif(btrim(title, E' \t\r\n'), '');
    body := nullif(btrim(abstract, E' \t\r\n'), '');
    IF heading IS NULL OR length(heading) > 500 THEN  -- the first sentence stands in for a missing title
        body := concat_ws(' ', heading, body);
        heading := substring(left(body, 400) FROM '^(.{15,}?)(?:[.?!]\s|\n|$)');
        heading := CASE WHEN length(body) <= 15 THEN body WHEN length(heading) < 400 THEN heading ELSE '' END;
        body := nullif(btrim(substr(body, length(heading) + 1), E'.?! \t\r\n'), '');
    END IF;
    IF length(body) > 5000 THEN  -- the model learned from abstracts, so a long text is read as many of them
        RETURN QUERY
        SELECT heading, string_agg(word, ' ' ORDER BY place)
        FROM (SELECT word, place, ntile(length(body) / 2000) OVER (ORDER BY place) AS passage
              FROM string_to_table(translate(body, E'\t\r\n', '   '), ' ') WITH ORDINALITY w (word, place)) words
        GROUP BY passage ORDER BY passage;
    ELSE
        RETURN NEXT;
    END IF;
END $$;
COMMENT ON FUNCTION medline._passages IS 'A text as one or more titles with a body no longer than an abstract.';

CREATE OR REPLACE FUNCTION medline._is_title_only(reading medline._reading) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN cardinality(reading.words) - reading.title_words < 15;
COMMENT ON FUNCTION medline._is_title_only IS 'Whether a text has little or nothing beyond its title.';

CREATE OR REPLACE FUNCTION medline.suggest_mesh(
    title text, abstract text DEFAULT NULL, journal text DEFAULT NULL, exclude_pmid bigint DEFAULT NULL,
    max_results int DEFAULT NULL, min_score real DEFAULT NULL, year int DEFAULT NULL)
RETURNS SETOF medline.suggested_heading
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 ROWS 12
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    model medline._model := medline._current();
    major_net medline._perceptron := medline._network_of(model, 'major');
    net medline._perceptron;
    passage record;
    passages int := 0;
    reading medline._reading;
    encoded medline._encoding;
    scored medline.suggested_heading[] := '{}';
BEGIN
    FOR passage IN SELECT *, count(*) OVER () = 1 AS alone FROM medline._passages(title, abstract) LOOP
        reading := medline._read(passage.heading, passage.body);
        encoded := medline._encode(model, reading, journal, year);
        net := medline._network_of(model, CASE WHEN medline._is_title_only(reading) THEN 'title' ELSE 'heading' END);
        min_score := coalesce(min_score, net.threshold);
        passages := passages + 1;
        scored := scored || ARRAY(
            SELECT ROW(ui, NULL, score, medline._probability(major_net.units, major_net.output, evidence) >= major_net.threshold)
                   ::medline.suggested_heading
            FROM (SELECT *, medline._probability(net.units, net.output, evidence) AS score
                  FROM medline._evidence(model, reading, encoded, medline._neighbours(model, encoded, exclude_pmid))
                  -- a few may be retired
                  ORDER BY score DESC, ui LIMIT CASE WHEN passage.alone THEN max_results + 10::bigint END) candidate
            WHERE score >= CASE WHEN passage.alone THEN min_score ELSE 0.05 END);
    END LOOP;
    -- The root mean square keeps what a part of a long text is plainly about, and drops what it only mentions.
    RETURN QUERY
    SELECT ui, d.name, score, major
    FROM (SELECT ui, sqrt(sum(score::float8 ^ 2) / passages)::real AS score, coalesce(avg(major::int) >= 0.5, false) AS major
          FROM unnest(scored) GROUP BY ui) pooled,
         LATERAL (SELECT name FROM medline._mesh WHERE ui = pooled.ui AND NOT retired OFFSET 0) d
    WHERE score >= min_score ORDER BY score DESC, ui LIMIT max_results;
END $$;
COMMENT ON FUNCTION medline.suggest_mesh IS
    'Headings for a text, best first, with the probability that NLM would give each. By default the model decides how many.';
