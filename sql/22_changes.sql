-- What changed, and when.

CREATE OR REPLACE VIEW medline.change_log AS
SELECT pmid, change, file_id, name AS file, loaded_at FROM medline._change JOIN medline._file ON id = file_id;
COMMENT ON VIEW medline.change_log IS 'Each citation that a file added, revised, deleted or newly showed as retracted.';
COMMENT ON COLUMN medline.change_log.file IS 'Name of that file.';

CREATE OR REPLACE FUNCTION medline.changes_since(moment timestamptz) RETURNS SETOF medline.change_log
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT * FROM medline.change_log WHERE loaded_at >= moment;
END;
COMMENT ON FUNCTION medline.changes_since(timestamptz) IS 'The changes loaded from a day or a time on.';

CREATE OR REPLACE FUNCTION medline.changes_since(file_or_date text) RETURNS SETOF medline.change_log
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    seen int := (SELECT max(id) FROM medline._file WHERE file_or_date IN (name, split_part(name, '.', 1)));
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
