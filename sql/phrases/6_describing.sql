-- What a terminologist needs to know of a phrase.

CREATE OR REPLACE FUNCTION medline._pattern_of(phrases text[]) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT '\m(?:' || string_agg(replace(replace(phrase, '''', '[''’]'), ' ', '[-‐‑\s]+'), '|') || ')\M' FROM unnest(phrases) phrase);
COMMENT ON FUNCTION medline._pattern_of IS 'A regular expression for stored phrases, which have no marks but apostrophes.';

CREATE OR REPLACE FUNCTION medline._usage(forms text[], sample bigint[], OUT acronym text, OUT sentence text, OUT pmid bigint)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    readable CONSTANT int4range := '[60,250]';  -- characters in a sentence
    last_word text := split_part(forms[1], ' ', -1);
    pattern text := medline._pattern_of(forms);
    letters text := array_to_string(medline._tokens(forms[1]), ' ');
BEGIN
    WITH found AS MATERIALIZED (
        -- Splitting at plain strings first spares the regular expressions most of each abstract.
        SELECT pmid, part, regexp_instr(part, pattern, 1, 1, 1, 'i') AS phrase_end
        FROM (SELECT pmid, string_to_table(concat(title, E'\n', replace(abstract, '. ', E'.\n')), E'\n') AS part
              FROM medline._citation WHERE pmid = ANY (sample) OFFSET 0) parts
        WHERE strpos(lower(part), left(last_word, 3)) > 0
    ), used AS (
        SELECT pmid, part, CASE WHEN medline._abbreviates(bracketed, letters) THEN regexp_replace(bracketed, '(?<=[A-Z])s$', '') END AS acronym
        FROM found, substring(substr(part, phrase_end, 20) FROM '^ ?[(\[]([[:alnum:]][[:alnum:]-]{1,11})[)\],;]') bracketed WHERE phrase_end > 0
    ), example AS (
        SELECT pmid, part FROM used
        ORDER BY readable @> length(part) AND part ~ '^[[:upper:]].*[^[:upper:]]{3}\.$' DESC, acronym IS NULL, pmid DESC, part LIMIT 1
    )
    SELECT (SELECT mode() WITHIN GROUP (ORDER BY acronym) FROM used), btrim(medline._clean(part)), pmid
    INTO _usage.acronym, sentence, _usage.pmid FROM example;
END $$;
COMMENT ON FUNCTION medline._usage IS 'The acronym that these citations most often define for a phrase, and a sentence of theirs that uses it.';

CREATE OR REPLACE FUNCTION medline._abbreviates(acronym text, phrase text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    letters text[] := string_to_array(array_to_string(medline._tokens(regexp_replace(acronym, 's$', '')), ''), NULL);
BEGIN
    RETURN acronym <> lower(acronym) AND phrase LIKE array_to_string(letters, '%') || '%'
        -- In "extracellular electron transfer (EET)", the acronym does not belong to "electron transfer".
        AND array_to_string(letters[2:], '') <> regexp_replace(phrase, '(\w)\w* ?', '\1', 'g');
END $$;
COMMENT ON FUNCTION medline._abbreviates IS 'Whether an acronym starts as a phrase in lower case does, and its letters follow in the phrase in order.';

CREATE OR REPLACE FUNCTION medline._trend(recent bigint, earlier bigint, recent_share float8) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN recent + earlier < 5 OR recent_share IS NULL OR recent_share IN (0, 1) THEN NULL
    -- Within two standard deviations of what chance gives, or too small a change to matter.
    WHEN abs(recent - (recent + earlier) * recent_share) < 2 * sqrt((recent + earlier) * recent_share * (1 - recent_share))
        OR recent * (1 - recent_share) BETWEEN 0.8 * earlier * recent_share AND 1.25 * earlier * recent_share THEN 'steady'
    WHEN recent > (recent + earlier) * recent_share THEN 'rising'
    ELSE 'falling' END;
COMMENT ON FUNCTION medline._trend IS 'Whether a phrase is in a larger share of the recent abstracts than of the earlier ones. NULL if too few can tell.';

CREATE TYPE medline._phrase_users AS (
    first_year int, trend text, acronym text, sentence text, sentence_pmid bigint, sample bigint[], corpus_share float8);
COMMENT ON TYPE medline._phrase_users IS 'What the citations that use a phrase say of it, with a sample of them and their share of the corpus.';

CREATE OR REPLACE FUNCTION medline._users_of(build medline._build, term text) RETURNS medline._phrase_users
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    for_headings CONSTANT int := 60;  -- citations
    for_usage CONSTANT int := 25;
    forms text[];
    form_ids int[];
    users medline._phrase_users;
BEGIN
    SELECT array_agg(phrase ORDER BY variant_of NULLS FIRST, phrase), array_agg(id) INTO forms, form_ids
    FROM medline._ngram WHERE build_id = build.id AND coalesce(variant_of, phrase) = term COLLATE "C";
    WITH posted AS MATERIALIZED (SELECT pmid FROM medline._document_phrases WHERE build_id = build.id AND ids && form_ids)
    SELECT min(year), (array_agg(pmid ORDER BY hashint8(pmid)))[:for_headings], count(*) / build.documents::float8,
           medline._trend(count(*) FILTER (WHERE has_abstract AND year > build.latest_year - 5),
                          count(*) FILTER (WHERE has_abstract AND year BETWEEN build.latest_year - 14 AND build.latest_year - 5),
                          build.recent_share)
    INTO users.first_year, users.sample, users.corpus_share, users.trend
    FROM posted, LATERAL (SELECT year, abstract IS NOT NULL AS has_abstract FROM medline._citation WHERE pmid = posted.pmid OFFSET 0) c;
    SELECT * INTO users.acronym, users.sentence, users.sentence_pmid FROM medline._usage(forms, users.sample[:for_usage]);
    RETURN users;
END $$;
COMMENT ON FUNCTION medline._users_of IS 'Looks at the citations that use any form of a term, which is given by its commonest.';

CREATE OR REPLACE FUNCTION medline.describe_phrase(phrase text) RETURNS SETOF medline.described_phrase
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 10000 ROWS 1 SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    prior_odds CONSTANT float8 := 2.6;  -- the weights were fitted on so many other names for each new concept, which this undoes
    least_chance CONSTANT float8 := 0.25;  -- a phrase that no descriptor fits is new, whichever is nearest
    build medline._build := (SELECT b FROM medline._build b WHERE id = (SELECT medline._phrase_build(false)));
    candidate medline._ngram := medline._candidate_phrase(build.id, phrase);
    users medline._phrase_users;
    own text := coalesce(medline._mesh_named(candidate.phrase, 'descriptor'), medline._locally_named(candidate.phrase));
    d medline.described_phrase;
BEGIN
    IF NOT build.scores_only THEN
        users := medline._users_of(build, coalesce(candidate.variant_of, candidate.phrase));
        d.examples := medline._latest_users(candidate.id);
    END IF;
    IF own IS NOT NULL THEN
        SELECT own, CASE WHEN medline._locally_named(candidate.phrase) IS NULL THEN 'MeSH name' ELSE 'local name' END, 1
        INTO d.ui, d.relation, d.confidence;
    ELSE
        SELECT ui, CASE WHEN other_name >= greatest(prior_odds * new_concept, least_chance * all_odds) THEN 'other name' ELSE 'new concept' END,
               odds / all_odds
        INTO d.ui, d.relation, d.confidence
        FROM (SELECT *, other_name + new_concept AS odds, 1 + sum(other_name + new_concept) OVER () AS all_odds  -- 1 for none of them
              FROM medline._nearness(build.id, candidate.phrase, users.acronym, users.sample, users.corpus_share)) near
        ORDER BY odds DESC, ui LIMIT 1;
    END IF;
    RETURN QUERY
    SELECT candidate.phrase COLLATE "default", coalesce(candidate.learned, percentile), candidate.document_count, coalesce(d.examples, '{}'),
           users.acronym, users.first_year, users.trend, d.relation, (SELECT name FROM medline._mesh WHERE ui = d.ui COLLATE "C"), d.ui,
           d.confidence, users.sentence, users.sentence_pmid
    FROM medline._phrase_score WHERE key = candidate.key;
END $$;
COMMENT ON FUNCTION medline.describe_phrase IS 'A candidate phrase with its acronym, first year, trend, nearest descriptor and an example.';

CREATE OR REPLACE FUNCTION medline.new_phrases(heading text DEFAULT NULL, search text DEFAULT NULL, max_results int DEFAULT 100)
RETURNS SETOF medline.described_phrase
LANGUAGE sql STABLE PARALLEL SAFE ROWS 100
BEGIN ATOMIC
    SELECT d.* FROM medline._phrase_ranking(false, false, true, NULL, heading, search, max_results) WITH ORDINALITY r,
                    medline.describe_phrase(r.phrase) d
    ORDER BY r.ordinality;
END;
COMMENT ON FUNCTION medline.new_phrases IS
    'The best phrases that the vocabulary lacks, described. A heading or a search narrows them to those that are typical of a field.';
