-- The ranked method, as callers ask it. Each function reads its text once.

CREATE OR REPLACE VIEW medline.suggestion AS
SELECT pmid, ui, score, major, model_id FROM medline._suggestion;
COMMENT ON VIEW medline.suggestion IS
    'The headings that the model suggests for the stored citations that NLM has not indexed.';

CREATE OR REPLACE VIEW medline.publication_type_suggestion AS
SELECT pmid, name, score, model_id FROM medline._type_suggestion;
COMMENT ON VIEW medline.publication_type_suggestion IS
    'The publication types that the model suggests for the stored citations that NLM has not indexed.';

CREATE OR REPLACE FUNCTION medline._passages(
    model medline._model, title text, abstract text, journal text, year int, exclude_pmid bigint)
RETURNS medline._passage[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    analysis medline._analysis := medline._analyse(model, title, abstract, journal, year, exclude_pmid);
BEGIN
    IF analysis.note IS NOT NULL THEN
        RAISE NOTICE '%', analysis.note;
    END IF;
    RETURN analysis.passages;
END $$;
COMMENT ON FUNCTION medline._passages IS 'The passages of a text, for a function that has no column for the note on it.';

CREATE OR REPLACE FUNCTION medline.suggest_mesh(
    title text, abstract text DEFAULT NULL, journal text DEFAULT NULL, exclude_pmid bigint DEFAULT NULL,
    max_results int DEFAULT NULL, min_score real DEFAULT NULL, year int DEFAULT NULL)
RETURNS SETOF medline.suggested_heading
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 ROWS 12 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    model medline._model := medline._current();
    passages medline._passage[] := medline._passages(model, title, abstract, journal, year, exclude_pmid);
BEGIN
    RETURN QUERY SELECT ui, name, score, major FROM unnest(medline._headings(model, passages, max_results, min_score));
END $$;
COMMENT ON FUNCTION medline.suggest_mesh IS
    'Headings for a text, best first. The model decides how many, unless you give max_results or min_score. For the text of a stored citation, give its PMID as exclude_pmid, so that its own headings are not used as evidence.';
COMMENT ON TYPE medline.suggested_heading IS
    'The score is the probability that NLM would give the heading, and major says whether it is likely to be a major topic.';

CREATE OR REPLACE FUNCTION medline.explain_mesh(
    title text, abstract text DEFAULT NULL, journal text DEFAULT NULL, exclude_pmid bigint DEFAULT NULL,
    max_results int DEFAULT NULL, min_score real DEFAULT NULL, year int DEFAULT NULL)
RETURNS SETOF medline.explained_heading
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 15000 ROWS 12 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    model medline._model := medline._current();
    passages medline._passage[] := medline._passages(model, title, abstract, journal, year, exclude_pmid);
BEGIN
    RETURN QUERY SELECT * FROM medline._explain(model, passages, medline._headings(model, passages, max_results, min_score));
END $$;
COMMENT ON FUNCTION medline.explain_mesh IS 'The headings of suggest_mesh, each with the evidence for it.';
COMMENT ON TYPE medline.explained_heading IS
    'neighbours are the PMIDs of similar citations that carry the heading, sentence is the one that names it, and words are those that speak most for it.';

CREATE OR REPLACE FUNCTION medline.suggest_qualifiers(
    title text, abstract text DEFAULT NULL, journal text DEFAULT NULL, exclude_pmid bigint DEFAULT NULL,
    uis text[] DEFAULT NULL, min_score real DEFAULT NULL, year int DEFAULT NULL)
RETURNS SETOF medline.suggested_qualifier
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 15000 ROWS 8 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    model medline._model := medline._current();
    passages medline._passage[] := medline._passages(model, title, abstract, journal, year, exclude_pmid);
    headings medline._scored[] := CASE WHEN uis IS NULL THEN medline._headings(model, passages, NULL, NULL)
                                       ELSE medline._in_best_passages(model, passages, uis) END;
BEGIN
    RETURN QUERY SELECT * FROM medline._qualifiers(model, passages, headings, min_score);
END $$;
COMMENT ON FUNCTION medline.suggest_qualifiers IS
    'Subheadings for a text: for the descriptors in uis, or else for those that suggest_mesh gives. Only those that MeSH allows are suggested.';
COMMENT ON TYPE medline.suggested_qualifier IS
    'The score is the probability of the subheading, given that the descriptor is right.';

CREATE OR REPLACE FUNCTION medline.suggest_publication_types(
    title text, abstract text DEFAULT NULL, journal text DEFAULT NULL, exclude_pmid bigint DEFAULT NULL,
    max_results int DEFAULT NULL, min_score real DEFAULT NULL, year int DEFAULT NULL)
RETURNS SETOF medline.suggested_publication_type
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 5000 ROWS 1 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    model medline._model := medline._current();
    passages medline._passage[] := medline._passages(model, title, abstract, journal, year, exclude_pmid);
BEGIN
    RETURN QUERY SELECT * FROM medline._publication_types(model, passages, min_score) LIMIT max_results;
END $$;
COMMENT ON FUNCTION medline.suggest_publication_types IS
    'Study designs and other publication types for a text, best first, with the probability that NLM would give each.';

CREATE OR REPLACE FUNCTION medline._answer(
    title text, abstract text, journal text, year int, exclude_pmid bigint,
    method text, max_results int, min_score real, with_evidence boolean, with_subheadings boolean, with_types boolean,
    OUT headings json, OUT qualifiers json, OUT concepts json, OUT types json, OUT threshold real, OUT note text, OUT biomedical real)
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    model medline._model := medline._current();
    analysis medline._analysis;
    scored medline._scored[];
BEGIN
    IF method = 'ranked' OR with_subheadings OR with_types THEN
        analysis := medline._analyse(model, title, abstract, journal, year, exclude_pmid);
        note := analysis.note;
    ELSE
        note := (medline._prepare(title, abstract)).note;
    END IF;
    IF method = 'paper' THEN
        SELECT json_agg(h), array_agg(ROW(h.*, NULL, 1, NULL)::medline._scored) INTO headings, scored
        FROM medline.suggest_mesh_paper(title, abstract, min_score => coalesce(min_score, 1.5),
            max_results => coalesce(max_results, 12), exclude_pmid => exclude_pmid) h;
    ELSE
        scored := medline._headings(model, analysis.passages, max_results, min_score);
        threshold := (scored[1]).threshold;
        IF with_evidence THEN
            headings := (SELECT json_agg(h) FROM medline._explain(model, analysis.passages, scored) h);
            biomedical := medline._biomedical(model, analysis.passages, CASE WHEN num_nonnulls(max_results, min_score) = 0 THEN scored
                                                                         ELSE medline._headings(model, analysis.passages, NULL, NULL) END);
        ELSE
            headings := (SELECT json_agg(h) FROM (SELECT ui, name, score, major FROM unnest(scored)) h);
        END IF;
    END IF;
    IF with_subheadings THEN
        qualifiers := (SELECT json_agg(q) FROM medline._qualifiers(model, analysis.passages, scored, NULL) q);
        concepts := (SELECT json_agg(c) FROM medline._concepts(ARRAY(SELECT reading FROM unnest(analysis.passages))) c);
    END IF;
    IF with_types THEN
        types := coalesce((SELECT json_agg(t) FROM medline._publication_types(model, analysis.passages, NULL) t), '[]');
    END IF;
END $$;
COMMENT ON FUNCTION medline._answer IS 'All that the command line, the Python API and the service say of a text.';
