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
    SELECT own.tree_number, other.tree_number, other.ui, name
    FROM medline.descriptor_tree own
    JOIN medline.descriptor_tree other
      ON own.tree_number ^@ other.tree_number OR own.tree_number = left(other.tree_number, -length('.000'))
    JOIN medline.descriptor d ON d.ui = other.ui
    WHERE own.ui = heading ORDER BY own.tree_number, length(other.tree_number), name;
END;
COMMENT ON FUNCTION medline._tree_around IS 'For each place of a descriptor in the tree: its ancestors, itself and its children.';

CREATE OR REPLACE FUNCTION medline._completions(typed text, how_many int) RETURNS TABLE (ui text, name text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH found AS (
        SELECT ui, name, score FROM medline.find_descriptors(typed)
        UNION ALL  -- a name that begins so ranks just below an exact match
        SELECT ui, name, 0.9 FROM medline.descriptor WHERE NOT retired AND starts_with(lower(name), lower(typed))
    )
    SELECT ui, name FROM found GROUP BY ui, name ORDER BY max(score) DESC, length(name), name LIMIT how_many;
END;
COMMENT ON FUNCTION medline._completions IS 'Descriptors for what is being typed.';
