-- Headings, as the pages and the reconciliation service show them.

CREATE OR REPLACE FUNCTION medline._shown_headings(citation bigint) RETURNS TABLE (ui text, name text, major boolean, score real)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH given AS (
        SELECT ui, major, NULL::real AS score FROM medline.heading WHERE pmid = citation
        UNION ALL
        SELECT ui, major, score FROM medline.suggestion WHERE pmid = citation
    )
    SELECT ui, name, major, score FROM given JOIN medline.descriptor USING (ui) ORDER BY major DESC, score DESC, name;
END;
COMMENT ON FUNCTION medline._shown_headings IS 'NLM''s headings for a citation, or ours with their scores. Major topics come first.';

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
