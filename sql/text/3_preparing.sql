-- What a caller gives, as the title and the body that are read.

CREATE OR REPLACE FUNCTION medline._prepare(given_title text, given_abstract text, OUT title text, OUT body text, OUT note text)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    most_characters CONSTANT int := 2000000;
    longest_title CONSTANT int := 500;
    size bigint := coalesce(length(given_title), 0) + coalesce(length(given_abstract), 0);
BEGIN
    IF size > most_characters THEN
        RAISE 'a text of % characters is over the limit of 2,000,000', size USING ERRCODE = 'program_limit_exceeded';
    END IF;
    title := nullif(btrim(given_title, E' \t\r\n'), '');
    body := nullif(btrim(given_abstract, E' \t\r\n'), '');
    IF title IS NULL OR length(title) > longest_title THEN  -- the first sentence stands in for it
        body := concat_ws(' ', title, body);
        title := substring(left(body, 400) FROM '^(.{15,}?)(?:[.?!]\s|\n|$)');
        title := CASE WHEN length(body) <= 15 THEN body WHEN length(title) < 400 THEN title ELSE '' END;
        body := nullif(btrim(substr(body, length(title) + 1), E'.?! \t\r\n'), '');
    END IF;
END $$;
COMMENT ON FUNCTION medline._prepare IS 'A text as a title and a body, with a note if any of it is not to be read.';
