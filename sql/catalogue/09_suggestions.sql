-- A record's suggestions, as for an article or for a book, or the reason why it gets none.

CREATE OR REPLACE FUNCTION medline._analyse_record(model medline._model, r medline._record) RETURNS medline._analysis
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    most_characters CONSTANT int := 2000000;  -- a longer text is an error, which would stop the whole catalogue
    title text := left(r.title, most_characters);
    abstract text := left(r.abstract, most_characters - coalesce(length(title), 0));
BEGIN
    -- Its stored suggestions were made from the citation, so their evidence is there too.
    IF EXISTS (SELECT FROM medline._suggestion WHERE pmid = r.pmid) THEN
        RETURN (SELECT medline._analyse(model, c.title, c.abstract, c.journal, c.year, c.pmid) FROM medline._abridged c WHERE c.pmid = r.pmid);
    END IF;
    RETURN medline._analyse(model, title, abstract, NULL, r.year, r.pmid);
END $$;
COMMENT ON FUNCTION medline._analyse_record IS 'Reads a record as an article, up to the limit on the length of a text.';

CREATE OR REPLACE FUNCTION medline._article_proposals(model medline._model, r medline._record, min_score real) RETURNS medline._proposal[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    likelier_than_not CONSTANT real := 0.5;
    passages medline._passage[] := (medline._analyse_record(model, r)).passages;
    headings medline._scored[] := medline._headings(model, passages, NULL, min_score);
BEGIN
    RETURN ARRAY(
        SELECT ROW(ui, h.score, major, coalesce(q.uis, '{}'), '{text}')::medline._proposal
        FROM unnest(headings) h LEFT JOIN (
            SELECT ui, (array_agg(qualifier_ui ORDER BY score DESC))[:2] AS uis
            FROM medline._qualifiers(model, passages, headings, likelier_than_not) GROUP BY ui) q USING (ui)
        ORDER BY h.score DESC, ui);
END $$;
COMMENT ON FUNCTION medline._article_proposals IS 'The headings that NLM''s indexers would give an article.';

CREATE OR REPLACE FUNCTION medline._best_article_topic(model medline._model, book medline._book, min_score real) RETURNS medline._candidate[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT ROW(ui, score, score, NULL, '{}', NULL)::medline._candidate
        FROM unnest(medline._headings(model, ARRAY[book.passage], NULL, min_score))
        WHERE (book.passage).neighbours IS NOT NULL AND ui <> ALL (medline._check_tags()) ORDER BY score DESC, ui LIMIT 1);
END $$;
COMMENT ON FUNCTION medline._best_article_topic IS 'The best heading but for check tags, if any, that a book would get if it were an article.';

CREATE OR REPLACE FUNCTION medline._book_proposals(
    model medline._model, r medline._record, book medline._book, candidates medline._candidate[], min_score real)
RETURNS medline._proposal[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    most_topics CONSTANT int := CASE WHEN min_score IS NULL THEN 5 END;
    -- A record's best heading is worth a look sooner than the others, and most of all where a summary shares the odds among many.
    least_for_best CONSTANT real := CASE WHEN r.abstract IS NULL THEN 0.15 ELSE 0.08 END;
    library medline._library;
BEGIN
    SELECT * INTO library FROM medline._library WHERE weights IS NOT NULL;
    IF FOUND THEN
        PERFORM medline._require('catalogue model');
        candidates := medline._with_precedents(library.id, r, book, candidates);
    END IF;
    candidates := ARRAY(
        SELECT ROW(ui, score, text_score, sources, tree_numbers, NULL)::medline._candidate
        FROM (SELECT *, row_number() OVER (ORDER BY score DESC, ui) AS place
              FROM (SELECT ui, coalesce(medline._logistic(library.weights, evidence), score) AS score, text_score, sources, tree_numbers
                    FROM unnest(candidates)) scored) ranked
        WHERE score >= coalesce(min_score, CASE place WHEN 1 THEN least_for_best ELSE medline._book_cut_off() END)
        ORDER BY place LIMIT most_topics);
    -- The ranker of books leans on the names in a record, and without entry terms it finds few.
    IF cardinality(candidates) = 0 AND NOT medline._has_mesh() THEN
        candidates := medline._best_article_topic(model, book, min_score);
    END IF;
    RETURN CASE WHEN cardinality(candidates) > 0 THEN medline._proposals(book, candidates) ELSE '{}' END;
END $$;
COMMENT ON FUNCTION medline._book_proposals IS 'The headings that a cataloguer would give a book, by the library''s own habits if they were learned.';

CREATE OR REPLACE FUNCTION medline._stored_suggestions(citation bigint) RETURNS jsonb
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN (SELECT jsonb_agg(ROW(ui, score, major, '{}', '{text}')::medline._proposal ORDER BY score DESC, ui)
        FROM medline._suggestion WHERE pmid = citation);
COMMENT ON FUNCTION medline._stored_suggestions IS 'Our suggestions for a citation that NLM has not indexed, as a record keeps its own; else NULL.';

CREATE OR REPLACE FUNCTION medline._is_article(r medline._record) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (r).pmid IS NOT NULL OR coalesce((r).form = 'article', (r).journal IS NOT NULL AND NOT (r).serial);
COMMENT ON FUNCTION medline._is_article IS 'Whether a record is indexed as an article is, or else catalogued as a book.';

CREATE OR REPLACE FUNCTION medline._has_own_mesh(headings jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN headings @? '$[*] ? (!exists(@.machine) && !(@.tag == "651" || @.tag == "655"))';
COMMENT ON FUNCTION medline._has_own_mesh IS 'Whether a cataloguer has given a record a topic in MeSH.';

CREATE OR REPLACE FUNCTION medline._suggest_for(r medline._record, min_score real DEFAULT NULL, OUT suggestions jsonb, OUT reason text)
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    is_biomedical boolean := r.pmid IS NOT NULL OR medline._has_own_mesh(r.headings) OR r.biomedical
        OR EXISTS (SELECT FROM medline._medical_catalogue WHERE catalogue = r.catalogue);
    model medline._model;
    book medline._book;
    candidates medline._candidate[];
    proposals medline._proposal[];
BEGIN
    suggestions := coalesce(medline._stored_suggestions(r.pmid), '[]');
    reason := CASE WHEN suggestions <> '[]' THEN NULL
                   WHEN r.form IN ('fiction', 'music', 'map') THEN 'it is fiction, music or a map'
                   WHEN r.form = 'object' AND is_biomedical IS NOT TRUE THEN 'it is an object, and not classed in medicine'
                   WHEN NOT is_biomedical THEN 'it is classed outside medicine and biology'
                   WHEN num_nonnulls(r.title, r.abstract, r.subjects) = 0 THEN 'it has no title, summary or subject'
                   WHEN NOT EXISTS (SELECT FROM medline._current_model) THEN 'there is no model yet' END;
    IF suggestions <> '[]' OR reason IS NOT NULL THEN
        RETURN;
    END IF;
    model := medline._current();
    book := medline._book_of(r);
    -- An article needs a book's candidates only to be judged biomedical.
    IF (CASE WHEN is_biomedical THEN NOT medline._is_article(r) ELSE medline._may_be_biomedical(r, book) END) THEN
        book := medline._with_passage(model, book);
        candidates := medline._book_candidates(model, book);
        is_biomedical := CASE WHEN is_biomedical THEN true ELSE medline._seems_biomedical(model, r, book, candidates) END;
    END IF;
    IF is_biomedical IS NOT TRUE THEN
        reason := coalesce(CASE WHEN r.subjects IS NULL THEN book.note END, 'it does not seem to be biomedical');
        RETURN;
    ELSIF medline._is_article(r) THEN
        proposals := medline._article_proposals(model, r, min_score);
    ELSE
        proposals := medline._book_proposals(model, r, book, candidates, min_score);
    END IF;
    suggestions := to_jsonb(proposals);
    reason := CASE WHEN suggestions = '[]' THEN coalesce(CASE WHEN num_nonnulls(r.subjects, r.biomedical) = 0 THEN book.note END, 'no heading is likely enough') END;
END $$;
COMMENT ON FUNCTION medline._suggest_for IS 'Suggestions for a record, best first, or the reason why it gets none.';
