-- Counting a set of records by branch of the MeSH tree.

CREATE OR REPLACE FUNCTION medline._category(letter text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{
    "A": "Anatomy", "B": "Organisms", "C": "Diseases", "D": "Chemicals and Drugs",
    "E": "Analytical, Diagnostic and Therapeutic Techniques, and Equipment", "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes", "H": "Disciplines and Occupations", "I": "Anthropology, Education, Sociology, and Social Phenomena",
    "J": "Technology, Industry, and Agriculture", "K": "Humanities", "L": "Information Science", "M": "Named Groups", "N": "Health Care",
    "V": "Publication Characteristics", "Z": "Geographicals"}'::jsonb ->> letter;
COMMENT ON FUNCTION medline._category IS 'The name of a category of MeSH, which has no descriptor.';

CREATE OR REPLACE FUNCTION medline.roll_up(records text[], uis text[], depth int DEFAULT 1, within text DEFAULT NULL)
RETURNS SETOF medline.branch_count
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan SET work_mem = '256MB' AS $$
DECLARE
    starts text[] := CASE
        WHEN within IS NULL THEN '{""}'
        WHEN upper(within) ~ '^[A-Z]([0-9]{2}(\.[0-9]+)*)?$' THEN ARRAY[upper(within)]
        ELSE ARRAY(SELECT tree_number FROM medline.descriptor_tree WHERE ui = (SELECT medline._descriptor_ui(within))) END;
    total bigint := (SELECT count(DISTINCT record) FROM unnest(records) record);
BEGIN
    IF cardinality(records) <> cardinality(uis) OR (depth >= 0) IS NOT TRUE THEN
        RAISE 'a roll-up needs one UI for each entry of records, and a depth of 0 or more' USING ERRCODE = 'invalid_parameter_value';
    ELSIF NOT EXISTS (SELECT FROM medline.descriptor_tree WHERE tree_number ^@ ANY (starts)) THEN
        RAISE '%', coalesce('the loaded MeSH has no branch ' || within, 'a roll-up needs the tree; load MeSH''s descriptors')
            USING ERRCODE = 'no_data_found';
    END IF;
    RETURN QUERY
    WITH placed AS (
        -- A heading above the depth counts where it is, and nothing counts above the branch that was asked for.
        SELECT DISTINCT t.ui, CASE WHEN level = 0 THEN left(tree_number, 1)
                                   ELSE array_to_string((string_to_array(tree_number, '.'))[:level], '.') END AS branch
        FROM unnest(starts) start JOIN medline.descriptor_tree t ON tree_number ^@ start,
             greatest(depth, CASE WHEN length(start) > 1 THEN cardinality(string_to_array(start, '.')) END) level
    ), counted AS (
        SELECT branch, count(*) AS in_branch
        FROM (SELECT DISTINCT record, branch FROM unnest(records, uis) given (record, ui) JOIN placed USING (ui)) once GROUP BY branch
    )
    SELECT branch COLLATE "default", d.ui COLLATE "default", coalesce(d.name, medline._category(branch), branch) COLLATE "default",
           in_branch, (in_branch::real / total)::real
    FROM counted LEFT JOIN (medline.descriptor_tree t JOIN medline.descriptor d USING (ui)) ON tree_number = branch
    ORDER BY in_branch DESC, branch;
END $$;
COMMENT ON FUNCTION medline.roll_up IS
    'Counts your own records by branch of the MeSH tree, each record once in a branch. The two arrays pair each record''s id with the UI of one of its headings, or with NULL if it has none. depth is the level of the tree, and within names the one branch to count in.';

CREATE OR REPLACE FUNCTION medline.roll_up_documents(
    pmids bigint[], depth int DEFAULT 1, within text DEFAULT NULL, suggested boolean DEFAULT false)
RETURNS SETOF medline.branch_count
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT branch.* FROM (
        SELECT coalesce(array_agg(c.pmid::text), '{}') AS records, coalesce(array_agg(ui), '{}') AS uis
        FROM medline._citation c LEFT JOIN LATERAL (
            SELECT ui FROM medline._heading WHERE pmid = c.pmid
            UNION ALL SELECT ui FROM medline._suggestion WHERE pmid = c.pmid AND suggested) h ON true
        WHERE c.pmid IN (SELECT unnest(pmids))) paired, medline.roll_up(paired.records, paired.uis, depth, within) branch;
END;
COMMENT ON FUNCTION medline.roll_up_documents IS
    'Counts stored citations by branch of the MeSH tree, as roll_up does. With suggested, the model''s suggestions count for citations that NLM has not indexed.';
