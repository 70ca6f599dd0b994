-- Why a heading was suggested.

CREATE OR REPLACE FUNCTION medline._explain_passage(model medline._model, passage medline._passage, wanted text[])
RETURNS TABLE (ui text, neighbours bigint[], sentence text, words text[])
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    shown CONSTANT int := 5;  -- neighbours, and words
    reading medline._reading := passage.reading;
    stems text[] := reading.words;
    tokens text[] := reading.tokens;
    nearest medline._neighbour[] := passage.neighbours;
BEGIN
    RETURN QUERY
    WITH carrier AS (
        SELECT ui, (array_agg(pmid ORDER BY likeness DESC, pmid))[:shown] AS pmids
        FROM (SELECT unnest(uis) AS ui, pmid, likeness FROM medline._weighted(nearest)) vote
        WHERE ui IN (SELECT unnest(wanted)) GROUP BY ui
    ), mention AS (
        SELECT DISTINCT ON (named) named AS ui, start
        FROM (SELECT unnest(medline._descriptors_of(ui, kind, longest, related)) AS named, * FROM unnest(reading.mentions)) m
        WHERE named = ANY (wanted) ORDER BY named, kind = 'concept', NOT longest, start
    ), key_term AS (
        SELECT ui, replace(term, 't:', '') AS phrase, min(place) AS place
        FROM unnest(wanted) ui,
             LATERAL (SELECT unnest(key_terms) AS key, generate_series(1, cardinality(key_terms)) AS place
                      FROM (SELECT key_terms || '{}' FROM medline._label l WHERE model_id = model.id AND l.ui = ui.ui OFFSET 0) l (key_terms)) k
        JOIN medline._word_terms(stems, reading.title_words) ON key = medline._key(term) GROUP BY 1, 2
        -- A classifier may well lean on "among", but that tells a reader nothing.
        HAVING NOT EXISTS (SELECT FROM string_to_table(replace(min(term), 't:', ''), ' ') stem
                           WHERE medline._is_search_stop_word(lower(tokens[array_position(stems, stem)])))
    ), best_terms AS (
        SELECT ui, (array_agg(phrase ORDER BY place))[:shown] AS phrases FROM key_term GROUP BY ui
    )
    SELECT ui COLLATE "default", coalesce(pmids, '{}'), medline._sentence_at(reading, start) COLLATE "default",
           ARRAY(SELECT lower(concat_ws(' ', tokens[array_position(stems, split_part(phrase, ' ', 1))],
                                        tokens[array_position(stems, split_part(phrase, ' ', 2))])) COLLATE "default"
                 FROM unnest(phrases) phrase)
    FROM unnest(wanted) ui LEFT JOIN carrier USING (ui) LEFT JOIN mention USING (ui) LEFT JOIN best_terms USING (ui);
END $$;
COMMENT ON FUNCTION medline._explain_passage IS
    'For each of these descriptors: the neighbours that carry it, the sentence that names it, and the words that speak for it.';

CREATE OR REPLACE FUNCTION medline._explain(model medline._model, passages medline._passage[], headings medline._scored[])
RETURNS SETOF medline.explained_heading
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT ui, name, score, major, neighbours, sentence, words
    FROM unnest(headings) WITH ORDINALITY h JOIN (
        SELECT e.* FROM (SELECT passage, array_agg(ui) AS uis FROM unnest(headings) GROUP BY passage) best,
                        medline._explain_passage(model, passages[passage], uis) e OFFSET 0) e USING (ui)
    ORDER BY h.ordinality;
END $$;
COMMENT ON FUNCTION medline._explain IS 'Each heading with its evidence, from the passage that speaks most for it.';
