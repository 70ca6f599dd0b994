-- The steps of loading that run in the database.

CREATE OR REPLACE FUNCTION medline._stored_copies(pmids bigint[])
RETURNS TABLE (pmid bigint, version smallint, sequence int, revised date, digest bigint, file_id int)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT c.pmid, c.version, f.sequence, c.revised_date, c.digest, c.file_id
    FROM medline._citation c JOIN medline._file f ON f.id = c.file_id WHERE c.pmid = ANY (pmids)
    UNION ALL
    SELECT d.pmid, d.version, f.sequence, f.as_of, NULL, d.file_id
    FROM medline._deletion d JOIN medline._file f ON f.id = d.file_id WHERE d.pmid = ANY (pmids);
END;
COMMENT ON FUNCTION medline._stored_copies IS 'What is known of these PMIDs: a stored citation, or a deletion.';

CREATE OR REPLACE PROCEDURE medline._store_mesh(record_kind text, file_edition int, records jsonb)
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO medline._mesh AS stored
        (ui, kind, name, class, note, entry_terms, tree_numbers, qualifiers, mapped_to, in_mesh, edition)
    SELECT ui, record_kind, name, mesh_class, note, entry_terms, tree_numbers,
           ARRAY(SELECT jsonb_object_keys(qualifiers)), mapped_to, true, file_edition
    FROM jsonb_to_recordset(records) AS r (
        ui text, name text, mesh_class smallint, note text,
        entry_terms text[], tree_numbers text[], qualifiers jsonb, mapped_to text[])
    ON CONFLICT (ui) DO UPDATE
    SET (name, class, note, entry_terms, tree_numbers, qualifiers, mapped_to, in_mesh, edition) = (
        excluded.name, excluded.class, excluded.note, excluded.entry_terms, excluded.tree_numbers,
        excluded.qualifiers, excluded.mapped_to, true, coalesce(excluded.edition, stored.edition))
    WHERE (excluded.edition < stored.edition) IS NOT TRUE;
END;
COMMENT ON PROCEDURE medline._store_mesh IS 'Adds or replaces MeSH records, unless a later edition holds them.';

CREATE OR REPLACE PROCEDURE medline._resolve_headings()
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM medline._named_heading) THEN
        RETURN;
    END IF;
    WITH known AS MATERIALIZED (
        TABLE medline._mesh_terms
    ), qualifier AS MATERIALIZED (
        SELECT jsonb_object_agg(term, ui) AS ui_of FROM known WHERE kind = 'qualifier'
    ), resolved AS (
        DELETE FROM medline._named_heading h USING known, qualifier
        WHERE kind = 'descriptor' AND term = lower(h.name COLLATE "C")
          -- A heading waits whole until its qualifiers are known too.
          AND (h.qualifiers IS NULL OR ui_of ?& string_to_array(lower(replace(h.qualifiers, '*', '') COLLATE "C"), '/'))
        RETURNING pmid, ui, major, descriptor_major, ARRAY(
            SELECT concat(substring(q FROM '^\*'), ui_of ->> lower(ltrim(q, '*') COLLATE "C"))
            FROM string_to_table(h.qualifiers, '/') q) AS qualifiers
    )
    INSERT INTO medline._heading (pmid, ui, major, descriptor_major, qualifiers)
    SELECT pmid, ui, bool_or(major), bool_or(descriptor_major), string_agg(DISTINCT q, '/')
    FROM resolved LEFT JOIN unnest(qualifiers) q ON true GROUP BY pmid, ui
    ON CONFLICT DO NOTHING;
END $$;
COMMENT ON PROCEDURE medline._resolve_headings IS 'Gives UIs to headings that came as names, where MeSH knows them.';

CREATE OR REPLACE PROCEDURE medline._refresh_statistics()
LANGUAGE plpgsql SET default_statistics_target = 20 AS $$
DECLARE
    grown regclass;
BEGIN
    -- Queries follow a load at once, and autovacuum may take a minute to notice it.
    FOR grown IN
        SELECT oid FROM pg_class
        WHERE relnamespace = 'medline'::regnamespace AND relkind = 'r' AND NOT relispartition
          AND pg_relation_size(oid) > 1.5 * relpages * current_setting('block_size')::int
    LOOP
        EXECUTE format('ANALYZE %s', grown);
    END LOOP;
END $$;
COMMENT ON PROCEDURE medline._refresh_statistics IS 'Analyses the tables that have grown by half.';

CREATE OR REPLACE FUNCTION medline._passes_filters(c medline._citation, since int, journals text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (since IS NULL OR c.year >= since) AND (
    cardinality(journals) = 0 OR lower(c.journal) = ANY (journals) OR lower(c.journal_abbreviation) = ANY (journals)
    OR lower(c.journal_id) = ANY (journals) OR lower(c.issn_print) = ANY (journals)
    OR lower(c.issn_electronic) = ANY (journals) OR lower(c.issn_linking) = ANY (journals));
COMMENT ON FUNCTION medline._passes_filters IS 'Whether a citation is of the years and journals that training asks for.';

CREATE OR REPLACE FUNCTION medline._search_path() RETURNS text
LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN current_setting('search_path'); END $$;
COMMENT ON FUNCTION medline._search_path IS 'The search_path of our functions, which reaches the extensions.';
