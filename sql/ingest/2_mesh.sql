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
