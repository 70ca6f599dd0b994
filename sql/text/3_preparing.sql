-- What a caller gives, as the title and the body that are read.

CREATE OR REPLACE FUNCTION medline._unlabelled(content text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN lower(ltrim(left(content, 20), E' \t\r\n') COLLATE "C") ^@ ANY ('{abstract,summary,title}')
    THEN regexp_replace(content COLLATE "C", '^\s*(?:abstract|summary|title)[ \t]*(?:[:.](?:\s|$)|[\r\n—]|$)', '', 'i') ELSE content END;
COMMENT ON FUNCTION medline._unlabelled IS 'A text without a leading label, such as "Abstract:".';

CREATE OR REPLACE FUNCTION medline._clean_part(content text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    cleaned text := medline._clean(medline._unlabelled(content));  -- while the label still has its own line
BEGIN
    IF cleaned <> content THEN  -- tags may have hidden it
        cleaned := medline._unlabelled(cleaned);
    END IF;
    RETURN nullif(btrim(cleaned, E' \t\n'), '');
END $$;
COMMENT ON FUNCTION medline._clean_part IS 'A title or an abstract, clean and without a label; NULL if nothing is left.';

CREATE OR REPLACE FUNCTION medline._without_names(title text) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    reading record := medline._read(title, NULL);
    names text := (SELECT string_agg(array_to_string(reading.tokens[start:start + length - 1], '\W+'), '|')
                   FROM unnest(reading.mentions) WHERE length > 1 AND longest);
BEGIN
    RETURN CASE WHEN names IS NULL THEN title ELSE regexp_replace(title COLLATE "C", names, ' ', 'g') END;
END $$;
COMMENT ON FUNCTION medline._without_names IS 'A title without MeSH''s longer names, some of which are borrowed: "Cri du chat syndrome".';

CREATE OR REPLACE FUNCTION medline._reads_any_language() RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce(lower(current_setting('medline.any_language', true)), '') IN ('on', 'true', 'yes', '1');
COMMENT ON FUNCTION medline._reads_any_language IS 'Whether the session has asked for texts to be read whatever their language.';

CREATE OR REPLACE FUNCTION medline._prepare(given_title text, given_abstract text, OUT title text, OUT body text, OUT note text)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    most_characters CONSTANT int := 2000000;
    longest_title CONSTANT int := 500;
    longest_abstract CONSTANT int := 3000;  -- bytes; a longer text may well quote some English
    size bigint := coalesce(length(given_title), 0) + coalesce(length(given_abstract), 0);
    title_language text;
    body_language text;
BEGIN
    IF size > most_characters THEN
        RAISE 'a text of % characters is over the limit of 2,000,000', size USING ERRCODE = 'program_limit_exceeded';
    END IF;
    title := medline._clean_part(given_title);
    body := medline._clean_part(given_abstract);
    IF title IS NULL OR length(title) > longest_title THEN  -- the first sentence stands in for it
        body := concat_ws(' ', title, body);
        title := substring(left(body, 400) COLLATE "C" FROM '^(.{15,}?)(?:[.?!]\s|\n|$)');
        title := CASE WHEN length(body) <= 15 THEN body WHEN length(title) < 400 THEN title ELSE '' END;
        body := nullif(btrim(substr(body, length(title) + 1), E'.?! \t\n'), '');
    END IF;
    title := replace(title, E'\n', ' ');

    IF medline._reads_any_language() THEN
        RETURN;
    END IF;
    -- Most English shows itself at once.
    IF NOT lower(title COLLATE "C") LIKE ANY ('{% of %,% and %,% the %,the %,% with %,% for %,% from %,% by %,% after %,% as %,%ized %,%ated %}') THEN
        title_language := medline._foreign_language(title);
        IF title_language IS NOT NULL AND medline._foreign_language(medline._without_names(title), doubted => true) IS NULL THEN
            title_language := NULL;
        END IF;
    END IF;
    IF NOT (strpos(body COLLATE "C", ' the ') > 0 AND strpos(body COLLATE "C", ' of ') > 0
            AND body COLLATE "C" LIKE ANY ('{% and %,% was %,% with %}')) OR octet_length(body) > longest_abstract THEN
        body_language := medline._foreign_language(body);
    END IF;
    IF title_language IS NULL AND body_language IS NULL THEN
        RETURN;
    ELSIF body_language IS NULL AND medline._foreign_language(body, doubted => true) IS NULL AND body <> '' THEN
        title := '';
        note := format('The title %s, so only the abstract was read.', medline._in_language(title_language));
    ELSIF title_language IS NULL AND title <> '' AND medline._foreign_language(medline._without_names(title), doubted => true) IS NULL THEN
        body := NULL;
        note := format('The abstract %s, so only the title was read.', medline._in_language(body_language));
    ELSE
        title := NULL;
        body := NULL;
        note := format('The text %s, so it gets no headings.', medline._in_language(coalesce(nullif(body_language, ''), title_language, '')));
    END IF;
END $$;
COMMENT ON FUNCTION medline._prepare IS
    'A clean title of one line, and a body with line ends only between sentences. The note says why any of it is left out.';
