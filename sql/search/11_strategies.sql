-- A strategy is a list of queries, in which #3 stands for the third. Its hits are those of the last.

CREATE TYPE medline._parsed_line AS (line int, query text, clause jsonb);
COMMENT ON TYPE medline._parsed_line IS 'A line of a strategy, and its clause.';

CREATE OR REPLACE FUNCTION medline._strategy_lines(strategy text) RETURNS TABLE (line int, query text)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    -- #3 before an operator is no label, but the line that it names.
    label CONSTANT text := '^(?:#([0-9]{1,6})(?:[.:)]\s*|\s+(?!\s|(?:AND|OR|NOT|and|or|not)[\s(]))|([0-9]{1,3})(?:[.:)]\s+|\s+(?!\s|(?:AND|OR|NOT)\M)))(.+)';
    -- A table that was pasted from a report has the hits in its last column.
    count_at_end CONSTANT text := '\t[0-9][0-9,. ]*(results?)?(\t.*)?$| +\(?([0-9]{1,3}(,[0-9]{3})+|[0-9,]+ results?)\)?\s*$';
    written text[] := ARRAY(
        SELECT btrim(medline._retyped(regexp_replace(given, count_at_end, ''))) FROM regexp_split_to_table(strategy, '\r\n?|\n') given);
    labels int[] := ARRAY(SELECT coalesce(parts[1], parts[2])::int FROM unnest(written) given, regexp_match(given, label) parts);
    first_line text := (array_remove(written, ''))[1];
    -- A part of a longer history starts at a later number. That must be marked as a label, and be too high to name an earlier line.
    is_labelled boolean := labels @> '{1, 2}' OR first_line ^@ '#' AND first_line ~ label OR EXISTS (
        SELECT FROM unnest(written, labels) WITH ORDINALITY l (given, number, place)
        WHERE given ~ '^(#|[0-9]+[.:)])' AND number >= place AND number + 1 = ANY (labels));
    is_unfinished boolean;
    current_line int;
    current_query text;
BEGIN
    IF strategy !~ '#[0-9]' AND (SELECT every(value IS NOT NULL) FROM medline._identifiers(medline._retyped(strategy), 'pmid')) THEN
        RETURN QUERY SELECT 1, array_to_string(array_remove(written, ''), ' ');
        RETURN;
    END IF;
    FOR n IN 1..cardinality(written) LOOP
        CONTINUE WHEN written[n] = '';
        is_unfinished := (current_query ~ '\m(AND|OR|NOT)$' OR written[n] ~ '^(AND|OR|NOT)\M'
            OR regexp_count(current_query, '\(') > regexp_count(current_query, '\)') AND labels[n] IS NULL) IS TRUE;
        IF NOT is_unfinished AND (labels[n] IS NOT NULL OR NOT is_labelled) THEN
            RETURN QUERY SELECT current_line, current_query WHERE current_query IS NOT NULL;
            current_line := CASE WHEN is_labelled THEN labels[n] ELSE coalesce(current_line, 0) + 1 END;
            current_query := CASE WHEN is_labelled THEN (regexp_match(written[n], label))[3] ELSE written[n] END;
        ELSIF current_query IS NULL OR NOT is_unfinished AND written[n] !~ '[]["*]|\m(AND|OR|NOT)\M'
                AND (written[n - 1] = '' OR current_query ~ '[])0-9]$') THEN
            RETURN QUERY SELECT NULL::int, written[n];
        ELSE  -- a page may wrap a line anywhere
            current_query := current_query || ' ' || written[n];
        END IF;
    END LOOP;
    RETURN QUERY SELECT current_line, coalesce(current_query, '');
END $$;
COMMENT ON FUNCTION medline._strategy_lines IS
    'The queries of a text, one a line, under their labels if they have any. A title among labelled lines has no number.';

CREATE OR REPLACE FUNCTION medline._labelled(strategy text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT CASE WHEN count(*) = 1 THEN min(query) ELSE string_agg(concat('#' || line || ': ', query), E'\n\n') END
        FROM medline._strategy_lines(strategy));
COMMENT ON FUNCTION medline._labelled IS 'The text of a file with a label on each line, so that it is a strategy even if no line names another.';

CREATE OR REPLACE FUNCTION medline._parse(strategy text, suggested boolean) RETURNS medline._parsed_line[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    longest CONSTANT int := 1000000;
    most_lines CONSTANT int := 1000;
    parsed medline._parsed_line[] := '{}';
    current medline._parsed_line;
    earlier jsonb;
    titles text;
    unused int[] := '{}';
    named int[];
BEGIN
    IF length(strategy) > longest THEN
        RAISE 'a search of % characters is over the limit of 1,000,000', length(strategy) USING ERRCODE = 'program_limit_exceeded';
    ELSIF suggested AND NOT EXISTS (SELECT FROM medline._current_model) THEN
        RAISE 'there is no model, and so there are no suggestions; run `indexer train`' USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    -- Without a label or a reference, the end of a line is a space.
    IF strategy !~ '#[0-9]' AND strategy !~ '^\s*1[.:)]?\s.*\n\s*2[.:)]?\s+[^0-9\s]' OR btrim(strategy, E' \r\n') !~ '[\r\n]' AND strategy !~ '^\s*#1\M' THEN
        RETURN ARRAY[(1, strategy, medline._parse_query(replace(medline._retyped(strategy), E'\n', ' '), '{}', suggested, NULL))];
    END IF;
    FOR current IN SELECT line, query, NULL FROM medline._strategy_lines(strategy) ORDER BY line NULLS FIRST LOOP
        IF current.line IS NULL THEN
            titles := concat_ws('; ', titles, current.query);
            CONTINUE;
        ELSIF current.line = (parsed[cardinality(parsed)]).line THEN
            PERFORM medline._refuse('two lines have this number', 'line ' || current.line);
        ELSIF cardinality(parsed) = most_lines THEN
            PERFORM medline._refuse(format('the strategy has more than the limit of %s lines', most_lines), 'line ' || current.line);
        ELSIF current.query ~ '([])]|#[0-9]+) +\(?[0-9]+\)?$' THEN
            PERFORM medline._refuse('the number at the end may be a count or a term', 'line ' || current.line, 'remove it, or put AND before it');
        END IF;
        named := ARRAY(SELECT number[1]::int FROM regexp_matches(current.query, '#([0-9]{1,6})', 'g') number);
        earlier := (SELECT coalesce(jsonb_object_agg(line, clause), '{}') FROM unnest(parsed) WHERE line = ANY (named));
        current.clause := medline._parse_query(current.query, earlier, suggested, current.line);
        parsed := parsed || current;
        unused := ARRAY(SELECT line FROM unnest(unused) line WHERE line <> ALL (named)) || current.line;
    END LOOP;
    current.clause := medline._noted(current.clause, 'No later line uses #' || nullif(array_to_string(trim_array(unused, 1), ', #'), '') || '.');
    current.clause := medline._noted(current.clause, 'Taken for titles, and not searched: ' || titles);
    RETURN trim_array(parsed, 1) || current;
END $$;
COMMENT ON FUNCTION medline._parse IS 'The lines of a query or a strategy, with their clauses.';

CREATE OR REPLACE FUNCTION medline._parse_with_notices(strategy text, suggested boolean) RETURNS medline._parsed_line[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    lines medline._parsed_line[] := medline._parse(strategy, suggested);
    note text;
BEGIN
    FOR note IN SELECT DISTINCT jsonb_array_elements_text(clause -> 'notes') FROM unnest(lines) LOOP
        RAISE NOTICE '%', note;
    END LOOP;
    RETURN lines;
END $$;
COMMENT ON FUNCTION medline._parse_with_notices IS 'The lines of a query or a strategy, with their notes raised as notices.';

CREATE OR REPLACE FUNCTION medline._last(lines medline._parsed_line[]) RETURNS medline._parsed_line
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$ BEGIN RETURN lines[cardinality(lines)]; END $$;
COMMENT ON FUNCTION medline._last IS 'The line that gives a strategy its hits.';

CREATE OR REPLACE FUNCTION medline.explain_search(query text, suggested boolean DEFAULT false) RETURNS SETOF medline.understood_line
LANGUAGE sql STABLE STRICT PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT p.line, p.query, clause ->> 'shown', ARRAY(SELECT DISTINCT jsonb_array_elements_text(clause -> 'notes'))
    FROM unnest(medline._parse(explain_search.query, suggested)) p;
END;
COMMENT ON FUNCTION medline.explain_search IS 'How each line of a search is understood, with every tag and parenthesis written out.';

CREATE OR REPLACE FUNCTION medline.count_search(query text, suggested boolean DEFAULT false) RETURNS SETOF medline.counted_line
LANGUAGE sql STABLE STRICT PARALLEL SAFE ROWS 10
BEGIN ATOMIC
    SELECT p.line, p.query, cardinality(medline._hits(clause))::bigint FROM unnest(medline._parse_with_notices(count_search.query, suggested)) p;
END;
COMMENT ON FUNCTION medline.count_search IS 'The number of hits of each line of a search.';

CREATE OR REPLACE VIEW medline.saved_search AS
SELECT name, query, suggested, last_run, cardinality(reported) AS reported FROM medline._saved_search;
COMMENT ON VIEW medline.saved_search IS 'The searches that `indexer search --saved` runs.';
COMMENT ON COLUMN medline.saved_search.reported IS 'How many citations it has reported.';
COMMENT ON COLUMN medline.saved_search.suggested IS 'Whether suggested headings count in it, as with --suggested.';
