-- Cataloguers' decisions, and which record each belongs to.

CREATE OR REPLACE FUNCTION medline._is_same_work(one text, other text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    subtitle CONSTANT text := '\s*[:;=].*';
BEGIN
    RETURN one IS NOT DISTINCT FROM other OR (
        medline._is_same_title(one, other) OR medline._is_same_title(regexp_replace(one, subtitle, ''), other)
        OR medline._is_same_title(one, regexp_replace(other, subtitle, ''))) IS TRUE;
END $$;
COMMENT ON FUNCTION medline._is_same_work IS 'Whether one title is the other, but for a typo or a subtitle that only one of them has.';

CREATE OR REPLACE FUNCTION medline._work_title(r medline._record) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce((r).title, left((r).abstract, 200), 'PMID ' || (r).given_pmid::text, (r).doi, (r).pmcid);
COMMENT ON FUNCTION medline._work_title IS 'A record''s title, or what tells it from others if it has none.';

CREATE OR REPLACE FUNCTION medline._holds_for(d medline._decision, r medline._record) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (d).record_id = (r).record_id AND (
    (d).catalogue = (r).catalogue AND CASE WHEN (d).title IS NULL AND (d).title_key IS NULL THEN (r).title IS NULL
                                           ELSE medline._is_same_work((d).title, medline._work_title(r)) END
    OR ((d).title_key = medline._title_key((r).title)) IS TRUE);
COMMENT ON FUNCTION medline._holds_for IS 'Whether a decision was made on this work, under this id; in another catalogue, with this very title.';

CREATE OR REPLACE FUNCTION medline._decisions(r medline._record) RETURNS SETOF medline._decision
LANGUAGE sql STABLE PARALLEL SAFE ROWS 2
BEGIN ATOMIC
    SELECT DISTINCT ON (ui) * FROM medline._decision d WHERE medline._holds_for(d, r) ORDER BY ui, decided_at DESC;
END;
COMMENT ON FUNCTION medline._decisions IS 'The decisions that hold for a record.';

CREATE OR REPLACE FUNCTION medline._qualifier_names(uis text[]) RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(SELECT (SELECT name FROM medline._mesh WHERE ui = wanted COLLATE "C") FROM unnest(uis) wanted);
COMMENT ON FUNCTION medline._qualifier_names IS 'The names of these subheadings.';

CREATE OR REPLACE VIEW medline.catalogue_decision AS
SELECT catalogue, record_id, ui, accepted, decided_at, medline._qualifier_names(qualifiers) AS qualifiers, major, added, title,
       EXISTS (SELECT FROM medline._record r
               WHERE (r.catalogue, r.record_id) = (d.catalogue, d.record_id) AND NOT medline._holds_for(d, r)) AS set_aside
FROM medline._decision d;
COMMENT ON VIEW medline.catalogue_decision IS 'Cataloguers'' decisions. They outlive retraining, re-import and new editions of MeSH.';
COMMENT ON COLUMN medline.catalogue_decision.qualifiers IS 'The subheadings that were accepted with it.';
COMMENT ON COLUMN medline.catalogue_decision.title IS 'The title that the record had then.';
COMMENT ON COLUMN medline.catalogue_decision.set_aside IS 'Whether its id now belongs to another work, for which it does not hold.';

CREATE OR REPLACE FUNCTION medline._qualifier_named(written text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    wanted text := replace(lower(btrim(written, ' /*.') COLLATE "C"), ' and ', ' & ');
BEGIN
    RETURN coalesce(
        (SELECT min(ui) FROM medline._mesh WHERE kind = 'qualifier' AND wanted IN (lower(name COLLATE "C"), lower(ui))),
        (SELECT min(ui) FROM medline.mesh_change WHERE kind = 'qualifier' AND lower(old_name COLLATE "C") = wanted));
END $$;
COMMENT ON FUNCTION medline._qualifier_named IS 'The subheading with this UI, name or former name, or NULL.';

CREATE OR REPLACE FUNCTION medline._allowed_qualifiers(descriptor text, written text[]) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    heading medline._mesh := (SELECT m FROM medline._mesh m WHERE ui = descriptor);
    one text;
    found_ui text;
    uis text[] := '{}';
BEGIN
    FOREACH one IN ARRAY coalesce(written, '{}') LOOP
        found_ui := medline._qualifier_named(one);
        IF found_ui IS NULL THEN
            RAISE 'MeSH has no subheading "%"', one USING ERRCODE = 'invalid_parameter_value';
        ELSIF heading.in_mesh AND found_ui <> ALL (heading.qualifiers) THEN
            RAISE '% cannot take the subheading "%"', heading.name, one USING ERRCODE = 'invalid_parameter_value';
        END IF;
        uis := array_remove(uis, found_ui) || found_ui;
    END LOOP;
    RETURN uis;
END $$;
COMMENT ON FUNCTION medline._allowed_qualifiers IS 'The UIs of these subheadings, or an error if the descriptor cannot take one.';

CREATE OR REPLACE FUNCTION medline._record_to_decide(wanted_catalogue text, wanted_id text) RETURNS medline._record
LANGUAGE plpgsql AS $$
DECLARE
    r medline._record;
BEGIN
    PERFORM medline._require('index of titles');
    SELECT * INTO r FROM medline._record WHERE (catalogue, record_id) = (wanted_catalogue, wanted_id);
    IF NOT FOUND THEN
        RAISE 'the catalogue "%" has no record "%"', wanted_catalogue, wanted_id USING ERRCODE = 'no_data_found';
    END IF;
    RETURN r;
END $$;
COMMENT ON FUNCTION medline._record_to_decide IS 'A record, or an error.';

CREATE OR REPLACE PROCEDURE medline.decide(
    catalogue text, record_id text, ui text, accepted boolean, qualifiers text[], major boolean, added boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
    r medline._record := medline._record_to_decide(catalogue, record_id);
    descriptor text := medline._descriptor_ui(ui);
    earlier boolean[];
BEGIN
    WITH replaced AS (DELETE FROM medline._decision d WHERE medline._holds_for(d, r) AND d.ui = descriptor RETURNING d.added)
    SELECT array_agg(replaced.added) INTO earlier FROM replaced;
    INSERT INTO medline._decision (catalogue, record_id, ui, accepted, qualifiers, major, added, title, title_key, decided_at)
    SELECT r.catalogue, r.record_id, descriptor, accepted, medline._allowed_qualifiers(descriptor, CASE WHEN accepted THEN qualifiers END),
           CASE WHEN accepted THEN major END, (added OR true = ANY (earlier)) IS TRUE, medline._work_title(r), medline._title_key(r.title),
           clock_timestamp()
    WHERE accepted IS NOT NULL;
END $$;
COMMENT ON PROCEDURE medline.decide(text, text, text, boolean, text[], boolean, boolean) IS
    'Accepts a heading for a record with these subheadings, or rejects it; NULL takes a decision back. An added one is the cataloguer''s own.';

CREATE OR REPLACE PROCEDURE medline.decide(catalogue text, record_id text, ui text, accepted boolean)
LANGUAGE plpgsql AS $$
BEGIN
    CALL medline.decide(catalogue, record_id, ui, accepted, '{}', NULL);
END $$;
COMMENT ON PROCEDURE medline.decide(text, text, text, boolean) IS 'The same for a descriptor alone, with no subheading and no major flag.';

CREATE OR REPLACE PROCEDURE medline._renew_title_keys()
LANGUAGE sql
BEGIN ATOMIC
    UPDATE medline._decision SET title_key = medline._title_key(title) WHERE title IS NOT NULL AND title_key IS NOT NULL;
    UPDATE medline._record SET linked_through = NULL;
    SELECT medline._link(catalogue) FROM medline._record GROUP BY catalogue;
END;
COMMENT ON PROCEDURE medline._renew_title_keys IS 'Redoes the decisions'' hashes of titles, and the links.';
