-- Phrases and their scores.

CREATE OR REPLACE VIEW medline.phrase_build AS
SELECT id, finished_at AS built_at, documents, changes, stop_words, scores_only
FROM medline._build JOIN medline._current_build ON id = build_id;
COMMENT ON VIEW medline.phrase_build IS
    'The latest run of `indexer phrases build`, from which the phrase scores come. It has no row before the first.';
COMMENT ON COLUMN medline.phrase_build.built_at IS 'When it became current.';
COMMENT ON COLUMN medline.phrase_build.documents IS 'How many citations had any text when it was built.';
COMMENT ON COLUMN medline.phrase_build.stop_words IS 'The stop words at which it cut the texts.';
COMMENT ON COLUMN medline.phrase_build.scores_only IS
    'Whether it was built with --scores-only, and so has only Kim and Wilbur''s counts and scores.';

CREATE OR REPLACE PROCEDURE medline._describe_corpus(build int, with_text int)
LANGUAGE sql
BEGIN ATOMIC
    WITH by_year AS (
        SELECT year, count(abstract) AS abstracts, sum(count(*)) OVER (ORDER BY year DESC) / sum(count(*)) OVER () AS share_since
        FROM medline._citation WHERE year IS NOT NULL GROUP BY year
    ), latest AS (  -- a few citations are dated years ahead
        SELECT max(year) AS latest FROM by_year WHERE share_since >= 0.001
    )
    UPDATE medline._build SET documents = with_text, latest_year = latest, recent_share = (
        SELECT sum(abstracts) FILTER (WHERE year > latest - 5) / nullif(sum(abstracts), 0) FROM by_year WHERE year > latest - 15)
    FROM latest WHERE id = build;
END;
COMMENT ON PROCEDURE medline._describe_corpus IS 'Notes the size of a build''s corpus, and the spread of its years that trends are measured against.';

CREATE OR REPLACE FUNCTION medline._stem_of_each_line(lines text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_to_string(medline._stems(replace(medline._spaced(replace(lines, E'\n', E' \n') || ' '), E'\n', ' . ')), '');
COMMENT ON FUNCTION medline._stem_of_each_line IS 'For a word on each line, their stems with full stops between them.';

CREATE OR REPLACE VIEW medline.phrase_coefficient AS
SELECT words, measure, value FROM medline._coefficient;
COMMENT ON VIEW medline.phrase_coefficient IS
    'The weights that combine the scores s1 to s6 into phrase_score.composite. After changing one, CALL refresh_phrase_scores().';
COMMENT ON COLUMN medline.phrase_coefficient.words IS
    'The phrases that the weight is for: 2 for those of two words, 3 for all longer ones.';
COMMENT ON COLUMN medline.phrase_coefficient.measure IS 'The column of phrase_score that it weighs, from s1 to s6.';

CREATE OR REPLACE VIEW medline._current_ngram AS
SELECT * FROM medline._ngram WHERE build_id = (SELECT build_id FROM medline._current_build);
COMMENT ON VIEW medline._current_ngram IS 'The candidates of the current build.';

CREATE OR REPLACE VIEW medline.ngram AS
SELECT phrase, words,
       n.document_count + coalesce(c.document_count, 0) AS document_count,
       n.occurrence_count + coalesce(c.occurrence_count, 0) AS occurrence_count,
       n.end_count + coalesce(c.end_count, 0) AS end_count,
       n.cooccurrence_count + coalesce(c.cooccurrence_count, 0) AS cooccurrence_count,
       plain
FROM medline._current_ngram n
LEFT JOIN medline._ngram_change c ON c.key = n.key AND c.build_id = (SELECT build_id FROM medline._current_build);
COMMENT ON VIEW medline.ngram IS
    'The candidate phrases that `indexer phrases build` found, with their counts as of the last update.';
COMMENT ON COLUMN medline.ngram.document_count IS 'How many citations contain the phrase.';
COMMENT ON COLUMN medline.ngram.occurrence_count IS 'How often it occurs in all citations together.';
COMMENT ON COLUMN medline.ngram.end_count IS
    'How many of those occurrences end a segment, which is a run of words between punctuation and stop words.';
COMMENT ON COLUMN medline.ngram.cooccurrence_count IS
    'How many citations contain both its first word and the rest of it, together or apart.';
COMMENT ON COLUMN medline.ngram.plain IS 'Whether it is free of stop words, as Kim and Wilbur''s phrases are.';

CREATE MATERIALIZED VIEW medline._phrase_score AS
WITH weights AS MATERIALIZED (
    SELECT words, array_agg(coalesce(value, 0) ORDER BY measure) AS x
    FROM generate_series(2, 3) words CROSS JOIN unnest('{s1,s2,s3,s4,s5,s6}'::text[]) measure
    LEFT JOIN medline._coefficient USING (words, measure) GROUP BY words
), scored AS (
    SELECT key, n.words, plain, s1, s2, s3, s4, s5, s6,
           x[1] * ln(s1) + x[2] * ln(s2) + x[3] * ln(s3) + x[4] * ln(s4) + x[5] * ln(s5) + x[6] * ln(s6) AS composite
    FROM medline._current_ngram n JOIN weights w ON w.words = least(n.words, 3),
         LATERAL (SELECT document_count / documents AS s1, document_count / cooccurrence_count::float8 AS s2,
                         (end_count + 0.5::float8) / documents AS s3
                  FROM (SELECT (SELECT documents::float8 FROM medline.phrase_build)) b (documents)) s
)
SELECT key, s1, s2, s3, s4, s5, s6, composite,
    cume_dist() OVER (PARTITION BY CASE WHEN plain THEN words END ORDER BY composite)::real AS percentile
FROM scored;
CREATE UNIQUE INDEX ON medline._phrase_score (key);
COMMENT ON MATERIALIZED VIEW medline._phrase_score IS 'The scores of Kim and Wilbur (2000), as of the last build.';
COMMENT ON COLUMN medline._phrase_score.s1 IS 'Share of the documents that contain it.';
COMMENT ON COLUMN medline._phrase_score.s2 IS 'Share of the documents with both its parts that contain it.';
COMMENT ON COLUMN medline._phrase_score.s3 IS 'Its occurrences that end a segment, plus a half, for each document.';
COMMENT ON COLUMN medline._phrase_score.composite IS 'The weighted sum of the logarithms of s1 to s6.';
COMMENT ON COLUMN medline._phrase_score.percentile IS 'Share of the candidates of its length whose composite is no higher.';

CREATE OR REPLACE VIEW medline._ranked_phrase AS
SELECT key, id, phrase, words, s1, s2, s3, s.s4, s.s5, s.s6, composite, coalesce(learned, percentile) AS score, document_count,
       known, variant_of, usable AND (known OR learned IS NOT NULL OR top) AS listed, top AND plain AND words <= 3 AS kept
FROM medline._current_ngram JOIN medline._phrase_score s USING (key),
     LATERAL (SELECT percentile > CASE words WHEN 2 THEN 2 / 3::real ELSE 0.5 END AS top) t;
COMMENT ON VIEW medline._ranked_phrase IS 'The candidates with all their scores.';
COMMENT ON COLUMN medline._ranked_phrase.score
    IS 'Probability that it is a term; without a gold list, the percentile of its composite.';
COMMENT ON COLUMN medline._ranked_phrase.listed IS 'Whether the default lists and links have it.';
COMMENT ON COLUMN medline._ranked_phrase.kept IS 'Whether Kim and Wilbur''s rule keeps it: the top third of pairs and the top half of triples.';

CREATE OR REPLACE VIEW medline.phrase_score AS
SELECT phrase, words, s1, s2, s3, s4, s5, s6, composite, score, document_count, known, listed, kept, variant_of
FROM medline._ranked_phrase;
COMMENT ON VIEW medline.phrase_score IS 'Every candidate phrase with its scores, as of the last build.';
COMMENT ON COLUMN medline.phrase_score.s1 IS 'Share of all citations that contain the phrase.';
COMMENT ON COLUMN medline.phrase_score.s2 IS
    'Of the citations that contain both its first word and the rest of it, the share that have them as this phrase.';
COMMENT ON COLUMN medline.phrase_score.s3 IS
    'How often it ends a segment: ngram.end_count plus 0.5, divided by the number of citations.';
COMMENT ON COLUMN medline.phrase_score.s4 IS
    'How much commoner its last three letters are among known terms than among the candidates.';
COMMENT ON COLUMN medline.phrase_score.s5 IS
    'How unlikely it is that its first word and the rest share so many citations by chance, as -log10 of that chance.';
COMMENT ON COLUMN medline.phrase_score.s6 IS
    'How unlikely it is that its occurrences fall in so few citations by chance, as -log10 of that chance.';
COMMENT ON COLUMN medline.phrase_score.score IS
    'Probability that it is a term like the known ones (MeSH, or the --gold lists). If there were too few to learn from, the percentile of its composite.';
COMMENT ON COLUMN medline.phrase_score.document_count IS 'How many citations contained it at the time of the build.';
COMMENT ON COLUMN medline.phrase_score.known IS
    'Whether it is a known term (of MeSH, or of the --gold lists), in this form or another.';
COMMENT ON COLUMN medline.phrase_score.listed IS 'Whether it is good enough to be listed and marked by default.';
COMMENT ON COLUMN medline.phrase_score.kept IS
    'Whether Kim and Wilbur''s rule keeps it: the top third of pairs and the top half of triples, by composite.';

CREATE OR REPLACE PROCEDURE medline.refresh_phrase_scores()
LANGUAGE plpgsql SET work_mem = '128MB' AS $$
BEGIN
    IF EXISTS (SELECT FROM medline._phrase_score) THEN
        REFRESH MATERIALIZED VIEW CONCURRENTLY medline._phrase_score;
    ELSE  -- several times as fast, and there is nothing yet to keep readers from
        REFRESH MATERIALIZED VIEW medline._phrase_score;
    END IF;
END $$;
COMMENT ON PROCEDURE medline.refresh_phrase_scores IS
    'Works out phrase_score.composite again after a change to phrase_coefficient. Readers are not blocked.';
