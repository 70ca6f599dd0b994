-- Headings, as the pages and the reconciliation service show them.

CREATE OR REPLACE FUNCTION medline._heading_survey(
    heading text, OUT query text, OUT years json, OUT latest bigint[], OUT sample bigint[])
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan SET work_mem = '256MB' AS $$
DECLARE
    sample_size CONSTANT int := 500;  -- enough to show its typical phrases
    shown CONSTANT int := 5;
    clause jsonb := medline._subject_clause(heading, suggested => false);
    by_nlm bigint[] := medline._hits(clause);
    by_us bigint[] := ARRAY(SELECT DISTINCT pmid FROM medline._suggestion WHERE ui = ANY ((SELECT medline._exploded(heading))::text[]));
    pmids bigint[] := by_nlm || by_us;
BEGIN
    query := clause ->> 'shown';
    years := (SELECT coalesce(json_agg(y), '[]') FROM (
        SELECT year, count(*) AS citations, count(*) FILTER (WHERE pmid = ANY (by_us)) AS suggested
        FROM (SELECT unnest(pmids)) wanted (pmid) JOIN medline._citation USING (pmid) GROUP BY year) y);
    latest := ARRAY(SELECT unnest(pmids) ORDER BY 1 DESC LIMIT shown);
    sample := ARRAY(SELECT pmids[place] FROM generate_series(1, cardinality(pmids), greatest(cardinality(pmids) / sample_size, 1)) place);
END $$;
COMMENT ON FUNCTION medline._heading_survey IS
    'The search for a heading, and of the citations under it by NLM or by us: their number in each year, the latest, and a sample.';

CREATE OR REPLACE FUNCTION medline._editable(uis text[]) RETURNS TABLE (ui text, name text, note text, allowed text[])
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT ui, name, note, medline._qualifier_names(qualifiers) FROM medline._mesh WHERE ui = ANY (uis);
END;
COMMENT ON FUNCTION medline._editable IS 'The scope notes of these descriptors, and the subheadings that each may take.';

CREATE OR REPLACE FUNCTION medline._tree_around(heading text) RETURNS TABLE (place text, tree_number text, ui text, name text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT own, other, ui, name
    FROM (SELECT unnest(tree_numbers) FROM medline._mesh WHERE ui = heading AND NOT retired) places (own),
         LATERAL (SELECT ui, name, unnest(tree_numbers) AS other FROM medline._mesh
                  WHERE ui = ANY ((SELECT medline._below(ARRAY[split_part(own, '.', 1)]))::text[]) OFFSET 0) in_branch
    WHERE own ^@ other OR own = left(other, -length('.000')) ORDER BY own, length(other), name;
END;
COMMENT ON FUNCTION medline._tree_around IS 'For each place of a descriptor in the tree: its ancestors, itself and its children.';

CREATE OR REPLACE FUNCTION medline._completions(typed text, how_many int) RETURNS TABLE (ui text, name text)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    wanted text COLLATE "C" := lower(btrim(left(typed, 300)) COLLATE "C");
    starts text[] := ARRAY(SELECT '\m' || unnest(medline._split(medline._us_text(wanted))));
    likely tsquery := (SELECT string_agg(quote_literal('<' || left(word, 3)) || ':*', ' & ')
                       FROM unnest(medline._words(wanted)) word WHERE word COLLATE "C" >= 'a');
BEGIN
    RETURN QUERY
    SELECT ui COLLATE "default", name FROM medline._spelling s JOIN medline._mesh USING (ui)
    LEFT JOIN medline._local_names USING (ui), unnest(name || entry_terms || local_names) term
    WHERE s.stubs @@ likely AND NOT retired AND term COLLATE "C" ~* ALL (starts) GROUP BY ui, name
    ORDER BY bool_or(lower(term COLLATE "C") = wanted) DESC, lower(name COLLATE "C") ^@ wanted DESC, min(length(term)), name LIMIT how_many;
    IF NOT FOUND THEN  -- it may be misspelt, or a UI
        RETURN QUERY SELECT ui, name FROM medline.find_descriptors(typed, how_many);
    END IF;
END $$;
COMMENT ON FUNCTION medline._completions IS 'Descriptors with a name whose words begin as those that are being typed.';
