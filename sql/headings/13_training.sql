-- What training reads. Rows that go to NumPy are packed as bytes.

CREATE OR REPLACE FUNCTION medline._read_whole(title text, abstract text) RETURNS medline._reading
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    prepared record := medline._prepare(title, abstract);
BEGIN
    RETURN medline._read(prepared.title, prepared.body);
END $$;
COMMENT ON FUNCTION medline._read_whole IS 'An abridged citation as one passage, to be learned from.';

CREATE OR REPLACE FUNCTION medline._packed_terms(pmids bigint[])
RETURNS TABLE (pmid bigint, terms bytea, named text, year int, journals text[], headings text)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    c medline._abridged;
    reading medline._reading;
BEGIN
    FOR c IN SELECT a.* FROM unnest(pmids) wanted, LATERAL (SELECT * FROM medline._abridged WHERE pmid = wanted OFFSET 0) a LOOP
        reading := medline._read_whole(c.title, c.abstract);
        RETURN QUERY SELECT
            c.pmid,
            (SELECT coalesce(string_agg(int8send(medline._key(term)) || charsend(kind), ''), '')
             FROM medline._terms(reading.content, reading.words, reading.title_words, reading.mentions, c.journal, c.year)),
            (SELECT string_agg(array_to_string(medline._descriptors_of(ui, kind, longest, related), ' '), ' ') COLLATE "default"
             FROM unnest(reading.mentions)),
            c.year::int,
            array_remove(ARRAY[medline._journal_key(c.journal), medline._journal_key(c.journal_abbreviation)], NULL),
            (SELECT string_agg(concat(ui, CASE WHEN major THEN '*' END, '/' || replace(qualifiers, '*', '')), ' ' ORDER BY ui)
                    COLLATE "default"
             FROM medline._heading WHERE pmid = c.pmid);
    END LOOP;
END $$;
COMMENT ON FUNCTION medline._packed_terms IS
    'For each citation, in order: the key and kind of each term, the descriptors that it names, and its headings as D1*/Q1/Q2.';

CREATE TYPE medline._label_facts AS (
    ui text COLLATE "C", documents float8, named float8, rightly_named float8, reliability float8,
    flagged float8, major float8, qualifiers float8, bias float8, topic_bias float8,
    modern_documents float8, modern_named float8, modern_rightly_named float8);
COMMENT ON TYPE medline._label_facts IS
    'How many training citations carry a label, name it, do both, carry it with flags, and as a major topic, and its qualifiers.';

CREATE OR REPLACE FUNCTION medline._packed_traits(facts json) RETURNS bytea
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT string_agg(vector_send({{ features label }}), '' ORDER BY ordinality)
    FROM json_populate_recordset(NULL::medline._label_facts, facts) WITH ORDINALITY
    LEFT JOIN (SELECT ui, tree_numbers, entry_terms FROM medline._mesh) m USING (ui),
    LATERAL (SELECT min(length(number) / 4) AS depth, array_agg(left(number, 1)) AS categories FROM unnest(tree_numbers) number) tree;
END;
COMMENT ON FUNCTION medline._packed_traits IS 'The features of each label that do not depend on the text.';

CREATE OR REPLACE FUNCTION medline._packed_evidence(
    model medline._model, citation bigint, with_abstract boolean, with_journal boolean, with_year boolean, with_qualifiers boolean,
    OUT title_only boolean, OUT uis text, OUT evidence bytea, OUT pairs text, OUT pair_evidence bytea)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    c medline._abridged := (SELECT c FROM medline._abridged c WHERE pmid = citation);
    passage medline._passage := medline._passage_of(
        model, medline._read_whole(c.title, CASE WHEN with_abstract THEN c.abstract END),
        CASE WHEN with_journal THEN c.journal END, CASE WHEN with_year THEN c.year END, citation);
BEGIN
    title_only := medline._is_title_only(passage.reading);
    SELECT string_agg(ui, ' '), string_agg(vector_send(e.evidence), '') INTO uis, evidence
    FROM (SELECT * FROM medline._evidence(model, passage) ORDER BY ui) e;
    IF with_qualifiers THEN
        SELECT string_agg(ui || '/' || qualifier_ui, ' '), string_agg(vector_send(e.evidence), '') INTO pairs, pair_evidence
        FROM medline._pair_evidence(model, passage, ARRAY(SELECT ui FROM medline._heading WHERE pmid = citation)) e;
    END IF;
END $$;
COMMENT ON FUNCTION medline._packed_evidence IS 'The candidates of a stored citation, as serving would see them if it were new.';

CREATE OR REPLACE FUNCTION medline._packed_type_evidence(model medline._model, citation bigint, OUT names text[], OUT evidence bytea)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- A caller need not give an abstract, a journal or a year. So some citations go without.
    lot float8 := medline._lot(citation, 0);
    c medline._abridged := (SELECT c FROM medline._abridged c WHERE pmid = citation);
    reading medline._reading := medline._read_whole(c.title, CASE WHEN lot > 0.15 THEN c.abstract END);
    encoding medline._encoding := medline._encode(
        model, reading, CASE WHEN lot NOT BETWEEN 0.1 AND 0.4 THEN c.journal END, CASE WHEN lot NOT BETWEEN 0.1 AND 0.3 THEN c.year END);
BEGIN
    SELECT array_agg(name), string_agg(vector_send(e.evidence), '') INTO names, evidence
    FROM medline._type_evidence(model, reading, encoding) e;
END $$;
COMMENT ON FUNCTION medline._packed_type_evidence IS 'The publication types of a stored citation, as serving would see them if it were new.';

CREATE OR REPLACE FUNCTION medline._outside_pool(model int, shards int, shard int) RETURNS bigint[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT pmid FROM medline._citation WHERE 1 + pmid % shards = shard
             EXCEPT SELECT pmid FROM medline._example WHERE model_id = model ORDER BY 1);
COMMENT ON FUNCTION medline._outside_pool IS 'The citations whose vectors belong in one of a model''s shards.';

CREATE OR REPLACE FUNCTION medline._folded(model int, pmids bigint[]) RETURNS TABLE (pmid bigint, embedding halfvec)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM (SELECT pmid, medline._fold(model, medline._words(concat_ws(' ', title, abstract))) AS embedding
                   FROM medline._abridged WHERE pmid = ANY (pmids) OFFSET 0) folded
    WHERE embedding IS NOT NULL;
END;
COMMENT ON FUNCTION medline._folded IS 'The vectors of these citations, for those that have a known word.';
