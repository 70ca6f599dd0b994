-- All that the model finds out about a text before it weighs any heading. Headings, subheadings and explanations share it.

CREATE TYPE medline._neighbour AS (pmid bigint, similarity float8, overlap float8, uis text[] COLLATE "C");
COMMENT ON TYPE medline._neighbour IS 'An indexed citation near a text: by its topics, and by the terms that they share.';

CREATE TYPE medline._passage AS (reading medline._reading, encoding medline._encoding, neighbours medline._neighbour[]);
COMMENT ON TYPE medline._passage IS 'A text of up to an abstract''s length, or a part of a longer one.';

CREATE OR REPLACE FUNCTION medline._passage_of(
    model medline._model, reading medline._reading, journal text, year int, exclude_pmid bigint)
RETURNS medline._passage
LANGUAGE plpgsql STABLE PARALLEL SAFE SET hnsw.ef_search = 36 SET enable_seqscan = off SET enable_sort = off
SET hnsw.iterative_scan = relaxed_order SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    how_many CONSTANT int := 32;  -- the votes of a hundred gained about 0.001 of micro-F; ef_search is just above it
    least_weight CONSTANT float8 := 0.001;  -- so that the votes of the strangest neighbours still add up to 1
    encoding medline._encoding := medline._encode(model, reading, journal, year);
    topics halfvec := encoding.embedding;
    terms sparsevec := encoding.features;
BEGIN
    RETURN ROW(reading, encoding, ARRAY(
        SELECT ROW(pmid, greatest(-(embedding <#> topics), least_weight), least_weight - (features <#> terms), uis)::medline._neighbour
        FROM medline._example WHERE model_id = model.id AND pmid IS DISTINCT FROM exclude_pmid AND topics IS NOT NULL
        ORDER BY embedding <#> topics LIMIT how_many))::medline._passage;
END $$;
COMMENT ON FUNCTION medline._passage_of IS 'A reading with its encoding, and the indexed citations nearest to it.';

CREATE TYPE medline._analysis AS (passages medline._passage[], note text);
COMMENT ON TYPE medline._analysis IS 'The passages of a text, with a note if any of it was not read.';

CREATE OR REPLACE FUNCTION medline._analyse(
    model medline._model, title text, abstract text, journal text, year int, exclude_pmid bigint)
RETURNS medline._analysis
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    prepared record := medline._prepare(title, abstract);
    reading medline._reading;
    passages medline._passage[] := '{}';
BEGIN
    IF concat(prepared.title, prepared.body) <> '' THEN
        FOREACH reading IN ARRAY medline._read_passages(prepared.title, prepared.body) LOOP
            passages := array_append(passages, medline._passage_of(model, reading, journal, year, exclude_pmid));
        END LOOP;
    END IF;
    RETURN ROW(passages, prepared.note)::medline._analysis;
END $$;
COMMENT ON FUNCTION medline._analyse IS 'Cuts a text into passages, and finds the terms and the neighbours of each.';

-- The powers were chosen for micro-F on a split of the training citations.
CREATE OR REPLACE FUNCTION medline._weighted(neighbours medline._neighbour[])
RETURNS TABLE (pmid bigint, similarity float8, overlap float8, uis text[], closeness float8, likeness float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT *, similarity ^ 6, (similarity * overlap) ^ 2 FROM unnest(neighbours) OFFSET 0;
END;
COMMENT ON FUNCTION medline._weighted IS 'Neighbours with the weights of their two votes: by topics alone, and by terms too.';

CREATE OR REPLACE FUNCTION medline._is_title_only(reading medline._reading) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN cardinality(reading.words) - reading.title_words < 15;  -- words; fewer make a subtitle or a note, and no abstract
COMMENT ON FUNCTION medline._is_title_only IS 'Whether a text has little or nothing beyond its title.';
