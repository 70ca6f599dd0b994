-- What loading and sync ask of the ledger.

-- NLM's files count by their place, since next year's may hold the very same bytes, and MeSH's by their year.
CREATE OR REPLACE FUNCTION medline._loaded_before(file_digest text, place int, file_edition int, only_id int)
RETURNS TABLE (id int, records int, deletions int)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT id, records, deletions FROM medline._file
    WHERE digest = file_digest AND NOT read_again AND (sequence = place OR place IS NULL)
      AND (edition = file_edition OR file_edition IS NULL) AND (id = only_id OR only_id IS NULL)
    ORDER BY id DESC LIMIT 1;
END;
COMMENT ON FUNCTION medline._loaded_before IS 'The latest load of the same file, if there was one.';

CREATE OR REPLACE FUNCTION medline._outcome_of(file int, OUT unresolved_headings bigint, OUT mesh_changes json)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH changed AS (
        SELECT DISTINCT pmid FROM medline._change WHERE file_id = file
    ), mesh_change AS (
        SELECT change, count(*) AS records FROM medline._mesh_change WHERE file_id = file GROUP BY change
    )
    SELECT (SELECT count(*) FROM changed JOIN medline._named_heading USING (pmid) WHERE EXISTS (SELECT FROM medline._named_heading)),
           (SELECT json_object_agg(change, records ORDER BY change) FROM mesh_change);
END;
COMMENT ON FUNCTION medline._outcome_of IS 'How many of a file''s headings MeSH cannot name, and how many MeSH records it changed in each way.';

CREATE OR REPLACE FUNCTION medline._is_sweep_due(first_place int, last_place int) RETURNS boolean
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT bool_or(sequence < first_place AND NOT swept)
           AND count(DISTINCT sequence) FILTER (WHERE sequence BETWEEN first_place AND last_place) > last_place - first_place
    FROM medline._file;
END;
COMMENT ON FUNCTION medline._is_sweep_due IS 'Whether all of a baseline is applied, and an earlier year is yet to be swept.';
