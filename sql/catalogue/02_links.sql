-- Linking catalogue records to citations.

CREATE OR REPLACE VIEW medline.catalogue_record AS
SELECT catalogue, record_id, title, abstract, year, serial, issns, first_year, last_year, pmid, method, candidates, duplicate_of,
       form, subjects, class_numbers, embargo, coverage_depth
FROM medline._record;
COMMENT ON VIEW medline.catalogue_record IS
    'The records of your catalogues. A record that could be one of several citations has candidates, and no pmid.';
COMMENT ON COLUMN medline.catalogue_record.duplicate_of IS
    'If the catalogue has this work more than once, the record_id of the record that stands for it. NULL for that record itself.';

CREATE OR REPLACE FUNCTION medline._is_full_text(coverage_depth text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coverage_depth IS NULL OR coverage_depth COLLATE "C" ~* 'full|print|volltext' AND coverage_depth COLLATE "C" !~* 'selected';
COMMENT ON FUNCTION medline._is_full_text IS 'Whether a holding has every article, and not only abstracts or a selection.';

-- KBART counts in calendar units, the current one included: P1Y withholds this year, and R2Y gives this year and the last.
CREATE OR REPLACE FUNCTION medline._moving_wall(embargo text, side text) RETURNS date
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT date_trunc(unit, localtimestamp) - (wall[1]::int - 1) * ('1 ' || unit)::interval
        FROM regexp_match(embargo, side || '(\d+)([DMY])') wall,
             LATERAL (SELECT CASE wall[2] WHEN 'D' THEN 'day' WHEN 'M' THEN 'month' ELSE 'year' END) u (unit))::date;
COMMENT ON FUNCTION medline._moving_wall IS 'The first day of an embargo (side P) or of a rolling window (side R).';

CREATE OR REPLACE VIEW medline._holding AS
SELECT catalogue, record_id, method, linking_issns,
       greatest(first_year * 10000 + coalesce(first_month, 1) * 100, to_char(medline._moving_wall(embargo, 'R'), 'YYYYMMDD')::int) AS since,
       least(last_year * 10000 + coalesce(last_month, 12) * 100 + 31, to_char(medline._moving_wall(embargo, 'P') - 1, 'YYYYMMDD')::int) AS until
FROM medline._record WHERE serial AND medline._is_full_text(coverage_depth) OFFSET 0;
COMMENT ON VIEW medline._holding IS 'The serials that are held in full text.';
COMMENT ON COLUMN medline._holding.since IS 'The first day that is covered today, as a number such as 19900701.';
COMMENT ON COLUMN medline._holding.until IS 'The last such day.';

CREATE OR REPLACE FUNCTION medline._is_published_in(year int, publication_date text, since int, until int) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN year = since / 10000 OR year = until / 10000
            THEN medline._published_on(year, publication_date)::int BETWEEN coalesce(since, 0) AND coalesce(until, 99999999)
            ELSE (since IS NULL OR year > since / 10000) AND (until IS NULL OR year < until / 10000) END;
COMMENT ON FUNCTION medline._is_published_in IS 'Whether an issue''s date lies between two days. Only in their years must it be read.';

CREATE OR REPLACE VIEW medline.catalogue_link AS
SELECT catalogue, record_id, r.pmid, method FROM medline._record r JOIN medline._citation USING (pmid)
UNION ALL
SELECT catalogue, record_id, c.pmid, method
FROM medline._holding JOIN medline._citation c ON ARRAY[issn_print, issn_electronic, issn_linking] && linking_issns
WHERE medline._is_published_in(c.year, c.publication_date, since, until);
COMMENT ON VIEW medline.catalogue_link IS
    'The citations that your catalogues hold: that of each linked article, and all those that a serial covers in full text today.';
COMMENT ON COLUMN medline.catalogue_link.pmid IS 'PubMed identifier of the citation that the record is or covers.';

CREATE OR REPLACE FUNCTION medline._match(r medline._record, OUT pmid bigint, OUT method text, OUT candidates bigint[])
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    by_pmid CONSTANT int := 1;  -- a bit for each kind of identifier
    by_doi CONSTANT int := 2;
    by_pmcid CONSTANT int := 4;
    is_book boolean := (r.form <> 'article') IS TRUE;  -- many a book has the title of some article
    letters text := medline._title_letters(r.title);
    title_key bigint := medline._key(letters);
    agreeing bigint[];
    is_credible boolean;
BEGIN
    IF num_nonnulls(r.given_pmid, r.doi, r.pmcid) > 0 THEN
        -- A citation must have every identifier that MEDLINE knows; of several that do, the title may single out one.
        WITH identified AS (
            SELECT *, CASE WHEN pmid = r.given_pmid THEN by_pmid ELSE 0 END | CASE WHEN doi = r.doi THEN by_doi ELSE 0 END
                      | CASE WHEN pmcid = r.pmcid THEN by_pmcid ELSE 0 END AS kinds
            FROM (SELECT pmid, doi, pmcid, title, original_title, year FROM medline._citation
                  WHERE pmid = r.given_pmid OR doi = r.doi OR pmcid = r.pmcid) c
        ), judged AS (
            SELECT *, rank() OVER (ORDER BY medline._title_key(title) = title_key IS TRUE DESC) AS place
            FROM identified WHERE kinds = (SELECT bit_or(kinds) FROM identified))
        SELECT ARRAY(SELECT pmid FROM identified ORDER BY 1), array_agg(pmid),
               min(CASE WHEN kinds & by_pmid > 0 THEN 'pmid' WHEN kinds & by_doi > 0 THEN 'doi' ELSE 'pmcid' END),
               -- A bare number may be no PMID at all, so a title that shares no word with the citation's counts against it,
               -- unless the year agrees.
               every(CASE WHEN kinds <> by_pmid OR letters IS NULL OR title IS NULL OR medline._title_key(title) = title_key THEN true
                          WHEN year = r.year OR medline._is_same_title(title, r.title) THEN true
                          ELSE EXISTS (SELECT FROM unnest(medline._tokens(concat(title, ' ', original_title))) word
                                       WHERE length(word) > 4 AND strpos(letters, word) > 0) END)
        INTO candidates, agreeing, method, is_credible FROM judged WHERE place = 1;
    END IF;
    IF coalesce(cardinality(candidates), 0) = 0 AND is_book THEN
        candidates := NULL;
    ELSIF coalesce(cardinality(candidates), 0) = 0 THEN
        SELECT array_agg(pmid ORDER BY pmid), CASE WHEN every(year + r.year IS NOT NULL) THEN 'title and year' ELSE 'title' END,
               -- Many works outside MEDLINE are called "Editorial" too.
               every(length(letters) >= CASE WHEN ARRAY[issn_print, issn_electronic, issn_linking] && r.issns THEN 8
                                             WHEN year + r.year IS NOT NULL THEN 16 ELSE 25 END)
        INTO candidates, method, is_credible FROM medline._citation
        WHERE (medline._title_key(title) = title_key OR original_title IS NOT NULL AND medline._title_key(original_title) = title_key)
          AND (doi <> r.doi) IS NOT TRUE AND (pmcid <> r.pmcid) IS NOT TRUE
          AND (year + r.year IS NULL OR r.year IN (year, extract(year FROM electronic_date)));
        agreeing := candidates;
        is_credible := is_credible AND NOT medline._is_by_others_elsewhere(r, agreeing[1]);
    END IF;
    IF (cardinality(agreeing) = 1 AND is_credible) IS NOT TRUE AND r.author IS NOT NULL AND letters IS NOT NULL AND NOT is_book
            AND (candidates IS NULL OR method ^@ 'title') THEN
        agreeing := medline._by_author_and_journal(r);
        -- An exact title in the same year goes before a typo or a year's difference.
        SELECT array_agg(pmid ORDER BY pmid) INTO agreeing FROM (
            SELECT pmid, rank() OVER (ORDER BY medline._title_key(title) <> title_key, year <> r.year) AS place FROM medline._citation
            WHERE pmid = ANY (agreeing) AND (abs(year - r.year) > 1) IS NOT TRUE AND (doi <> r.doi) IS NOT TRUE
              AND (pmcid <> r.pmcid) IS NOT TRUE AND (pmid <> r.given_pmid) IS NOT TRUE
              AND (medline._is_same_title(title, r.title) OR medline._is_same_title(original_title, r.title))) alike
        WHERE place = 1;
        candidates := coalesce(agreeing, candidates);
        method := 'author, journal and title';
        -- An author may write an "Editorial" in each issue, so a short title must be of the very year.
        is_credible := length(letters) >= 16 OR (SELECT year = r.year FROM medline._citation WHERE pmid = agreeing[1]);
    END IF;
    IF cardinality(agreeing) = 1 AND is_credible THEN
        pmid := agreeing[1];
        candidates := NULL;
    ELSE
        method := NULL;
    END IF;
END $$;
COMMENT ON FUNCTION medline._match IS 'The one citation that a record is, and how that is known; or else those that it might be.';

CREATE OR REPLACE FUNCTION medline._link(wanted text) RETURNS int
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    latest int := (SELECT coalesce(max(id), 0) FROM medline._file);
    oldest int := (SELECT min(linked_through) FROM medline._record WHERE catalogue = wanted);
    matched int;
BEGIN
    IF oldest < latest THEN  -- records are due again if a citation that bears on them has changed
        WITH changed AS MATERIALIZED (
            SELECT pmid, doi, pmcid, unnest(ARRAY[medline._title_key(title), medline._title_key(original_title)]) AS title_key
            FROM (SELECT DISTINCT pmid FROM medline._change WHERE file_id > oldest) c LEFT JOIN medline._citation USING (pmid))
        UPDATE medline._record r SET linked_through = CASE
            WHEN serial OR candidates IS NOT NULL OR author IS NOT NULL AND (method IS NULL OR method ^@ 'author')
              OR r.pmid IN (SELECT pmid FROM changed) OR given_pmid IN (SELECT pmid FROM changed)
              OR r.doi IN (SELECT doi FROM changed) OR r.pmcid IN (SELECT pmcid FROM changed)
              OR medline._title_key(title) IN (SELECT title_key FROM changed) THEN NULL ELSE latest END
        WHERE catalogue = wanted AND linked_through < latest;
    END IF;
    SELECT count(*) INTO matched FROM medline._record WHERE catalogue = wanted AND linked_through IS NULL;
    UPDATE medline._record r SET linked_through = latest, (pmid, method, candidates, suggested_by) = (
        SELECT m.*, CASE WHEN m.pmid IS NOT DISTINCT FROM r.pmid THEN r.suggested_by END FROM medline._match(r) m)
    WHERE catalogue = wanted AND linked_through IS NULL AND NOT serial;
    UPDATE medline._record r SET linked_through = latest, (linking_issns, method) = (
        SELECT issns || array_remove(array_agg(DISTINCT issn_linking), NULL), CASE WHEN count(*) > 0 THEN 'issn' END
        FROM unnest(issns) issn, LATERAL (SELECT issn_linking FROM medline._citation
                                          WHERE ARRAY[issn_print, issn_electronic, issn_linking] @> ARRAY[issn] OFFSET 0) c)
    WHERE catalogue = wanted AND linked_through IS NULL AND serial;
    IF matched > 0 THEN
        CALL medline._mark_duplicates(wanted);
    END IF;
    RETURN matched;
END $$;
COMMENT ON FUNCTION medline._link IS 'Matches the records of a catalogue that are due. Returns their number.';
