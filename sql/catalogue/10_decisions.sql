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
COMMENT ON COLUMN medline.catalogue_decision.title IS 'The title that the record had when the decision was made.';
COMMENT ON COLUMN medline.catalogue_decision.set_aside IS
    'True if the record_id now belongs to a different work, so that the decision is not applied.';
COMMENT ON COLUMN medline.catalogue_decision.decided_at IS 'When the decision was made.';
COMMENT ON COLUMN medline.catalogue_decision.added IS
    'Whether the cataloguer added the heading, rather than judging one that was offered.';

CREATE OR REPLACE FUNCTION medline._qualifier_named(written text) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    wanted text := replace(lower(btrim(written, ' /*.') COLLATE "C"), ' and ', ' & ');
BEGIN
    RETURN coalesce(
        (SELECT min(ui) FROM medline._mesh WHERE kind = 'qualifier' AND wanted IN (lower(name COLLATE "C"), lower(ui))),
        (SELECT ui FROM medline._subheading JOIN medline._mesh USING (ui) WHERE abbreviation = wanted),
        (SELECT min(ui) FROM medline.mesh_change WHERE kind = 'qualifier' AND lower(old_name COLLATE "C") = wanted));
END $$;
COMMENT ON FUNCTION medline._qualifier_named IS 'The subheading with this UI, name, abbreviation or former name, or NULL.';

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

CREATE OR REPLACE FUNCTION medline._is_incidental(r medline._record, ui text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN medline._is_article(r) AND ui = ANY (medline._check_tags());
COMMENT ON FUNCTION medline._is_incidental IS 'Whether a heading is an article''s check tag. A book gets a check tag only if that is its subject.';

CREATE OR REPLACE FUNCTION medline._reviewable(r medline._record) RETURNS SETOF medline._proposal
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT * FROM jsonb_populate_recordset(NULL::medline._proposal, r.suggestions) p
    WHERE NOT medline._is_incidental(r, ui) AND (SELECT NOT retired FROM medline._mesh m WHERE m.ui = p.ui COLLATE "C")
      AND NOT EXISTS (SELECT FROM jsonb_to_recordset(r.headings) AS own (ui text, name text, machine boolean)
                      WHERE machine IS NULL AND coalesce(own.ui, medline._descriptor_named(name)) = p.ui);
END $$;
COMMENT ON FUNCTION medline._reviewable IS 'Those of a record''s suggestions that call for a decision.';

CREATE OR REPLACE PROCEDURE medline._note_reviewed(catalogues text[], record_ids text[])
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    UPDATE medline._record r SET reviewed = NOT reviewed FROM unnest(catalogues, record_ids) wanted (catalogue, record_id)
    WHERE (r.catalogue, r.record_id) = (wanted.catalogue, wanted.record_id) AND reviewed <> (
        EXISTS (SELECT FROM medline._decisions(r)) AND (medline._has_own_mesh(headings) OR NOT EXISTS (
            SELECT ui FROM medline._reviewable(r) EXCEPT SELECT ui FROM medline._decisions(r))));
END $$;
COMMENT ON PROCEDURE medline._note_reviewed IS 'Marks those of these records whose review is finished, and unmarks the others.';

CREATE OR REPLACE PROCEDURE medline._renew_title_keys()
LANGUAGE sql
BEGIN ATOMIC
    UPDATE medline._decision SET title_key = medline._title_key(title) WHERE title IS NOT NULL AND title_key IS NOT NULL;
    UPDATE medline._record SET linked_through = NULL;
    SELECT medline._link(catalogue) FROM medline._record GROUP BY catalogue;
END;
COMMENT ON PROCEDURE medline._renew_title_keys IS 'Redoes the decisions'' hashes of titles, and the links.';
