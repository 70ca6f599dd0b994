-- How biomedical a text is. The model has seen nothing else, and finds a little biomedicine in any text.

CREATE OR REPLACE FUNCTION medline._has_mesh() RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN EXISTS (SELECT FROM medline.descriptor WHERE in_mesh);
COMMENT ON FUNCTION medline._has_mesh IS 'False while only citations have named the descriptors, which then lack entry terms and tree numbers.';

-- Anatomy, microbes, diseases, drugs, techniques, mental disorders, physiology, the health professions and their services.
CREATE OR REPLACE FUNCTION medline._life_sciences() RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{A,B02,B03,B04,B05,C,D,E,F03,F04,G03,G04,G05,G06,G07,G08,G09,G10,G11,G12,G13,G14,H01.158,H02,M01.526.485,N01,N02}'::text[];
COMMENT ON FUNCTION medline._life_sciences IS 'The branches of MeSH that general texts seldom touch.';

-- Of a dozen such rules, this one best told medical books from general ones by their titles.
CREATE OR REPLACE FUNCTION medline._biomedical(model medline._model, passages medline._passage[], headings medline._scored[])
RETURNS real
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    best_heading real := (
        SELECT max(score) FROM unnest(headings) h
        WHERE EXISTS (SELECT FROM medline._mesh, unnest(tree_numbers) number
                      WHERE ui = h.ui COLLATE "C" AND number ^@ ANY (medline._life_sciences()) OFFSET 0));
    known_share real := (
        SELECT avg(EXISTS (SELECT FROM medline._term WHERE model_id = model.id AND key = medline._key(word) OFFSET 0)::int)
        FROM (SELECT unnest((reading).words) FROM unnest(passages)) w (word) WHERE word COLLATE "C" >= 'a');
BEGIN
    RETURN CASE WHEN cardinality(passages) > 0 AND medline._has_mesh() THEN coalesce(best_heading * known_share ^ 2, 0) END;
END $$;
COMMENT ON FUNCTION medline._biomedical IS
    'The best score of a heading from the life sciences, times the squared share of the words that the model knows. NULL without MeSH.';

CREATE OR REPLACE FUNCTION medline.assess_text(title text, abstract text DEFAULT NULL) RETURNS SETOF medline.text_assessment
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 ROWS 1 AS $$
DECLARE
    model medline._model := medline._current();
    analysis medline._analysis := medline._analyse(model, title, abstract, NULL, NULL, NULL);
BEGIN
    RETURN QUERY SELECT analysis.note, medline._biomedical(model, analysis.passages, medline._headings(model, analysis.passages, NULL, NULL));
END $$;
COMMENT ON FUNCTION medline.assess_text IS
    'Says why a text, or a part of it, would not be read, and how biomedical the rest is. If biomedical is under 0.3, doubt the suggested headings.';
