-- What changed, and when.

-- A time from before the commit could lie before a poll that did not see the file, and the next poll would pass it over.
-- So the time is noted afterwards, and until then loaded_file shows the present.
CREATE OR REPLACE PROCEDURE medline._note_load_times()
LANGUAGE sql
BEGIN ATOMIC
    UPDATE medline._file SET loaded_at = clock_timestamp() WHERE loaded_at IS NULL;
END;
COMMENT ON PROCEDURE medline._note_load_times IS 'Gives committed files their time of loading, also those that a crash left without.';

CREATE OR REPLACE VIEW medline.change_log AS
SELECT pmid, change, file_id, name AS file, loaded_at FROM medline._change JOIN medline.loaded_file ON id = file_id;
COMMENT ON VIEW medline.change_log IS 'Each citation that a file added, revised, deleted or newly showed as retracted.';
COMMENT ON COLUMN medline.change_log.file IS 'Name of that file, or of the sweep after a new baseline.';
COMMENT ON COLUMN medline.change_log.loaded_at IS 'When the change became visible, or just after.';

CREATE OR REPLACE FUNCTION medline.changes_since(moment timestamptz) RETURNS SETOF medline.change_log
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT * FROM medline.change_log WHERE loaded_at >= moment;
END;
COMMENT ON FUNCTION medline.changes_since(timestamptz) IS 'The changes loaded from a day or a time on.';

CREATE OR REPLACE FUNCTION medline.changes_since(file_or_date text) RETURNS SETOF medline.change_log
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    -- If NLM has reissued the file, the caller may have seen only its first issue.
    seen int := (SELECT coalesce(min(id) FILTER (WHERE sequence IS NOT NULL), max(id))
                 FROM medline._file WHERE file_or_date IN (name, split_part(name, '.', 1)));
BEGIN
    IF seen IS NOT NULL THEN
        RETURN QUERY SELECT * FROM medline.change_log WHERE file_id > seen;
    ELSIF file_or_date ~ '^\d{4}-\d\d-\d\d' THEN
        RETURN QUERY SELECT * FROM medline.changes_since(file_or_date::timestamptz);
    ELSE
        RAISE '"%" is neither a loaded file nor a date such as 2026-01-31', file_or_date USING ERRCODE = 'no_data_found';
    END IF;
END $$;
COMMENT ON FUNCTION medline.changes_since(text) IS 'The changes loaded after a file, or from a day on.';
