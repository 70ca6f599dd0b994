-- British and US spellings as one. The stemmer already sees to most doubled consonants, such as labelled and modelling.

CREATE OR REPLACE FUNCTION medline._us_spelled(lowered text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    -- Signs of a British spelling are looked for first, and only their rules are tried. Two short patterns beat a long one.
    common_signs CONSTANT text := '[ao]e[a-z]|[bdgilmnpv]our|[tb]re[ sd]|[iy]s(?:e[ sdr]|ing|a[tb])';
    rare_signs CONSTANT text := 'lph|ogu|[fc]enc|amme|lme|rey|gei|miniu|euc|moul|tef|dgem|ctis|ello|scep';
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
        ['bre', 'ibre', 'iber'],
        ['ctis', 'practis', 'practic'],
        ['is', '([a-z]{2}[dghlmnrst]|[a-z]{2}ic|tiv)is(e[sdr]?\M|ers|ing|ation|abl|abil)', '\1iz\2'],
        ['ys', '([a-z]{2})lys(e[sdr]?|ers|ing)\M', '\1lyz\2'],
        ['lph', 'sulph', 'sulf'],
        ['ogu', '([lg]og)ue(s?)\M', '\1\2'],
        ['fenc', '(de|of)fence', '\1fense'],
        ['cenc', 'licenc', 'licens'],
        ['amme', 'gramme(s?)\M', 'gram\1'],
        ['lme', '(enro|fulfi|insta)lment', '\1llment'],
        ['rey', '\mgrey(\M|i|s)', 'gray\1'],
        ['gei', 'ageing', 'aging'],
        ['miniu', 'aluminium', 'aluminum'],
        ['euc', 'leuc(o|em|ap)', 'leuk\1'],
        ['moul', 'moul([dt])', 'mol\1'],
        ['tef', 'artefact', 'artifact'],
        ['dgem', 'judgement', 'judgment'],
        ['ello', 'counsellor', 'counselor'],
        ['scep', 'sceptic', 'skeptic']];
    spelled text COLLATE "C" := lowered;
    seen text COLLATE "C";
    rule text[];
BEGIN
    seen := (SELECT string_agg(sign[1], '|') FROM (SELECT regexp_matches(spelled, common_signs, 'g')
                                                  UNION ALL SELECT regexp_matches(spelled, rare_signs, 'g')) s (sign));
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
