-- Telling whether two descriptions are of one work.

CREATE OR REPLACE FUNCTION medline._differ_by_typo(one text, other text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    same_start int := 0;
    shorter int := least(length(one), length(other));
BEGIN
    WHILE same_start < shorter AND substr(one, same_start + 1, 1) = substr(other, same_start + 1, 1) LOOP
        same_start := same_start + 1;
    END LOOP;
    one := substr(one, same_start + 1);
    other := substr(other, same_start + 1);
    RETURN substr(one, 2) IN (other, substr(other, 2)) OR one = substr(other, 2) OR one = reverse(left(other, 2)) || substr(other, 3);
END $$;
COMMENT ON FUNCTION medline._differ_by_typo IS 'Whether two strings are the same but for one letter that is wrong, missing, added or swapped.';

CREATE OR REPLACE FUNCTION medline._is_same_title(one text, other text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    most_typos CONSTANT int := 3;
    numbering CONSTANT text := '^([a-z]|[ivx]+|.*[0-9].*)$';  -- parts of a series differ in no more than this
    own text[] := medline._tokens(left(one, 1000));
    theirs text[] := medline._tokens(left(other, 1000));
BEGIN
    IF cardinality(own) = cardinality(theirs) THEN
        RETURN (SELECT count(*) <= most_typos AND every(medline._differ_by_typo(a, b) AND NOT (a ~ numbering AND b ~ numbering)) IS NOT FALSE
                FROM unnest(own, theirs) pair (a, b) WHERE a <> b)
            OR medline._title_letters(one) = medline._title_letters(other);
    END IF;
    RETURN medline._differ_by_typo(medline._title_letters(left(one, 1000)), medline._title_letters(left(other, 1000)))
       AND regexp_replace(one, '[^0-9]', '', 'g') = regexp_replace(other, '[^0-9]', '', 'g');
END $$;
COMMENT ON FUNCTION medline._is_same_title IS 'Whether two titles differ by no more than a few typos, none of them in a number.';

CREATE OR REPLACE FUNCTION medline._first_author_words(authors text) RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (medline._search_words(split_part(split_part(split_part(authors, ';', 1), ' and ', 1), ',', 1)))[:6];
COMMENT ON FUNCTION medline._first_author_words IS 'The words that hold the first family name in a list of authors, however it is written.';

CREATE OR REPLACE FUNCTION medline._by_author_and_journal(r medline._record) RETURNS bigint[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    words text[] := medline._first_author_words(r.author);
    -- The family name is some of the first words, or of the last.
    names text[] := ARRAY(SELECT DISTINCT name || '.*' FROM generate_series(1, cardinality(words)) cut,
                              unnest(ARRAY[array_to_string(words[:cut], ''), array_to_string(words[cut:], '')]) name WHERE length(name) > 1);
    journals text[] := array_remove(medline._journal_spellings(left(r.journal, 300)) || medline._search_values(VARIADIC r.issns), NULL);
BEGIN
    IF names = '{}' OR coalesce(journals, '{}') = '{}' THEN
        RETURN '{}';
    END IF;
    RETURN medline._listed(medline._all_of(ARRAY[medline._text_clause('{1au}', names), medline._text_clause('{ta}', journals)]));
END $$;
COMMENT ON FUNCTION medline._by_author_and_journal IS 'The citations in the search index with a record''s first author and journal.';

CREATE OR REPLACE FUNCTION medline._is_by_others_elsewhere(r medline._record, citation bigint) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    IF r.author IS NULL OR r.journal IS NULL THEN
        RETURN false;
    END IF;
    RETURN (SELECT NOT medline._search_words(VARIADIC array_agg(coalesce(last_name, collective_name))) && medline._first_author_words(r.author)
            FROM medline._author WHERE pmid = citation) IS TRUE
       AND (SELECT NOT medline._search_values(journal, journal_abbreviation) && medline._journal_spellings(left(r.journal, 300))
            FROM medline._citation WHERE pmid = citation) IS TRUE;
END $$;
COMMENT ON FUNCTION medline._is_by_others_elsewhere IS 'Whether both the author and the journal of a record speak against a citation.';

CREATE OR REPLACE PROCEDURE medline._mark_duplicates(wanted text)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET work_mem = '256MB' SET enable_nestloop = off AS $$
DECLARE
    shortest_title CONSTANT int := 16;  -- letters and digits; many works are called "Annual report"
    most_titles_for_doi CONSTANT int := 2;  -- the abstracts of a meeting may share one
BEGIN
    CREATE TEMPORARY TABLE likeness ON COMMIT DROP AS
    WITH described AS MATERIALIZED (
        SELECT record_id, coalesce(pmid, CASE WHEN candidates IS NULL THEN given_pmid END) AS pmid, doi, year,
               medline._title_letters(title) AS title,
               -- Müller is also written Mueller.
               string_to_array(regexp_replace(array_to_string(medline._first_author_words(author), ' '), '([aou])e', '\1', 'g'), ' ') AS author
        FROM medline._record WHERE catalogue = wanted AND NOT serial
    ), by_title AS (
        -- Databases differ by a year, since one gives that of print and another that of the first publication online.
        SELECT *, title || CASE WHEN max(year) OVER same - min(year) OVER same > 1 THEN ' ' || year ELSE '' END AS work,
               first_value(author) OVER (same ORDER BY author = '{}' IS NOT FALSE, record_id) AS first_author
        FROM described WHERE length(title) >= shortest_title WINDOW same AS (PARTITION BY title)
    ), sharing (records) AS (
        SELECT array_agg(record_id) FROM described WHERE pmid IS NOT NULL GROUP BY pmid HAVING count(*) > 1
        UNION ALL
        SELECT array_agg(record_id)
        FROM (SELECT *, first_value(author) OVER (PARTITION BY doi ORDER BY author = '{}' IS NOT FALSE, record_id) AS first_author
              FROM described WHERE doi IS NOT NULL) by_doi
        GROUP BY doi HAVING count(*) > 1 AND count(DISTINCT pmid) <= 1 AND (count(DISTINCT title) <= 1
            OR count(DISTINCT title) <= most_titles_for_doi AND every(author = '{}' OR author && first_author) IS NOT FALSE)
        UNION ALL
        -- Where several works have one title, its records are tried again author by author.
        SELECT array_agg(record_id) FROM by_title WHERE work IS NOT NULL GROUP BY GROUPING SETS ((work), (work, author[1]))
        HAVING count(*) > 1 AND count(DISTINCT pmid) <= 1 AND count(DISTINCT doi) <= 1
           AND (author[1] IS NOT NULL OR grouping(author[1]) = 1 AND every(author = '{}' OR author && first_author) IS NOT FALSE)
    )
    SELECT number AS sharers, record_id, record_id AS kept
    FROM (SELECT row_number() OVER (), records FROM sharing) numbered (number, records), unnest(records) record_id;
    -- One record may share a PMID with a second, and a title with a third. The least id spreads until all three have it.
    LOOP
        UPDATE pg_temp.likeness l SET kept = least_id
        FROM (SELECT ctid, least(min(kept) OVER (PARTITION BY sharers), min(kept) OVER (PARTITION BY record_id)) FROM pg_temp.likeness) n (place, least_id)
        WHERE l.ctid = place AND kept <> least_id;
        EXIT WHEN NOT FOUND;
    END LOOP;
    UPDATE medline._record r SET duplicate_of = nullif(kept, r.record_id)
    FROM medline._record old LEFT JOIN (SELECT DISTINCT record_id, kept FROM pg_temp.likeness) l USING (record_id)
    WHERE (r.catalogue, r.record_id) = (wanted, old.record_id) AND old.catalogue = wanted
      AND r.duplicate_of IS DISTINCT FROM nullif(kept, r.record_id);
    DROP TABLE pg_temp.likeness;
END $$;
COMMENT ON PROCEDURE medline._mark_duplicates IS 'Among the records of one work, points each at the one with the least id.';
