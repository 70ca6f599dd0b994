-- What holds for every object of ours, stated once.

COMMENT ON SCHEMA medline IS 'MEDLINE citations, MeSH and the models that suggest headings. Names that begin with _ are private.';
COMMENT ON TABLE medline._revision IS 'The migration that the tables have reached.';
COMMENT ON COLUMN medline._revision.version_num IS 'Its number.';

CREATE OR REPLACE PROCEDURE medline._apply_conventions()
LANGUAGE plpgsql AS $$
DECLARE
    routine record;
    field record;
BEGIN
    -- PL/pgSQL resolves names when it runs, so it must not depend on the caller's search_path.
    FOR routine IN
        SELECT identity FROM medline._made JOIN pg_proc p ON p.oid::regprocedure::text = identity JOIN pg_language l ON l.oid = prolang
        WHERE pronamespace = 'medline'::regnamespace AND lanname = 'plpgsql'
    LOOP
        EXECUTE format('ALTER ROUTINE %s SET search_path FROM CURRENT SET jit = off', routine.identity);
    END LOOP;

    -- A view's column without a comment takes that of the column of the same name behind it, through four levels.
    FOR level IN 1..4 LOOP
        FOR field IN
            SELECT DISTINCT ON (1, 2) identity AS view, v.attname, col_description(t.attrelid, t.attnum) AS comment
            FROM medline._made
            JOIN pg_class c ON c.relnamespace = 'medline'::regnamespace AND c.oid::regclass::text = identity
            JOIN pg_attribute v ON v.attrelid = c.oid AND col_description(v.attrelid, v.attnum) IS NULL
            JOIN pg_rewrite r ON r.ev_class = c.oid
            JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
            JOIN pg_attribute t ON (t.attrelid, t.attnum, t.attname) = (d.refobjid, d.refobjsubid, v.attname)
            ORDER BY 1, 2, 3
        LOOP
            EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', field.view, field.attname, field.comment);
        END LOOP;
    END LOOP;
END $$;
COMMENT ON PROCEDURE medline._apply_conventions IS 'Pins the search_path of our routines, and gives our views their tables'' comments.';

CREATE OR REPLACE FUNCTION medline._search_path() RETURNS text
LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN current_setting('search_path'); END $$;
COMMENT ON FUNCTION medline._search_path IS 'The search_path of our functions, which reaches the extensions.';
