-- How current the database is.

CREATE OR REPLACE FUNCTION medline._count_queue() RETURNS trigger
LANGUAGE plpgsql AS $$
DECLARE
    difference bigint;
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        SELECT -sum(amount) INTO difference FROM medline._tally WHERE item = TG_TABLE_NAME;
    ELSE
        SELECT CASE TG_OP WHEN 'INSERT' THEN count(*) ELSE -count(*) END INTO difference FROM changed;
    END IF;
    CALL medline._count(TG_TABLE_NAME, difference);
    RETURN NULL;
END $$;
COMMENT ON FUNCTION medline._count_queue IS 'Keeps the length of a queue in _tally, whoever writes to it.';

DO $$
DECLARE
    queue text;
BEGIN
    FOREACH queue IN ARRAY ARRAY['_stale', '_recount'] LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER _count_added AFTER INSERT ON medline.%1$I REFERENCING NEW TABLE AS changed
                 EXECUTE FUNCTION medline._count_queue();
             CREATE OR REPLACE TRIGGER _count_removed AFTER DELETE ON medline.%1$I REFERENCING OLD TABLE AS changed
                 EXECUTE FUNCTION medline._count_queue();
             CREATE OR REPLACE TRIGGER _count_emptied AFTER TRUNCATE ON medline.%1$I EXECUTE FUNCTION medline._count_queue();
             -- A migration may have written to the queue while it had no triggers.
             DELETE FROM medline._tally WHERE item = %1$L;
             INSERT INTO medline._tally (item, amount) SELECT %1$L, count(*) FROM medline.%1$I', queue);
    END LOOP;
END $$;

CREATE OR REPLACE VIEW medline._total AS
SELECT item, sum(amount)::bigint AS total FROM medline._tally GROUP BY item;
COMMENT ON VIEW medline._total IS 'The counts in _tally.';
COMMENT ON COLUMN medline._total.total IS 'The count.';

CREATE OR REPLACE VIEW medline.status AS
SELECT coalesce((SELECT total FROM medline._total WHERE item = 'documents'), 0) AS documents,
       coalesce((SELECT total FROM medline._total WHERE item = 'indexed_documents'), 0) AS indexed_documents,
       coalesce((SELECT total FROM medline._total WHERE item = 'unresolved_headings'), 0) AS unresolved_headings,
       (SELECT count(digest) FROM medline._file) AS files,
       (SELECT name FROM medline._file WHERE sequence IS NOT NULL ORDER BY sequence DESC LIMIT 1) AS last_nlm_file,
       (SELECT current_date - max(as_of) FROM medline._file WHERE sequence IS NOT NULL) AS lag_days,
       (SELECT max(edition) FROM medline.descriptor) AS mesh_edition,
       (SELECT id FROM medline.model) AS model,
       (SELECT current_date - trained_at::date FROM medline.model) AS model_age_days,
       coalesce((SELECT total FROM medline._total, medline.model WHERE item = '_stale'), 0) AS pending_vectors,
       (SELECT current_date - built_at::date FROM medline.phrase_build) AS phrases_age_days,
       (SELECT changes::real / greatest(documents, 1) FROM medline.phrase_build) AS phrases_changed_share,
       coalesce((SELECT total FROM medline._total WHERE item = '_recount'), 0) AS pending_phrase_counts,
       ARRAY(SELECT part FROM medline._stale_part ORDER BY 1) AS awaiting_upgrade;
COMMENT ON VIEW medline.status IS 'One row: what is stored, how far it lags, and what `update` has yet to do.';
COMMENT ON COLUMN medline.status.documents IS 'Stored citations.';
COMMENT ON COLUMN medline.status.indexed_documents IS 'Stored citations that have headings from NLM.';
COMMENT ON COLUMN medline.status.unresolved_headings IS 'Headings whose names the loaded MeSH lacks.';
COMMENT ON COLUMN medline.status.files IS 'Files loaded.';
COMMENT ON COLUMN medline.status.last_nlm_file IS 'The latest of NLM''s numbered files.';
COMMENT ON COLUMN medline.status.lag_days IS 'Days since the latest revision of any citation in NLM''s numbered files.';
COMMENT ON COLUMN medline.status.mesh_edition IS 'Year of the loaded MeSH.';
COMMENT ON COLUMN medline.status.model IS 'Number of the current model.';
COMMENT ON COLUMN medline.status.model_age_days IS 'Days since the model was trained or imported.';
COMMENT ON COLUMN medline.status.pending_vectors IS 'Citations whose vectors and suggestions await `update`.';
COMMENT ON COLUMN medline.status.phrases_age_days IS 'Days since the phrase scores were built.';
COMMENT ON COLUMN medline.status.phrases_changed_share IS
    'Share of the citations whose text has changed since the phrase scores were built.';
COMMENT ON COLUMN medline.status.pending_phrase_counts IS 'Citations whose phrases await `update`.';
COMMENT ON COLUMN medline.status.awaiting_upgrade IS 'The parts that `indexer db upgrade` has yet to rebuild.';
