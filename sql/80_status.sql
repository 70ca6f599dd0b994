-- How current the database is.

CREATE OR REPLACE VIEW medline.status AS
SELECT (SELECT count(*) FROM medline._citation) AS documents,
       (SELECT count(*) FROM medline._citation c WHERE EXISTS (SELECT FROM medline._heading WHERE pmid = c.pmid)) AS indexed_documents,
       (SELECT count(*) FROM medline._named_heading) AS unresolved_headings,
       (SELECT count(*) FROM medline._file) AS files,
       (SELECT name FROM medline._file WHERE sequence IS NOT NULL ORDER BY sequence DESC LIMIT 1) AS last_nlm_file,
       (SELECT current_date - max(as_of) FROM medline._file WHERE sequence IS NOT NULL) AS lag_days,
       (SELECT max(edition) FROM medline.descriptor) AS mesh_edition,
       (SELECT id FROM medline.model) AS model,
       (SELECT current_date - trained_at::date FROM medline.model) AS model_age_days,
       (SELECT count(*) FROM medline._stale, medline.model) AS pending_vectors,
       (SELECT current_date - built_at::date FROM medline.phrase_build) AS phrases_age_days,
       (SELECT changes::real / greatest(documents, 1) FROM medline.phrase_build) AS phrases_changed_share,
       (SELECT count(*) FROM medline._recount) AS pending_phrase_counts;
COMMENT ON VIEW medline.status IS 'One row: what is stored, how far it lags, and what `update` has yet to do.';
COMMENT ON COLUMN medline.status.documents IS 'Stored citations.';
COMMENT ON COLUMN medline.status.indexed_documents IS 'Those with headings from NLM.';
COMMENT ON COLUMN medline.status.unresolved_headings IS 'Headings whose names the loaded MeSH lacks.';
COMMENT ON COLUMN medline.status.files IS 'Files loaded.';
COMMENT ON COLUMN medline.status.last_nlm_file IS 'The latest of NLM''s numbered files.';
COMMENT ON COLUMN medline.status.lag_days IS 'Days since the latest revision in those files.';
COMMENT ON COLUMN medline.status.mesh_edition IS 'Year of the loaded MeSH.';
COMMENT ON COLUMN medline.status.model IS 'Number of the current model.';
COMMENT ON COLUMN medline.status.model_age_days IS 'Days since it was trained.';
COMMENT ON COLUMN medline.status.pending_vectors IS 'Citations whose vectors and suggestions await `update`.';
COMMENT ON COLUMN medline.status.phrases_age_days IS 'Days since the phrase scores were built.';
COMMENT ON COLUMN medline.status.phrases_changed_share IS 'Share of the texts that has changed since.';
COMMENT ON COLUMN medline.status.pending_phrase_counts IS 'Citations whose phrases await `update`.';
