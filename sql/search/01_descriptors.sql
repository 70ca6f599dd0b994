-- Finding MeSH records by name, and by their place in the tree.

CREATE OR REPLACE FUNCTION medline._mesh_named(written text, wanted_kind text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    tokens text[] := medline._tokens(written);
    spelled text := medline._us_text(written);
    wanted_key bigint := medline._key(array_to_string(medline._words(written), ' '));
BEGIN
    PERFORM medline._require('index of names');
    RETURN (
        SELECT ui FROM medline._name JOIN medline._mesh m USING (ui), unnest(name || entry_terms) WITH ORDINALITY t (term, place)
        WHERE key = wanted_key AND m.kind = wanted_kind AND medline._us_text(term) = spelled
        ORDER BY retired, medline._tokens(term) <> tokens, place > 1, NOT in_mesh, ui LIMIT 1);
END $$;
COMMENT ON FUNCTION medline._mesh_named IS 'The descriptor or concept with this name or entry term, if the index of names holds it.';

CREATE OR REPLACE FUNCTION medline._descriptor_named(written text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN coalesce(
        medline._mesh_named(written, 'descriptor'),
        (SELECT min(ui) FROM medline.mesh_change WHERE lower(old_name) = lower(written) AND kind = 'descriptor'),
        (SELECT min(ui) FROM medline.descriptor WHERE (cardinality(medline._tokens(written)) > 8 OR length(written) > 80)
            AND lower(name) = lower(written)));
END $$;
COMMENT ON FUNCTION medline._descriptor_named IS 'The descriptor with this name, entry term or former name, or NULL.';

CREATE OR REPLACE FUNCTION medline._is_form_of(name text, written text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
-- For a single word, a stem is too loose: "nursing" is not "nurses".
RETURN regexp_replace(medline._us_text(name), 's $', ' ') = regexp_replace(medline._us_text(written), 's $', ' ')
    OR medline._us_text(name) = regexp_replace(medline._us_text(written), 's $', ' ')
    OR medline._words(name) = medline._words(written) AND cardinality(medline._words(name)) > 1;
COMMENT ON FUNCTION medline._is_form_of IS 'Whether what is written is a name, its plural or its other spelling.';

CREATE OR REPLACE FUNCTION medline._local_name_for(written text) RETURNS medline._phrase_decision
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM medline._phrase_decision) THEN
        RETURN NULL;
    END IF;
    RETURN (
        SELECT decision FROM (
            SELECT d AS decision FROM medline._name JOIN medline._phrase_decision d USING (ui)
            WHERE set_aside IS NULL AND key = ANY (ARRAY(  -- the stemmer leaves the plural of an acronym alone
                SELECT medline._key(array_to_string(medline._words(form), ' ')) FROM unnest(ARRAY[written, regexp_replace(written, 's$', '')]) form))
            OFFSET 0) alike
        WHERE medline._is_form_of((decision).phrase, written) AND medline._mesh_named(written, 'descriptor') IS NULL
          AND ((decision).phrase COLLATE "C" !~ '^[A-Z]{2,6}$' OR strpos(written, (decision).phrase) > 0)  -- SAD is not "sad"
        ORDER BY (decision).spelling LIMIT 1);
END $$;
COMMENT ON FUNCTION medline._local_name_for IS 'The local name of which this is a form, unless MeSH has that form itself.';

CREATE OR REPLACE FUNCTION medline._locally_named(written text) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN (medline._local_name_for(written)).ui;
COMMENT ON FUNCTION medline._locally_named IS 'The descriptor with this local name, or NULL.';

CREATE OR REPLACE FUNCTION medline._descriptor_meant(ui_or_name text) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN coalesce((SELECT ui FROM medline.descriptor WHERE ui = upper(btrim(ui_or_name))),
    medline._descriptor_named(ui_or_name), medline._locally_named(ui_or_name));
COMMENT ON FUNCTION medline._descriptor_meant IS 'The descriptor that a user means by a UI, one of MeSH''s names or a local name; or NULL.';

CREATE OR REPLACE FUNCTION medline._local_name_note(written text) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN (SELECT format('"%s" is a local name for the heading "%s"; PubMed does not know it.', written, name)
        FROM medline._mesh WHERE ui = (SELECT medline._locally_named(written)));
COMMENT ON FUNCTION medline._local_name_note IS 'What a search says when it uses a local name; NULL for any other name.';

CREATE OR REPLACE FUNCTION medline._concept_named(written text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN coalesce(
        (SELECT ui FROM medline.concept WHERE ui = upper(btrim(written))),
        medline._mesh_named(written, 'concept'),
        -- The index of names lacks long and systematic ones.
        (SELECT min(ui) FROM medline.entry_term WHERE kind = 'concept' AND lower(term COLLATE "C") = lower(written COLLATE "C")),
        (SELECT min(ui) FROM medline.concept WHERE lower(name COLLATE "C") = lower(written COLLATE "C")));
END $$;
COMMENT ON FUNCTION medline._concept_named IS 'The supplementary concept with this UI, name or entry term, or NULL.';

CREATE OR REPLACE FUNCTION medline._trigrams(content text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(SELECT DISTINCT substr('  ' || word || ' ', generate_series(1, length(word) + 1), 3)
    FROM unnest(medline._tokens(content)) word);
COMMENT ON FUNCTION medline._trigrams IS 'The runs of three letters in the words of a text.';

CREATE OR REPLACE FUNCTION medline._shared_words(query text, term text) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    misspelt CONSTANT numeric := 0.8;  -- of a word, for one with a letter wrong, missing or out of place
    asked text[] := medline._split(medline._us_text(query));
    offered text[] := medline._split(medline._us_text(term));
BEGIN
    RETURN (
        SELECT 2 * least(coalesce(sum(best), 0), cardinality(offered)) / greatest(cardinality(asked) + cardinality(offered), 1)
        FROM (SELECT max(CASE
                  WHEN a = o OR ts_lexize('english_stem', a) = nullif(ts_lexize('english_stem', o), '{}') THEN 1
                  WHEN least(length(a), length(o)) > 3 AND abs(length(a) - length(o)) <= 2
                      AND length(translate(a, o, '')) <= 1 AND length(translate(o, a, '')) <= 1 THEN misspelt END) AS best
              FROM unnest(asked) a, unnest(offered) o GROUP BY a) each_word);
END $$;
COMMENT ON FUNCTION medline._shared_words IS 'Dice''s coefficient of the words of a query and a term, from 0 to 1.';

CREATE OR REPLACE FUNCTION medline.find_descriptors(query text, max_results int DEFAULT 10)
RETURNS SETOF medline.found_descriptor
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    wanted text := left(btrim(query), 300);
    exact text := medline._descriptor_meant(wanted);
    local_name text := (medline._local_name_for(wanted)).phrase;
    inexact CONSTANT numeric := 0.99;  -- the best score of anything else
    tokens text[] := medline._tokens(wanted);
    trigrams text[] := medline._trigrams(medline._us_text(wanted));
    -- A short word may have lost both its stubs, and a long query may have a word too many, so one need not match.
    likely tsquery := (
        WITH word AS (SELECT place, format('(%L | %L)', '<' || left(word, 3), right(word, 3) || '>') AS stubs,
                             length(word) < 6 OR count(*) OVER () > 2 AS optional
                      FROM unnest((medline._words(wanted))[:8]) WITH ORDINALITY w (word, place) WHERE word COLLATE "C" >= 'a')
        SELECT string_agg(DISTINCT '(' || others || ')', ' | ') FROM (
            SELECT string_agg(w.stubs, ' & ') AS others
            FROM word w JOIN word spared ON w.place <> spared.place OR NOT spared.optional GROUP BY spared.place
            UNION SELECT string_agg(stubs, ' & ') FROM word) alternatives);
BEGIN
    PERFORM medline._require('index of names');
    RETURN QUERY
    WITH alike AS (  -- by Dice's coefficient of the letters
        SELECT ui, name, term, (SELECT 2.0 * count(*) FILTER (WHERE t = ANY (trigrams)) / (count(*) + cardinality(trigrams))
                                FROM unnest(medline._trigrams(term)) t) AS by_letters,
               term <> ALL (name || entry_terms) AS local
        FROM medline._spelling s JOIN medline._mesh USING (ui) LEFT JOIN medline._local_names USING (ui),
             unnest(name || entry_terms || local_names) term
        WHERE s.stubs @@ likely AND NOT retired AND length(term) BETWEEN length(wanted) * 0.45 AND length(wanted) * 1.5 + 10
        ORDER BY by_letters DESC, ui, term LIMIT 50 + 5 * max_results::bigint
    ), matched AS (
        SELECT ui, name, CASE WHEN ui = upper(wanted) THEN name ELSE coalesce(local_name, wanted) END AS term, 1 AS score,
               local_name IS NOT NULL AS local
        FROM medline.descriptor WHERE ui = exact
        UNION ALL  -- two words for one, as in gall bladder
        SELECT ui, name, name, inexact, false FROM medline.descriptor WHERE ui = ANY (ARRAY(
            SELECT medline._descriptor_named(array_to_string(tokens[:n], ' ') || array_to_string(tokens[n + 1:], ' '))
            FROM generate_series(1, least(cardinality(tokens), 8) - 1) n))
        UNION ALL  -- whole words count twice as much as letters, and the descriptor's own name settles a close call
        SELECT ui, name, term,
               inexact * (0.6 * medline._shared_words(wanted, term) + 0.3 * by_letters + 0.1 * medline._shared_words(wanted, name)), local
        FROM alike WHERE by_letters >= 0.4
    )
    SELECT * FROM (SELECT DISTINCT ON (ui) ui COLLATE "default", name, term, score::real, local
                   FROM matched ORDER BY ui, score DESC, local, term) best
    WHERE score >= 0.25 ORDER BY score DESC, ui LIMIT max_results;
END $$;
COMMENT ON FUNCTION medline.find_descriptors IS 'Descriptors by UI, name, entry term, local name or a misspelling of one, best first.';
COMMENT ON TYPE medline.found_descriptor IS
    'term is the name or entry term that matched, a score of 1 is an exact match, and local says whether the term is one of your local names.';

CREATE OR REPLACE FUNCTION medline._descriptor_ui(ui_or_name text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    found_ui text := medline._descriptor_meant(ui_or_name);
BEGIN
    IF found_ui IS NULL THEN
        RAISE 'no MeSH descriptor has the UI, name or entry term "%"%', ui_or_name,
            concat((SELECT format('; did you mean "%s"?', name) FROM medline.find_descriptors(ui_or_name, 1)))
                USING ERRCODE = 'no_data_found';
    END IF;
    RETURN found_ui;
END $$;
COMMENT ON FUNCTION medline._descriptor_ui IS 'The descriptor with this UI, name or entry term, or an error.';

CREATE OR REPLACE FUNCTION medline._below(branches text[]) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    starts tsquery[] := ARRAY(SELECT format('%L:*', branch)::tsquery FROM unnest(branches) branch);
BEGIN
    RETURN ARRAY(SELECT ui FROM medline._mesh WHERE tree_numbers <> '{}' AND array_to_tsvector(tree_numbers) @@ ANY (starts) AND NOT retired);
END $$;
COMMENT ON FUNCTION medline._below IS 'The UIs of the MeSH records with a tree number that starts in one of these ways.';

CREATE OR REPLACE FUNCTION medline._exploded(root text) RETURNS text[]
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN root || medline._below(ARRAY(SELECT unnest(tree_numbers) || '.' FROM medline._mesh WHERE ui = root AND NOT retired));
COMMENT ON FUNCTION medline._exploded IS 'A UI, and those of all below it in the tree.';
