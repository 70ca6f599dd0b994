-- Finding MeSH's names in a text. This needs no model, so a new edition counts as soon as it is loaded.

CREATE OR REPLACE FUNCTION medline._follower(word text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 1::bigint << (medline._key(word) & 63)::int;
COMMENT ON FUNCTION medline._follower IS 'One of 64 bits for a word, to rule most words out as the next of a name.';

CREATE OR REPLACE PROCEDURE medline._index_names(uis text[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET work_mem = '256MB' AS $$
DECLARE
    fresh medline._name[];
BEGIN
    PERFORM medline._require('index of names');
    CALL medline._note_made('index of names');
    WITH record AS MATERIALIZED (
        SELECT ui, kind, name, entry_terms, mapped_to || ARRAY(SELECT left(unnest(tree_numbers), -4)) AS related
        FROM medline._mesh WHERE ui IN (SELECT unnest(uis)) AND kind <> 'qualifier'
    ), spelled AS MATERIALIZED (
        SELECT ui, related, term = name AS preferred, medline._words(spelling) COLLATE "C" AS words,
               CASE WHEN spelling COLLATE "C" ~ '^[A-Z]{2,6}$' THEN spelling END AS acronym
        FROM record, unnest(name || entry_terms) term, LATERAL (
            SELECT term UNION ALL
            SELECT concat_ws(' ', split_part(term, ', ', 3), split_part(term, ', ', 2), split_part(term, ', ', 1))
            WHERE kind = 'descriptor' AND term LIKE '%, %' AND term NOT LIKE '%, %, %, %') un_inverted (spelling)
        WHERE length(term) BETWEEN CASE kind WHEN 'concept' THEN 4 ELSE 2 END AND CASE kind WHEN 'concept' THEN 50 ELSE 80 END
          AND (kind = 'descriptor' OR term NOT LIKE '%(%(%' AND term NOT LIKE '%,%-%-%-%')  -- no text spells these alike
    ), usable AS (
        SELECT * FROM spelled WHERE cardinality(words) <= 8 AND ('a' <= ANY (words) OR array_to_string(words, '') ~ '[a-z]')
    ), stubbed AS (
        INSERT INTO medline._spelling
        SELECT ui, array_to_tsvector(array_agg('<' || left(word, 3)) || array_agg(right(word, 3) || '>'))
        FROM (SELECT DISTINCT ui, unnest(words) FROM spelled WHERE ui > 'D') w (ui, word) GROUP BY ui
        ON CONFLICT (ui) DO UPDATE SET stubs = excluded.stubs
    ), start AS (
        SELECT medline._key(array_to_string(words[:n], ' ')) AS key, bit_or(medline._follower(words[n + 1])) AS followers
        FROM (SELECT words, generate_series(1, cardinality(words) - 1) AS n FROM usable) cut GROUP BY 1
    ), extended AS (
        UPDATE medline._name n SET followers = n.followers | start.followers
        FROM start WHERE n.key = start.key AND n.ui IS NULL RETURNING n.key
    ), entry AS (
        SELECT medline._key(array_to_string(words, ' ')) AS key, ui, bool_or(preferred),
               CASE WHEN every(acronym IS NOT NULL) THEN min(acronym) END, min(related), NULL AS followers
        FROM usable GROUP BY 1, 2
        UNION ALL
        SELECT key, NULL, NULL, NULL, NULL, followers FROM start WHERE NOT EXISTS (SELECT FROM extended WHERE key = start.key)
    )
    SELECT array_agg(entry::medline._name ORDER BY key) INTO fresh FROM entry;
    -- In a statement of its own: a hash index cannot grow while it is being read, and each look-up would walk a chain.
    INSERT INTO medline._name SELECT * FROM unnest(fresh);
END $$;
COMMENT ON PROCEDURE medline._index_names IS 'Makes the names of these MeSH records findable in texts.';

CREATE OR REPLACE FUNCTION medline._read(title text, abstract text) RETURNS medline._reading
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    content text COLLATE "C" := concat_ws(' ', title, abstract);
    words text[] COLLATE "C" := medline._words(title);
    title_words int := cardinality(words);
BEGIN
    words := words || '.'::text || medline._words(abstract);
    RETURN ROW(content, words, title_words, ARRAY(
        WITH RECURSIVE run (start, stop, phrase, ui, preferred, acronym, related, followers) AS (
            -- Names are grown a word at a time, for as long as a row without a UI says that a longer one may go on so.
            SELECT start::int, start::int, word, ui, preferred, acronym, related, followers
            FROM (SELECT word, array_agg(start) AS starts FROM unnest(words) WITH ORDINALITY w (word, start)
                  WHERE word <> ALL ('{THE,OF,AND,IN,TO,WITH,WAS,WERE,FOR,BY,THAT,IS,OR,.}') GROUP BY word) w,
                 LATERAL (SELECT ui, preferred, acronym, related, followers, unnest(starts) AS start
                          FROM medline._name WHERE key = medline._key(word) OFFSET 0) n
            UNION ALL
            SELECT start, stop + 1, longer, n.*
            FROM (SELECT start, stop, phrase || ' ' || words[stop + 1] AS longer FROM run
                  WHERE followers & medline._follower(words[stop + 1]) <> 0
                    AND words[stop + 1] <> ALL ('{WAS,WERE,IS,ARE,THAT,WE,THIS,.}') OFFSET 0) r,
                 LATERAL (SELECT ui, preferred, acronym, related, followers
                          FROM medline._name WHERE key = medline._key(longer) OFFSET 0) n
        )
        SELECT ROW(ui, start, stop - start + 1, (max(stop) OVER earlier >= stop) IS NOT TRUE, preferred, related)::medline._mention
        FROM run
        WHERE ui IS NOT NULL AND (acronym IS NULL OR strpos(content, acronym) > 0 OR content = lower(content))
        WINDOW earlier AS (ORDER BY start, stop DESC GROUPS BETWEEN 8 PRECEDING AND 1 PRECEDING)))::medline._reading;
END $$;
COMMENT ON FUNCTION medline._read IS 'The words of a text, and the names among them.';

CREATE OR REPLACE FUNCTION medline.suggest_concepts(title text, abstract text DEFAULT NULL)
RETURNS SETOF medline.named_concept
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 2000 ROWS 2 AS $$
DECLARE
    reading medline._reading := medline._read(title, abstract);
    tokens text[] := medline._tokens(title) || '.'::text || medline._tokens(abstract);
BEGIN
    PERFORM medline._require('index of names');
    RETURN QUERY
    SELECT c.ui COLLATE "default", c.name, count(*)::int
    FROM unnest(reading.mentions) m JOIN medline._mesh c USING (ui)
    WHERE c.kind = 'concept' AND m.longest AND NOT c.retired
      -- Stems are too loose for trade names: Advance must not match "advanced".
      AND (m.length > 1 OR EXISTS (SELECT FROM unnest(c.name || c.entry_terms) term
          WHERE medline._tokens(term) = tokens[m.start:m.start]))
      AND (m.length > 1 OR m.preferred OR EXISTS (
          SELECT FROM unnest(c.entry_terms) term WHERE medline._tokens(term) = tokens[m.start:m.start]
              AND strpos(reading.content, ' ' || term) > 0))
      AND NOT EXISTS (SELECT FROM unnest(reading.mentions) d WHERE (d.start, d.length) = (m.start, m.length) AND d.ui > 'D')
    GROUP BY c.ui ORDER BY 3 DESC, c.ui;
END $$;
COMMENT ON FUNCTION medline.suggest_concepts IS 'The supplementary concepts that a text names.';
