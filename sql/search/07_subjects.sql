-- Clauses for what MeSH names: headings, subheadings, publication types, substances and their actions.

CREATE OR REPLACE FUNCTION medline._did_you_mean(written text, names text[]) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT name FROM unnest(names) name,
               LATERAL (SELECT count(*) FILTER (WHERE run = ANY (medline._trigrams(written))) * 2.0
                               / nullif(count(*) + cardinality(medline._trigrams(written)), 0)
                        FROM unnest(medline._trigrams(name)) run) dice (likeness)
        WHERE likeness >= 0.3 ORDER BY likeness DESC, name LIMIT 1);
COMMENT ON FUNCTION medline._did_you_mean IS 'The one of a few names that is spelled most like a word, if any is close.';

CREATE OR REPLACE FUNCTION medline._is_publication_type(record medline._mesh) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (record.kind = 'descriptor' AND (record.class = 2 OR record.tree_numbers[1] ^@ 'V')) IS TRUE;
COMMENT ON FUNCTION medline._is_publication_type IS 'Whether a descriptor is a publication type, and so is never a heading.';

CREATE OR REPLACE FUNCTION medline._subheadings_named(written text, explodes boolean) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    wanted text := replace(array_to_string(medline._search_words(written), ' '), ' and ', ' ');
    root text := coalesce(
        (SELECT ui FROM medline._subheading WHERE wanted IN (abbreviation, lower(ui), replace(name, ' & ', ' '))),
        (SELECT min(ui) FROM medline._mesh, unnest(name || entry_terms) term
         WHERE kind = 'qualifier' AND replace(array_to_string(medline._search_words(term), ' '), ' and ', ' ') = wanted));
BEGIN
    RETURN CASE
        WHEN root IS NULL THEN NULL
        WHEN NOT explodes THEN ARRAY[root]
        WHEN EXISTS (SELECT FROM medline._mesh WHERE ui = root AND tree_numbers <> '{}') THEN medline._exploded(root)
        ELSE root || ARRAY(SELECT below.ui FROM medline._subheading s JOIN medline._subheading below ON below.abbreviation = ANY (s.narrower)
                           WHERE s.ui = root) END;
END $$;
COMMENT ON FUNCTION medline._subheadings_named IS 'The UI of a subheading, by name or abbreviation, and then of those below it; else NULL.';

CREATE OR REPLACE FUNCTION medline._required_subheadings(written text, explodes boolean, place text, OUT uis text[], OUT name text)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    uis := medline._subheadings_named(written, explodes);
    IF uis IS NULL THEN
        PERFORM medline._refuse(format('no subheading is called "%s"', written), place,
            'did you mean "' || medline._did_you_mean(written, ARRAY(SELECT s.name FROM medline._subheading s)) || '"?');
    END IF;
    name := coalesce((SELECT m.name FROM medline._mesh m WHERE ui = uis[1]), (SELECT s.name FROM medline._subheading s WHERE ui = uis[1]));
END $$;
COMMENT ON FUNCTION medline._required_subheadings IS 'Those UIs and the subheading''s name, or an error.';

CREATE OR REPLACE FUNCTION medline._descriptor_clause(
    record medline._mesh, subheading text, major boolean, explodes boolean, suggested boolean, place text) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    qualifiers text[];
    qualifier_name text;
    clause jsonb;
BEGIN
    IF subheading IS NOT NULL THEN
        SELECT * INTO qualifiers, qualifier_name FROM medline._required_subheadings(subheading, explodes, place);
    END IF;
    clause := medline._shown_as(
        medline._heading_clause(CASE WHEN explodes THEN medline._exploded(record.ui) ELSE ARRAY[record.ui] END, qualifiers, major, suggested),
        concat_ws('/', record.name, qualifier_name), CASE WHEN major THEN 'majr' ELSE 'mh' END || CASE WHEN explodes THEN '' ELSE ':noexp' END);
    clause := medline._noted(clause, CASE WHEN explodes AND (record.retired OR NOT record.in_mesh) THEN
        format('The loaded MeSH lacks "%s", so no headings below it were searched.', record.name) END);
    clause := medline._noted(clause, CASE WHEN suggested AND subheading IS NOT NULL THEN
        format('Stored suggestions have no subheadings, so none counts for %s.', clause ->> 'shown') END);
    RETURN clause || jsonb_build_object('ranked', ARRAY[[array_to_string(medline._search_words(record.name), ' ')]]);
END $$;
COMMENT ON FUNCTION medline._descriptor_clause IS 'A descriptor as a heading, with a subheading if one is given.';

CREATE OR REPLACE FUNCTION medline._mesh_clause(written text, major boolean, explodes boolean, suggested boolean, place text) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    heading text := written;
    subheading text;
    record medline._mesh;
    uis text[];
    note text;
BEGIN
    IF written LIKE '%*%' THEN  -- as in PubMed, the names that match are not exploded
        uis := ARRAY(SELECT ui FROM medline.descriptor
                     WHERE lower(name) LIKE replace(regexp_replace(lower(written), '[\\%_]', '\\\&', 'g'), '*', '%'));
        IF uis = '{}' THEN
            PERFORM medline._refuse(format('no MeSH heading has a name like "%s"', written), place);
        END IF;
        RETURN medline._shown_as(medline._heading_clause(uis, NULL, major, suggested), written, CASE WHEN major THEN 'majr' ELSE 'mh' END);
    END IF;
    IF written LIKE '%_/_%' AND medline._descriptor_meant(written) IS NULL THEN
        subheading := btrim(split_part(written, '/', -1));
        heading := btrim(substring(written FROM '^(.*)/'));
    END IF;
    SELECT * INTO record FROM medline._mesh
    WHERE ui = (SELECT medline._descriptor_meant(heading));
    note := medline._local_name_note(heading);
    IF record.ui IS NULL THEN  -- PubMed takes Placebo for Placebos
        SELECT * INTO record FROM medline._mesh WHERE ui = (
            SELECT min(medline._descriptor_named(regexp_replace(heading, '\w+$', '') || form))
            FROM unnest(medline._inflections(lower(substring(heading FROM '\w+$')))) form);
        note := format('"%s" was taken for the heading "%s".', heading, record.name);
    END IF;
    IF record.ui IS NULL THEN
        PERFORM medline._refuse(format('no MeSH heading is called "%s"', heading), place, CASE
            WHEN medline._mesh_named(heading, 'concept') IS NOT NULL THEN 'it is a supplementary concept, so tag it [nm]'
            WHEN NOT EXISTS (SELECT FROM medline.descriptor WHERE in_mesh) THEN 'MeSH is not loaded'
            ELSE 'did you mean "' || coalesce(
                (SELECT name FROM medline.descriptor WHERE lower(name) ^@ (lower(heading) || ' ')
                 ORDER BY cardinality(medline._exploded(ui)) DESC, name LIMIT 1),
                (SELECT name FROM medline.find_descriptors(heading, 1))) || '"?' END);
    ELSIF medline._is_publication_type(record) THEN
        PERFORM medline._refuse(format('"%s" is a publication type, and no heading', record.name), place, 'tag it [pt]');
    END IF;
    RETURN medline._noted(medline._descriptor_clause(record, subheading, major, explodes, suggested, place), note);
END $$;
COMMENT ON FUNCTION medline._mesh_clause IS 'A term tagged [mh] or [majr].';

CREATE OR REPLACE FUNCTION medline._type_clause(written text, explodes boolean, suggested boolean, place text) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    record medline._mesh;
    names text[] := ARRAY[written];
    clause jsonb;
BEGIN
    SELECT * INTO record FROM medline._mesh m WHERE ui = (SELECT medline._descriptor_named(written)) AND medline._is_publication_type(m);
    IF record.ui IS NOT NULL THEN  -- a citation keeps the name that a type had when it was last revised
        names := ARRAY(
            SELECT unnest(name || entry_terms || ARRAY(SELECT old_name FROM medline._mesh_change WHERE ui = m.ui AND old_name <> ''))
            FROM medline._mesh m WHERE ui IN (SELECT unnest(CASE WHEN explodes THEN medline._exploded(record.ui) ELSE ARRAY[record.ui] END)));
    END IF;
    clause := medline._text_clause('{pt}', medline._search_values(VARIADIC names));
    IF record.ui IS NULL THEN
        names := ARRAY(SELECT DISTINCT name FROM medline._publication_type WHERE medline._search_values(name) = medline._search_values(written));
        IF names = '{}' AND NOT medline._occurs(clause) THEN
            PERFORM medline._refuse(format('no publication type is called "%s"', written), place, coalesce(
                'did you mean "' || medline._did_you_mean(
                    written, ARRAY(SELECT name FROM medline._mesh WHERE ui IN (SELECT unnest(medline._below('{V}'))))) || '"?',
                CASE WHEN medline._below('{V}') = '{}' THEN 'MeSH''s list of them is not loaded, and no stored citation has it' END));
        END IF;
        clause := medline._noted(clause, CASE WHEN explodes THEN
            format('The loaded MeSH lacks "%s", so no publication types below it were searched.', written) END);
    END IF;
    IF suggested THEN
        clause := medline._any_of(
            clause, jsonb_build_object('kind', 'suggested type', 'values', names, 'terms', ARRAY['''SB:unindexed'''], 'exact', false));
    END IF;
    RETURN medline._shown_as(clause, coalesce(record.name, written), CASE WHEN explodes THEN 'pt' ELSE 'pt:noexp' END);
END $$;
COMMENT ON FUNCTION medline._type_clause IS 'A term tagged [pt].';

CREATE OR REPLACE FUNCTION medline._substances_clause(uis text[], suggested boolean) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    names text[];  -- MEDLINE text gives no UIs, and a concept that became a descriptor has a new one
    descriptors text[];
BEGIN
    SELECT array_agg(name), array_agg(ui) FILTER (WHERE kind = 'descriptor') INTO names, descriptors FROM medline._mesh WHERE ui = ANY (uis);
    RETURN medline._any_of(
        medline._text_clause('{nm}', medline._search_values(VARIADIC uis || names)),
        CASE WHEN descriptors IS NOT NULL THEN medline._heading_clause(descriptors, NULL, false, suggested) END);
END $$;
COMMENT ON FUNCTION medline._substances_clause IS 'Any of some concepts or descriptors, as a substance or as a heading.';

CREATE OR REPLACE FUNCTION medline._substance_clause(written text, suggested boolean, place text) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    found_ui text := coalesce(medline._mesh_named(written, 'concept'), medline._descriptor_named(written), medline._concept_named(written));
    as_written jsonb := medline._text_clause('{nm}', medline._search_values(written));
BEGIN
    IF found_ui IS NOT NULL THEN
        RETURN medline._shown_as(medline._any_of(medline._substances_clause(ARRAY[found_ui], suggested), as_written),
                                 (SELECT name FROM medline._mesh WHERE ui = found_ui), 'nm');
    ELSIF NOT medline._occurs(as_written) THEN
        PERFORM medline._refuse(format('no supplementary concept or substance is called "%s"', written), place,
            CASE WHEN NOT EXISTS (SELECT FROM medline.concept) THEN 'MeSH''s supplementary concepts are not loaded'
                 ELSE 'tag it [tiab] to search for the word' END);
    END IF;
    RETURN medline._shown_as(as_written, written, 'nm');
END $$;
COMMENT ON FUNCTION medline._substance_clause IS 'A term tagged [nm].';

CREATE OR REPLACE FUNCTION medline._action_clause(written text, explodes boolean, suggested boolean, place text) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    action text := medline._descriptor_named(written);
    wanted text[] := CASE WHEN explodes THEN medline._exploded(action) ELSE ARRAY[action] END;
    substances text[];
BEGIN
    IF action IS NULL THEN
        PERFORM medline._refuse(format('no pharmacological action is called "%s"', written), place,
            (SELECT format('did you mean "%s"?', name) FROM medline.find_descriptors(written, 1)));
    ELSIF EXISTS (SELECT FROM medline._mesh WHERE actions IS NULL AND in_mesh AND NOT retired AND kind <> 'qualifier') THEN
        PERFORM medline._refuse('MeSH was loaded without its pharmacological actions', place, 'run `indexer sync`, or load its files again');
    END IF;
    substances := ARRAY(SELECT ui FROM medline._mesh WHERE actions <> '{}' AND actions && wanted AND NOT retired);
    IF substances = '{}' THEN
        PERFORM medline._refuse(format('the loaded MeSH gives no substance the action "%s"', written), place, 'tag it [mh] for the heading');
    END IF;
    RETURN medline._shown_as(medline._substances_clause(substances, suggested), (SELECT name FROM medline._mesh WHERE ui = action), 'pa');
END $$;
COMMENT ON FUNCTION medline._action_clause IS 'A term tagged [pa].';

CREATE OR REPLACE FUNCTION medline._subject_clause(subject text, suggested boolean) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    record medline._mesh := (SELECT m FROM medline._mesh m WHERE ui = subject);
BEGIN
    RETURN CASE
        WHEN record.kind = 'concept' THEN medline._shown_as(medline._substances_clause(ARRAY[subject], suggested), record.name, 'nm')
        WHEN medline._is_publication_type(record) THEN medline._type_clause(record.name, true, suggested, NULL)
        ELSE medline._descriptor_clause(record, NULL, false, true, suggested, NULL) END;
END $$;
COMMENT ON FUNCTION medline._subject_clause IS 'A MeSH record, in the field where citations have records of its kind.';
