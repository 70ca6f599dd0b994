-- Bringing a catalogue's records in.

CREATE TYPE medline._given_record AS (
    id text, title text, abstract text, year text, pmid text, doi text, pmcid text, issn text, first_year text, last_year text,
    author text, journal text, form text, language text, other_titles text, series text, subjects text, class_numbers text,
    embargo text, coverage_depth text, serial boolean, headings jsonb);
COMMENT ON TYPE medline._given_record IS 'A record as its catalogue writes it: the fields of Python''s Record, in their order.';

CREATE OR REPLACE FUNCTION medline._year_in(written text) RETURNS int
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN substring(written FROM '[12][0-9]{3}')::int;
COMMENT ON FUNCTION medline._year_in IS 'The first year in a text such as c1998.';

CREATE OR REPLACE FUNCTION medline._as_dated(written text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN written ~ '^[0-9]{5}$' THEN to_char(timestamp '1899-12-30' + written::int * interval '1 day', 'YYYY-MM-DD') ELSE written END;
COMMENT ON FUNCTION medline._as_dated IS 'A date as it was written, unless a spreadsheet has turned it into its number of days.';

CREATE OR REPLACE FUNCTION medline._month_in(written text) RETURNS smallint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN substring(written FROM '^\s*[12][0-9]{3}[-/](1[0-2]|0?[1-9])\M')::smallint;
COMMENT ON FUNCTION medline._month_in IS 'The month of a date that begins with its year. In other spellings it might be the day.';

CREATE OR REPLACE FUNCTION medline._form_of(written text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN written IN ('book', 'article', 'fiction', 'music', 'map', 'object') THEN written
            WHEN written COLLATE "C" ~* 'chap|section|part|series|in.?book|synthes|hypothes' THEN NULL
            WHEN written COLLATE "C" ~* 'article|\me?jour|review' THEN 'article'
            WHEN written COLLATE "C" ~* 'book|monograph|thes[ie]s|^thes$|dissertation' THEN 'book' END;
COMMENT ON FUNCTION medline._form_of IS 'The form that a type of record stands for. Chapters have none, since MEDLINE holds some as articles.';

CREATE OR REPLACE FUNCTION medline._listed_in(written text, separator text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
    RETURN nullif(array_remove(regexp_split_to_array(btrim(written, E' \r\n'), '\s*' || separator || '\s*'), ''), '{}');
END $$;
COMMENT ON FUNCTION medline._listed_in IS 'The entries of a list; NULL if there are none.';

CREATE OR REPLACE FUNCTION medline._embargo_of(written text, record_id text) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    embargo text := nullif(upper(replace(written, ' ', '') COLLATE "C"), '');
BEGIN
    IF embargo !~ '^([PR](\d{1,3}[MY]|\d{1,5}D)[;,]?){1,2}$' THEN
        RAISE 'the embargo of record % is "%"; KBART writes one as P1Y, R6M or R10Y;P30D', record_id, written USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN embargo;
END $$;
COMMENT ON FUNCTION medline._embargo_of IS 'An embargo as KBART writes it, or an error.';

CREATE OR REPLACE FUNCTION medline._normalised(given medline._given_record)
RETURNS TABLE (record_id text, title text, abstract text, year int, given_pmid bigint, doi text, pmcid text, issns text[],
               serial boolean, first_year int, last_year int, first_month smallint, last_month smallint, embargo text, coverage_depth text,
               headings jsonb, author text, journal text, form text, language text, other_titles text[], series text[], subjects text[],
               class_numbers text[], biomedical boolean)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT (given).id, nullif(btrim((given).title), ''), nullif(btrim((given).abstract), ''), medline._year_in((given).year),
           medline.normalize_pmid((given).pmid), medline.normalize_doi((given).doi), medline.normalize_pmcid((given).pmcid),
           ARRAY(SELECT medline.normalize_issn(one) FROM regexp_split_to_table((given).issn, '[,;|{}"()]|(?<=\w{4})\s+(?=\d{4}-)') one
                 WHERE medline.normalize_issn(one) IS NOT NULL),
           (given).serial, medline._year_in(medline._as_dated((given).first_year)), medline._year_in(medline._as_dated((given).last_year)),
           medline._month_in(medline._as_dated((given).first_year)), medline._month_in(medline._as_dated((given).last_year)),
           CASE WHEN (given).serial THEN medline._embargo_of((given).embargo, (given).id) END, nullif(btrim((given).coverage_depth), ''),
           (given).headings, left(nullif(btrim((given).author), ''), 300), nullif(btrim((given).journal), ''),
           medline._form_of((given).form), nullif(btrim((given).language), ''),
           medline._listed_in((given).other_titles, '\n'), medline._listed_in((given).series, '\n'),
           medline._listed_in((given).subjects, '[\n;|]'), medline._listed_in((given).class_numbers, '[\n;|]'),
           medline._is_classed_biomedical(medline._listed_in((given).class_numbers, '[\n;|]'));
END;
COMMENT ON FUNCTION medline._normalised IS 'A given record, in the columns of _record.';

CREATE OR REPLACE PROCEDURE medline._store_records(wanted text)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    clash record;
    has_lost_records boolean;
    catalogues text[];
    decided text[];
BEGIN
    CREATE TEMPORARY TABLE normalised ON COMMIT DROP AS
    SELECT DISTINCT ON (digest) md5(n::text)::uuid AS digest, n.*, source
    FROM pg_temp.given g, medline._normalised((
        id, g.title, g.abstract, g.year, pmid, g.doi, g.pmcid, issn, g.first_year, g.last_year, g.author, g.journal, g.form, g.language,
        g.other_titles, g.series, g.subjects, g.class_numbers, g.embargo, g.coverage_depth, g.serial, g.headings)) n
    ORDER BY digest, source;
    SELECT record_id INTO clash FROM pg_temp.normalised GROUP BY record_id, source HAVING count(*) > 1 OR record_id IS NULL LIMIT 1;
    IF FOUND THEN
        RAISE '%', coalesce('different records have the id ' || quote_literal(clash.record_id), 'a record has no id')
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    -- Two databases may both number their records from 1. The later record's id gains a mark, made from its content.
    UPDATE pg_temp.normalised n SET record_id = n.record_id || '-' || left(digest::text, 6)
    FROM (SELECT record_id, min(source) FROM pg_temp.normalised GROUP BY 1 HAVING count(*) > 1) shared (record_id, first_source)
    WHERE n.record_id = shared.record_id AND source > first_source;
    ANALYZE pg_temp.normalised (record_id);
    DELETE FROM medline._record r
    WHERE catalogue = wanted AND NOT EXISTS (SELECT FROM pg_temp.normalised n WHERE (n.record_id, n.digest) = (r.record_id, r.digest));
    has_lost_records := FOUND;
    INSERT INTO medline._record (
        catalogue, digest, record_id, title, abstract, year, given_pmid, doi, pmcid, issns, serial, first_year, last_year, first_month, last_month,
        embargo, coverage_depth, headings, author, journal, form, language, other_titles, series, subjects, class_numbers, biomedical)
    SELECT wanted, digest, record_id, title, abstract, year, given_pmid, doi, pmcid, issns, serial, first_year, last_year, first_month, last_month,
           embargo, coverage_depth, headings, author, journal, form, language, other_titles, series, subjects, class_numbers, biomedical
    FROM pg_temp.normalised ON CONFLICT DO NOTHING;
    IF has_lost_records AND NOT FOUND THEN  -- if any record is new, linking marks the duplicates
        CALL medline._mark_duplicates(wanted);
    END IF;
    SELECT array_agg(catalogue), array_agg(record_id) INTO catalogues, decided FROM medline._record
    WHERE catalogue = wanted AND linked_through IS NULL AND record_id IN (SELECT record_id FROM medline._decision);
    CALL medline._note_reviewed(catalogues, decided);
END $$;
COMMENT ON PROCEDURE medline._store_records IS
    'Makes a catalogue what the temporary table `given` holds. Unchanged records keep their links and suggestions.';

-- In SQL, since which tables are visible must follow the caller's search_path.
CREATE OR REPLACE FUNCTION medline._relation_named(written text) RETURNS TABLE (schema_name text, table_name text, columns text[])
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT nspname::text, relname::text,
           ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace,
         unnest(ARRAY[relname::text, quote_ident(relname), '"' || relname || '"']) name,
         unnest(ARRAY[nspname || '.', quote_ident(nspname) || '.', '"' || nspname || '".',
                      CASE WHEN pg_table_is_visible(c.oid) THEN '' END]) prefix
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND prefix || name IN (written, lower(written))
    ORDER BY prefix || name <> written, prefix = '' LIMIT 1;
END;
COMMENT ON FUNCTION medline._relation_named IS
    'A table or view, by its name as it is or as SQL quotes it, with or without its schema. The name is never run.';
