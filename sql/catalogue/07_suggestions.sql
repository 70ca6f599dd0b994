-- Choosing a record's headings as a cataloguer would, or saying why it gets none.

CREATE TYPE medline._proposal AS (ui text, score real, major boolean, qualifiers text[], sources text[]);
COMMENT ON TYPE medline._proposal IS 'A suggested heading, with the UIs of its subheadings and the parts of the record that speak for it.';

CREATE OR REPLACE FUNCTION medline._book_cut_off() RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 0.27;  -- F is nearly flat from 0.2 to 0.3 in cross-validation, and a cataloguer prefers precision
COMMENT ON FUNCTION medline._book_cut_off IS 'The probability from which a heading is suggested for a book.';

CREATE OR REPLACE FUNCTION medline._biomedical_weights() RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN {{ weights biomedical }};
COMMENT ON FUNCTION medline._biomedical_weights IS 'The weights of the evidence that a record is biomedical.';

CREATE OR REPLACE FUNCTION medline._biomedical_evidence(
    model medline._model, r medline._record, book medline._book, candidates medline._candidate[]) RETURNS vector
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    health_care CONSTANT text[] := '{H02,I02.358,M01.526.485,M01.643,N02,N03.349,N04,N05}';
    most_words CONSTANT int := 100;
    idf_of_unknown CONSTANT float8 := 10;
    passage medline._passage := book.passage;
    has_summary boolean := medline._is_title_only(passage.reading) IS FALSE;
    is_classed boolean := EXISTS (SELECT FROM unnest(r.class_numbers) written WHERE (medline._class_of(written)).number IS NOT NULL);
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
        SELECT score, text_score, greatest(score, text_score) AS either_score, 'subject' = ANY (sources) AS in_subject,
               'title' = ANY (sources) AS in_title, branches.*
        FROM unnest(candidates), LATERAL (
            SELECT bool_or(number ^@ ANY (medline._life_sciences())) IS NOT FALSE AS in_life_sciences,
                   bool_or(number ^@ ANY (health_care)) IS TRUE AS in_health_care, array_agg(left(number, 1)) AS categories
            FROM unnest(tree_numbers) number) branches) c);
END $$;
COMMENT ON FUNCTION medline._biomedical_evidence IS 'The features by which a record is judged to be biomedical or not.';

CREATE OR REPLACE FUNCTION medline._aspects() RETURNS TABLE (qualifier_ui text, wording text)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    VALUES ('Q000002', 'abnormalities|malformations'), ('Q000009', 'side effects|adverse effects'), ('Q000033', 'anatomy'),
           ('Q000150', 'complications'), ('Q000175', 'diagnosis'), ('Q000000981', 'imaging|radiography'), ('Q000178', 'diet therapy'),
           ('Q000188', 'chemotherapy|drug therapy|drug treatment|pharmacotherapy'), ('Q000191', 'economic aspects'),
           ('Q000209', 'a?etiology'), ('Q000235', 'genetic aspects|genetics'), ('Q000266', 'history'),
           ('Q000276', 'immunological aspects'), ('Q000331', 'law and legislation'), ('Q000378', 'metabolism'), ('Q000451', 'nursing'),
           ('Q000453', 'epidemiology'), ('Q000473', 'pathology'), ('Q000502', 'physiology'), ('Q000503', 'pathophysiology'),
           ('Q000517', 'prevention'), ('Q000523', 'psychological aspects'), ('Q000532', 'radiotherapy'), ('Q000534', 'rehabilitation'),
           ('Q000601', 'surgery|surgical treatment'), ('Q000627', 'therapeutic use'), ('Q000633', 'toxicology'),
           ('Q000628', '(?<!drug |diet |surgical )(?:treatment|management)'), ('Q000941', 'moral and ethical aspects');
END;
COMMENT ON FUNCTION medline._aspects IS 'Subheadings, with the ways in which titles and LCSH''s subdivisions word them.';

CREATE OR REPLACE FUNCTION medline._stated_qualifiers(wanted text, lines text[]) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    most CONSTANT int := 2;
    stated text COLLATE "C" := lower(array_to_string(lines, ' ') COLLATE "C");
BEGIN
    -- One pattern comes first, since the server keeps few compiled, and most lines state nothing.
    IF stated !~ (SELECT string_agg(wording, '|') FROM medline._aspects()) THEN
        RETURN '{}';
    END IF;
    RETURN ARRAY(
        SELECT qualifier_ui FROM medline._mesh JOIN medline._aspects() ON qualifier_ui = ANY (qualifiers), format('\m(?:%s)\M', wording) pattern
        WHERE ui = wanted AND stated ~ pattern AND lower(name COLLATE "C") !~ pattern ORDER BY regexp_instr(stated, pattern) LIMIT most);
END $$;
COMMENT ON FUNCTION medline._stated_qualifiers IS 'The allowed subheadings of a descriptor that these lines put into words.';

CREATE OR REPLACE FUNCTION medline._groups() RETURNS TABLE (ui text, wording text)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    VALUES ('D007231', 'newborns?|neonates|neonatal'), ('D007223', '(?<!newborn )(?:infants?|infancy|babies)'),
           ('D002648', 'child|children|childhood|pa?ediatrics?'), ('D000293', 'adolescen(?:ts?|ce)|teenagers'),
           ('D055815', 'young adults'), ('D008875', 'middle.aged?'), ('D000368', 'elderly|old age|older (?:people|adults|persons)|the aged|geriatrics?'),
           ('D011247', 'pregnan(?:cy|t)'), ('D004285', 'dogs'), ('D002415', 'cats'), ('D002417', 'cattle');
END;
COMMENT ON FUNCTION medline._groups IS 'The check tags that a book can be about, with the words that say so.';

CREATE OR REPLACE FUNCTION medline._proposals(book medline._book, topics medline._candidate[]) RETURNS medline._proposal[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    best medline._candidate := topics[1];
    stops int[] := 0 || array_positions((book.reading).words, '.');
    stated text COLLATE "C" := (SELECT lower(string_agg(content, ' ') COLLATE "C") FROM unnest(book.lines) WHERE source IN ('title', 'subject'));
    covered text COLLATE "C" := (SELECT lower(string_agg(name, ' ') COLLATE "C") FROM unnest(topics) t JOIN medline._mesh m ON m.ui = t.ui);
BEGIN
    RETURN ARRAY(
        WITH mention AS (
            SELECT ui, (book.lines[width_bucket(start, stops)]).*, (book.reading).words[start - 1] AS preceding
            FROM unnest((book.reading).mentions) WHERE longest AND kind = 'descriptor'
        )
        -- A subject's subdivisions belong to it, but a title may name several topics, so its aspects go to the first alone.
        SELECT ROW(t.ui, score, t.ui = best.ui, medline._stated_qualifiers(t.ui, ARRAY(
                       SELECT CASE source WHEN 'subject' THEN substring(content FROM '--.*') ELSE content END FROM mention
                       WHERE ui = t.ui AND (source = 'subject' OR source = 'title' AND ui = best.ui))),
                   CASE WHEN text_score >= medline._book_cut_off() THEN sources || '{text}' ELSE sources END)::medline._proposal
        FROM unnest(topics) t
        UNION ALL  -- age groups and places only narrow a topic, and are as sure as it is
        SELECT ROW(ui, best.score, false, '{}', '{wording}')::medline._proposal FROM (
            SELECT ui FROM medline._groups(), format('\m(?:%s)\M', wording) pattern
            WHERE stated ~ (SELECT string_agg(wording, '|') FROM medline._groups()) AND stated ~ pattern AND covered !~ pattern
            UNION
            SELECT ui FROM mention JOIN medline._mesh USING (ui)
            WHERE class = 4 AND (source = 'subject' AND content LIKE '%--%' OR source = 'title' AND preceding = 'IN')) companion
        WHERE EXISTS (SELECT FROM medline._mesh m WHERE m.ui = companion.ui AND NOT retired) AND ui NOT IN (SELECT ui FROM unnest(topics)));
END $$;
COMMENT ON FUNCTION medline._proposals IS
    'A book''s topics, the first of them as the major one, with the subheadings, age groups and places that its record states.';

CREATE OR REPLACE FUNCTION medline._study_of_record(model medline._model, r medline._record) RETURNS medline._study
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    most_characters CONSTANT int := 2000000;  -- a longer text is an error, which would stop the whole catalogue
    title text := left(r.title, most_characters);
    abstract text := left(r.abstract, most_characters - coalesce(length(title), 0));
BEGIN
    -- Its stored suggestions were made from the citation, so their evidence is there too.
    IF EXISTS (SELECT FROM medline._suggestion WHERE pmid = r.pmid) THEN
        RETURN (SELECT medline._study_of(model, c.title, c.abstract, c.journal, c.year, c.pmid) FROM medline._abridged c WHERE c.pmid = r.pmid);
    END IF;
    RETURN medline._study_of(model, title, abstract, NULL, r.year, r.pmid);
END $$;
COMMENT ON FUNCTION medline._study_of_record IS 'Reads a record as an article, up to the limit on the length of a text.';

CREATE OR REPLACE FUNCTION medline._article_proposals(model medline._model, r medline._record, min_score real) RETURNS medline._proposal[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    likelier_than_not CONSTANT real := 0.5;
    passages medline._passage[] := (medline._study_of_record(model, r)).passages;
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
    most_topics CONSTANT int := CASE WHEN min_score IS NULL THEN 5 END;
    -- A record's best heading is worth a look sooner than the others, and most of all where a summary shares the odds among many.
    least_for_best CONSTANT real := CASE WHEN r.abstract IS NULL THEN 0.15 ELSE 0.08 END;
    is_biomedical boolean := r.pmid IS NOT NULL OR medline._has_own_mesh(r.headings) OR r.biomedical
        OR EXISTS (SELECT FROM medline._medical_catalogue WHERE catalogue = r.catalogue);
    model medline._model;
    library medline._library;
    book medline._book;
    candidates medline._candidate[];
    proposals medline._proposal[];
BEGIN
    suggestions := coalesce(medline._stored_suggestions(r.pmid), '[]');
    reason := CASE WHEN suggestions <> '[]' THEN NULL
                   WHEN r.form IN ('fiction', 'music', 'map') THEN 'it is fiction, music or a map'
                   WHEN NOT is_biomedical THEN 'it is classed outside medicine and biology'
                   WHEN num_nonnulls(r.title, r.abstract, r.subjects) = 0 THEN 'it has no title, summary or subject'
                   WHEN NOT EXISTS (SELECT FROM medline._current_model) THEN 'there is no model yet' END;
    IF suggestions <> '[]' OR reason IS NOT NULL THEN
        RETURN;
    END IF;
    model := medline._current();
    book := medline._book_of(model, r);
    candidates := medline._book_candidates(model, book);
    IF is_biomedical IS NULL AND medline._logistic(medline._biomedical_weights(), medline._biomedical_evidence(model, r, book, candidates)) < 0.5 THEN
        reason := coalesce(book.note, 'it does not seem to be biomedical');
        RETURN;
    ELSIF medline._is_article(r) THEN
        proposals := medline._article_proposals(model, r, min_score);
    ELSE
        SELECT * INTO library FROM medline._library WHERE weights IS NOT NULL;
        IF FOUND THEN
            PERFORM medline._require('catalogue model');
            candidates := medline._with_precedents(library.id, r, book, candidates);
        END IF;
        candidates := ARRAY(
            SELECT ROW(ui, score, text_score, sources, NULL, NULL)::medline._candidate
            FROM (SELECT *, row_number() OVER (ORDER BY score DESC, ui) AS place
                  FROM (SELECT ui, coalesce(medline._logistic(library.weights, evidence), score) AS score, text_score, sources
                        FROM unnest(candidates)) scored) ranked
            WHERE score >= coalesce(min_score, CASE place WHEN 1 THEN least_for_best ELSE medline._book_cut_off() END)
            ORDER BY place LIMIT most_topics);
        proposals := CASE WHEN cardinality(candidates) > 0 THEN medline._proposals(book, candidates) ELSE '{}' END;
    END IF;
    suggestions := to_jsonb(proposals);
    reason := CASE WHEN suggestions = '[]' THEN coalesce(book.note, 'no heading is likely enough') END;
END $$;
COMMENT ON FUNCTION medline._suggest_for IS 'Suggestions for a record, best first, or the reason why it gets none.';
