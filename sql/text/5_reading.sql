-- Reading a text: its words, and the names of MeSH among them. All that is said of a text starts from this one reading.

CREATE TYPE medline._mention AS (
    ui text COLLATE "C", kind text COLLATE "C", start int, length int, longest boolean, preferred boolean, related text[] COLLATE "C");
COMMENT ON TYPE medline._mention IS 'A run of words that is a name in MeSH. It is `longest` if it lies inside no other.';

CREATE TYPE medline._reading AS (
    content text COLLATE "C", tokens text[] COLLATE "C", words text[] COLLATE "C", title_words int, mentions medline._mention[]);
COMMENT ON TYPE medline._reading IS 'What is known of a text without a model. Its tokens are its words as it spells them, and a full stop ends each line.';

CREATE OR REPLACE FUNCTION medline._by_sentences(body text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN replace(regexp_replace(body COLLATE "C", '([.?!])\s+([A-Z])', E'\\1\n\\2', 'g'), E'St.\n', 'St. ');
COMMENT ON FUNCTION medline._by_sentences IS 'A text with a line for each sentence.';

-- Only what a study says that its subjects did not have. Other denials ("had no effect on", "in the absence of") mostly
-- concern what the study is about, as do those of a title: "No evidence of Zika virus in blood donors".
CREATE OR REPLACE FUNCTION medline._affirmed(content text, is_title boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    lowered text COLLATE "C" := lower(content COLLATE "C");
    subjects CONSTANT text := '(?:patients?|subjects|participants|individuals|people|persons|adults|men|women|children|infants|those|controls)';
    -- Up to ten words, as far as a mark other than a comma, or a word that no list of illnesses holds.
    list CONSTANT text := '(?:,? +(?:(?:history|evidence|signs?|diagnosis) of|(?!(?:of|in|at|on|to|for|with|by|from|as|than|after|during|'
        'was|were|is|are|had|has|have|who|which|that|but|the|we|can|may|did|\w+ed|underwent)\M)[\w''-]+)){1,10}';
    -- Another clause begins at these. So does a number, as in "of 300 patients with asthma, 12 were excluded".
    clause_end CONSTANT text := 'was|were|is|are|included|enrolled|studied|analy[sz]ed|but|whereas|while|after|when|once|if';
    number CONSTANT text := '\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty-\w+|none|some';
BEGIN
    IF is_title THEN
        RETURN CASE WHEN strpos(lowered, ' without ') = 0 THEN content ELSE regexp_replace(content COLLATE "C",
            format('\m((?:in|among|of) (?:\w+ )?%s) without%s', subjects, list), '\1 ', 'gi') END;
    END IF;
    IF lowered LIKE '%exclu%' OR lowered LIKE '%ruled out%' THEN
        content := regexp_replace(content COLLATE "C", format(
            '\m(?:[a-z]+ %1$s )?(?:(?!(?:%1$s|%2$s|%3$s)\M)[\w''-]+,? +)*(?:was|were|are|been) (?:also )?(?:excluded|ruled out)'
            '|\m(?:we|and) excluded(?:,? +(?!(?:%2$s)\M)[\w''-]+)+|\mexclusion criteri(?:a|on)(?::| w| incl)(?:(?!inclusion).)*',
            subjects, clause_end, number), ' ', 'gin');
    END IF;
    IF lowered LIKE ANY ('{% without %,%no evidence of%,%no history of%,%no sign%of%,% not have %,%none had %,% free of %}') THEN
        content := regexp_replace(content COLLATE "C", format(
            '\m(?:(%s) (?:without|free of|who did not have)|no (?:evidence|history|signs?) of|none had)%s', subjects, list), '\1 ', 'gi');
    END IF;
    RETURN content;
END $$;
COMMENT ON FUNCTION medline._affirmed IS 'A text without what it excludes or denies. It keeps its lines.';

CREATE OR REPLACE FUNCTION medline._is_caseless(content text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN content = upper(content COLLATE "C") OR content = lower(content COLLATE "C");
COMMENT ON FUNCTION medline._is_caseless IS 'Whether a text is all in capitals or all in lower case, and so tells no acronym from a word.';

CREATE OR REPLACE FUNCTION medline._read(title text, body text) RETURNS medline._reading
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    first_line text := replace(title, E'\n', ' ');
    sentences text := medline._by_sentences(body);
    affirmed text := concat(medline._affirmed(first_line, is_title => true), E' \n', medline._affirmed(sentences, is_title => false), ' ');
    spaced text COLLATE "C" := replace(medline._spaced(affirmed), E'\n', ' . ');
    tokens text[] COLLATE "C" := medline._split(spaced);
    words text[] COLLATE "C" := medline._stems(spaced);
    title_words int := array_position(words, '.') - 1;
    caseless_title boolean := medline._is_caseless(title);
    caseless_body boolean := medline._is_caseless(body);
    longest_acronym CONSTANT int := 5;  -- a longer word in capitals is more often a trade name, or stressed
    mentions medline._mention[];
    acronym_places int[];
    place int;
BEGIN
    WITH RECURSIVE run (start, stop, phrase, ui, kind, preferred, acronym, is_word, related, followers) AS (
        -- Names are grown a word at a time, for as long as a row without a UI says that a longer one may go on so.
        SELECT start::int, start::int, word, ui, kind, preferred, acronym, is_word, related, followers
        FROM (SELECT word, array_agg(start) AS starts FROM unnest(words) WITH ORDINALITY w (word, start)
              WHERE word <> ALL ('{THE,OF,AND,IN,TO,WITH,WAS,WERE,FOR,BY,THAT,IS,OR,.}') GROUP BY word) w,
             LATERAL (SELECT ui, kind, preferred, acronym, is_word, related, followers, unnest(starts) AS start
                      FROM medline._name WHERE key = medline._key(word) OFFSET 0) n
        UNION ALL
        SELECT start, stop + 1, longer, n.*
        FROM (SELECT start, stop, phrase || ' ' || words[stop + 1] AS longer FROM run
              WHERE followers & medline._follower(words[stop + 1]) <> 0
                AND words[stop + 1] <> ALL ('{WAS,WERE,IS,ARE,THAT,WE,THIS,.}') OFFSET 0) r,
             LATERAL (SELECT ui, kind, preferred, acronym, is_word, related, followers
                      FROM medline._name WHERE key = medline._key(longer) OFFSET 0) n
    ), judged AS (
        SELECT *, CASE
            -- Without case, what could be the plural of the word before it ("teaching aids") is taken for that.
            WHEN CASE WHEN start <= title_words THEN caseless_title ELSE caseless_body END
                THEN acronym IS NULL
                    OR upper(tokens[start]) = acronym AND (acronym = upper(phrase) OR coalesce(words[start - 1], '') < 'a')
            WHEN acronym IS NOT NULL THEN tokens[start] IN (acronym, acronym || 's')
            ELSE NOT is_word OR length(tokens[start]) > longest_acronym OR tokens[start] <> upper(tokens[start]) END AS case_fits
        FROM run WHERE ui IS NOT NULL OFFSET 0
    )
    SELECT array_agg(ROW(ui, kind, start, stop - start + 1, longest, preferred, related)::medline._mention) FILTER (WHERE case_fits),
           array_agg(start) FILTER (WHERE NOT case_fits AND acronym IS NULL AND kind = 'descriptor')
    INTO mentions, acronym_places
    FROM (SELECT *, (max(stop) FILTER (WHERE case_fits) OVER earlier >= stop) IS NOT TRUE AS longest FROM judged
          WINDOW earlier AS (ORDER BY start, stop DESC GROUPS BETWEEN 8 PRECEDING AND 1 PRECEDING)) placed;
    -- An acronym that is spelled like a name is a word of its own, or the classifiers would find cats in a CAT scan.
    FOREACH place IN ARRAY coalesce(acronym_places, '{}') LOOP
        words[place] := lower(tokens[place]) || '^';
    END LOOP;
    RETURN ROW(concat(first_line, E' \n', sentences, ' '), tokens, words, title_words, coalesce(mentions, '{}'))::medline._reading;
END $$;
COMMENT ON FUNCTION medline._read IS 'The words of a title and a body no longer than an abstract, and the names among them.';

CREATE OR REPLACE FUNCTION medline._sentence_at(reading medline._reading, place int) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN btrim(split_part((reading).content, E'\n', 1 + width_bucket(place, array_positions((reading).words, '.'))));
COMMENT ON FUNCTION medline._sentence_at IS 'The sentence that holds a word.';

CREATE OR REPLACE FUNCTION medline._read_passages(title text, body text) RETURNS medline._reading[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    longest_abstract CONSTANT int := 5000;  -- characters; hardly any of MEDLINE's is longer
    passage_size CONSTANT int := 2000;  -- that of a long abstract
    size int := coalesce(length(body), 0);
BEGIN
    IF size <= longest_abstract THEN
        RETURN ARRAY[medline._read(title, body)];
    END IF;
    RETURN ARRAY(
        WITH piece AS (  -- a sentence, or a word of one that is longer than a passage
            SELECT piece, sum(length(piece) + 1) OVER (ORDER BY sentence_place, place) AS reach
            FROM string_to_table(medline._by_sentences(body), E'\n') WITH ORDINALITY s (sentence, sentence_place),
                 string_to_table(sentence || E'\n', CASE WHEN length(sentence) > passage_size THEN ' ' ELSE '' END)
                     WITH ORDINALITY p (piece, place)
        ), placed AS (
            SELECT *, (reach - 1) * (size / passage_size) / max(reach) OVER () AS passage FROM piece
        )
        SELECT medline._read(title, string_agg(piece, ' ' ORDER BY reach)) FROM placed GROUP BY passage ORDER BY passage);
END $$;
COMMENT ON FUNCTION medline._read_passages IS
    'The model learned from abstracts, so a long body is read as passages of that size, each under the title.';

CREATE OR REPLACE FUNCTION medline._concepts(readings medline._reading[]) RETURNS SETOF medline.named_concept
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN QUERY
    SELECT ui COLLATE "default", name, count(*)::int
    FROM unnest(readings) WITH ORDINALITY r, LATERAL (
        SELECT *, tokens[start] AS token FROM unnest(mentions) m
        WHERE kind = 'concept' AND longest AND (start > title_words OR r.ordinality = 1)
          AND NOT EXISTS (SELECT FROM unnest(mentions) d WHERE (d.start, d.length, d.kind) = (m.start, m.length, 'descriptor'))) m,
         LATERAL (SELECT name, entry_terms FROM medline._mesh WHERE ui = m.ui AND NOT retired OFFSET 0) concept
    -- A stem is too loose for a name of one word: the trade name Advance must match neither "advanced" nor "advance".
    WHERE length > 1 OR medline._tokens(name) = ARRAY[lower(token)] OR EXISTS (
        SELECT FROM unnest(entry_terms) term WHERE medline._tokens(term) = ARRAY[lower(token)] AND strpos(content, ' ' || term) > 0)
    GROUP BY ui, name ORDER BY 3 DESC, ui;
END $$;
COMMENT ON FUNCTION medline._concepts IS 'The supplementary concepts that the passages of a text name.';

CREATE OR REPLACE FUNCTION medline.suggest_concepts(title text, abstract text DEFAULT NULL)
RETURNS SETOF medline.named_concept
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 2000 ROWS 2 AS $$
BEGIN
    PERFORM medline._require('index of names');
    RETURN QUERY
    SELECT c.* FROM medline._prepare(title, abstract) p, medline._concepts(medline._read_passages(p.title, p.body)) c;
END $$;
COMMENT ON FUNCTION medline.suggest_concepts IS 'The supplementary concepts that a text names.';

CREATE OR REPLACE FUNCTION medline._scattered_names(words text[]) RETURNS TABLE (ui text, length int, sentences bigint)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH word AS MATERIALIZED (
        SELECT medline._key(word) AS key, bit_or(1::bigint << least(width_bucket(place, stops), 62)) AS sentences
        FROM (SELECT unnest(words), generate_series(1, cardinality(words)), stops
              FROM (SELECT array_positions(words, '.') OFFSET 0) s (stops)) w (word, place, stops)
        WHERE word <> ALL ('{THE,OF,AND,IN,TO,WITH,WAS,WERE,FOR,BY,THAT,IS,OR,.}') GROUP BY 1
    )
    SELECT ui, length, sentences FROM (
        SELECT ui, 2 + num_nonnulls(third, fourth) AS length, first.sentences & other.sentences
               & CASE WHEN third IS NULL THEN -1 ELSE (SELECT sentences FROM word WHERE key = third) END
               & CASE WHEN fourth IS NULL THEN -1 ELSE (SELECT sentences FROM word WHERE key = fourth) END AS sentences
        FROM word first, LATERAL (SELECT * FROM medline._name_set WHERE rarest = first.key OFFSET 0) name, word other
        WHERE other.key = name.second AND first.sentences & other.sentences <> 0 OFFSET 0) found
    WHERE sentences <> 0;
END;
COMMENT ON FUNCTION medline._scattered_names IS
    'The descriptors with a name whose words all stand in one sentence. Each such sentence is a bit, and the title the lowest.';
