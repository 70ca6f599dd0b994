-- The steps of loading that run in the database.

CREATE OR REPLACE FUNCTION medline._stored_copies(pmids bigint[])
RETURNS TABLE (pmid bigint, version smallint, sequence int, revised date, digest bigint, file_id int, richness smallint,
               has_authors boolean, has_headings boolean, retracted boolean)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT c.pmid, c.version, f.sequence, c.revised_date, c.digest, c.file_id, f.richness,
           EXISTS (SELECT FROM medline._author WHERE pmid = c.pmid OFFSET 0),
           EXISTS (SELECT FROM medline._heading WHERE pmid = c.pmid UNION ALL SELECT FROM medline._named_heading WHERE pmid = c.pmid),
           c.retracted
    FROM medline._citation c JOIN medline._file f ON f.id = c.file_id WHERE c.pmid = ANY (pmids)
    UNION ALL
    SELECT d.pmid, d.version, f.sequence, f.as_of, NULL, d.file_id, f.richness, false, false, false
    FROM medline._deletion d JOIN medline._file f ON f.id = d.file_id WHERE d.pmid = ANY (pmids);
END;
COMMENT ON FUNCTION medline._stored_copies IS 'What is known of these PMIDs: a stored citation, or a deletion.';

CREATE OR REPLACE PROCEDURE medline._own(pmids bigint[])
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO medline._own_citation SELECT unnest(pmids) ON CONFLICT DO NOTHING;
END;
COMMENT ON PROCEDURE medline._own IS 'Notes that these citations came in a file of the user''s own.';

CREATE OR REPLACE PROCEDURE medline._seen_again(pmids bigint[], file int)
LANGUAGE sql
BEGIN ATOMIC
    UPDATE medline._citation SET file_id = file WHERE pmid = ANY (pmids);
END;
COMMENT ON PROCEDURE medline._seen_again IS 'Notes that one of NLM''s files holds these citations unchanged.';

CREATE OR REPLACE PROCEDURE medline._queue(pmids bigint[])
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO medline._stale SELECT unnest(pmids) WHERE EXISTS (SELECT FROM medline._model) ON CONFLICT DO NOTHING;
    INSERT INTO medline._recount (pmid, title, abstract)
    SELECT wanted, title, abstract FROM unnest(pmids) wanted LEFT JOIN medline._citation ON pmid = wanted
    WHERE EXISTS (SELECT FROM medline._build) ON CONFLICT DO NOTHING;
END;
COMMENT ON PROCEDURE medline._queue IS 'Leaves work for `update` on citations that are about to change.';

CREATE OR REPLACE PROCEDURE medline._remove(pmids bigint[], with_headings boolean)
LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM medline._citation WHERE pmid = ANY (pmids);
    DELETE FROM medline._deletion WHERE pmid = ANY (pmids);
    DELETE FROM medline._author WHERE pmid = ANY (pmids);
    DELETE FROM medline._reference WHERE pmid = ANY (pmids);
    DELETE FROM medline._suggestion WHERE pmid = ANY (pmids);
    DELETE FROM medline._heading WHERE with_headings AND pmid = ANY (pmids);
    DELETE FROM medline._named_heading WHERE with_headings AND pmid = ANY (pmids);
END;
COMMENT ON PROCEDURE medline._remove IS 'Removes what is stored of these PMIDs.';

CREATE OR REPLACE FUNCTION medline._sweep(last_file int, first_sequence int, up_to bigint) RETURNS int
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    vanished bigint[] := ARRAY(
        SELECT pmid FROM medline._citation c
        WHERE file_id IN (SELECT id FROM medline._file WHERE sequence < first_sequence) AND pmid <= up_to
          AND NOT EXISTS (SELECT FROM medline._own_citation WHERE pmid = c.pmid));
BEGIN
    CALL medline._queue(vanished);
    CALL medline._remove(vanished, true);
    INSERT INTO medline._deletion (pmid, version, file_id) SELECT unnest(vanished), 1, last_file;
    INSERT INTO medline._change (pmid, change, file_id) SELECT unnest(vanished), 'deleted', last_file;
    RETURN cardinality(vanished);
END $$;
COMMENT ON FUNCTION medline._sweep IS 'Deletes the citations that only earlier years of NLM''s files held. Returns their number.';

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
    ), queued AS (
        INSERT INTO medline._stale SELECT pmid FROM resolved WHERE EXISTS (SELECT FROM medline._model) ON CONFLICT DO NOTHING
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
