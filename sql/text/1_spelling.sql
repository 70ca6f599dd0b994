-- British and US spellings as one. The stemmer already sees to most doubled consonants, such as labelled and modelling.

CREATE OR REPLACE FUNCTION medline._us_spelled(lowered text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    -- One pass finds the signs of a British spelling, and only their rules are tried. Each rule costs as much as that pass.
    signs CONSTANT text := 'ae[mdstcvor]|oe(?:[dblotu]|s[ot]|a[ sl]|ic)|[a-z][bdgilmnpv]our|[eina]tre[ sd]|ibre|(?:ct)?is(?:e[ sdr]|ing|a[tb])'
        '|lys(?:e|ing)|sulph|ogue|fence|icenc|gramme|[aio]lment|grey|ageing|minium|leuc|moul|artef|dgem|sello|quill|sceptic';
    rules CONSTANT text[] := ARRAY[  -- a part of the sign, a pattern, and its replacement
        ['aem', '\mhaem ', 'heme '],
        ['ae', 'ae(m[a-z]|d[aeio]|sth|stiv|tio|c[aeou]|sar|sium|v[aiou]|ol)', 'e\1'],
        ['aer', 'chimaer', 'chimer'],
        ['oe', 'o+e(dem|soph|str[aiou]|a[sl]?\M|ic\M|li[ao]|b[aio])', 'e\1'],  -- o+, for gastrooesophageal
        ['oet', 'foet', 'fet'],
        ['oeo', 'omoeo', 'omeo'],
        ['oeu', 'manoeuvre?', 'maneuver'],
        ['our', '([a-z][bdgimnpv]|[aor]l)our(\M|[sflhe]|[aiy][a-z]*\M)', '\1or\2'],
        ['tre', '(cen|me|i|thea)tre(s?)\M', '\1ter\2'],
        ['tred', 'centred', 'centered'],
        ['ibre', 'ibre', 'iber'],
        ['ctis', 'practis', 'practic'],
        ['is', '([a-z]{2}[dghlmnrst]|[a-z]{2}ic|tiv)is(e[sdr]?\M|ers|ing|ation|abl|abil)', '\1iz\2'],
        ['lys', '([a-z]{2})lys(e[sdr]?|ers|ing)\M', '\1lyz\2'],
        ['sulph', 'sulph', 'sulf'],
        ['ogue', '([lg]og)ue(s?)\M', '\1\2'],
        ['fence', '(de|of)fence', '\1fense'],
        ['cenc', 'licenc', 'licens'],
        ['gramme', 'gramme(s?)\M', 'gram\1'],
        ['lment', '(enro|fulfi|insta)lment', '\1llment'],
        ['grey', '\mgrey(\M|i|s)', 'gray\1'],
        ['ageing', 'ageing', 'aging'],
        ['minium', 'aluminium', 'aluminum'],
        ['leuc', 'leuc(o|em|ap)', 'leuk\1'],
        ['moul', 'moul([dt])', 'mol\1'],
        ['artef', 'artefact', 'artifact'],
        ['dgem', 'judgement', 'judgment'],
        ['sello', 'counsellor', 'counselor'],
        ['quill', 'tranquill', 'tranquil'],
        ['scep', 'sceptic', 'skeptic']];
    spelled text COLLATE "C" := lowered;
    seen text COLLATE "C";
    rule text[];
BEGIN
    seen := (SELECT string_agg(sign[1], '|') FROM regexp_matches(spelled, signs, 'g') sign);
    IF seen IS NULL THEN
        RETURN spelled;
    END IF;
    FOREACH rule SLICE 1 IN ARRAY rules LOOP
        IF strpos(seen, rule[1]) > 0 THEN
            spelled := regexp_replace(spelled, rule[2], rule[3], 'g');
        END IF;
    END LOOP;
    RETURN spelled;
END $$;
COMMENT ON FUNCTION medline._us_spelled IS
    'A text in lower-case ASCII with US spellings for British ones, word for word. A space must follow each word.';
