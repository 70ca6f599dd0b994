-- Decisions on phrases. An accepted one is a local name for a descriptor, and is kept apart from MeSH's own names.

CREATE OR REPLACE VIEW medline.local_name AS
SELECT phrase, ui, name, set_aside, decided_by, decided_at FROM medline._phrase_decision JOIN medline._mesh USING (ui);
COMMENT ON VIEW medline.local_name IS 'The phrases that were accepted here as other names for descriptors. They are not NLM''s.';
COMMENT ON COLUMN medline.local_name.ui IS 'Unique identifier of the descriptor that it names.';
COMMENT ON COLUMN medline.local_name.name IS 'That descriptor''s name in MeSH.';

CREATE OR REPLACE VIEW medline.rejected_phrase AS
SELECT phrase, decided_by, decided_at FROM medline._phrase_decision WHERE ui IS NULL;
COMMENT ON VIEW medline.rejected_phrase IS 'The phrases that were rejected here, and so are no longer listed as new.';

CREATE OR REPLACE PROCEDURE medline._apply_local_names(phrases text[], uis text[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    beginnings text[] := ARRAY(SELECT rtrim(array_to_string(medline._query_words(phrase, NULL), ' '), 's') FROM unnest(phrases) phrase);
    forms text[] := ARRAY(SELECT beginning || ending FROM unnest(beginnings) beginning, unnest('{"",s}'::text[]) ending);
BEGIN
    CALL medline._forget_names(uis);
    CALL medline._index_names(uis);
    UPDATE medline._record SET suggested_by = NULL
    WHERE suggested_by IS NOT NULL AND concat_ws(' ', title, abstract, other_titles, series, subjects) ~* ANY (ARRAY(
        SELECT replace(beginning, ' ', '\W+') FROM unnest(beginnings) beginning));
    IF EXISTS (SELECT FROM medline._current_model) THEN
        INSERT INTO medline._stale SELECT pmid FROM unnest(medline._hits(medline._words_clause(forms, 'tiab'))) hit (pmid)
        WHERE NOT EXISTS (SELECT FROM medline._heading WHERE pmid = hit.pmid) ON CONFLICT DO NOTHING;
    END IF;
END $$;
COMMENT ON PROCEDURE medline._apply_local_names IS
    'Indexes the names of these descriptors anew, and has `update` renew the stored suggestions for texts with these phrases.';

CREATE OR REPLACE FUNCTION medline._claimed_by_mesh(phrase text, descriptor text) RETURNS text
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    wanted_key bigint := medline._key(array_to_string(medline._words(phrase), ' '));
BEGIN
    RETURN (
        SELECT name FROM (SELECT ui, name, unnest(name || entry_terms) AS term FROM medline._name JOIN medline._mesh m USING (ui)
                          WHERE key = wanted_key AND m.kind = 'descriptor' AND NOT retired OFFSET 0) alike
        WHERE medline._us_text(term) = medline._us_text(phrase)
           OR ui <> descriptor AND (medline._is_form_of(term, phrase) OR medline._is_form_of(regexp_replace(term, '^(.*), (.*)$', '\2 \1'), phrase))
        ORDER BY ui LIMIT 1);
END $$;
COMMENT ON FUNCTION medline._claimed_by_mesh IS
    'The name of a descriptor that MeSH calls by this very phrase, or of another than this one that it calls by any form of it.';

CREATE OR REPLACE FUNCTION medline._nameable(phrase text, descriptor text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    named medline.descriptor := (SELECT d FROM medline.descriptor d WHERE ui = (SELECT medline._descriptor_ui(descriptor)));
    words text[] COLLATE "C" := medline._words(phrase);
    in_mesh text := medline._claimed_by_mesh(phrase, named.ui);
BEGIN
    IF named.retired THEN
        RAISE 'MeSH has retired the descriptor "%"', named.name USING ERRCODE = 'invalid_parameter_value';
    ELSIF in_mesh IS NOT NULL THEN
        RAISE '"%" is already MeSH''s own name or entry term for "%"', phrase, in_mesh USING ERRCODE = 'invalid_parameter_value';
    ELSIF phrase ~* '^[CDQ][0-9]{6,9}$' THEN
        RAISE '"%" is written as MeSH''s UIs are, and cannot be a name', phrase USING ERRCODE = 'invalid_parameter_value';
    ELSIF phrase ~ '\+|\w-($| )' THEN
        RAISE 'signs are ignored in names, so "%" would also match its opposite; write positive or negative', phrase
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF length(phrase) NOT BETWEEN 2 AND 80 OR cardinality(words) > 8 THEN
        RAISE 'a local name has 2 to 80 characters and at most 8 words, unlike "%"', left(phrase, 100) USING ERRCODE = 'invalid_parameter_value';
    ELSIF NOT 'a' <= ANY (words) THEN
        RAISE '"%" has only numbers and stop words, and would be found everywhere', phrase USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN named.ui;
END $$;
COMMENT ON FUNCTION medline._nameable IS 'The UI of a descriptor, or an error if the phrase cannot be a local name for it.';

CREATE OR REPLACE FUNCTION medline._decide_phrase(written text, descriptor text, accepted boolean, OUT changed text[], OUT remark text)
LANGUAGE plpgsql AS $$
DECLARE
    longest CONSTANT int := 600;  -- characters, as for a candidate
    tidy text := btrim(regexp_replace(written, '\s+', ' ', 'g'));
    named text;
    spelled text COLLATE "C";
    earlier medline._phrase_decision[];
BEGIN
    LOCK TABLE medline._phrase_decision IN SHARE ROW EXCLUSIVE MODE;  -- a load of MeSH locks it too, since both index names
    spelled := medline._us_text(left(tidy, longest));
    IF coalesce(tidy, '') = '' THEN
        RAISE 'the phrase is empty' USING ERRCODE = 'invalid_parameter_value';
    ELSIF btrim(spelled) = '' OR length(tidy) > longest THEN
        RAISE 'a phrase needs Latin or Greek letters or digits, and has at most % characters', longest USING ERRCODE = 'invalid_parameter_value';
    ELSIF accepted AND descriptor IS NULL THEN
        RAISE 'to accept "%", say which descriptor it names', tidy USING ERRCODE = 'invalid_parameter_value';
    END IF;
    named := CASE WHEN accepted THEN medline._nameable(tidy, descriptor) END;
    -- There is one decision for all forms of a term. They start alike, which spares comparing the others.
    WITH replaced AS (
        DELETE FROM medline._phrase_decision d
        WHERE CASE WHEN spelling ^@ btrim(left(spelled, 2)) THEN medline._is_form_of(phrase, tidy) END RETURNING d)
    SELECT ARRAY(SELECT d FROM replaced) INTO earlier;
    IF accepted IS NOT NULL THEN
        INSERT INTO medline._phrase_decision VALUES (spelled, tidy, named, NULL, session_user, now());
    END IF;
    remark := coalesce(
        (SELECT format('"%s" is no longer a local name for %s', phrase, name) FROM unnest(earlier) JOIN medline._mesh USING (ui)
         WHERE accepted IS NOT NULL AND ui IS DISTINCT FROM named LIMIT 1),
        CASE WHEN accepted IS NULL AND earlier = '{}' THEN format('there is no decision on "%s" to take back', tidy) END);
    changed := CASE WHEN EXISTS (SELECT FROM unnest(earlier) WHERE (ui, phrase) = (named, tidy) AND set_aside IS NULL) THEN '{}'
                    ELSE array_remove(ARRAY(SELECT ui COLLATE "default" FROM unnest(earlier)) || named, NULL) END;
END $$;
COMMENT ON FUNCTION medline._decide_phrase IS
    'Stores a decision. Returns the descriptors for which _apply_local_names is due, and a remark if the user may not expect what it did.';

CREATE OR REPLACE PROCEDURE medline.decide_phrase(phrase text, descriptor text, accepted boolean)
LANGUAGE plpgsql AS $$
DECLARE
    decided record := medline._decide_phrase(phrase, descriptor, accepted);
BEGIN
    IF decided.remark IS NOT NULL THEN
        RAISE WARNING '%', decided.remark;
    END IF;
    IF decided.changed <> '{}' THEN
        CALL medline._apply_local_names(ARRAY[phrase], decided.changed);
    END IF;
END $$;
COMMENT ON PROCEDURE medline.decide_phrase IS
    'Accepts a phrase as a local name for a descriptor (true), rejects it (false), or takes the decision back (NULL).';

CREATE OR REPLACE FUNCTION medline._renew_local_names() RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    name record;
    changed text[] := '{}';
BEGIN
    FOR name IN
        SELECT spelling, phrase, d.ui AS old_ui, d.set_aside AS old_reason, m.name AS old_name, heir.ui, heir.name AS new_name,
               CASE WHEN claimant IS NOT NULL THEN format('MeSH now has it, as a name for "%s"', claimant)
                    WHEN heir.retired THEN format('MeSH has retired "%s"', m.name) END AS reason
        FROM medline._phrase_decision d JOIN medline._mesh m USING (ui)
        -- When NLM merges two descriptors, the name of the one that goes becomes an entry term of the other.
        JOIN medline._mesh heir ON heir.ui = coalesce(CASE WHEN m.retired THEN medline._mesh_named(m.name, 'descriptor') END, m.ui)
        CROSS JOIN medline._claimed_by_mesh(phrase, heir.ui) claimant
    LOOP
        CONTINUE WHEN (name.ui, name.reason) IS NOT DISTINCT FROM (name.old_ui, name.old_reason);
        UPDATE medline._phrase_decision SET (ui, set_aside) = (name.ui, name.reason) WHERE spelling = name.spelling;
        changed := changed || ARRAY[name.old_ui, name.ui];
        RETURN NEXT format('The local name "%s" %s', name.phrase,
                           coalesce('is set aside: ' || name.reason, format('now stands for "%s"', name.new_name)));
    END LOOP;
    IF changed <> '{}' THEN
        CALL medline._forget_names(changed);
        CALL medline._index_names(changed);
    END IF;
END $$;
COMMENT ON FUNCTION medline._renew_local_names IS 'Brings the local names in line with the loaded MeSH. Returns a sentence on each change.';
