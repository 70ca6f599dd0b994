-- Keeping a model's rows in step with the citations.

CREATE OR REPLACE PROCEDURE medline._requeue(last_file int)
LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM medline._stale s
    WHERE EXISTS (SELECT FROM medline._heading WHERE pmid = s.pmid)
      AND NOT EXISTS (SELECT FROM medline._change WHERE pmid = s.pmid AND file_id > last_file)
      AND NOT EXISTS (SELECT FROM medline._suggestion WHERE pmid = s.pmid)
      AND NOT EXISTS (SELECT FROM medline._type_suggestion WHERE pmid = s.pmid);
    INSERT INTO medline._stale SELECT pmid FROM medline._citation c
    WHERE NOT EXISTS (SELECT FROM medline._heading WHERE pmid = c.pmid) ON CONFLICT DO NOTHING;
END;
COMMENT ON PROCEDURE medline._requeue IS
    'Leaves for `update` what a new model lacks: all suggestions, and the changes since the last file that it saw.';

CREATE OR REPLACE PROCEDURE medline._refresh_one(model medline._model, c medline._abridged, may_vote boolean)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    unchanged_from CONSTANT float8 := 0.9995;  -- the cosine of a vector with itself, after rounding to half precision
    uis text[] := ARRAY(SELECT ui FROM medline._heading WHERE pmid = c.pmid);
    votes boolean := may_vote AND cardinality(uis) > 0 AND num_nonnulls(c.title, c.abstract) > 0
        AND EXISTS (SELECT FROM medline._citation whole WHERE pmid = c.pmid AND medline._passes_filters(
            whole, (model.settings ->> 'since')::int, ARRAY(SELECT lower(jsonb_array_elements_text(model.settings -> 'journals')))))
        AND NOT EXISTS (SELECT FROM medline._held_out WHERE model_id = model.id AND pmid = c.pmid);
    folded halfvec := medline._fold(model.id, medline._words(concat_ws(' ', c.title, c.abstract)));
    its_shard int := CASE WHEN votes THEN 0 ELSE 1 + c.pmid % model.shards END;  -- shard 0 is the pool
    passages medline._passage[];
BEGIN
    -- Most revisions leave the text alone, and writing to HNSW is slow.
    DELETE FROM medline._document_vector WHERE model_id = model.id AND pmid = c.pmid
        AND (shard = its_shard AND -(embedding <#> folded) > unchanged_from) IS NOT TRUE;
    IF folded IS NOT NULL THEN
        INSERT INTO medline._document_vector VALUES (model.id, its_shard, c.pmid, folded) ON CONFLICT DO NOTHING;
    END IF;
    IF votes THEN
        INSERT INTO medline._example (model_id, pmid, uis, embedding, features, qualifiers, pairs)
        SELECT model.id, c.pmid, uis, embedding, features, qualifiers, pairs
        FROM medline._encode(model, medline._read_whole(c.title, c.abstract), c.journal, c.year) LEFT JOIN (
            SELECT coalesce(array_agg(DISTINCT qualifier_ui), '{}') AS qualifiers, coalesce(array_agg(ui || '/' || qualifier_ui), '{}') AS pairs
            FROM medline.heading_qualifier WHERE pmid = c.pmid
        ) q ON EXISTS (SELECT FROM medline._heading WHERE pmid = c.pmid AND major);
    ELSIF cardinality(uis) = 0 AND NOT EXISTS (SELECT FROM medline._named_heading WHERE pmid = c.pmid) THEN
        passages := (medline._analyse(model, c.title, c.abstract, c.journal, c.year, c.pmid)).passages;
        INSERT INTO medline._suggestion (pmid, ui, score, major, model_id)
        SELECT c.pmid, ui, score, major, model.id FROM unnest(medline._headings(model, passages, NULL, NULL));
        IF EXISTS (SELECT FROM medline._network_of(model, 'publication type')) THEN
            INSERT INTO medline._type_suggestion (pmid, name, score, model_id)
            SELECT c.pmid, name, score, model.id FROM medline._publication_types(model, passages, NULL);
        END IF;
    END IF;
END $$;
COMMENT ON PROCEDURE medline._refresh_one IS 'Gives a citation its vector, and its votes or its suggestions.';

CREATE OR REPLACE FUNCTION medline._refresh(pmids bigint[], pool_has_room boolean) RETURNS TABLE (skipped bigint, cause text)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    model medline._model := medline._current();
    c medline._abridged;
    in_pool bigint[] := ARRAY(SELECT pmid FROM medline._example WHERE model_id = model.id AND pmid = ANY (pmids));
    gone bigint[] := ARRAY(SELECT unnest(pmids) EXCEPT SELECT pmid FROM medline._citation WHERE pmid = ANY (pmids));
BEGIN
    -- Taken off the queue first: a killed client's last call may still be running.
    WITH taken AS (DELETE FROM medline._stale WHERE pmid = ANY (pmids) RETURNING pmid) SELECT ARRAY(TABLE taken) INTO pmids;
    DELETE FROM medline._suggestion WHERE pmid = ANY (pmids);
    DELETE FROM medline._type_suggestion WHERE pmid = ANY (pmids);
    DELETE FROM medline._example WHERE pmid = ANY (pmids);
    DELETE FROM medline._document_vector WHERE pmid = ANY (gone);
    DELETE FROM medline._held_out WHERE pmid = ANY (gone);
    FOR c IN SELECT * FROM medline._abridged WHERE pmid = ANY (pmids) ORDER BY pmid LOOP
        BEGIN
            CALL medline._refresh_one(model, c, pool_has_room OR c.pmid = ANY (in_pool));
        EXCEPTION WHEN data_exception OR program_limit_exceeded THEN  -- it would fail again, and stop the queue for good
            DELETE FROM medline._document_vector WHERE pmid = c.pmid;
            RETURN QUERY SELECT c.pmid, SQLERRM;
        END;
    END LOOP;
END $$;
COMMENT ON FUNCTION medline._refresh IS
    'Brings the vectors, votes and suggestions of these citations up to date. Returns those for which it cannot.';
