-- What training reads, and what keeps a model's rows current. Rows that go to NumPy are packed as bytes.

CREATE OR REPLACE FUNCTION medline._packed_terms(title text, abstract text, journal text, year int, OUT terms bytea, OUT named text)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    reading medline._reading := medline._read(title, abstract);
BEGIN
    terms := (SELECT coalesce(string_agg(int8send(medline._key(term)) || charsend(kind), ''), '')
              FROM medline._terms(reading.content, reading.words, reading.title_words, reading.mentions, journal, year));
    named := (SELECT string_agg(CASE WHEN ui > 'D' THEN ui WHEN longest THEN array_to_string(related, ' ') END, ' ')
              FROM unnest(reading.mentions));
END $$;
COMMENT ON FUNCTION medline._packed_terms IS 'The key and kind of each term of a text, and the descriptors that it names.';

CREATE OR REPLACE FUNCTION medline._packed_evidence(
    model medline._model, citation bigint, with_abstract boolean, with_journal boolean, with_year boolean, with_qualifiers boolean,
    OUT title_only boolean, OUT uis text, OUT evidence bytea, OUT pairs text, OUT pair_evidence bytea)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    c medline._citation := (SELECT c FROM medline._citation c WHERE pmid = citation);
    reading medline._reading := (
        SELECT medline._read(heading, body) FROM medline._passages(c.title, CASE WHEN with_abstract THEN c.abstract END) LIMIT 1);
    encoded medline._encoding := medline._encode(model, reading,
        CASE WHEN with_journal THEN coalesce(c.journal, c.journal_abbreviation) END, CASE WHEN with_year THEN c.year END);
    neighbours medline._neighbour[] := medline._neighbours(model, encoded, citation);
BEGIN
    title_only := medline._is_title_only(reading);
    SELECT string_agg(ui, ' '), string_agg(vector_send(e.evidence), '') INTO uis, evidence
    FROM (SELECT * FROM medline._evidence(model, reading, encoded, neighbours) ORDER BY ui) e;
    IF with_qualifiers THEN
        SELECT string_agg(ui || '/' || qualifier_ui, ' '), string_agg(vector_send(e.evidence), '') INTO pairs, pair_evidence
        FROM medline._qualifier_evidence(model, encoded, neighbours, ARRAY(SELECT ui FROM medline._heading WHERE pmid = citation)) e;
    END IF;
END $$;
COMMENT ON FUNCTION medline._packed_evidence IS 'The candidates of a stored citation, as serving would see them if it were new.';

CREATE OR REPLACE PROCEDURE medline._refresh(pmids bigint[], pool_has_room boolean)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    model medline._model := medline._current();
    c medline._citation;
    uis text[];
    folded halfvec;
    votes boolean;
    home int;
    in_pool bigint[] := ARRAY(SELECT pmid FROM medline._example WHERE model_id = model.id AND pmid = ANY (pmids));
    gone bigint[] := ARRAY(SELECT unnest(pmids) EXCEPT SELECT pmid FROM medline._citation WHERE pmid = ANY (pmids));
BEGIN
    -- Taken off the queue first: a killed client's last call may still be running.
    WITH taken AS (DELETE FROM medline._stale WHERE pmid = ANY (pmids) RETURNING pmid) SELECT ARRAY(TABLE taken) INTO pmids;
    DELETE FROM medline._suggestion WHERE pmid = ANY (pmids);
    DELETE FROM medline._example WHERE pmid = ANY (pmids);
    DELETE FROM medline._document_vector WHERE pmid = ANY (gone);
    DELETE FROM medline._held_out WHERE pmid = ANY (gone);
    FOR c IN SELECT * FROM medline._citation WHERE pmid = ANY (pmids) ORDER BY pmid LOOP
        uis := ARRAY(SELECT ui FROM medline._heading WHERE pmid = c.pmid);
        votes := cardinality(uis) > 0 AND num_nonnulls(c.title, c.abstract) > 0 AND (pool_has_room OR c.pmid = ANY (in_pool))
            AND medline._passes_filters(c, (model.settings ->> 'since')::int,
                                        ARRAY(SELECT lower(jsonb_array_elements_text(model.settings -> 'journals')))) IS TRUE
            AND NOT EXISTS (SELECT FROM medline._held_out WHERE model_id = model.id AND pmid = c.pmid);
        c.journal := coalesce(c.journal, c.journal_abbreviation);
        c.title := left(c.title, 100000);  -- no stored text may stop the queue by passing the limit of _words
        c.abstract := left(c.abstract, 1000000);
        folded := medline._fold(model.id, medline._words(concat_ws(' ', c.title, c.abstract)));
        home := CASE WHEN votes THEN 0 ELSE 1 + c.pmid % model.shards END;
        -- Most revisions leave the text alone, and writing to HNSW is dear.
        DELETE FROM medline._document_vector WHERE model_id = model.id AND pmid = c.pmid
            AND (shard = home AND embedding <#> folded < -0.9995) IS NOT TRUE;
        IF folded IS NOT NULL THEN
            INSERT INTO medline._document_vector VALUES (model.id, home, c.pmid, folded) ON CONFLICT DO NOTHING;
        END IF;
        IF votes THEN
            INSERT INTO medline._example (model_id, pmid, uis, embedding, features)
            SELECT model.id, c.pmid, uis, embedding, features
                FROM medline._encode(model, medline._read(c.title, c.abstract), c.journal, c.year);
        ELSIF cardinality(uis) = 0 AND NOT EXISTS (SELECT FROM medline._named_heading WHERE pmid = c.pmid) THEN
            INSERT INTO medline._suggestion (pmid, ui, score, major, model_id)
            SELECT c.pmid, ui, score, major, model.id
                FROM medline.suggest_mesh(c.title, c.abstract, c.journal, c.pmid, year => c.year);
        END IF;
    END LOOP;
END $$;
COMMENT ON PROCEDURE medline._refresh IS 'Brings the vectors, votes and suggestions of these citations up to date.';
