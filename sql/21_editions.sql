-- Storing editions of MeSH, and what changes between them.

CREATE OR REPLACE VIEW medline.mesh_change AS
SELECT ui, kind, change, name, old_name, file_id FROM medline._mesh_change JOIN medline._mesh USING (ui);
COMMENT ON VIEW medline.mesh_change IS 'What each MeSH file after the first added, renamed or retired.';

CREATE OR REPLACE PROCEDURE medline._store_mesh(file int, record_kind text, file_edition int, is_first boolean, records jsonb)
LANGUAGE sql
BEGIN ATOMIC
    WITH given AS (
        SELECT r.*, s.name AS old_name, s.in_mesh AS was_in_mesh
        FROM jsonb_to_recordset(records) AS r (
            ui text, name text, mesh_class smallint, note text, entry_terms text[], tree_numbers text[],
            qualifiers jsonb, mapped_to text[])
        LEFT JOIN LATERAL (SELECT * FROM medline._mesh WHERE ui = r.ui OFFSET 0) s ON true
        WHERE (file_edition < s.edition) IS NOT TRUE
    ), logged AS (
        INSERT INTO medline._mesh_change (file_id, ui, change, old_name)
        SELECT file, ui, CASE WHEN was_in_mesh THEN 'renamed' ELSE 'added' END, nullif(old_name, name)
        FROM given WHERE NOT is_first AND (was_in_mesh IS NOT TRUE OR old_name <> name)
    )
    INSERT INTO medline._mesh AS stored
        (ui, kind, name, class, note, entry_terms, tree_numbers, qualifiers, mapped_to, in_mesh, edition)
    SELECT ui, record_kind, name, mesh_class, note, entry_terms, tree_numbers, ARRAY(SELECT jsonb_object_keys(qualifiers)), mapped_to,
           true, file_edition
    FROM given
    ON CONFLICT (ui) DO UPDATE
    SET (name, class, note, entry_terms, tree_numbers, qualifiers, mapped_to, in_mesh, edition, retired) = (
        excluded.name, excluded.class, excluded.note, excluded.entry_terms, excluded.tree_numbers, excluded.qualifiers,
        excluded.mapped_to, true, coalesce(excluded.edition, stored.edition),
        stored.retired AND stored.in_mesh AND (excluded.edition > stored.edition) IS NOT TRUE);
END;
COMMENT ON PROCEDURE medline._store_mesh IS 'Adds or replaces MeSH records, unless a later edition holds them.';

CREATE OR REPLACE PROCEDURE medline._retire(file int, record_kind text)
LANGUAGE sql
BEGIN ATOMIC
    WITH editions AS (
        SELECT edition, sum(count(*)) OVER (ORDER BY edition DESC NULLS LAST) AS held, sum(count(*)) OVER () AS total,
               max(max(lpad(ui, 10))) OVER () AS newest_ui
        FROM medline._mesh WHERE kind = record_kind AND in_mesh AND NOT retired GROUP BY edition
    ), whole AS (
        -- NLM drops a few in a thousand each year. A file that lacks more is a part of an edition.
        SELECT * FROM editions WHERE edition IS NOT NULL AND total - held <= greatest(0.02 * total, least(3, total / 4))
        ORDER BY edition DESC LIMIT 1
    ), gone AS (
        UPDATE medline._mesh m SET retired = true FROM whole
        WHERE kind = record_kind AND NOT retired AND CASE
            WHEN in_mesh THEN coalesce(m.edition, 0) < whole.edition
            -- Citations also name descriptors that were dropped before, and those that came after, which have higher UIs.
            ELSE held > 25000 AND lpad(ui, 10) < newest_ui END
        RETURNING ui, in_mesh
    ), unsuggested AS (
        DELETE FROM medline._suggestion WHERE ui IN (SELECT ui FROM gone)
    )
    INSERT INTO medline._mesh_change (file_id, ui, change) SELECT file, ui, 'retired' FROM gone WHERE in_mesh;
END;
COMMENT ON PROCEDURE medline._retire IS 'Retires the records that the newest whole edition lacks.';
