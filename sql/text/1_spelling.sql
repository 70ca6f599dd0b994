-- British and US spellings as one. The stemmer already sees to most doubled consonants, such as labelled and modelling.

CREATE OR REPLACE FUNCTION medline._us_spelled(lowered text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    ise CONSTANT text := '([a-z]{2}[dghlmnrst]|[a-z]{2}ic|tiv)is(e[sdr]?\M|ers|ing|ation|abl|abil)';
    -- A hint, a pattern and its replacement. Looking for the hint is ten times quicker than trying the pattern.
    rules CONSTANT text[] := ARRAY[
        ['haem ', '\mhaem ', 'heme '],
        ['ae', 'ae(m[a-z]|d[aeio]|sth|stiv|tio|c[aeou]|sar|sium|v[aiou]|ol)', 'e\1'],
        ['chimaer', 'chimaer', 'chimer'],
        ['oe', 'o+e(dem|soph|str[aiou]|a[sl]?\M|ic\M|li[ao]|b[aio])', 'e\1'],  -- o+, for gastrooesophageal
        ['foet', 'foet', 'fet'],
        ['omoeo', 'omoeo', 'omeo'],
        ['manoeuvr', 'manoeuvre?', 'maneuver'],
        ['our', '([a-z][bdgimnpv]|[aor]l)our(\M|[sflhe]|[aiy][a-z]*\M)', '\1or\2'],
        ['centre', 'centr(?:e(s?)|(ed))\M', 'center\1\2'],
        ['metre', 'metre(s?)\M', 'meter\1'],
        ['itre', 'itre(s?)\M', 'iter\1'],
        ['ibre', 'ibre', 'iber'],
        ['theatre', 'theatre', 'theater'],
        ['ise ', ise, '\1iz\2'], ['ised', ise, '\1iz\2'], ['ises', ise, '\1iz\2'], ['iser', ise, '\1iz\2'],
        ['ising', ise, '\1iz\2'], ['isation', ise, '\1iz\2'], ['isab', ise, '\1iz\2'],
        ['lyse', '([a-z]{2})lys(e[sdr]?|ers)\M', '\1lyz\2'],
        ['lysing', '([a-z]{2})lysing', '\1lyzing'],
        ['sulph', 'sulph', 'sulf'],
        ['ogue', '([lg]og)ue(s?)\M', '\1\2'],
        ['fence', '(de|of)fence', '\1fense'],
        ['licenc', 'licenc', 'licens'],
        ['practis', 'practis', 'practic'],
        ['gramme', 'gramme(s?)\M', 'gram\1'],
        ['counsell', 'counsell', 'counsel'],
        ['tranquill', 'tranquill', 'tranquil'],
        ['lment', '(enro|fulfi|insta)lment', '\1llment'],
        ['grey', '\mgrey(\M|i|s)', 'gray\1'],
        ['ageing', 'ageing', 'aging'],
        ['aluminium', 'aluminium', 'aluminum'],
        ['leuc', 'leuc(o|em|ap)', 'leuk\1'],
        ['moul', 'moul([dt])', 'mol\1'],
        ['artefact', 'artefact', 'artifact'],
        ['judgement', 'judgement', 'judgment']];
    spelled text COLLATE "C" := lowered;
    rule text[];
BEGIN
    FOREACH rule SLICE 1 IN ARRAY rules LOOP
        IF strpos(spelled, rule[1]) > 0 THEN
            spelled := regexp_replace(spelled, rule[2], rule[3], 'g');
        END IF;
    END LOOP;
    RETURN spelled;
END $$;
COMMENT ON FUNCTION medline._us_spelled IS
    'A text in lower-case ASCII with US spellings for British ones, word for word. A space must follow each word.';
