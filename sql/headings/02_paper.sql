-- The LSA space of Adams and Bedrick: folding a text in, finding its neighbours, and counting their votes.

CREATE OR REPLACE FUNCTION medline._fold(model int, words text[]) RETURNS halfvec
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    total vector := (
        SELECT sum(t.embedding)
        FROM unnest(words) word, LATERAL (SELECT embedding FROM medline._word
                                          WHERE model_id = model AND key = medline._key(word) LIMIT 1) t);
BEGIN
    RETURN CASE WHEN vector_norm(total) > 0 THEN l2_normalize(total) END;
END $$;
COMMENT ON FUNCTION medline._fold IS 'The vector of a text, or NULL if none of its words is known.';

-- Only a superuser may write SET hnsw.… before pgvector is loaded. Reading this function's constant loads it,
-- and pg_restore creates functions in the order of their names.
CREATE OR REPLACE FUNCTION medline._load_pgvector() RETURNS vector LANGUAGE sql IMMUTABLE RETURN '[0]'::vector;
COMMENT ON FUNCTION medline._load_pgvector IS 'Lets a role that is not a superuser restore the functions that follow.';

CREATE OR REPLACE FUNCTION medline._nearest(model medline._model, query halfvec, how_many int, exclude_pmid bigint, condition text)
RETURNS SETOF medline.similar_document
LANGUAGE plpgsql STABLE PARALLEL SAFE
SET hnsw.ef_search = 64 SET hnsw.iterative_scan = relaxed_order SET hnsw.max_scan_tuples = 2000000
SET hnsw.scan_mem_multiplier = 8 SET enable_seqscan = off SET enable_sort = off AS $$
BEGIN
    IF query IS NOT NULL THEN
        -- The index is on a cast to the model's own dimensions, which the query has to repeat.
        RETURN QUERY EXECUTE format(
            'SELECT pmid, least(-distance, 1)::real FROM (
                 SELECT pmid, embedding::halfvec(%s) <#> $1 AS distance FROM medline._document_vector v
                 WHERE model_id = %s AND pmid IS DISTINCT FROM $3 AND %s ORDER BY 2 LIMIT $2) nearest',
            model.dimensions, model.id, condition)
        USING query, how_many, exclude_pmid;
    END IF;
END $$;
COMMENT ON FUNCTION medline._nearest IS 'The nearest stored vectors v that meet a condition, by HNSW.';

CREATE OR REPLACE FUNCTION medline._similar(
    model medline._model, query halfvec, max_results int, exclude_pmid bigint, since int, until int, heading text)
RETURNS SETOF medline.similar_document
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    exact_up_to CONSTANT int := 20000;
    subtree text[] := medline._exploded(medline._descriptor_ui(heading));
    condition text := concat_ws(' AND ', 'true', 'year >= ' || since, 'year <= ' || until,
        'pmid IN (SELECT pmid FROM medline._heading WHERE ui = ANY (' || quote_literal(subtree) || '))');
    matching bigint[];
BEGIN
    IF num_nonnulls(since, until, heading) > 0 THEN
        EXECUTE format('SELECT ARRAY(SELECT pmid FROM medline._citation WHERE %s LIMIT %s)', condition, exact_up_to + 1)
        INTO matching;
    END IF;
    IF cardinality(matching) <= exact_up_to THEN  -- the index would pass over too many to find these few
        RETURN QUERY
        SELECT pmid, least(-(embedding <#> query), 1)::real FROM medline._document_vector
        WHERE model_id = model.id AND pmid = ANY (matching) AND pmid IS DISTINCT FROM exclude_pmid AND query IS NOT NULL
        ORDER BY 2 DESC, 1 LIMIT max_results;
    ELSE
        RETURN QUERY
        SELECT * FROM medline._nearest(model, query, max_results, exclude_pmid,
            CASE WHEN matching IS NULL AND model.provenance ? 'imported_from' THEN 'true'  -- its citations are not stored
                 ELSE format('EXISTS (SELECT FROM medline._citation WHERE pmid = v.pmid AND %s OFFSET 0)', condition) END)
        ORDER BY similarity DESC, pmid;
    END IF;
END $$;
COMMENT ON FUNCTION medline._similar IS 'The citations nearest to a vector, among those that pass the filters.';

CREATE OR REPLACE FUNCTION medline.similar_documents(
    pmid bigint, max_results int DEFAULT 20, min_similarity real DEFAULT 0.1,
    since int DEFAULT NULL, until int DEFAULT NULL, heading text DEFAULT NULL)
RETURNS SETOF medline.similar_document
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 5000 ROWS 20 AS $$
DECLARE
    model medline._model := medline._current();
    query halfvec := coalesce(
        (SELECT medline._fold(model.id, medline._words(concat_ws(' ', title, abstract)))
         FROM medline._abridged c WHERE c.pmid = similar_documents.pmid),
        (SELECT embedding FROM medline._document_vector v
         WHERE model_id = model.id AND v.pmid = similar_documents.pmid AND model.provenance ? 'imported_from' LIMIT 1));
BEGIN
    RETURN QUERY SELECT * FROM medline._similar(model, query, max_results, pmid, since, until, heading)
    WHERE similarity >= min_similarity;
END $$;
COMMENT ON FUNCTION medline.similar_documents(bigint, int, real, int, int, text) IS
    'The citations most like a stored one, nearest first; of the years since..until and under a heading, if given.';
COMMENT ON TYPE medline.similar_document IS 'The similarity is the cosine of the two vectors, and is at most 1.';

CREATE OR REPLACE FUNCTION medline.similar_documents(
    content text, max_results int DEFAULT 20, min_similarity real DEFAULT 0.1,
    since int DEFAULT NULL, until int DEFAULT NULL, heading text DEFAULT NULL, exclude_pmid bigint DEFAULT NULL)
RETURNS SETOF medline.similar_document
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 5000 ROWS 20 AS $$
DECLARE
    model medline._model := medline._current();
    query halfvec := medline._fold(model.id, medline._words(content));
BEGIN
    RETURN QUERY SELECT * FROM medline._similar(model, query, max_results, exclude_pmid, since, until, heading)
    WHERE similarity >= min_similarity;
END $$;
COMMENT ON FUNCTION medline.similar_documents(text, int, real, int, int, text, bigint) IS
    'The citations most like a text, nearest first; of the years since..until and under a heading, if given.';

CREATE OR REPLACE FUNCTION medline.suggest_mesh_paper(
    title text, abstract text DEFAULT NULL, neighbours int DEFAULT 20, min_similarity real DEFAULT 0.1,
    min_score real DEFAULT 1.5, max_results int DEFAULT 12, exclude_pmid bigint DEFAULT NULL)
RETURNS SETOF medline.scored_heading
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 5000 ROWS 12
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    model medline._model := medline._current();
    prepared record := medline._prepare(title, abstract);
    query halfvec := medline._fold(model.id, medline._stems(medline._spaced(concat(prepared.title, ' ', prepared.body, ' '))));
BEGIN
    IF prepared.note IS NOT NULL THEN
        RAISE NOTICE '%', prepared.note;
    END IF;
    RETURN QUERY
    WITH votes AS (
        SELECT ui, sum(similarity::float8) AS frequency
        FROM medline._nearest(model, query, neighbours, exclude_pmid, 'shard = 0') n,
             LATERAL (SELECT unnest(uis) AS ui FROM medline._example WHERE model_id = model.id AND pmid = n.pmid OFFSET 0) h
        WHERE similarity >= min_similarity
        GROUP BY ui
    ), scored AS MATERIALIZED (
        SELECT ui, (frequency * ln(model.documents / (1::float8 + coalesce(
            (SELECT documents FROM medline._label WHERE model_id = model.id AND ui = votes.ui), 0))))::real AS score
        FROM votes ORDER BY score DESC, ui
    )
    SELECT ui, d.name, score
    FROM scored, LATERAL (SELECT name FROM medline._mesh WHERE ui = scored.ui AND NOT retired OFFSET 0) d
    WHERE score >= min_score LIMIT max_results;
END $$;
COMMENT ON FUNCTION medline.suggest_mesh_paper IS
    'Headings by the method of Adams and Bedrick: each scores the summed similarity of the nearest citations that carry it, weighted by how rare it is.';
COMMENT ON TYPE medline.scored_heading IS 'The score is not a probability, and can be over 1.';
