-- Finding descriptors by name, and citations by subject.

CREATE OR REPLACE FUNCTION medline._descriptor_named(written text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    wanted text[] := medline._tokens(written);
BEGIN
    PERFORM medline._require('index of names');
    RETURN coalesce(
        (SELECT ui FROM medline._name JOIN medline._mesh USING (ui), unnest(name || entry_terms) WITH ORDINALITY t (term, place)
         WHERE key = medline._key(array_to_string(medline._words(written), ' ')) AND kind = 'descriptor'
             AND medline._us_text(term) = medline._us_text(written)
         ORDER BY retired, medline._tokens(term) <> wanted, place > 1, NOT in_mesh, ui LIMIT 1),
        (SELECT min(ui) FROM medline.mesh_change WHERE lower(old_name) = lower(written) AND kind = 'descriptor'),
        (SELECT min(ui) FROM medline.descriptor WHERE (cardinality(wanted) > 8 OR length(written) > 80)
            AND lower(name) = lower(written)));
END $$;
COMMENT ON FUNCTION medline._descriptor_named IS 'The descriptor with this name, entry term or former name, or NULL.';

CREATE OR REPLACE FUNCTION medline._trigrams(content text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(SELECT DISTINCT substr('  ' || word || ' ', generate_series(1, length(word) + 1), 3)
    FROM unnest(medline._tokens(content)) word);
COMMENT ON FUNCTION medline._trigrams IS 'The runs of three letters in the words of a text.';

CREATE OR REPLACE FUNCTION medline.find_descriptors(query text, max_results int DEFAULT 10)
RETURNS SETOF medline.found_descriptor
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    wanted text := left(btrim(query), 300);
    exact text := coalesce((SELECT ui FROM medline.descriptor WHERE ui = upper(wanted)), medline._descriptor_named(wanted));
    trigrams text[] := medline._trigrams(wanted);
    -- A short word may have lost both its stubs, so one word of several need not match.
    likely tsquery := (
        WITH word AS (SELECT place, format('(%L | %L)', '<' || left(word, 3), right(word, 3) || '>') AS stubs,
                             length(word) < 6 AS short
                      FROM unnest((medline._words(wanted))[:8]) WITH ORDINALITY w (word, place) WHERE word COLLATE "C" >= 'a')
        SELECT string_agg(DISTINCT '(' || others || ')', ' | ') FROM (
            SELECT string_agg(w.stubs, ' & ') AS others
            FROM word w JOIN word spared ON w.place <> spared.place OR NOT spared.short GROUP BY spared.place
            UNION SELECT string_agg(stubs, ' & ') FROM word) alternatives);
BEGIN
    PERFORM medline._require('index of names');
    RETURN QUERY
    SELECT * FROM (
        SELECT DISTINCT ON (ui) ui COLLATE "default", name, term, score::real
        FROM (SELECT ui, name, CASE WHEN ui = upper(wanted) THEN name ELSE wanted END AS term, 1 AS score
              FROM medline.descriptor WHERE ui = exact
              UNION ALL
              -- Dice's coefficient, kept under 1 since these are not exact.
              SELECT ui, name, term, (SELECT 1.98 * count(*) FILTER (WHERE t = ANY (trigrams)) / (count(*) + cardinality(trigrams))
                                      FROM unnest(medline._trigrams(term)) t)
              FROM medline._spelling s JOIN medline._mesh USING (ui), unnest(name || entry_terms) term
              WHERE s.stubs @@ likely AND NOT retired
                AND length(term) BETWEEN length(wanted) * 0.6 AND length(wanted) * 1.5 + 10) matched
        ORDER BY ui, score DESC, term) best
    WHERE score >= 0.4 ORDER BY score DESC, ui LIMIT max_results;
END $$;
COMMENT ON FUNCTION medline.find_descriptors IS 'Descriptors by UI, name, entry term or a misspelling of one, best first.';

CREATE OR REPLACE FUNCTION medline._descriptor_ui(ui_or_name text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    found_ui text := coalesce((SELECT ui FROM medline.descriptor WHERE ui = upper(btrim(ui_or_name))),
        medline._descriptor_named(ui_or_name));
BEGIN
    IF found_ui IS NULL THEN
        RAISE 'no MeSH descriptor has the UI, name or entry term "%"%', ui_or_name,
            concat((SELECT format('; did you mean "%s"?', name) FROM medline.find_descriptors(ui_or_name, 1)))
                USING ERRCODE = 'no_data_found';
    END IF;
    RETURN found_ui;
END $$;
COMMENT ON FUNCTION medline._descriptor_ui IS 'The descriptor with this UI, name or entry term, or an error.';

CREATE OR REPLACE FUNCTION medline._subtree(ui_or_name text) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    root text := medline._descriptor_ui(ui_or_name);
    branches text[] := ARRAY(SELECT tree_number || '.' FROM medline.descriptor_tree WHERE ui = root);
BEGIN
    RETURN ARRAY(SELECT root UNION SELECT ui FROM medline.descriptor_tree WHERE tree_number ^@ ANY (branches));
END $$;
COMMENT ON FUNCTION medline._subtree IS 'The UIs of a descriptor and of all below it in the tree.';

CREATE OR REPLACE FUNCTION medline.documents_under(ui_or_name text, major_only boolean DEFAULT false, suggested boolean DEFAULT false)
RETURNS SETOF medline.found_document
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 5000 SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    uis text[] := medline._subtree(ui_or_name);
BEGIN
    RETURN QUERY
    SELECT pmid FROM medline._heading WHERE ui = ANY (uis) AND (major OR NOT major_only)
    UNION
    SELECT pmid FROM medline._suggestion WHERE suggested AND ui = ANY (uis) AND (major OR NOT major_only);
END $$;
COMMENT ON FUNCTION medline.documents_under IS
    'The citations with a heading or any below it, once each: only as a major topic, or also by our suggestion, on request.';
