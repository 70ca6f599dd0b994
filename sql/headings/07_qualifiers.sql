-- Subheadings for descriptors.

CREATE OR REPLACE FUNCTION medline._pair_evidence(model medline._model, passage medline._passage, wanted text[])
RETURNS TABLE (ui text, qualifier_ui text, evidence vector)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    -- A pair is a candidate if the descriptor often takes the qualifier, or the neighbours often use it.
    -- These leave a third of the allowed pairs, and cost 0.001 of their F.
    least_share CONSTANT float8 := 0.03;
    fewest_votes CONSTANT float8 := 0.2;
    features sparsevec := (passage.encoding).features;
    neighbours medline._neighbour[] := passage.neighbours;
    votes jsonb;
BEGIN
    -- Each neighbour that has subheadings votes for its descriptors, its qualifiers and its pairs of the two.
    WITH voter AS (
        SELECT likeness / sum(likeness) OVER () AS weight, uis || qualifiers AS labels, pairs
        FROM medline._weighted(neighbours) n, LATERAL (
            SELECT qualifiers, pairs FROM medline._example WHERE model_id = model.id AND pmid = n.pmid AND pairs IS NOT NULL OFFSET 0) e
    ), vote AS (
        SELECT unnest(labels || pairs) AS subject, weight FROM voter
    )
    SELECT jsonb_object_agg(subject, weight) INTO votes FROM (
        SELECT subject, sum(weight) AS weight FROM vote
        WHERE split_part(subject, '/', 1) IN (SELECT unnest(wanted) UNION ALL SELECT ui FROM medline.qualifier) GROUP BY subject) totals;

    RETURN QUERY
    WITH allowed AS (
        SELECT descriptor.ui, qualifier_ui, traits, coalesce((shares -> qualifier_ui)::float8, 0) AS share,
               coalesce((votes -> qualifier_ui)::float8, 0) AS qualifier_votes
        FROM unnest(wanted) descriptor (ui),
             LATERAL (SELECT traits, qualifier_shares AS shares FROM medline._label WHERE model_id = model.id AND ui = descriptor.ui
                      UNION ALL SELECT traits, qualifier_shares FROM medline._label WHERE model_id = model.id AND ui = '' LIMIT 1) label,
             -- Without MeSH, the pairs that NLM has used stand in for the allowed ones.
             LATERAL (SELECT unnest(CASE WHEN in_mesh THEN qualifiers ELSE ARRAY(SELECT jsonb_object_keys(shares)) END)
                      FROM medline._mesh WHERE ui = descriptor.ui) q (qualifier_ui)
    ), candidate AS MATERIALIZED (
        SELECT *, coalesce((votes -> (ui || '/' || qualifier_ui))::float8, 0) AS pair_votes,
               coalesce((votes -> ui)::float8, 0) AS descriptor_votes
        FROM allowed WHERE share >= least_share OR qualifier_votes >= fewest_votes
    ), classified AS (
        SELECT qualifier_ui, coalesce(classifier, -1) AS classifier, coalesce(documents, 0)::float8 AS documents
        FROM (SELECT DISTINCT qualifier_ui FROM candidate) q LEFT JOIN LATERAL (
            SELECT bias - (weights <#> features) AS classifier, documents
            FROM medline._label WHERE model_id = model.id AND ui = qualifier_ui OFFSET 0) label ON true
    )
    SELECT ui, qualifier_ui COLLATE "default", {{ features pair }} || traits
    FROM candidate JOIN classified USING (qualifier_ui) WINDOW descriptor AS (PARTITION BY ui);
END $$;
COMMENT ON FUNCTION medline._pair_evidence IS 'The likely qualifiers of these descriptors, each with its features.';

CREATE OR REPLACE FUNCTION medline._qualifiers(
    model medline._model, passages medline._passage[], headings medline._scored[], min_score real)
RETURNS SETOF medline.suggested_qualifier
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    most_by_default CONSTANT int := 3;  -- for a descriptor, as NLM's indexers are told
    net medline._perceptron;
BEGIN
    SELECT * INTO net FROM medline._network_of(model, 'qualifier');
    RETURN QUERY
    WITH scored AS (
        SELECT ui, qualifier_ui, medline._probability(net.units, net.output, evidence) AS score
        FROM (SELECT passage, array_agg(ui) AS uis FROM unnest(headings) GROUP BY passage) best,
             medline._pair_evidence(model, passages[passage], uis)
        UNION ALL  -- asked for all, a caller also gets the allowed ones that are no candidates
        SELECT ui, qualifier_ui COLLATE "default", 0 FROM unnest(headings) JOIN medline.allowed_qualifier USING (ui) WHERE min_score <= 0
    ), ranked AS (
        SELECT ui, qualifier_ui, max(score) AS score, row_number() OVER (PARTITION BY ui ORDER BY max(score) DESC, qualifier_ui) AS place
        FROM scored WHERE score >= coalesce(min_score, net.threshold) GROUP BY ui, qualifier_ui
    )
    SELECT ui, h.name, qualifier_ui, (SELECT name FROM medline._mesh WHERE ui = qualifier_ui COLLATE "C"), ranked.score
    FROM unnest(headings) WITH ORDINALITY h JOIN ranked USING (ui)
    WHERE place <= most_by_default OR min_score IS NOT NULL ORDER BY h.ordinality, place;
END $$;
COMMENT ON FUNCTION medline._qualifiers IS 'Subheadings for each heading, by the passage that speaks most for it.';
