-- The MeSH vocabulary.

CREATE OR REPLACE VIEW medline.descriptor AS
SELECT ui, name, class, note, in_mesh, edition, retired FROM medline._mesh WHERE kind = 'descriptor';
COMMENT ON VIEW medline.descriptor IS
    'MeSH''s descriptors (main headings), including any that only the loaded citations name.';
COMMENT ON COLUMN medline.descriptor.class IS
    'Kind of descriptor: 1 topic, 2 publication type, 3 check tag, 4 place. NULL if only citations have named it.';
COMMENT ON COLUMN medline.descriptor.note IS 'MeSH''s scope note, which defines the descriptor.';

CREATE OR REPLACE VIEW medline.descriptor_tree AS
SELECT ui, tree_number FROM medline._mesh, unnest(tree_numbers) AS tree_number WHERE kind = 'descriptor' AND NOT retired;
COMMENT ON VIEW medline.descriptor_tree IS 'The places of each descriptor in the MeSH tree.';
COMMENT ON COLUMN medline.descriptor_tree.tree_number IS 'A place in the tree; C04.588 is a child of C04.';
COMMENT ON COLUMN medline.descriptor_tree.ui IS 'Unique identifier of the descriptor.';

CREATE OR REPLACE VIEW medline.qualifier AS
SELECT ui, name, note FROM medline._mesh WHERE kind = 'qualifier';
COMMENT ON VIEW medline.qualifier IS 'MeSH qualifiers (subheadings).';
COMMENT ON COLUMN medline.qualifier.note IS 'MeSH''s scope note, which says when the subheading is used.';

CREATE OR REPLACE VIEW medline.allowed_qualifier AS
SELECT ui, qualifier_ui FROM medline._mesh, unnest(qualifiers) AS qualifier_ui WHERE kind = 'descriptor';
COMMENT ON VIEW medline.allowed_qualifier IS 'The subheadings (qualifiers) that MeSH allows with each descriptor.';
COMMENT ON COLUMN medline.allowed_qualifier.qualifier_ui IS 'Unique identifier of the qualifier.';
COMMENT ON COLUMN medline.allowed_qualifier.ui IS 'Unique identifier of the descriptor.';

CREATE OR REPLACE VIEW medline.concept AS
SELECT ui, name, class, note, mapped_to, edition, retired FROM medline._mesh WHERE kind = 'concept';
COMMENT ON VIEW medline.concept IS
    'MeSH''s supplementary concepts: substances, rare diseases and other subjects that have no descriptor of their own.';
COMMENT ON COLUMN medline.concept.class IS
    'Kind of concept: 1 chemical, 2 protocol, 3 disease, 4 organism, 5 population, 6 anatomy.';
COMMENT ON COLUMN medline.concept.note IS 'MeSH''s note on the concept.';
COMMENT ON COLUMN medline.concept.mapped_to IS 'Unique identifiers of the descriptors under which the concept is indexed.';

CREATE OR REPLACE VIEW medline.entry_term AS
SELECT ui, kind, term FROM medline._mesh, unnest(entry_terms) AS term;
COMMENT ON VIEW medline.entry_term IS 'The other names of descriptors, qualifiers and supplementary concepts.';
COMMENT ON COLUMN medline.entry_term.term IS 'The other name, such as a synonym or an inverted form.';

CREATE OR REPLACE VIEW medline._mesh_terms AS
SELECT DISTINCT ON (kind, term) kind, lower(t.term COLLATE "C") AS term, ui
FROM medline._mesh
LEFT JOIN (SELECT ui, array_agg(old_name) AS old_names FROM medline._mesh_change WHERE old_name IS NOT NULL GROUP BY ui) c USING (ui),
     unnest(name || entry_terms || old_names) WITH ORDINALITY AS t (term, place)
WHERE kind IN ('descriptor', 'qualifier')
ORDER BY kind, term, retired, place > 1, NOT in_mesh, ui;
COMMENT ON VIEW medline._mesh_terms IS 'The one descriptor or qualifier that each name, former name or entry term stands for.';
COMMENT ON COLUMN medline._mesh_terms.term IS 'The name, in lower case.';
