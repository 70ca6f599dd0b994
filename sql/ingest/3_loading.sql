-- The steps of loading that run in the database.

CREATE OR REPLACE PROCEDURE medline._count(counted text, difference bigint)
LANGUAGE plpgsql AS $$
DECLARE
    rows_between_sums constant int := 100;
    added bigint;
BEGIN
    INSERT INTO medline._tally (item, amount) SELECT counted, difference WHERE difference <> 0 RETURNING id INTO added;
    -- Rows that another writer is summing are skipped. Under a stricter isolation, meeting one would be an error.
    IF added % rows_between_sums = 0 AND current_setting('transaction_isolation') = 'read committed' THEN
        WITH summed AS (
            DELETE FROM medline._tally WHERE id IN (SELECT id FROM medline._tally FOR UPDATE SKIP LOCKED) RETURNING item, amount)
        INSERT INTO medline._tally (item, amount) SELECT item, sum(amount) FROM summed GROUP BY item;
    END IF;
END $$;
COMMENT ON PROCEDURE medline._count IS 'Changes one of the counts that `status` shows.';

-- Here and below, OFFSET 0 keeps a subquery a look-up by key for each row, where a join might read the whole table.
CREATE OR REPLACE FUNCTION medline._stored_copies(pmids bigint[])
RETURNS TABLE (pmid bigint, version smallint, sequence int, revised date, digest bigint, file_id int, richness smallint,
               has_authors boolean, has_headings boolean, retracted boolean, superseded jsonb,
               lender_richness smallint, lender_revised date)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT c.pmid, c.version, f.sequence, c.revised_date, c.digest, f.id, f.richness,
           EXISTS (SELECT FROM medline._author WHERE pmid = c.pmid OFFSET 0),
           l.pmid IS NULL AND EXISTS (
               SELECT FROM medline._heading WHERE pmid = c.pmid UNION ALL SELECT FROM medline._named_heading WHERE pmid = c.pmid),
           c.retracted, NULL::jsonb, l.richness, l.revised_date
    FROM medline._citation c
    LEFT JOIN LATERAL (SELECT * FROM medline._repeat WHERE pmid = c.pmid OFFSET 0) r ON true
    LEFT JOIN LATERAL (SELECT * FROM medline._loan WHERE pmid = c.pmid OFFSET 0) l ON true
    JOIN medline._file f ON f.id = coalesce(r.file_id, c.file_id)
    WHERE c.pmid = ANY (pmids)
    UNION ALL
    SELECT s.pmid, s.version, f.sequence, c.revised_date, c.digest, f.id, f.richness,
           content ? '_author', content ?| '{_heading,_named_heading}', c.retracted, content, NULL, NULL
    FROM medline._superseded s JOIN medline._file f ON f.id = s.file_id,
         jsonb_to_recordset(content -> '_citation') AS c (revised_date date, digest bigint, retracted boolean)
    WHERE s.pmid = ANY (pmids)
    UNION ALL
    SELECT d.pmid, d.version, f.sequence, f.as_of, NULL, f.id, f.richness, false, false, false, NULL, NULL, NULL
    FROM medline._deletion d JOIN medline._file f ON f.id = d.file_id WHERE d.pmid = ANY (pmids);
END;
COMMENT ON FUNCTION medline._stored_copies IS 'What is known of each version of these PMIDs: it is current, superseded or deleted.';

CREATE OR REPLACE PROCEDURE medline._own(pmids bigint[])
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO medline._own_citation SELECT unnest(pmids) ON CONFLICT DO NOTHING;
END;
COMMENT ON PROCEDURE medline._own IS 'Notes that these citations came in a file of the user''s own.';

CREATE OR REPLACE PROCEDURE medline._seen_again(pmids bigint[], file int)
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO medline._repeat SELECT unnest(pmids), file ON CONFLICT (pmid) DO UPDATE SET file_id = file;
END;
COMMENT ON PROCEDURE medline._seen_again IS 'Notes that one of NLM''s files holds these citations unchanged.';

CREATE OR REPLACE PROCEDURE medline._queue_for_search(pmids bigint[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF EXISTS (SELECT FROM medline._search_text) OR EXISTS (SELECT FROM medline._search_queue) THEN
        INSERT INTO medline._search_queue SELECT unnest(pmids) ON CONFLICT DO NOTHING;
        DELETE FROM medline._search_text WHERE pmid = ANY (pmids);
    END IF;
END $$;
COMMENT ON PROCEDURE medline._queue_for_search IS 'Takes citations out of the search index, until `update` has read them again.';

CREATE OR REPLACE PROCEDURE medline._queue(pmids bigint[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    CALL medline._queue_for_search(pmids);
    INSERT INTO medline._stale SELECT unnest(pmids) WHERE EXISTS (SELECT FROM medline._model) ON CONFLICT DO NOTHING;
    INSERT INTO medline._recount (pmid, title, abstract)
    SELECT wanted, title, abstract FROM unnest(pmids) wanted LEFT JOIN medline._citation ON pmid = wanted
    WHERE EXISTS (SELECT FROM medline._build) ON CONFLICT DO NOTHING;
END $$;
COMMENT ON PROCEDURE medline._queue IS 'Leaves work for `update` on citations that are about to change.';

CREATE OR REPLACE PROCEDURE medline._remove_citations(pmids bigint[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    removed bigint;
BEGIN
    DELETE FROM medline._citation WHERE pmid = ANY (pmids);
    GET DIAGNOSTICS removed = ROW_COUNT;
    CALL medline._count('documents', -removed);
    DELETE FROM medline._repeat WHERE pmid = ANY (pmids);
    DELETE FROM medline._author WHERE pmid = ANY (pmids);
    DELETE FROM medline._reference WHERE pmid = ANY (pmids);
    DELETE FROM medline._suggestion WHERE pmid = ANY (pmids);
    DELETE FROM medline._type_suggestion WHERE pmid = ANY (pmids);
END $$;
COMMENT ON PROCEDURE medline._remove_citations IS 'Removes the current versions of these PMIDs, but for their headings.';

CREATE OR REPLACE PROCEDURE medline._remove_headings(pmids bigint[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    removed bigint;
BEGIN
    WITH gone AS (DELETE FROM medline._heading WHERE pmid = ANY (pmids) RETURNING pmid)
    SELECT count(DISTINCT pmid) INTO removed FROM gone;
    CALL medline._count('indexed_documents', -removed);
    DELETE FROM medline._named_heading WHERE pmid = ANY (pmids);
    GET DIAGNOSTICS removed = ROW_COUNT;
    CALL medline._count('unresolved_headings', -removed);
END $$;
COMMENT ON PROCEDURE medline._remove_headings IS 'Removes the headings of these PMIDs.';

CREATE OR REPLACE FUNCTION medline._sweep(sweep_name text, first_sequence int, up_to bigint) RETURNS int
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    earlier int[] := ARRAY(SELECT id FROM medline._file WHERE sequence < first_sequence);
    -- The deletions rank with the baseline's first file, so that any file of its year can undo them.
    first_file int := (SELECT min(id) FROM medline._file WHERE sequence = first_sequence);
    vanished bigint[] := ARRAY(
        SELECT pmid FROM medline.document d
        WHERE file_id = ANY (earlier) AND pmid <= up_to AND NOT EXISTS (SELECT FROM medline._own_citation WHERE pmid = d.pmid));
    sweep int;
BEGIN
    WITH dropped AS (
        DELETE FROM medline._superseded s
        WHERE file_id = ANY (earlier) AND pmid <= up_to AND NOT EXISTS (SELECT FROM medline._own_citation WHERE pmid = s.pmid)
        RETURNING pmid, version)
    INSERT INTO medline._deletion (pmid, version, file_id)
    SELECT pmid, version, first_file FROM dropped
    UNION ALL SELECT pmid, version, first_file FROM medline._citation WHERE pmid = ANY (vanished);
    IF cardinality(vanished) > 0 THEN
        CALL medline._queue(vanished);
        CALL medline._remove_citations(vanished);
        CALL medline._remove_headings(vanished);
        DELETE FROM medline._loan WHERE pmid = ANY (vanished);
        -- The changes need a new row in the ledger: whoever follows it has already passed the baseline's.
        INSERT INTO medline._file (name, richness, deletions) VALUES (sweep_name, 0, cardinality(vanished)) RETURNING id INTO sweep;
        INSERT INTO medline._change (pmid, change, file_id) SELECT unnest(vanished), 'deleted', sweep;
    END IF;
    RETURN cardinality(vanished);
END $$;
COMMENT ON FUNCTION medline._sweep IS 'Deletes the citations that only earlier years of NLM''s files held. Returns their number.';

CREATE OR REPLACE PROCEDURE medline._resolve_headings()
LANGUAGE plpgsql AS $$
DECLARE
    resolved_headings bigint;
    newly_indexed bigint;
    changed bigint[];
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
    ), stored AS (
        INSERT INTO medline._heading (pmid, ui, major, descriptor_major, qualifiers)
        SELECT pmid, ui, bool_or(major), bool_or(descriptor_major), string_agg(DISTINCT q, '/')
        FROM resolved LEFT JOIN unnest(qualifiers) q ON true GROUP BY pmid, ui
        ON CONFLICT DO NOTHING
    )
    -- This sees the headings as they were before the statement.
    SELECT sum(headings), count(*) FILTER (WHERE NOT EXISTS (SELECT FROM medline._heading WHERE pmid = r.pmid OFFSET 0)), array_agg(pmid)
    INTO resolved_headings, newly_indexed, changed FROM (SELECT pmid, count(*) AS headings FROM resolved GROUP BY pmid) r;
    CALL medline._queue_for_search(changed);
    CALL medline._count('unresolved_headings', -resolved_headings);
    CALL medline._count('indexed_documents', newly_indexed);
END $$;
COMMENT ON PROCEDURE medline._resolve_headings IS 'Gives UIs to headings that came as names, where MeSH knows them.';

CREATE OR REPLACE PROCEDURE medline._refresh_statistics()
LANGUAGE plpgsql SET default_statistics_target = 20 AS $$
DECLARE
    grown regclass;
BEGIN
    -- Queries follow a load at once, and autovacuum may take a minute to notice it.
    FOR grown IN
        SELECT oid FROM pg_class JOIN medline._made ON identity = 'medline.' || relname
        WHERE relnamespace = 'medline'::regnamespace AND relkind = 'r'
          AND pg_relation_size(oid) > 1.5 * relpages * current_setting('block_size')::int
    LOOP
        EXECUTE format('ANALYZE %s', grown);
    END LOOP;
END $$;
COMMENT ON PROCEDURE medline._refresh_statistics IS 'Analyses the tables that have grown by half.';
