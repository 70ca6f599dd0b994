-- Keeping what is derived in step with the code that made it.

-- Each major version of PostgreSQL is taken to stem otherwise, as 16, 18 and 19 do, since no sample could show every change.
-- The sample shows a dictionary that was altered. IMMUTABLE has it worked out once in a session, not at each call.
CREATE OR REPLACE FUNCTION medline._stemmer() RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN current_setting('server_version_num')::int / 10000 || ' ' || (
    SELECT left(encode(sha256(convert_to(string_agg(ts_lexize('english_stem', word)::text, '' ORDER BY place), 'UTF8')), 'hex'), 16)
    FROM string_to_table(
        'emergency organic interval university lateral pasted evening radiologist added vying skies dying generalizations '
        'communities arsenic studies running diagnosed analyses fully conditional effectiveness adjustment hopeful '
        'a the of and in with down no not during between',
        ' ') WITH ORDINALITY sample (word, place));
COMMENT ON FUNCTION medline._stemmer IS 'What tells this server''s stemmer from another.';

CREATE OR REPLACE VIEW medline._stale_part AS
SELECT part, made_by <> installed AS has_other_code FROM medline._recipe
WHERE made_by <> installed OR uses_stemmer AND stemmer <> medline._stemmer();
COMMENT ON VIEW medline._stale_part IS 'The derived parts that `indexer db upgrade` has to make anew.';
COMMENT ON COLUMN medline._stale_part.has_other_code IS 'Whether our own code has changed, or else only the stemmer.';

CREATE OR REPLACE FUNCTION medline._require(VARIADIC parts text[]) RETURNS void
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    stale medline._stale_part := (SELECT s FROM medline._stale_part s WHERE part = ANY (parts) LIMIT 1);
BEGIN
    IF stale.part IS NOT NULL THEN
        RAISE 'the % was made %; run `indexer db upgrade`', stale.part,
            CASE WHEN stale.has_other_code THEN 'by another version of medline-indexer' ELSE 'on a server that stems words differently' END
            USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
END $$;
COMMENT ON FUNCTION medline._require IS 'An error, if one of these parts is stale.';

CREATE OR REPLACE PROCEDURE medline._note_made(made text)
LANGUAGE sql
BEGIN ATOMIC
    UPDATE medline._recipe SET (made_by, stemmer) = (installed, medline._stemmer())
    WHERE part = made AND (made_by, stemmer) IS DISTINCT FROM (installed, medline._stemmer());
END;
COMMENT ON PROCEDURE medline._note_made IS 'Records that a part is made by the installed code, with this server''s stemmer.';
