-- Telling English from other languages, by function words, endings and letters.

-- A word may stand in several lists. "In", "a" and "an" tell nothing, and are in none.
CREATE OR REPLACE FUNCTION medline._function_words() RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{
    "English": ["the", "of", "and", "with", "for", "from", "by", "to", "on", "at", "is", "are", "was", "were", "that", "this",
        "or", "as", "its", "their", "after", "during", "between", "among", "how", "what", "why", "who", "not", "new", "case",
        "study", "we", "you", "your", "it", "be", "can", "use", "health", "care", "disease", "report", "review"],
    "German": ["der", "die", "das", "und", "des", "den", "dem", "von", "vom", "bei", "beim", "mit", "zur", "zum", "zu", "im",
        "ein", "eine", "einer", "eines", "einem", "einen", "nach", "auf", "aus", "fur", "uber", "ueber", "durch", "unter",
        "als", "ist", "sind", "wir", "nicht", "oder", "wie", "werden", "wurde", "wurden", "sich", "neue", "zwischen", "ohne",
        "gegen"],
    "French": ["le", "la", "les", "de", "des", "du", "et", "un", "une", "en", "dans", "sur", "par", "pour", "chez", "au", "aux",
        "avec", "est", "sont", "que", "qui", "ou", "cas", "apres", "entre", "ses", "son", "leur", "cette", "ce", "ces", "nous",
        "ont", "ete", "pas", "cours", "etude", "traitement", "d''", "l''", "qu''"],
    "Spanish": ["el", "la", "los", "las", "de", "del", "y", "en", "un", "una", "con", "por", "para", "que", "se", "su", "sus",
        "al", "es", "sobre", "entre", "como", "caso", "casos", "estudio", "tras", "fue"],
    "Portuguese": ["de", "da", "do", "das", "dos", "e", "em", "na", "nas", "nos", "um", "uma", "com", "por", "para", "que",
        "ao", "os", "sobre", "entre", "como", "caso", "estudo", "nao", "foi", "pelo", "pela"],
    "Italian": ["di", "del", "della", "delle", "dei", "degli", "dell''", "nell''", "sull''", "e", "ed", "il", "la", "le", "gli",
        "nel", "nella", "nelle", "nei", "con", "per", "su", "sul", "sulla", "sulle", "un", "una", "da", "che", "alla", "al",
        "caso", "casi", "sono", "dopo"],
    "Dutch": ["de", "het", "een", "van", "en", "bij", "voor", "met", "op", "te", "naar", "niet", "zijn", "dat", "aan", "uit",
        "bijna", "wordt", "worden"],
    "Danish, Norwegian or Swedish": ["og", "och", "av", "af", "ved", "vid", "hos", "med", "til", "som", "pa", "det", "en",
        "ett", "er", "ikke", "inte", "efter", "etter", "fra", "om", "att"],
    "Polish": ["w", "z", "na", "do", "u", "od", "po", "przy", "dla", "oraz", "sie", "jest", "przez", "nie", "jako", "leczenia",
        "leczeniu", "badania", "wplyw", "przypadek"],
    "Czech or Slovak": ["v", "ve", "u", "z", "na", "pri", "po", "pro", "se", "je", "jako", "jeho", "jejich", "ke", "ze", "od"],
    "Russian or Ukrainian": ["v", "u", "pri", "na", "po", "iz", "dlia", "ego", "ikh", "ee", "kak", "ot", "posle", "ob",
        "nekotorykh", "ta", "dlya", "vliianie", "lechenie", "bol''"],
    "Hungarian": ["az", "es", "egy", "hogy", "nem", "utan", "soran"],
    "Turkish": ["ve", "bir", "ile", "icin", "bu", "olan", "olarak", "olgu"],
    "Finnish": ["ja", "ei", "tai", "kun", "mita", "seka"],
    "Romanian": ["si", "cu", "de", "la", "din", "pentru", "unui", "unei", "asupra", "prin", "ale"],
    "Japanese": ["ni", "okeru", "oyobi", "kansuru", "tsuite", "yoru", "kenkyu"]}'::jsonb;
COMMENT ON FUNCTION medline._function_words IS 'The commonest words of each language, without accents.';

CREATE OR REPLACE FUNCTION medline._foreign_language(content text, doubted boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- Chosen on the original and translated titles of NLM's citations with even PMIDs.
    foreign_ending CONSTANT text := '(?:ung|ungen|ische[nmrs]?|liche[nmrs]?|[hk]eit|tionen|ierte[nr]?|iques|[^n]ique|aires?|elles?|eux|euses?|ite'
        '|cion|ciones|idad|ales|ic[oa]s?|ivos?|ados?|iento|cao|coes|zion[ei]|iche|ici|ale|ali|ogie|ogia|apie|apia|ento|enti'
        '|[oe]go|ykh|ikh|ych|ii|iia|[oe]i|aia|nie|ej|cj[aei]|osti?|ami|ym|ni|ke|ki|ka|ov|ow[aey]|ingen|ningar|ssa)$';
    english_ending CONSTANT text := '(?:[^u]ng|ed|[^y]y|ic|ics|[^e]al|ous|ness|sh|th|ism|ar|ive|ers?|ght)$|wh|ee[dnpt]|ea[dlst]|oo[dlkt]';
    least_evidence CONSTANT int := 2;
    -- Of a long text, the start and the middle: a thesis may open with a summary in another language.
    sample text COLLATE "C" := left(content, 750) || ' ' || substr(content, greatest(length(content) / 2, 751), 750);
    latin int := length(regexp_replace(sample, '[^A-Za-z]+', '', 'g'));
    -- All alphabets but Latin, and Greek only in words, since its letters are also symbols.
    other int := length(array_to_string(ARRAY(SELECT (regexp_matches(sample,
        '[\u0370-\u03ff\u1f00-\u1fff]{4,}|[\u0400-\u1cff\u3040-\u9fff\uac00-\ud7af]+', 'g'))[1]), ''));
    tokens text[] COLLATE "C";
    for_english int;
    for_foreign int;
BEGIN
    IF other * 3 > latin THEN  -- a character of Chinese says as much as about three letters
        RETURN CASE WHEN sample ~ '[\u3040-\u30ff]' THEN 'Japanese' WHEN sample ~ '[\uac00-\ud7af]' THEN 'Korean'
            WHEN sample ~ '[\u4e00-\u9fff]' THEN 'Chinese' WHEN sample ~ '[\u0370-\u03ff]{4}' THEN 'Greek' ELSE '' END;
    END IF;
    -- Acronyms and symbols say nothing, unless all is in capitals; nor do the Latin and the names that English borrows.
    IF sample ~ '[a-z]' THEN
        sample := regexp_replace(sample, '\m[A-Z][A-Z0-9]+\M|(?<=.)\m[A-Z]\M(?!'')|\m[A-Za-z][-.]|\m(?:von|van|de|der|la|du|del|da) (?=[A-Z][a-z]+''s)', ' ', 'g');
    END IF;
    tokens := ARRAY(SELECT (regexp_matches(regexp_replace(lower(medline._plain(sample) COLLATE "C"),
        '\m(?:de novo|et al|en bloc|en face|en masse|roux.en|per se|(?:in|ex) vi(?:vo|tro)|von willebrand|von hippel|van der waals|de la tourette|cafe.au.lait'
        '|los angeles|el salvador|de janeiro|[a-z]*[0-9][a-z0-9]*)\M', ' ', 'g'), '(?:[dl]|qu|[dns][eu]ll)''|[a-z]+', 'g'))[1]);
    SELECT sum(CASE WHEN english THEN 3 WHEN NOT other_word AND length(token) > 4 AND token ~ english_ending THEN 1 ELSE 0 END),
           sum(CASE WHEN english THEN 0 WHEN other_word THEN 2 WHEN length(token) > 4 AND token ~ foreign_ending THEN 1 ELSE 0 END)
    INTO for_english, for_foreign
    FROM (SELECT token, medline._function_words() -> 'English' ? token AS english,
                 jsonb_path_query_array(medline._function_words(), '$.*[*]') ? token AS other_word
          FROM unnest(tokens) token OFFSET 0) t;
    for_foreign := for_foreign + regexp_count(sample, '(?:^|\s)[a-z''’]*[ß-öø-ž]\S*');
    IF for_foreign > for_english AND (for_foreign >= least_evidence OR doubted) THEN
        RETURN (SELECT CASE WHEN hits >= 3 AND hits > lead(hits) OVER (ORDER BY hits DESC) THEN language ELSE '' END
                FROM (SELECT language, (SELECT count(*) FROM jsonb_array_elements_text(words) word WHERE word = ANY (tokens)) AS hits
                      FROM jsonb_each(medline._function_words()) l (language, words) WHERE language <> 'English') counted ORDER BY hits DESC LIMIT 1);
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION medline._foreign_language IS
    'NULL for a text that may be English; else its language, or an empty string if that is unknown. One hint is enough if it is doubted.';

CREATE OR REPLACE FUNCTION medline._in_language(language text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE language WHEN '' THEN 'does not seem to be in English' ELSE 'seems to be in ' || language || ', not English' END;
COMMENT ON FUNCTION medline._in_language IS 'What a note says of a foreign text.';
