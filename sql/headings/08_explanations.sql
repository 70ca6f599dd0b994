-- Why a heading was suggested.

CREATE OR REPLACE FUNCTION medline.explain_mesh(
    title text, abstract text DEFAULT NULL, journal text DEFAULT NULL, exclude_pmid bigint DEFAULT NULL,
    max_results int DEFAULT NULL, min_score real DEFAULT NULL, year int DEFAULT NULL)
RETURNS SETOF medline.explained_heading
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 50000 ROWS 12 SET enable_seqscan = off AS $$
DECLARE
    model medline._model := medline._current();
    reading medline._reading := medline._read(title, abstract);
    neighbours medline._neighbour[] := medline._neighbours(model, medline._encode(model, reading, journal, year), exclude_pmid);
    -- Stems are shown as the text spells them.
    spelling jsonb := (
        SELECT jsonb_object_agg(word, token)
        FROM unnest(reading.words, medline._tokens(title) || '.'::text || medline._tokens(abstract)) w (word, token));
BEGIN
    RETURN QUERY
    WITH sentence AS MATERIALIZED (
        SELECT DISTINCT ON (named) named, btrim(s.text) AS text
        FROM regexp_split_to_table(concat_ws(E'\n', title, abstract), '\n|(?<=[.?!])\s+(?=[A-Z])') WITH ORDINALITY s (text, place),
             unnest((medline._read(NULL, s.text)).mentions) m,
             unnest(CASE WHEN m.ui > 'D' THEN ARRAY[m.ui] WHEN m.longest THEN m.related END) named
        ORDER BY named, m.ui < 'D', NOT m.longest, place
    ), phrase AS MATERIALIZED (
        SELECT concat_ws(' ', spelling ->> split_part(stems, ' ', 1), spelling ->> split_part(stems, ' ', 2)) AS text,
               format('{%s}/%s', string_agg(feature || ':' || weight * (1 + ln(n::float8)), ','), model.terms)::sparsevec AS features
        FROM (SELECT term, replace(term, 't:', '') AS stems, count(*) AS n
              FROM medline._terms(reading.content, reading.words, reading.title_words, reading.mentions, NULL, NULL)
              WHERE kind IN ('w', 't', 'p') GROUP BY term) counted
        JOIN medline._term ON model_id = model.id AND key = medline._key(term)
        GROUP BY stems
    )
    SELECT s.*,
           ARRAY(SELECT pmid FROM unnest(neighbours) WHERE s.ui = ANY (uis) ORDER BY similarity * overlap DESC, pmid LIMIT 5),
           (SELECT text COLLATE "default" FROM sentence WHERE named = s.ui),
           ARRAY(SELECT text COLLATE "default"
                 FROM (SELECT l2_normalize(weights) AS weights
                       FROM medline._label WHERE model_id = model.id AND ui = s.ui OFFSET 0) l, phrase
                 WHERE weights <#> features < 0 ORDER BY weights <#> features, text LIMIT 5)
    FROM medline.suggest_mesh(title, abstract, journal, exclude_pmid, max_results, min_score, year) s;
END $$;
COMMENT ON FUNCTION medline.explain_mesh IS 'The headings of suggest_mesh, each with the evidence for it.';
