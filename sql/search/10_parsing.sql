-- From the text of one query to its clause.

CREATE TYPE medline._query_token AS (kind text, written text, tag text, start int);
COMMENT ON TYPE medline._query_token IS 'AND, OR, NOT, a parenthesis, a minus, a reference to a line, or a term: words or quoted.';

CREATE OR REPLACE FUNCTION medline._place(line int, start int) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce('line ' || line::text || ', ', '') || 'character ' || start::text;
COMMENT ON FUNCTION medline._place IS 'A place in a query, in words. A query on its own has no line.';

CREATE OR REPLACE FUNCTION medline._retyped(query text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(translate(query, E'“”„‟«»＂（）［］＊∗\u200b', E'"""""""()[]**\u00ad') COLLATE "C",
                      '[\x01-\x09\x0b-\x1f\u00a0\u2000-\u200a\u202f\u205f\u3000\ufeff]', ' ', 'g');
COMMENT ON FUNCTION medline._retyped IS 'A query without what a word processor made of its quotation marks and spaces, character for character.';

CREATE OR REPLACE FUNCTION medline._query_pieces(query text) RETURNS SETOF medline._query_token
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN piece IN ('(', ')', 'AND', 'OR', 'NOT') THEN piece WHEN piece = '|' THEN 'OR'
                WHEN piece IN ('"', '[', ']') THEN 'unpaired' WHEN piece ^@ '"' THEN 'quoted' WHEN piece ^@ '[' THEN 'tag'
                WHEN piece ~ '^#[0-9]{1,6}$' THEN 'reference'
                WHEN before ~ '^\s*$|^\($' AND (piece ~ '^-(#[0-9]+$|[A-Za-z\u00c0-\u1fff])' OR piece = '-' AND after ~ '^["(]') THEN 'minus'
                ELSE 'words' END,
           piece, NULL, start
    FROM (SELECT piece, (sum(length(piece)) OVER in_order - length(piece) + 1)::int AS start,
                 lag(piece, 1, '') OVER in_order AS before, lead(piece, 1, '') OVER in_order AS after
          FROM regexp_matches(query COLLATE "C",
                   '\s+|"[^"]*"(?:\*|/[^][()"]+(?=\[))?|\[[^][]*\]'  -- as in "Asthma"/therapy[mh]
                   '|[^][\s()"]*10\.[0-9]{4,9}/(?:[^][\s()"]|\([^\s()]*\)|\[[^]\s]*\](?=[0-9]))+'  -- a DOI may hold brackets
                   '|[^][\s()"]+|.', 'g') WITH ORDINALITY m (found, place), LATERAL (SELECT found[1]) p (piece)
          WINDOW in_order AS (ORDER BY place)) cut
    WHERE piece !~ '^\s';
END;
COMMENT ON FUNCTION medline._query_pieces IS 'A query cut at spaces, quotation marks, brackets and parentheses.';

CREATE OR REPLACE FUNCTION medline._query_tokens(query text, line int) RETURNS medline._query_token[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    pieces medline._query_token[] := ARRAY(SELECT p FROM medline._query_pieces(query) p);
    tokens medline._query_token[] := '{}';
    piece medline._query_token;
    last medline._query_token;
    next_kind text;
    takes_more_words boolean := false;
BEGIN
    FOR n IN 1..cardinality(pieces) LOOP
        piece := pieces[n];
        next_kind := coalesce((pieces[n + 1]).kind, ')');
        last := tokens[cardinality(tokens)];
        -- Published searches write (a[mh] not (a[mh] and b[mh])), and PubMed obeys. There, no word can be meant.
        IF piece.kind = 'words' AND lower(piece.written) IN ('and', 'or', 'not', '&') AND next_kind NOT IN (')', 'tag', 'AND', 'OR', 'NOT')
                AND (last.kind IN (')', 'quoted', 'reference') OR last.tag IS NOT NULL
                     OR last.kind = 'words' AND next_kind IN ('(', 'quoted', 'reference')
                     OR last.kind = 'AND' AND last.written = 'and' AND piece.written = 'not') THEN
            piece.kind := replace(upper(piece.written), '&', 'AND');
        END IF;
        IF piece.kind = 'unpaired' THEN
            PERFORM medline._refuse(format('this %s has no partner', CASE piece.written WHEN '"' THEN 'quotation mark' ELSE piece.written END),
                medline._place(line, piece.start));
        ELSIF piece.kind = 'tag' THEN
            IF (last.kind IN ('words', 'quoted') AND last.tag IS NULL) IS NOT TRUE THEN
                PERFORM medline._refuse(format('%s follows no term', piece.written), medline._place(line, piece.start),
                    'tag each term on its own, and put words with parentheses or brackets in quotation marks');
            END IF;
            last.tag := medline._known_tag(btrim(piece.written, '[]'), medline._place(line, piece.start));
            tokens[cardinality(tokens)] := last;
        ELSIF piece.kind = 'minus' THEN
            tokens := tokens || piece;
            IF piece.written <> '-' THEN
                tokens := tokens || (CASE WHEN piece.written ^@ '-#' THEN 'reference' ELSE 'words' END, substr(piece.written, 2), NULL, piece.start + 1)::medline._query_token;
            END IF;
        ELSIF piece.kind = 'words' AND takes_more_words THEN
            last.written := last.written || ' ' || piece.written;
            tokens[cardinality(tokens)] := last;
        ELSIF piece.kind <> 'words' OR piece.written = ':' OR medline._has_letters(piece.written) THEN
            tokens := tokens || piece;
        END IF;
        takes_more_words := piece.kind = 'words' AND (takes_more_words OR medline._has_letters(piece.written));
    END LOOP;
    RETURN tokens;
END $$;
COMMENT ON FUNCTION medline._query_tokens IS 'The operators and terms of a query. Words side by side are one term, with the tag that follows them.';

CREATE OR REPLACE FUNCTION medline._term_clause(token medline._query_token, numbers_are_pmids boolean, suggested boolean, line int) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    other_systems CONSTANT text := '\.(ti|ab|tw|mp|kw|kf|pt|sh|fs|af)(,[a-z]{2})*\.?( |$)|\madj[0-9]+\M|\m(near|next|or|and)/[0-9]|''/(exp|de|mj)\M|[a-z]/$'
        '|:(ti|ab|kw)(,[a-z]{2})*( |$)|[a-z]\$[0-9]?( |$)|[a-z][?#][a-z]+( |$)|^title-abs|^(ts|ti|ab)=|^limit( [0-9]+ to\M|$)';
    place text := medline._place(line, token.start);
    quoted boolean := token.kind = 'quoted';
    written text := btrim(replace(token.written, '"', ''), E' \n');
    is_starred boolean := written ~ '(^|/)\*\w' AND (medline._tag_named(token.tag)).kind = 'heading';
    tag text := coalesce((medline._tag_named(token.tag)).tag, token.tag, 'all');
    clause jsonb;
BEGIN
    IF NOT quoted AND written ~* other_systems AND medline.normalize_doi(written) IS NULL THEN
        PERFORM medline._refuse(format('"%s" seems to be in the language of another database, such as Ovid or Embase', left(written, 60)), place,
            'write it as for PubMed, or put it in quotation marks');
    ELSIF NOT quoted AND written ~ '#[0-9]' THEN
        PERFORM medline._refuse(format('"%s" is not the number of one line', left(written, 60)), place, 'write it as in #1 OR #2');
    ELSIF NOT quoted AND written ~ '\mFilters?( applied)?:' THEN
        PERFORM medline._refuse('PubMed''s list of filters is no part of a query', place, 'write them as in AND humans[mh] AND english[la]');
    ELSIF NOT quoted AND token.tag IS NULL AND line IS NOT NULL AND written ~ '^[0-9]{1,3}$' THEN
        PERFORM medline._refuse(format('%s is a bare number', written), place, 'name lines as in #1 OR #2, and tag any other number');
    ELSIF is_starred THEN
        RETURN medline._noted(medline._tagged_clause(regexp_replace(written, '(^|/)\*', '\1', 'g'), quoted, token.tag, suggested, place),
            format('The * in "%s" means nothing, as in PubMed. A major topic is tagged [majr].', written));
    ELSIF tag <> 'all' OR token.tag LIKE '%:%' THEN
        RETURN medline._noted(medline._tagged_clause(written, quoted, token.tag, suggested, place),
            CASE WHEN NOT quoted AND written ~* ' (or|not) ' AND (medline._tag_named(tag)).kind = 'words' THEN
                format('"%s" is one phrase. To use OR or NOT as an operator, write it in capitals.', written) END);
    ELSIF NOT quoted AND (token.tag IS NULL OR written !~ '[ *]') THEN
        RETURN medline._untagged_clause(written, numbers_are_pmids, suggested, place);
    ELSIF written ~* '^10\.[0-9]{4,9}/\S+$|^pmc[0-9]+$' THEN
        RETURN medline._identifiers_clause(written, 'pmid', place);
    END IF;
    clause := medline._tagged_clause(written, quoted, 'all', suggested, place);
    IF written COLLATE "C" ~ '^[^0-9*]+ [A-Za-z]{1,2}$' THEN  -- all fields hold the authors, whose initials are not among the words
        RETURN medline._any_of(clause, medline._author_clause(medline._query_words(written, place), 'au', true))
            || jsonb_build_object('shown', clause -> 'shown', 'compound', false);
    END IF;
    RETURN clause;
END $$;
COMMENT ON FUNCTION medline._term_clause IS 'One term, tagged or not.';

CREATE OR REPLACE FUNCTION medline._parse_group(
    tokens medline._query_token[], INOUT next int, depth int, earlier_lines jsonb, suggested boolean, line int, OUT clause jsonb)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    deepest CONSTANT int := 100;
    largest CONSTANT int := 16 << 20;  -- bytes; lines that each repeat the one before double it
    numbers_are_pmids boolean := depth = 0 AND NOT EXISTS (SELECT FROM unnest(tokens) WHERE kind <> 'OR' AND written ~ '[^0-9 ,;]');
    opening medline._query_token := tokens[next - 1];
    token medline._query_token;
    operator medline._query_token;
    is_minus boolean := false;
    operand jsonb;
    alternatives jsonb[] := '{}';  -- a run of OR, or
    required jsonb[] := '{}';  -- a run of AND and NOT
    excluded jsonb[] := '{}';
    bytes bigint := 0;
    place text;
BEGIN
    LOOP
        token := tokens[next];
        next := next + 1;
        EXIT WHEN token.kind IS NULL OR token.kind = ')';
        place := medline._place(line, token.start);
        IF token.kind IN ('AND', 'OR', 'NOT') THEN
            IF operator.kind IS NOT NULL AND (operator.kind, token.kind) <> ('AND', 'NOT') OR operand IS NULL THEN
                PERFORM medline._refuse(format('%s has no term before it', token.kind), place,
                    CASE WHEN token.kind = 'NOT' THEN 'write all[sb] NOT … to start from all citations' END);
            END IF;
            operator := token;
            CONTINUE;
        ELSIF token.kind = 'minus' THEN
            is_minus := true;
            CONTINUE;
        ELSIF token.kind = '(' THEN
            IF depth >= deepest THEN
                PERFORM medline._refuse(format('parentheses are nested deeper than the limit of %s', deepest), place);
            END IF;
            SELECT * INTO next, operand FROM medline._parse_group(tokens, next, depth + 1, earlier_lines, suggested, line);
        ELSIF token.kind = 'reference' THEN
            operand := earlier_lines -> substr(token.written, 2)::int::text;
            IF operand IS NULL THEN
                PERFORM medline._refuse(format('%s is not an earlier line', token.written), place);
            END IF;
            operand := operand || jsonb_build_object('shown', token.written, 'compound', false, 'notes', '[]'::jsonb, 'line', substr(token.written, 2)::int);
        ELSIF token.written = ':' THEN
            CONTINUE;
        ELSE
            -- PubMed's own form writes a range as "2015"[dp] : "2020"[dp].
            IF (tokens[next]).written = ':' AND (medline._tag_named(token.tag)).kind = 'date' THEN
                IF medline._tag_named((tokens[next + 1]).tag) IS DISTINCT FROM medline._tag_named(token.tag) THEN
                    PERFORM medline._refuse('both ends of a range need the same tag', place, 'write it as in 2015:2020[dp]');
                END IF;
                token.written := token.written || ':' || (tokens[next + 1]).written;
                next := next + 2;
            END IF;
            operand := medline._term_clause(token, numbers_are_pmids, suggested, line);
        END IF;
        IF is_minus AND operator.kind IN ('OR', 'NOT') THEN
            operand := medline._all_of('{}', ARRAY[operand]);
            is_minus := false;
        END IF;
        bytes := bytes + pg_column_size(operand);
        -- Operators apply from left to right, so a change between OR and the others closes what stands before it.
        IF operator.kind = 'OR' THEN
            IF alternatives = '{}' THEN
                alternatives := ARRAY[medline._noted(medline._all_of(required, excluded), CASE WHEN cardinality(required || excluded) > 1 THEN
                    format('Operators apply from left to right, so the OR at %s takes in the AND or NOT before it.',
                           medline._place(line, operator.start)) END)];
            END IF;
            alternatives := alternatives || operand;
        ELSE
            IF alternatives <> '{}' THEN
                required := ARRAY[medline._any_of(VARIADIC alternatives)];
                excluded := '{}';
                alternatives := '{}';
            END IF;
            IF is_minus OR operator.kind = 'NOT' THEN
                excluded := excluded || operand;
            ELSE
                required := required || operand;
            END IF;
        END IF;
        IF bytes > largest OR greatest((operand -> 'depth')::int, (required[1] -> 'depth')::int) > 2 * deepest THEN
            PERFORM medline._refuse('the search is too large, or changes between AND and OR too often', place);
        END IF;
        operator := NULL;
        is_minus := false;
    END LOOP;
    IF operator.kind IS NOT NULL THEN
        PERFORM medline._refuse(format('%s has no term after it', operator.kind), medline._place(line, operator.start));
    ELSIF token.kind IS NULL AND depth > 0 THEN
        PERFORM medline._refuse('this ( is never closed', medline._place(line, opening.start));
    ELSIF token.kind = ')' AND depth = 0 THEN
        PERFORM medline._refuse('this ) closes nothing', medline._place(line, token.start));
    ELSIF operand IS NULL THEN
        PERFORM medline._refuse('there is nothing to search for', medline._place(line, coalesce(opening.start, 1)));
    END IF;
    clause := CASE WHEN alternatives = '{}' THEN medline._all_of(required, excluded) ELSE medline._any_of(VARIADIC alternatives) END;
END $$;
COMMENT ON FUNCTION medline._parse_group IS 'Reads tokens up to the end, or to the parenthesis that closes this depth.';

CREATE OR REPLACE FUNCTION medline._title_clause(query text) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN medline._text_clause('{title}', ARRAY[medline._search_digest(array_to_string(medline._search_words(query), ' '))]);
COMMENT ON FUNCTION medline._title_clause IS 'The citations whose whole title has just these words.';

CREATE OR REPLACE FUNCTION medline._is_pasted_title(query text) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    fewest_words CONSTANT int := 4;
    longest CONSTANT int := 1000;
    operators CONSTANT text := '\m(OR|NOT)\M|\s-[A-Za-z]';
BEGIN
    IF length(query) > longest OR query !~ '[]["()*#|?$:]|\m(AND|OR|NOT)\M|\s-' OR query ~ '^\s*"[^"]*"\s*$'
            OR cardinality(medline._search_words(query)) < fewest_words
            OR EXISTS (SELECT FROM regexp_matches(query, '\[([^][]+)\]', 'g') tag WHERE (medline._tag_named(tag[1])).kind IS NOT NULL) THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM medline._citation WHERE pmid IN (SELECT unnest(medline._hits(medline._title_clause(query))))
                   AND (query !~ operators OR title ~ operators));
END $$;
COMMENT ON FUNCTION medline._is_pasted_title IS 'Whether what looks like syntax in a query belongs to the title of a stored citation.';

CREATE OR REPLACE FUNCTION medline._parse_query(query text, earlier_lines jsonb, suggested boolean, line int) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    most_tokens CONSTANT int := 20000;
    -- Without a colon it is the older form, or else a word of the query.
    search_label text := CASE WHEN line IS NULL THEN '^\s*Search(?::|\s+(?=\())' ELSE '^Search[:\s](?!\s*(?:AND|OR|NOT)\M|strateg|engine)' END;
    tokens medline._query_token[];
BEGIN
    IF medline._is_pasted_title(query) THEN
        RETURN medline._noted(medline._words_clause(ARRAY[array_to_string(medline._search_words(query), ' ')], 'ti'),
            'This is the title of a stored citation, so none of its signs was read as syntax.');
    END IF;
    -- PubMed's history puts these around a query. Spaces take their place, so that positions hold.
    query := regexp_replace(query, '\s+Sort by: [A-Za-z ]+$', '');
    query := coalesce(repeat(' ', length(substring(query FROM search_label))), '') || regexp_replace(query, search_label, '');
    tokens := medline._query_tokens(query, line);
    IF cardinality(tokens) > most_tokens THEN
        PERFORM medline._refuse(format('the query has more than the limit of %s terms and operators', most_tokens),
            medline._place(line, (tokens[most_tokens]).start));
    END IF;
    RETURN (medline._parse_group(tokens, 1, 0, earlier_lines, suggested, line)).clause;
END $$;
COMMENT ON FUNCTION medline._parse_query IS 'The clause of one line.';
