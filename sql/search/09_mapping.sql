-- Words without a tag or quotation marks, which PubMed calls automatic term mapping.

CREATE OR REPLACE FUNCTION medline._inflections(word text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    not_plurals CONSTANT text[] := '{aid, aids, new, news, sars, mers, ards, sids, lens}';
    shortest CONSTANT int := 3;
    endings CONSTANT text[] := ARRAY[  -- what stands before, the singular's ending, and the plural's
        ['.*[^s]', '', 's'], ['.*(?:ss|us|as|x|z|ch|sh|o)', '', 'es'], ['.*[^aeiou]', 'y', 'ies'], ['.{2,}[eoy][sx]|.*crit?s|ax|test', 'is', 'es'],
        ['.{3,}', 'um', 'a'], ['.{3,}', 'us', 'i'], ['.{3,}', 'a', 'ae'], ['.{3,}', 'ex', 'ices'], ['.{3,}', 'ix', 'ices'],
        ['mitochondri|gangli|criteri|phenomen|.*zo', 'on', 'a'], ['cal|hoo|shel|hal|lea', 'f', 'ves'], ['(?:wo)?m', 'an', 'en'],
        ['[ml]', 'ouse', 'ice'], ['f', 'oot', 'eet'], ['t', 'ooth', 'eeth'], ['child', '', 'ren']];
    ending text[];
    forms text[] := ARRAY[word];
BEGIN
    IF word = ANY (not_plurals) OR word ~ '^[0-9]' OR length(word) < shortest THEN
        RETURN forms;
    END IF;
    FOREACH ending SLICE 1 IN ARRAY endings LOOP
        forms := forms || (substring(word FROM '^(' || ending[1] || ')' || ending[2] || '$') || ending[3])
                       || (substring(word FROM '^(' || ending[1] || ')' || ending[3] || '$') || ending[2]);
    END LOOP;
    RETURN ARRAY(SELECT DISTINCT form FROM unnest(forms) form WHERE length(form) >= shortest);
END $$;
COMMENT ON FUNCTION medline._inflections IS 'A word with whatever could be its singular or plural. Most of the guesses occur in no text.';

-- _us_spelled has the rules. This only tries the changes that they could undo.
CREATE OR REPLACE FUNCTION medline._spellings(us_word text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    most_changes CONSTANT int := 3;
    swaps CONSTANT text[] := '{
        {e, ae}, {e, oe}, {eme, aem}, {or, our}, {er, re}, {ered, red}, {euver, oeuvre}, {z, s}, {tic, tis}, {f, ph}, {og, ogue}, {ns, nc},
        {am, amme}, {ll, l}, {elo, ello}, {ay, ey}, {gi, gei}, {num, nium}, {k, c}, {ol, oul}, {if, ef}, {gm, gem}}';
    spellings text[] := ARRAY[us_word];
    swap text[];
    word text;
    changed text;
BEGIN
    FOR change IN 1..most_changes LOOP
        FOREACH word IN ARRAY spellings LOOP
            FOREACH swap SLICE 1 IN ARRAY swaps LOOP
                CONTINUE WHEN strpos(word, swap[1]) = 0;
                FOR place IN 1..length(word) LOOP
                    CONTINUE WHEN NOT substr(word, place) ^@ swap[1];
                    changed := overlay(word PLACING swap[2] FROM place FOR length(swap[1]));
                    IF changed <> ALL (spellings) AND medline._us_spelled(changed || ' ') = us_word || ' ' THEN
                        spellings := spellings || changed;
                    END IF;
                END LOOP;
            END LOOP;
        END LOOP;
        EXIT WHEN cardinality(spellings) NOT BETWEEN 2 AND 20;  -- none, or a word that no language has
    END LOOP;
    RETURN spellings;
END $$;
COMMENT ON FUNCTION medline._spellings IS 'A word in US spelling, and whatever could be its British ones.';

CREATE OR REPLACE FUNCTION medline._may_occur(word text) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    -- The index lists all of a word's citations to find one, and those that await it would have to be read.
    IF medline._common_words() ? word OR EXISTS (SELECT FROM medline._awaiting_search) THEN
        RETURN true;
    END IF;
    RETURN medline._occurs(medline._words_clause(ARRAY[word], 'all'));
END $$;
COMMENT ON FUNCTION medline._may_occur IS 'False if it is quickly seen that no citation has a word.';

CREATE OR REPLACE FUNCTION medline._forms(word text, is_acronym boolean) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    us_word text := rtrim(medline._us_spelled(word || ' '));
BEGIN
    -- Forms that no citation has would change nothing, and only puzzle whoever reads the translation.
    RETURN word || ARRAY(
        SELECT form FROM (SELECT DISTINCT form FROM unnest(medline._inflections(us_word)) inflected, unnest(medline._spellings(inflected)) form
                          WHERE form <> word AND NOT (is_acronym AND length(inflected) < length(us_word)) ORDER BY 1 OFFSET 0) guessed
        WHERE medline._may_occur(form));
END $$;
COMMENT ON FUNCTION medline._forms IS 'A word in the singular and plural, in British and US spelling. The S of an acronym is no plural.';

CREATE OR REPLACE FUNCTION medline._has_letters(written text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN written COLLATE "C" ~ '[*0-9A-Za-z\u00b5\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u0370-\u1fff\u3040-\ud7ff\uf900-\ufdff\uff10-\uff5a]';
COMMENT ON FUNCTION medline._has_letters IS 'Whether a piece of a query is more than punctuation, in any script.';

CREATE OR REPLACE FUNCTION medline._is_left_out(written text) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN medline._is_search_stop_word(array_to_string(medline._search_words(written), ' ')) AND written COLLATE "C" !~ '[A-Z]{2}|\*';
COMMENT ON FUNCTION medline._is_left_out IS 'Whether an untagged word is a stop word. In capitals it is an acronym, such as ALL or NO.';

CREATE OR REPLACE FUNCTION medline._word_clause(written text, suggested boolean, place text) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    words text[] := medline._query_words(regexp_replace(written, '(?<=\w)[''’]s\W*$', '', 'i'), place);
    phrase text := array_to_string(words, ' ');
    forms text[];
    clause jsonb;
BEGIN
    IF phrase ~ '^(has(abstract|keyword|cois|nihmsid|databanklist|(comment|erratum|express|republ|retract|update|correct|associat)\w+)|pubstatus\w+|pmcbook\w*)$' THEN
        RETURN medline._subset_clause(phrase, suggested, place);
    ELSIF phrase ~ '[ *]' THEN
        RETURN medline._words_clause(ARRAY[phrase], 'all');
    END IF;
    forms := medline._forms(phrase, written COLLATE "C" ~ '^[^a-z]{2,6}$');
    clause := medline._any_of(
        medline._words_clause(forms, 'all'),
        CASE WHEN phrase ~ '^(19|20)[0-9]{2}$' THEN medline._date_clause(phrase, 'dp', place) END);
    RETURN medline._noted(clause, CASE WHEN cardinality(forms) = 1 AND phrase ~ '[a-z]' AND NOT medline._may_occur(phrase) THEN
        format('No stored citation has the word "%s".', phrase) END);
END $$;
COMMENT ON FUNCTION medline._word_clause IS 'What stands between two spaces, in all fields: a word in its forms, or else as it is written.';

CREATE OR REPLACE FUNCTION medline._name_clause(parts text[], suggested boolean, place text) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    words text[] := medline._query_words(array_to_string(parts, ' '), place);
BEGIN
    -- Apart, the words of "hepatitis A" or "type 2 diabetes" would mean little.
    IF cardinality(parts) > 1 AND EXISTS (SELECT FROM unnest(parts) part WHERE part ~ '^\W*(\w|[0-9]+)\W*$') THEN
        RETURN medline._words_clause(ARRAY(
            SELECT DISTINCT array_to_string(words[:n - 1] || form || words[n + 1:], ' ')
            FROM generate_subscripts(words, 1) n, unnest(medline._forms(words[n], false)) form), 'all');
    END IF;
    RETURN medline._all_of(ARRAY(
        SELECT medline._word_clause(part, suggested, place) FROM unnest(parts) part
        WHERE NOT medline._is_left_out(part) OR part = parts[1]));
END $$;
COMMENT ON FUNCTION medline._name_clause IS 'The words of a MeSH name, in all fields.';

CREATE OR REPLACE FUNCTION medline._longest_name(parts text[], OUT ui text, OUT length int)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    written text;
    stems bigint;
BEGIN
    FOR n IN REVERSE cardinality(parts)..1 LOOP
        written := array_to_string(parts[:n], ' ');
        CONTINUE WHEN written LIKE '%*%' OR n = 1 AND (medline._is_left_out(written) OR written !~ '[^0-9]');
        stems := medline._key(array_to_string(medline._words(written), ' '));
        CONTINUE WHEN NOT EXISTS (SELECT FROM medline._name WHERE key = stems AND kind IS NOT NULL)
            AND written COLLATE "C" !~ '[A-Z]s$';  -- which may be the plural of a local acronym
        ui := coalesce(medline._mesh_named(written, 'descriptor'), medline._locally_named(written), medline._mesh_named(written, 'concept'));
        length := n;
        EXIT WHEN ui IS NOT NULL;
    END LOOP;
END $$;
COMMENT ON FUNCTION medline._longest_name IS 'The MeSH record that the most of these words name, from the first on.';

CREATE OR REPLACE FUNCTION medline._untagged_clause(written text, numbers_are_pmids boolean, suggested boolean, place text) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    longest_name CONSTANT int := 8;
    most_words CONSTANT int := 1000;
    parts text[];
    name record;
    taken int;
    author jsonb;
    clauses jsonb[] := '{}';
    left_out text[] := '{}';
BEGIN
    IF (SELECT every(value IS NOT NULL AND (numbers_are_pmids OR given !~ '^[0-9]{1,5}$' OR written ~* '^pmid'))
        FROM medline._identifiers(written, 'pmid')) THEN
        RETURN medline._identifiers_clause(written, 'pmid', place);
    ELSIF written ~ '^[^*/]+/[^*/]+$' AND medline._subheadings_named(split_part(written, '/', 2), false) IS NOT NULL
            AND medline._descriptor_meant(split_part(written, '/', 1)) IS NOT NULL THEN
        RETURN medline._any_of(medline._mesh_clause(written, false, true, suggested, place),
                               medline._words_clause(ARRAY[array_to_string(medline._query_words(written, place), ' ')], 'all'));
    END IF;
    parts := ARRAY(SELECT part FROM string_to_table(written, ' ') part WHERE medline._has_letters(part));
    IF cardinality(parts) > most_words THEN
        PERFORM medline._refuse(format('more than the limit of %s words stand side by side', most_words), place, 'similar_documents takes a whole text');
    END IF;
    WHILE parts <> '{}' LOOP
        name := medline._longest_name(parts[:longest_name]);
        taken := CASE WHEN name.ui IS NULL THEN 1 ELSE name.length END;
        author := NULL;
        -- Initials in lower case count only if they are no word, or if nothing else is asked.
        IF taken = 1 AND array_to_string(parts[:2], ' ') COLLATE "C" ~ '^[^0-9* ]{2,} (([A-Z]\.?){1,5}|[a-z]{1,2})[,;]?$'
                AND (parts[2] COLLATE "C" ~ '^[A-Z]' OR NOT medline._is_left_out(parts[2]) OR written = array_to_string(parts, ' ') AND cardinality(parts) = 2) THEN
            author := medline._author_clause(medline._query_words(parts[1] || ' ' || parts[2], place), 'au', false);
        END IF;
        IF author IS NOT NULL AND medline._occurs(author) THEN
            taken := 2;
            clauses := clauses || medline._any_of(
                author, medline._words_clause(ARRAY[array_to_string(medline._query_words(parts[1] || ' ' || parts[2], place), ' ')], 'all'));
        ELSIF name.ui IS NOT NULL THEN
            clauses := clauses || medline._noted(
                medline._any_of(medline._subject_clause(name.ui, suggested), medline._name_clause(parts[:taken], suggested, place)),
                medline._local_name_note(array_to_string(parts[:taken], ' ')));
        ELSIF medline.normalize_doi(parts[1]) IS NOT NULL OR parts[1] ~* '^pmc[0-9]+$' THEN
            clauses := clauses || medline._identifiers_clause(parts[1], 'pmid', place);
        ELSIF medline._is_left_out(parts[1]) THEN
            left_out := left_out || parts[1];
        ELSE
            clauses := clauses || medline._word_clause(parts[1], suggested, place);
        END IF;
        parts := parts[taken + 1:];
    END LOOP;
    IF clauses = '{}' THEN  -- nothing but stop words
        RETURN medline._words_clause(ARRAY[array_to_string(medline._query_words(written, place), ' ')], 'all');
    END IF;
    RETURN medline._noted(medline._all_of(clauses), CASE WHEN left_out <> '{}' THEN concat(
        'Left out as too common: ', (SELECT string_agg(DISTINCT lower(word), ', ') FROM unnest(left_out) word), '.',
        CASE WHEN array_to_string(left_out, ' ') ~* '\m(or|not)\M' THEN ' To use OR or NOT as an operator, write it in capitals.' END) END);
END $$;
COMMENT ON FUNCTION medline._untagged_clause IS 'Words side by side: identifiers, or else MeSH names, authors and words, all required.';
