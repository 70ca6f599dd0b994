-- Letting others read.

CREATE OR REPLACE PROCEDURE medline.allow_reading(reader regrole)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('GRANT USAGE ON SCHEMA medline TO %1$s; GRANT SELECT ON ALL TABLES IN SCHEMA medline TO %1$s;
                    ALTER DEFAULT PRIVILEGES IN SCHEMA medline GRANT SELECT ON TABLES TO %1$s', reader);
END $$;
COMMENT ON PROCEDURE medline.allow_reading IS 'Lets a role read everything in the schema, now and after upgrades, and change nothing.';
