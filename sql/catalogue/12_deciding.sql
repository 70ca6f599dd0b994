-- Making a decision.

CREATE OR REPLACE FUNCTION medline._stored_record(wanted_catalogue text, wanted_id text) RETURNS medline._record
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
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
COMMENT ON FUNCTION medline._stored_record IS 'A record, or an error.';

CREATE OR REPLACE PROCEDURE medline.decide(
    catalogue text, record_id text, ui text, accepted boolean, qualifiers text[], major boolean, added boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
    r medline._record := medline._stored_record(catalogue, record_id);
    descriptor text := medline._descriptor_ui(ui);
    earlier boolean[];
BEGIN
    IF r.suggestions IS NULL THEN  -- only they can tell when its review is finished
        CALL medline._store_suggestions(ARRAY[catalogue], ARRAY[record_id]);
    END IF;
    WITH replaced AS (DELETE FROM medline._decision d WHERE medline._holds_for(d, r) AND d.ui = descriptor RETURNING d.added)
    SELECT array_agg(replaced.added) INTO earlier FROM replaced;
    INSERT INTO medline._decision (catalogue, record_id, ui, accepted, qualifiers, major, added, title, title_key, decided_at)
    SELECT r.catalogue, r.record_id, descriptor, accepted, medline._allowed_qualifiers(descriptor, CASE WHEN accepted THEN qualifiers END),
           CASE WHEN accepted THEN major END, (added OR true = ANY (earlier)) IS TRUE, medline._work_title(r), medline._title_key(r.title),
           clock_timestamp()
    WHERE accepted IS NOT NULL;
    CALL medline._note_reviewed(ARRAY[catalogue], ARRAY[record_id]);
END $$;
COMMENT ON PROCEDURE medline.decide(text, text, text, boolean, text[], boolean, boolean) IS
    'Accepts a heading for a catalogue record with these subheadings and this major flag, or rejects it. Set added for a heading that the cataloguer chose, and that was not offered.';

CREATE OR REPLACE PROCEDURE medline.decide(catalogue text, record_id text, ui text, accepted boolean)
LANGUAGE plpgsql AS $$
BEGIN
    CALL medline.decide(catalogue, record_id, ui, accepted, '{}', NULL);
END $$;
COMMENT ON PROCEDURE medline.decide(text, text, text, boolean) IS
    'Accepts or rejects a descriptor for a catalogue record, with no subheading and no major flag. If accepted is NULL, the decision is taken back.';

CREATE OR REPLACE PROCEDURE medline._require_unchanged(wanted text, wanted_id text, heading text, seen timestamptz)
LANGUAGE plpgsql AS $$
DECLARE
    latest medline._decision;
BEGIN
    PERFORM FROM medline._record WHERE (catalogue, record_id) = (wanted, wanted_id) FOR UPDATE;
    SELECT * INTO latest FROM medline._decisions(medline._stored_record(wanted, wanted_id)) WHERE ui = (SELECT medline._descriptor_ui(heading));
    IF latest.decided_at IS DISTINCT FROM seen THEN
        RAISE 'someone else has just %', CASE WHEN latest.accepted THEN 'accepted it' WHEN NOT latest.accepted THEN 'rejected it'
                                              ELSE 'taken the decision back' END USING ERRCODE = 'triggered_data_change_violation';
    END IF;
END $$;
COMMENT ON PROCEDURE medline._require_unchanged IS
    'An error unless the decision on a heading is the one that a reviewer saw. Other reviewers then wait for this transaction.';
