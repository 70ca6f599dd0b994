-- The current model, and the citations as it reads them.

CREATE OR REPLACE VIEW medline.model AS
SELECT id, finished_at AS trained_at, documents, dimensions, settings, provenance,
       ARRAY(SELECT name COLLATE "default" FROM medline._publication_type WHERE model_id = id ORDER BY 1) AS publication_types
FROM medline._model JOIN medline._current_model ON id = model_id;
COMMENT ON VIEW medline.model IS 'The model that makes suggestions. It has no row until one is trained or imported.';
COMMENT ON COLUMN medline.model.trained_at IS 'When it became current.';
COMMENT ON COLUMN medline.model.publication_types IS 'The publication types that it can suggest.';
COMMENT ON COLUMN medline.model.dimensions IS 'How many numbers each vector in document_vector has.';
COMMENT ON COLUMN medline.model.provenance IS
    'What it learned from, its score, and the file that it was imported from, if any.';

CREATE OR REPLACE VIEW medline.document_vector AS
SELECT pmid, embedding::halfvec FROM medline._document_vector WHERE model_id = (SELECT model_id FROM medline._current_model);
COMMENT ON VIEW medline.document_vector IS
    'Each citation''s place in the model''s space of topics, where similar texts lie close together. A citation with no word that the model knows has no row.';
COMMENT ON COLUMN medline.document_vector.embedding IS 'The citation''s vector, of length 1, in pgvector''s type halfvec.';

CREATE OR REPLACE VIEW medline.held_out AS
SELECT pmid FROM medline._held_out WHERE model_id = (SELECT model_id FROM medline._current_model);
COMMENT ON VIEW medline.held_out IS 'The indexed citations that training set aside, to measure the model on.';

CREATE OR REPLACE VIEW medline.learned_from AS
SELECT pmid FROM medline._learned WHERE model_id = (SELECT model_id FROM medline._current_model);
COMMENT ON VIEW medline.learned_from IS 'The citations that the model learned its headings or its publication types from.';

CREATE OR REPLACE VIEW medline._seen AS
SELECT pmid FROM medline.learned_from
UNION ALL
SELECT pmid FROM medline._example JOIN medline._current_model USING (model_id);
COMMENT ON VIEW medline._seen IS 'The citations that the model has learned from, or that have joined its pool since.';

-- NLM itself allows an abstract 10,000 characters. The terms of so many fit a sparsevec, which holds 16,000.
CREATE OR REPLACE VIEW medline._abridged AS
SELECT pmid, left(title, 2000) AS title, left(abstract, 10000) AS abstract,
       left(coalesce(journal, journal_abbreviation), 2000) AS journal, journal_abbreviation, year
FROM medline._citation;
COMMENT ON VIEW medline._abridged IS 'What a model reads of a stored citation.';

CREATE OR REPLACE FUNCTION medline._current() RETURNS medline._model
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    model medline._model := (SELECT m FROM medline._model m WHERE id = (SELECT model_id FROM medline._current_model));
BEGIN
    IF model.id IS NULL THEN
        RAISE 'there is no model yet; run `indexer train`, `indexer quickstart` or `indexer model import`' USING ERRCODE = 'object_not_in_prerequisite_state';
    ELSIF to_regclass('medline._term_' || model.id) IS NULL THEN
        RAISE 'the model that this transaction sees has been retired; start a new transaction'
            USING ERRCODE = 'serialization_failure';
    END IF;
    PERFORM medline._require('model', 'index of names');
    RETURN model;
END $$;
COMMENT ON FUNCTION medline._current IS 'The current model, or an error.';

CREATE OR REPLACE FUNCTION medline._passes_filters(c medline._citation, since int, journals text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (since IS NULL OR c.year >= since) AND (
    cardinality(journals) = 0 OR lower(c.journal) = ANY (journals) OR lower(c.journal_abbreviation) = ANY (journals)
    OR lower(c.journal_id) = ANY (journals) OR lower(c.issn_print) = ANY (journals)
    OR lower(c.issn_electronic) = ANY (journals) OR lower(c.issn_linking) = ANY (journals));
COMMENT ON FUNCTION medline._passes_filters IS 'Whether a citation is of the years and journals that training asks for.';

CREATE OR REPLACE FUNCTION medline._portable_columns(tables text[]) RETURNS json
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT json_object_agg(name, (
        SELECT json_object_agg(attname, typname ORDER BY attnum) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        WHERE attrelid = ('medline.' || name)::regclass AND attnum > 0 AND attname NOT IN ('model_id', 'shard')))
    FROM unnest(tables) name;
END;
COMMENT ON FUNCTION medline._portable_columns IS 'The columns of these tables that a model''s file holds, with their types.';
