-- Cataloguers' practice: how sure a topic must be, and the subheadings, age groups and places that go with it.

CREATE TYPE medline._proposal AS (ui text, score real, major boolean, qualifiers text[], sources text[]);
COMMENT ON TYPE medline._proposal IS 'A suggested heading, with the UIs of its subheadings and the parts of the record that speak for it.';

CREATE OR REPLACE FUNCTION medline._book_cut_off() RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 0.3;  -- F is nearly flat from 0.2 to 0.3 in cross-validation, and a cataloguer prefers precision
COMMENT ON FUNCTION medline._book_cut_off IS 'The probability from which a heading is suggested for a book.';

CREATE OR REPLACE FUNCTION medline._aspects() RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{
    "abnormalities": "Q000002", "malformations": "Q000002", "side effects": "Q000009", "adverse effects": "Q000009", "anatomy": "Q000033",
    "complications": "Q000150", "diagnosis": "Q000175", "imaging": "Q000000981", "radiography": "Q000000981", "diet therapy": "Q000178",
    "chemotherapy": "Q000188", "drug therapy": "Q000188", "drug treatment": "Q000188", "pharmacotherapy": "Q000188",
    "economic aspects": "Q000191", "etiology": "Q000209", "aetiology": "Q000209", "genetic aspects": "Q000235", "genetics": "Q000235",
    "history": "Q000266", "natural history": "", "immunological aspects": "Q000276", "legislation": "Q000331", "metabolism": "Q000378",
    "nursing": "Q000451", "epidemiology": "Q000453", "pathology": "Q000473", "physiology": "Q000502", "pathophysiology": "Q000503",
    "prevention": "Q000517", "psychological aspects": "Q000523", "radiotherapy": "Q000532", "rehabilitation": "Q000534", "surgery": "Q000601",
    "surgical treatment": "Q000601", "surgical management": "Q000601", "therapeutic use": "Q000627", "treatment": "Q000628",
    "management": "Q000628", "toxicology": "Q000633", "ethical aspects": "Q000941"}'::jsonb;
COMMENT ON FUNCTION medline._aspects IS 'The subheading that each wording of a title or of LCSH''s subdivisions stands for.';

CREATE OR REPLACE FUNCTION medline._groups() RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{
    "newborn": "D007231", "newborns": "D007231", "neonates": "D007231", "neonatal": "D007231", "newborn infants": "D007231",
    "infant": "D007223", "infants": "D007223", "infancy": "D007223", "child": "D002648", "children": "D002648", "adult children": "",
    "childhood": "D002648", "pediatric": "D002648", "paediatric": "D002648", "pediatrics": "D002648", "paediatrics": "D002648",
    "adolescent": "D000293", "adolescents": "D000293", "adolescence": "D000293", "teenagers": "D000293", "young adults": "D055815",
    "elderly": "D000368", "old age": "D000368", "older people": "D000368", "older adults": "D000368", "the aged": "D000368",
    "geriatric": "D000368", "geriatrics": "D000368", "pregnancy": "D011247", "pregnant": "D011247",
    "dogs": "D004285", "cats": "D002415", "cattle": "D002417"}'::jsonb;
COMMENT ON FUNCTION medline._groups IS 'The check tag that each wording stands for. A book gets one only if that is its subject.';

CREATE OR REPLACE FUNCTION medline._meanings_in(content text, meanings jsonb) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    word text;
    previous text;
    meaning text;
    meant text[] := '{}';
BEGIN
    FOREACH word IN ARRAY coalesce(medline._tokens(content), '{}') LOOP
        meaning := coalesce(meanings ->> (previous || ' ' || word), meanings ->> word);
        IF meaning IS NOT NULL AND meaning <> ALL (meant) THEN
            meant := meant || meaning;
        END IF;
        previous := word;
    END LOOP;
    RETURN meant;
END $$;
COMMENT ON FUNCTION medline._meanings_in IS 'What the words and pairs of words in a text stand for, in their order.';

CREATE OR REPLACE FUNCTION medline._proposals(book medline._book, topics medline._candidate[]) RETURNS medline._proposal[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    most_qualifiers CONSTANT int := 2;
    place_class CONSTANT int := 4;
    best medline._candidate := topics[1];
    stops int[] := 0 || array_positions((book.reading).words, '.');
BEGIN
    RETURN ARRAY(
        WITH mention AS (
            SELECT ui, (book.lines[width_bucket(start, stops)]).*, (book.reading).words[start - 1] AS preceding
            FROM unnest((book.reading).mentions) WHERE longest AND kind = 'descriptor'
        ), topic AS (
            -- A subject's subdivisions belong to it, but a title may name several topics, so its aspects go to the first alone.
            SELECT t.ui, score, text_score, sources, name, qualifiers, medline._meanings_in((
                       SELECT string_agg(CASE source WHEN 'subject' THEN substr(content, nullif(strpos(content, '--'), 0)) ELSE content END, ' ')
                       FROM mention WHERE ui = t.ui AND (source = 'subject' OR source = 'title' AND ui = best.ui)), medline._aspects()) AS aspects
            FROM unnest(topics) t, LATERAL (SELECT name, qualifiers FROM medline._mesh WHERE ui = t.ui OFFSET 0) m
            -- Beside a surer and narrower topic, a broad one must be named in its own right.
            WHERE t.sources && '{subject,title,library}' OR NOT EXISTS (
                SELECT FROM unnest(topics) surer, unnest(surer.tree_numbers) below, unnest(t.tree_numbers) above
                WHERE surer.score > t.score AND below ^@ (above || '.'))
        ), companion AS (
            (SELECT unnest(medline._meanings_in(content, medline._groups())) COLLATE "C" AS ui FROM unnest(book.lines) WHERE source IN ('title', 'subject')
             EXCEPT SELECT unnest(medline._meanings_in(name, medline._groups())) FROM topic)
            UNION
            -- Subjects tell Georgia the country from Georgia the state, so a title counts only without them.
            (SELECT ui FROM mention
             WHERE (source = 'subject' AND content LIKE '%--%' OR source = 'title' AND preceding = 'IN')
               AND (SELECT class = place_class FROM medline._mesh WHERE ui = mention.ui)
             ORDER BY source FETCH FIRST ROW WITH TIES)
        )
        SELECT ROW(ui, score, ui = best.ui,
                   ARRAY(SELECT aspect FROM unnest(aspects) aspect
                         WHERE aspect = ANY (qualifiers) AND aspect <> ALL (medline._meanings_in(name, medline._aspects())) LIMIT most_qualifiers),
                   CASE WHEN text_score >= medline._book_cut_off() OR sources IS NULL THEN sources || '{text}' ELSE sources END)::medline._proposal
        FROM topic
        UNION ALL  -- age groups and places only narrow a topic, and are as sure as it is
        SELECT ROW(ui, best.score, false, '{}', '{wording}')::medline._proposal FROM companion
        WHERE (SELECT NOT retired FROM medline._mesh m WHERE m.ui = companion.ui));
END $$;
COMMENT ON FUNCTION medline._proposals IS
    'A book''s topics, the first of them as the major one, with the subheadings, age groups and places that its record states.';
