-- The MeSH vocabulary.

CREATE OR REPLACE VIEW medline.descriptor AS
SELECT ui, name, class, note, in_mesh, edition, retired FROM medline._mesh WHERE kind = 'descriptor';
COMMENT ON VIEW medline.descriptor IS 'MeSH descriptors, from MeSH files or as citations name them.';

CREATE OR REPLACE VIEW medline.descriptor_tree AS
SELECT ui, tree_number FROM medline._mesh, unnest(tree_numbers) AS tree_number WHERE kind = 'descriptor' AND NOT retired;
COMMENT ON VIEW medline.descriptor_tree IS 'The places of each descriptor in the MeSH tree.';
COMMENT ON COLUMN medline.descriptor_tree.tree_number IS 'A place in the tree; C04.588 is a child of C04.';

CREATE OR REPLACE VIEW medline.qualifier AS
SELECT ui, name, note FROM medline._mesh WHERE kind = 'qualifier';
COMMENT ON VIEW medline.qualifier IS 'MeSH qualifiers (subheadings).';

CREATE OR REPLACE VIEW medline.allowed_qualifier AS
SELECT ui, qualifier_ui FROM medline._mesh, unnest(qualifiers) AS qualifier_ui WHERE kind = 'descriptor';
COMMENT ON VIEW medline.allowed_qualifier IS 'The qualifiers that each descriptor may take.';
COMMENT ON COLUMN medline.allowed_qualifier.qualifier_ui IS 'Unique identifier of the qualifier.';

CREATE OR REPLACE VIEW medline.concept AS
SELECT ui, name, class, note, mapped_to, edition, retired FROM medline._mesh WHERE kind = 'concept';
COMMENT ON VIEW medline.concept IS 'MeSH supplementary concepts.';
COMMENT ON COLUMN medline.concept.class IS '1 chemical, 2 protocol, 3 disease, 4 organism, 5 population, 6 anatomy.';

CREATE OR REPLACE VIEW medline.entry_term AS
SELECT ui, kind, term FROM medline._mesh, unnest(entry_terms) AS term;
COMMENT ON VIEW medline.entry_term IS 'The other names of descriptors, qualifiers and supplementary concepts.';
COMMENT ON COLUMN medline.entry_term.term IS 'The name.';

CREATE OR REPLACE VIEW medline._mesh_terms AS
SELECT DISTINCT ON (kind, term) kind, lower(t.term COLLATE "C") AS term, ui
FROM medline._mesh
LEFT JOIN (SELECT ui, array_agg(old_name) AS old_names FROM medline._mesh_change WHERE old_name IS NOT NULL GROUP BY ui) c USING (ui),
     unnest(name || entry_terms || old_names) WITH ORDINALITY AS t (term, place)
WHERE kind IN ('descriptor', 'qualifier')
ORDER BY kind, term, retired, place > 1, NOT in_mesh, ui;
COMMENT ON VIEW medline._mesh_terms IS 'The one descriptor or qualifier that each name, former name or entry term stands for.';
COMMENT ON COLUMN medline._mesh_terms.term IS 'The name, in lower case.';

CREATE OR REPLACE FUNCTION medline._descriptor_ui(ui_or_name text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    wanted text := lower(btrim(ui_or_name) COLLATE "C");
    found_ui text := coalesce(
        (SELECT ui FROM medline.descriptor WHERE ui = upper(wanted)),
        (SELECT ui FROM medline.descriptor WHERE lower(name COLLATE "C") = wanted ORDER BY retired, ui LIMIT 1),
        (SELECT min(ui) FROM medline.entry_term WHERE kind = 'descriptor' AND lower(term COLLATE "C") = wanted));
BEGIN
    IF found_ui IS NULL THEN
        RAISE 'no MeSH descriptor has the UI, name or entry term "%"', ui_or_name USING ERRCODE = 'no_data_found';
    END IF;
    RETURN found_ui;
END $$;
COMMENT ON FUNCTION medline._descriptor_ui IS 'The descriptor with this UI, name or entry term, or an error.';

CREATE OR REPLACE FUNCTION medline._subtree(ui_or_name text) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    root text := medline._descriptor_ui(ui_or_name);
    branches text[] := ARRAY(SELECT tree_number || '.' FROM medline.descriptor_tree WHERE ui = root);
BEGIN
    RETURN ARRAY(SELECT root UNION SELECT ui FROM medline.descriptor_tree WHERE tree_number ^@ ANY (branches));
END $$;
COMMENT ON FUNCTION medline._subtree IS 'The UIs of a descriptor and of all below it in the tree.';
