-- Checking a library's own MeSH against the loaded edition.

-- MeSH's files do not say what became of a subheading. NLM's yearly notes on MEDLINE do.
CREATE OR REPLACE FUNCTION medline._retired_qualifiers() RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{
    "radiography": "diagnostic imaging", "radionuclide imaging": "diagnostic imaging", "ultrasonography": "diagnostic imaging",
    "secretion": "metabolism", "utilization": "statistics & numerical data", "occurrence": "epidemiology", "familial & genetic": "genetics",
    "manpower": null, "contraindications": null, "diagnostic use": null}'::jsonb;
COMMENT ON FUNCTION medline._retired_qualifiers IS 'The subheadings that NLM has retired, each with the one that replaced it, if one did.';

CREATE TYPE medline._finding AS (finding text, detail text, needs_person boolean);
COMMENT ON TYPE medline._finding IS 'Something about a heading that is out of date or wrong.';

CREATE OR REPLACE FUNCTION medline._current_descriptor(tag text, given_ui text, written text, OUT ui text, OUT problem medline._finding)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    publication_type CONSTANT int := 2;  -- among MeSH's classes
    by_ui medline._mesh := (SELECT m FROM medline._mesh m WHERE m.ui = given_ui AND kind = 'descriptor');
    by_name medline._mesh := (SELECT m FROM medline._mesh m WHERE m.ui = (SELECT medline._descriptor_named(written)));
    meant medline._mesh := CASE WHEN NOT by_ui.retired THEN by_ui WHEN NOT by_name.retired THEN by_name END;
    as_topic text;
BEGIN
    IF meant.class = publication_type AND tag IS DISTINCT FROM '655' THEN  -- NLM gave the name to the publication type, and renamed the topic
        as_topic := coalesce(medline._descriptor_named(written || ' as Topic'), medline._descriptor_named(meant.name || 's as Topic'),
                             medline._descriptor_named(meant.name || ' as Topic'));
    END IF;
    IF meant.ui IS NULL THEN
        problem := ROW(CASE WHEN by_ui.retired OR by_name.retired THEN 'retired heading' ELSE 'unknown heading' END, written, true);
    ELSIF by_name.ui <> meant.ui AND NOT by_name.retired AND by_name.class IS DISTINCT FROM publication_type
            AND NOT EXISTS (SELECT FROM medline.mesh_change c WHERE c.ui = meant.ui AND lower(old_name) = lower(written)) THEN
        problem := ROW('conflicting heading', format('%s has the identifier of %s', written, meant.name), true);
    ELSIF meant.class = publication_type AND tag = '650' AND as_topic IS NULL THEN
        problem := ROW('misplaced heading', format('%s is the publication type %s, which belongs in 655', written, meant.name), true);
    ELSIF given_ui IS NOT NULL AND by_ui.ui IS NULL AND lpad(given_ui, 10) > (SELECT max(lpad(d.ui, 10)) FROM medline.descriptor d) THEN
        problem := ROW('unknown heading', format('%s (%s) is newer than the loaded MeSH', written, given_ui), true);
    ELSE
        ui := coalesce(as_topic, meant.ui);
    END IF;
END $$;
COMMENT ON FUNCTION medline._current_descriptor IS 'The descriptor that a heading stands for today, or why a person must say.';

CREATE OR REPLACE FUNCTION medline._checked_heading(
    heading jsonb, OUT ui text, OUT name text, OUT qualifiers text[], OUT qualifier_ui text, OUT findings medline._finding[])
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    written text := heading ->> 'name';
    current record := medline._current_descriptor(heading ->> 'tag', heading ->> 'ui', written);
    descriptor medline._mesh := (SELECT m FROM medline._mesh m WHERE m.ui = current.ui);
    subheading text;
    spelled text;
    qualifier medline._mesh;
    is_retired boolean;
    is_allowed boolean;
BEGIN
    ui := descriptor.ui;
    name := written;
    qualifiers := '{}';
    findings := CASE WHEN ui IS NULL THEN ARRAY[current.problem] ELSE '{}' END;
    IF medline._tokens(written) <> medline._tokens(descriptor.name) OR heading ->> 'ui' <> ui THEN
        name := descriptor.name;
        findings := findings || ROW('renamed heading', CASE WHEN written = name THEN format('%s is now %s', heading ->> 'ui', ui)
                                                            ELSE format('%s is now %s', written, name) END, false)::medline._finding;
    END IF;
    FOR subheading IN SELECT jsonb_array_elements_text(heading -> 'qualifiers') LOOP
        spelled := replace(lower(subheading COLLATE "C"), ' and ', ' & ');
        is_retired := medline._retired_qualifiers() ? spelled;
        SELECT * INTO qualifier FROM medline._mesh m WHERE m.ui = (SELECT medline._qualifier_named(
            CASE WHEN is_retired AND (medline._qualifier_named(spelled) = ANY (descriptor.qualifiers)) IS NOT TRUE
                 THEN medline._retired_qualifiers() ->> spelled ELSE spelled END));
        is_allowed := qualifier.ui IS NOT NULL AND NOT qualifier.retired AND (qualifier.ui = ANY (descriptor.qualifiers) OR descriptor.in_mesh IS NOT TRUE);
        IF NOT is_allowed THEN
            findings := findings || ROW(CASE WHEN is_retired OR qualifier.retired THEN 'retired subheading'
                                             WHEN qualifier.ui IS NULL THEN 'unknown subheading' ELSE 'disallowed subheading' END,
                                        written || '/' || subheading, true)::medline._finding;
        ELSIF qualifier.name <> spelled THEN
            findings := findings || ROW(CASE WHEN is_retired THEN 'retired subheading' ELSE 'renamed subheading' END,
                                        format('%s/%s is now %s/%s', written, subheading, name, qualifier.name), false)::medline._finding;
        END IF;
        qualifiers := qualifiers || CASE WHEN is_allowed AND qualifier.name <> spelled THEN qualifier.name ELSE subheading END;
        qualifier_ui := coalesce(qualifier_ui, CASE WHEN is_allowed THEN qualifier.ui END);
    END LOOP;
END $$;
COMMENT ON FUNCTION medline._checked_heading IS 'A heading as it should be written today, as far as that is certain, and what was found.';
