-- What training reads. Rows that go to NumPy are packed as bytes.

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
    c medline._abridged := (SELECT c FROM medline._abridged c WHERE pmid = citation);
    reading medline._reading := (
        SELECT medline._read(heading, body) FROM medline._passages(c.title, CASE WHEN with_abstract THEN c.abstract END) LIMIT 1);
    encoded medline._encoding := medline._encode(model, reading,
        CASE WHEN with_journal THEN c.journal END, CASE WHEN with_year THEN c.year END);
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
