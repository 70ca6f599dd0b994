-- Whether a record is biomedical, where its class does not say. The model has seen only biomedicine, and finds some in any text.

-- Narrower than the life sciences, which have chemicals and laboratory methods, and wider by patients, healing and training.
CREATE OR REPLACE FUNCTION medline._medicine() RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ('{A,B03,B04,C,D27.505,E01,E02,E03,E04,E06,F03,F04.754,G04,G05,G08,G09,G12,G16.762,H02,I02.358,M01.526.485,M01.643,'
    'N02,N03.349,N04.590,N05.300}')::text[];
COMMENT ON FUNCTION medline._medicine IS 'The branches of MeSH that are medicine proper.';

CREATE OR REPLACE FUNCTION medline._says_medical(lines text[]) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN array_to_string(lines, ' ') COLLATE "C" ~* '\m(medical|nursing|health care|public health|clinical)\M' IS TRUE;
COMMENT ON FUNCTION medline._says_medical IS 'Whether a line has one of the words that place a work in medicine, and name no descriptor there.';

CREATE OR REPLACE FUNCTION medline._is_classed(r medline._record) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM unnest(r.class_numbers) written WHERE (medline._class_of(written)).number IS NOT NULL);
END $$;
COMMENT ON FUNCTION medline._is_classed IS 'Whether a record has a number in a classification that we know.';

CREATE OR REPLACE FUNCTION medline._may_be_biomedical(r medline._record, book medline._book) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    is_classed boolean := medline._is_classed(r);  -- and so in a neighbouring field: then only medicine proper counts
    branches text[] := medline._medicine() || CASE WHEN NOT is_classed THEN medline._life_sciences() END;
BEGIN
    RETURN book.summary IS NOT NULL AND NOT is_classed OR medline._says_medical(r.title || r.subjects) OR EXISTS (
        SELECT FROM unnest((book.reading).mentions) mention,
            LATERAL (SELECT tree_numbers FROM medline._mesh WHERE ui = mention.ui OFFSET 0) m
        WHERE longest AND (tree_numbers = '{}' OR EXISTS (
            SELECT FROM unnest(tree_numbers) number WHERE number ^@ ANY (branches))))
        OR NOT medline._has_mesh();  -- without entry terms, most names are missed
END $$;
COMMENT ON FUNCTION medline._may_be_biomedical IS
    'A quick first test, which spares the model most general books: whether a record has a summary and no class, or names anything biomedical.';

CREATE OR REPLACE FUNCTION medline._biomedical_weights() RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN {{ weights biomedical }};
COMMENT ON FUNCTION medline._biomedical_weights IS 'The weights of the evidence that a record is biomedical.';

CREATE OR REPLACE FUNCTION medline._biomedical_evidence(
    model medline._model, r medline._record, book medline._book, candidates medline._candidate[]) RETURNS vector
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    most_words CONSTANT int := 100;
    idf_of_unknown CONSTANT float8 := 10;
    passage medline._passage := book.passage;
    has_summary boolean := medline._is_title_only(passage.reading) IS FALSE;
    is_classed boolean := medline._is_classed(r);
    -- Both are scaled to about 1, so that fitting penalises all weights alike.
    overlap float8 := (SELECT 5 * avg(n.overlap) FROM unnest(passage.neighbours) n);
    rarity float8;
    word_count int;
BEGIN
    SELECT count(*), coalesce(avg(coalesce(weight, idf_of_unknown)), idf_of_unknown) / 3 INTO word_count, rarity
    FROM unnest((passage.reading).words[:most_words]) word LEFT JOIN LATERAL (
        SELECT weight FROM medline._term WHERE model_id = model.id AND key = medline._key(word) OFFSET 0) t ON true
    WHERE word >= 'a';
    RETURN (SELECT {{ features biomedical }} FROM (
        SELECT score, text_score, greatest(score, text_score) AS either_score, 'subject' = ANY (sources) AS is_subject,
               'title' = ANY (sources) AS in_title, branches.*
        FROM unnest(candidates), LATERAL (
            SELECT bool_or(number ^@ ANY (medline._life_sciences())) IS NOT FALSE AS in_life_sciences,
                   bool_or(number ^@ ANY (medline._medicine())) IS NOT FALSE AS in_medicine, array_agg(left(number, 1)) AS categories
            FROM unnest(tree_numbers) number) branches) c);
END $$;
COMMENT ON FUNCTION medline._biomedical_evidence IS 'The features by which a record is judged to be biomedical or not.';

CREATE OR REPLACE FUNCTION medline._seems_biomedical(
    model medline._model, r medline._record, book medline._book, candidates medline._candidate[]) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    diseases_and_specialties CONSTANT text[] := '{C,F03,H02.403}';
    sure CONSTANT real := 0.7;
BEGIN
    -- A cataloguer who gave it such a subject has said as much as a class number would.
    RETURN medline._says_medical(r.subjects)
        OR EXISTS (SELECT FROM unnest(candidates), unnest(tree_numbers) number
                   WHERE 'subject' = ANY (sources) AND (score >= medline._book_cut_off() AND number ^@ ANY (diseases_and_specialties)
                                                        OR score >= sure AND number ^@ ANY (medline._medicine())))
        OR medline._logistic(medline._biomedical_weights(), medline._biomedical_evidence(model, r, book, candidates)) >= 0.5;
END $$;
COMMENT ON FUNCTION medline._seems_biomedical IS 'Whether a record is biomedical, to judge by its subjects and its words.';
