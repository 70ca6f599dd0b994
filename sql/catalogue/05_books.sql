-- The candidates for a book or a thesis. A cataloguer gives it a few broad headings, so all that its record says is weighed anew.

CREATE TYPE medline._line AS (source text, content text);
COMMENT ON TYPE medline._line IS 'A title, a series, a subject or the subject of a class.';

CREATE TYPE medline._book AS (lines medline._line[], reading medline._reading, title text, summary text, passage medline._passage, note text);
COMMENT ON TYPE medline._book IS
    'A record as it is read: its lines and their words, what the model is given and what it makes of that, and why any of it was not read.';

CREATE TYPE medline._candidate AS (
    ui text COLLATE "C", score real, text_score real, sources text[], tree_numbers text[] COLLATE "C", evidence vector);
COMMENT ON TYPE medline._candidate IS 'A descriptor that a book may be about, with the kinds of lines that name it and its features.';

CREATE OR REPLACE FUNCTION medline._logistic(weights vector, evidence vector) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 0.5 - 0.5 * tanh(0.5 * (weights <#> evidence));
COMMENT ON FUNCTION medline._logistic IS 'The probability that a logistic regression gives.';

CREATE OR REPLACE FUNCTION medline._book_weights() RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN {{ weights clue }} || {{ weights book }};
COMMENT ON FUNCTION medline._book_weights IS 'The weights of a candidate''s features.';

-- Romanised Hebrew or Chinese passes for English with _foreign_language, so the record's own word counts.
CREATE OR REPLACE FUNCTION medline._may_be_english(content text, language text) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN language IS NULL OR language COLLATE "C" ~* '\men|^(und|mul|zxx|other|\W*$)'
    OR content COLLATE "C" ~* '^\[|\m(the|of|and|for|with|from)\M' OR medline._reads_any_language();
COMMENT ON FUNCTION medline._may_be_english IS 'False for a text of a record in another language, unless it plainly is a translation, or is in brackets as MEDLINE puts one.';

CREATE OR REPLACE FUNCTION medline._book_of(r medline._record) RETURNS medline._book
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    most_lines CONSTANT int := 60;  -- _scattered_names tells no more apart
    longest_line CONSTANT int := 300;
    longest_summary CONSTANT int := 3000;  -- a long abstract; lists of contents go on much further
    titles text[] := ARRAY(SELECT title FROM unnest(r.title || r.other_titles) title WHERE medline._may_be_english(title, r.language));
    prepared record := medline._prepare(left(titles[1], longest_summary),
                                        CASE WHEN medline._may_be_english(r.abstract, r.language) THEN left(r.abstract, longest_summary) END);
    book medline._book;
BEGIN
    book.lines := ARRAY(
        SELECT ROW(source, translate(left(content, longest_line), E'.?!\r\n', '     '))::medline._line FROM (
            SELECT 'title', coalesce(prepared.title, '')
            UNION ALL SELECT DISTINCT 'class', medline._class_subject(unnest(r.class_numbers))
            UNION ALL SELECT 'subject', replace(unnest(r.subjects), '(', '-- ')  -- as in Stress (Psychology)
            UNION ALL SELECT 'title', unnest(titles[2:])
            UNION ALL SELECT 'series', series FROM unnest(r.series) series WHERE medline._may_be_english(series, r.language)) l (source, content)
        WHERE content IS NOT NULL LIMIT most_lines);
    book.reading := medline._read((book.lines[1]).content, (SELECT string_agg(content, E'\n') FROM unnest(book.lines[2:])));
    -- Many a title is a figure of speech, so the model reads the first subjects as a part of it.
    book.title := concat_ws('; ', nullif(prepared.title, ''), translate(left(array_to_string(r.subjects[:4], '; '), longest_line), E'\r\n', '  '));
    book.summary := prepared.body;
    IF concat(prepared.title, prepared.body) = '' AND num_nonnulls(r.title, r.abstract) > 0 THEN
        book.note := 'it is not in English';
    END IF;
    RETURN book;
END $$;
COMMENT ON FUNCTION medline._book_of IS 'Reads a record.';

CREATE OR REPLACE FUNCTION medline._with_passage(model medline._model, book medline._book) RETURNS medline._book
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF concat(book.title, book.summary) <> '' THEN
        book.passage := medline._passage_of(model, medline._read(book.title, book.summary), NULL, NULL, NULL);
    END IF;
    RETURN book;
END $$;
COMMENT ON FUNCTION medline._with_passage IS 'A record that the model has seen too, which takes most of the time.';

CREATE OR REPLACE FUNCTION medline._clues(book medline._book)
RETURNS TABLE (ui text, source text, line int, start int, length int, share float8, is_name boolean, is_scattered boolean,
               is_spelled_alike boolean, preferred boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    reading medline._reading := book.reading;
    words text[] COLLATE "C" := reading.words;
    stops int[] := 0 || array_positions(words, '.') || cardinality(words) + 1;
BEGIN
    RETURN QUERY
    WITH line AS MATERIALIZED (
        -- A line's head is a title without its subtitle, or a subject without its subdivisions. Stop words do not count.
        SELECT number::int, source, stops[number] + head AS head_end,
               (SELECT greatest(count(*), 1) FROM unnest(words[stops[number] + 1:stops[number] + head]) word WHERE word >= 'a') AS in_head,
               (SELECT greatest(count(*), 1) FROM unnest(words[stops[number] + 1:stops[number + 1] - 1]) word WHERE word >= 'a') AS in_all
        FROM unnest(book.lines) WITH ORDINALITY l (source, content, number),
             cardinality(medline._tokens(substring(content COLLATE "C" FROM '^(.*?)(?:--|[:;=]|$)'))) head
    ), mention AS (
        SELECT *, kind = 'descriptor' AS is_whole_name, unnest(medline._descriptors_of(ui, kind, longest, related)) AS named,
               -- "Nursing" and "Nurses" have one stem.
               length > 1 OR EXISTS (
                   SELECT FROM medline._mesh, unnest(name || entry_terms) term,
                       (SELECT rtrim(medline._us_spelled(lower(reading.tokens[m.start]) || ' '), 's ') OFFSET 0) w (singular)
                   WHERE ui = m.ui AND rtrim(lower(term COLLATE "C"), 's') = singular) AS is_spelled_alike
        FROM unnest(reading.mentions) m WHERE longest
    )
    SELECT named COLLATE "default", source, number, start, length,
           CASE WHEN start > head_end THEN 0 ELSE least(length::float8 / in_head, 1) END,
           is_whole_name AND source <> 'class', false, is_spelled_alike, preferred
    FROM mention JOIN line ON number = width_bucket(start, stops)
    WHERE source <> 'class' OR is_whole_name AND is_spelled_alike AND length >= in_head
    UNION ALL
    SELECT ui COLLATE "default", source, number, NULL, length, least(length::float8 / in_all, 1), false, true, false, false
    FROM medline._scattered_names(words) JOIN line ON (sentences >> number - 1) & 1 = 1 WHERE source IN ('title', 'subject');
END $$;
COMMENT ON FUNCTION medline._clues IS 'Each place where a record''s lines name a descriptor, and how much of that line''s head the name is.';

CREATE OR REPLACE FUNCTION medline._check_tags() RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{{{ check_tags }}}'::text[];
COMMENT ON FUNCTION medline._check_tags IS 'The headings that NLM considers for every article, such as Humans and Adult.';

CREATE OR REPLACE FUNCTION medline._is_topic(ui text, class smallint) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(class, 1) = 1 AND ui <> ALL (medline._check_tags());
COMMENT ON FUNCTION medline._is_topic IS 'Whether a descriptor can be a book''s subject on its own: no place, publication type or check tag.';

CREATE OR REPLACE FUNCTION medline._book_candidates(model medline._model, book medline._book) RETURNS medline._candidate[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    most_pointed_to CONSTANT int := 12;  -- a fifth of an article's, since a book gets a fifth of the headings
    least_text_score CONSTANT real := 0.05;
    clear_share CONSTANT float8 := 0.5;  -- of a line's head
    passage medline._passage := book.passage;
    has_summary boolean := medline._is_title_only(passage.reading) IS FALSE;
    subjects int := (SELECT count(*) FROM unnest(book.lines) WHERE source = 'subject');
    -- Turkeys have no part in a book on Turkey.
    namesakes text[] := ARRAY(
        SELECT topic.ui FROM unnest((book.reading).mentions) topic JOIN unnest((book.reading).mentions) place USING (start, length)
        WHERE topic.ui <> place.ui AND (SELECT class = 4 AND name = (book.reading).tokens[start] FROM medline._mesh WHERE ui = place.ui));
    net medline._perceptron;
    major medline._perceptron;
BEGIN
    SELECT * INTO net FROM medline._network_of(model, CASE WHEN has_summary THEN 'heading' ELSE 'title' END);
    SELECT * INTO major FROM medline._network_of(model, 'major') WHERE has_summary;
    RETURN ARRAY(
        WITH named AS (
            SELECT ui COLLATE "C", {{ features clue }} AS as_named,
                   array_agg(DISTINCT CASE WHEN source = 'subject' AND (share < clear_share OR is_scattered AND share < 1) THEN 'part' ELSE source END)
                       FILTER (WHERE is_spelled_alike OR is_scattered) AS sources,
                   bool_or(is_name AND is_spelled_alike AND share >= clear_share AND source <> 'series') AS is_clear
            FROM medline._clues(book) GROUP BY 1
        ), modelled AS (
            SELECT ui COLLATE "C", medline._probability(net.units, net.output, evidence) AS text_score,
                   CASE WHEN has_summary THEN medline._probability(major.units, major.output, evidence) END AS major_score
            FROM medline._evidence(model, passage, most_pointed_to) WHERE passage.neighbours IS NOT NULL OFFSET 0
        ), candidate AS MATERIALIZED (
            SELECT ui, coalesce(text_score, 0) AS text_score, major_score, as_named, sources, is_clear, tree_numbers, entry_terms
            FROM named FULL JOIN modelled USING (ui),
                 LATERAL (SELECT tree_numbers, entry_terms FROM medline._mesh m
                          WHERE m.ui = coalesce(named.ui, modelled.ui) AND NOT retired AND medline._is_topic(m.ui, class) OFFSET 0) m
            WHERE (as_named IS NOT NULL OR text_score >= least_text_score) AND ui <> ALL (namesakes)
        ), clear AS (
            SELECT count(*) AS clear_names, string_agg(array_to_string(tree_numbers, ' '), ' ') AS clear_places FROM candidate WHERE is_clear
        )
        SELECT ROW(ui, medline._logistic(medline._book_weights(), evidence), text_score, sources, tree_numbers, evidence)::medline._candidate
        FROM (SELECT *, coalesce(as_named, {{ defaults clue }}) || {{ features book }} AS evidence FROM candidate, clear OFFSET 0) c);
END $$;
COMMENT ON FUNCTION medline._book_candidates IS 'The topics that a record''s lines name or that the model finds in its text, each with its probability.';
