-- Dropping what we made, and nothing else.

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
