-- Keeping what is derived in step with the code that made it, and dropping what we made.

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

CREATE OR REPLACE PROCEDURE medline._drop_all(objects text[])
LANGUAGE plpgsql AS $$
DECLARE
    object text;
    remaining text[];
    dependents text;
    all_dependents text;
BEGIN
    -- In rounds, since they lean on each other. CASCADE would take users' views with them.
    WHILE objects <> '{}' LOOP
        remaining := '{}';
        all_dependents := NULL;
        FOREACH object IN ARRAY objects LOOP
            BEGIN
                EXECUTE 'DROP ' || object;
            EXCEPTION WHEN dependent_objects_still_exist THEN
                GET STACKED DIAGNOSTICS dependents = PG_EXCEPTION_DETAIL;
                remaining := remaining || object;
                all_dependents := concat_ws(E'\n', all_dependents, dependents);
            END;
        END LOOP;
        IF remaining = objects THEN
            RAISE 'objects of yours are built on ours that have to go: %', (
                SELECT string_agg(DISTINCT dependent, ', ')
                FROM string_to_table(all_dependents, E'\n') line, split_part(line, ' depends on ', 1) dependent
                WHERE NOT dependent = ANY (remaining) AND dependent NOT LIKE 'column %')
                USING ERRCODE = 'dependent_objects_still_exist', HINT = 'drop those, and try again';
        END IF;
        objects := remaining;
    END LOOP;
END $$;
COMMENT ON PROCEDURE medline._drop_all IS 'Drops objects, given as DROP takes them, and nothing else.';

CREATE OR REPLACE PROCEDURE medline._drop_everything()
LANGUAGE plpgsql AS $$
DECLARE
    ours text[] := ARRAY(SELECT kind || ' ' || identity FROM medline._made);
BEGIN
    CALL medline._drop_all(ours);
END $$;
COMMENT ON PROCEDURE medline._drop_everything IS 'Makes room for a restore.';
