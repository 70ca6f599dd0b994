-- The index of MeSH's names. This needs no model, so a new edition counts as soon as it is loaded.

CREATE OR REPLACE FUNCTION medline._follower(word text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 1::bigint << (medline._key(word) & 63)::int;
COMMENT ON FUNCTION medline._follower IS 'One of 64 bits for a word, to rule most words out as the next of a name.';

CREATE OR REPLACE VIEW medline._local_names AS
SELECT ui, array_agg(phrase ORDER BY phrase) AS local_names FROM medline._phrase_decision WHERE ui IS NOT NULL AND set_aside IS NULL GROUP BY ui;
COMMENT ON VIEW medline._local_names IS 'The local names that are in use, by descriptor.';
COMMENT ON COLUMN medline._local_names.local_names IS 'The names.';

CREATE OR REPLACE PROCEDURE medline._index_names(uis text[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET work_mem = '256MB' AS $$
DECLARE
    fresh medline._name[];
BEGIN
    PERFORM medline._require('index of names');
    CALL medline._note_made('index of names');
    WITH record AS MATERIALIZED (
        SELECT ui, kind, name, entry_terms || local_names AS other_names, nullif(mapped_to, '{}') AS related
        FROM medline._mesh LEFT JOIN medline._local_names USING (ui) WHERE ui IN (SELECT unnest(uis)) AND kind <> 'qualifier'
    ), spelled AS MATERIALIZED (
        SELECT ui, kind, related, term = name AS preferred, medline._words(spelling) COLLATE "C" AS words,
               CASE WHEN spelling COLLATE "C" ~ '^[A-Z]{2,6}$' THEN spelling END AS acronym,
               spelling COLLATE "C" ~ '^[A-Za-z][a-z]*$' AS is_word
        FROM record, unnest(name || other_names) term, LATERAL (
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
        FROM (SELECT DISTINCT ui, unnest(words) FROM spelled WHERE kind = 'descriptor') w (ui, word) GROUP BY ui
        ON CONFLICT (ui) DO UPDATE SET stubs = excluded.stubs
    ), word_set AS (
        SELECT DISTINCT ui, ARRAY(SELECT DISTINCT word FROM unnest(words) word
                                  WHERE word <> ALL ('{THE,OF,AND,IN,TO,WITH,FOR,BY,OR,AS,ON}') ORDER BY 1) AS words
        FROM usable WHERE kind = 'descriptor'
    ), scattered AS (
        -- A set is filed under the word that the fewest sets hold, so that a text's common words bring up few.
        INSERT INTO medline._name_set (ui, rarest, second, third, fourth)
        SELECT ui, keys[1], keys[2], keys[3], keys[4] FROM (
            SELECT ui, array_agg(medline._key(word) ORDER BY uses, word) AS keys
            FROM (SELECT ui, words, word, count(*) OVER (PARTITION BY word) AS uses FROM word_set, unnest(words) word) counted
            WHERE cardinality(words) BETWEEN 2 AND 4 GROUP BY ui, words) ordered
        ORDER BY keys[1]
    ), start AS (
        SELECT medline._key(array_to_string(words[:n], ' ')) AS key, bit_or(medline._follower(words[n + 1])) AS followers
        FROM (SELECT words, generate_series(1, cardinality(words) - 1) AS n FROM usable) cut GROUP BY 1
    ), extended AS (
        UPDATE medline._name n SET followers = n.followers | start.followers
        FROM start WHERE n.key = start.key AND n.ui IS NULL RETURNING n.key
    ), entry AS (
        SELECT medline._key(array_to_string(words, ' ')) AS key, ui, bool_or(preferred),
               CASE WHEN every(acronym IS NOT NULL) THEN min(acronym) END, min(related), NULL AS followers, min(kind),
               every(is_word)
        FROM usable GROUP BY 1, 2
        UNION ALL
        SELECT key, NULL, NULL, NULL, NULL, followers, NULL, NULL FROM start
        WHERE NOT EXISTS (SELECT FROM extended WHERE key = start.key)
    )
    SELECT array_agg(entry::medline._name ORDER BY key) INTO fresh FROM entry;
    -- In a statement of its own: a hash index cannot grow while it is being read, and each look-up would walk a chain.
    INSERT INTO medline._name SELECT * FROM unnest(fresh);
END $$;
COMMENT ON PROCEDURE medline._index_names IS 'Makes the names of these MeSH records, and their local names, findable in texts.';

CREATE OR REPLACE PROCEDURE medline._forget_names(uis text[])
LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM medline._name WHERE ui IN (SELECT unnest(uis));
    DELETE FROM medline._name_set WHERE ui IN (SELECT unnest(uis));
END;
COMMENT ON PROCEDURE medline._forget_names IS 'Takes the names of these MeSH records out of the index.';
