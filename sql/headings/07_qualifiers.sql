-- Subheadings for descriptors.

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

CREATE OR REPLACE FUNCTION medline.suggest_qualifiers(
    title text, abstract text DEFAULT NULL, journal text DEFAULT NULL, exclude_pmid bigint DEFAULT NULL,
    uis text[] DEFAULT NULL, min_score real DEFAULT NULL, year int DEFAULT NULL)
RETURNS SETOF medline.suggested_qualifier
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 20000 ROWS 8 AS $$
DECLARE
    model medline._model := medline._current();
    net medline._perceptron := medline._network_of(model, 'qualifier');
    encoded medline._encoding := medline._encode(model, medline._read(title, abstract), journal, year);
BEGIN
    uis := coalesce(uis, ARRAY(SELECT ui FROM medline.suggest_mesh(title, abstract, journal, exclude_pmid, year => year)));
    RETURN QUERY
    SELECT ui, (SELECT name FROM medline._mesh WHERE ui = pair.ui),
           qualifier_ui, (SELECT name FROM medline._mesh WHERE ui = qualifier_ui), score
    FROM (SELECT *, row_number() OVER (PARTITION BY ui ORDER BY score DESC, qualifier_ui) AS place
          FROM (SELECT ui, qualifier_ui, medline._probability(net.units, net.output, evidence) AS score
                FROM medline._qualifier_evidence(model, encoded, medline._neighbours(model, encoded, exclude_pmid), uis)) s) pair
    WHERE score >= coalesce(min_score, net.threshold) AND (place <= 3 OR min_score IS NOT NULL)
    ORDER BY array_position(uis, ui), place;
END $$;
COMMENT ON FUNCTION medline.suggest_qualifiers IS 'Allowed subheadings for the descriptors given, or else for those suggested.';
