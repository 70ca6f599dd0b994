-- What a library's own records teach: the headings that it gave to books with the same subject, class, series or words.

CREATE OR REPLACE VIEW medline.catalogue_model AS
SELECT trained_at, catalogues, records, f_before, f_after FROM medline._library WHERE weights IS NOT NULL;
COMMENT ON VIEW medline.catalogue_model IS
    'What `indexer catalogue train` learned from your cataloguers. It has no row if nothing was learned or kept.';
COMMENT ON COLUMN medline.catalogue_model.f_before IS
    'How well suggestions agreed with those records'' own headings before learning, as an F-score from 0 to 1.';
COMMENT ON COLUMN medline.catalogue_model.f_after IS 'The F-score after learning, measured by cross-validation.';

CREATE OR REPLACE FUNCTION medline._work_key(r medline._record) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN medline._key(concat_ws(' ', medline._title_letters((r).title), (r).year::text));
COMMENT ON FUNCTION medline._work_key IS 'Tells a work in any file, so that it is never its own precedent.';

CREATE OR REPLACE FUNCTION medline._cues(r medline._record, book medline._book, candidates medline._candidate[])
RETURNS TABLE (kind text, cue text, key bigint)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    least_score CONSTANT real := 0.1;
    -- A library may well have books in other languages, whose titles are not read otherwise.
    title text[] := medline._words(left(r.title, 300));
BEGIN
    RETURN QUERY
    SELECT DISTINCT kind, cue COLLATE "default", medline._key(kind || ' ' || cue) FROM (
        SELECT source, array_to_string(medline._tokens(part), ' ') COLLATE "C"
        FROM unnest(book.lines), unnest(ARRAY[content, split_part(content, '--', 1)]) part WHERE source IN ('subject', 'series')
        UNION ALL
        SELECT 'class', schedule || ' ' || unnest(ARRAY[number, trunc(number, CASE schedule WHEN 'Dewey' THEN 2 ELSE 0 END)])::float8
        FROM unnest(r.class_numbers) written, medline._class_of(written) WHERE number IS NOT NULL
        UNION ALL
        SELECT 'word', term FROM medline._word_terms(title, 0)
        UNION ALL
        SELECT 'suggestion', ui FROM unnest(candidates) WHERE score >= least_score) c (kind, cue);
END $$;
COMMENT ON FUNCTION medline._cues IS 'What a record may have in common with others. One kind of cue is a heading that we would suggest.';

CREATE OR REPLACE FUNCTION medline._with_precedents(library int, r medline._record, book medline._book, candidates medline._candidate[])
RETURNS medline._candidate[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    least_share CONSTANT float8 := 0.3;  -- of a cue's records, to make a candidate that nothing else has
    own_work bigint := medline._work_key(r);
    title_words int := cardinality(medline._tokens(left(r.title, 300)));
    no_evidence vector := {{ defaults clue }} || {{ defaults book }};
BEGIN
    RETURN ARRAY(
        WITH precedent AS (
            SELECT kind, cue, uis, count(*) OVER (PARTITION BY c.key) AS records
            FROM medline._cues(r, book, candidates) c,
                 LATERAL (SELECT uis FROM medline._precedent WHERE library_id = library AND key = c.key AND work <> own_work OFFSET 0) p
        ), vote AS (
            -- A suggestion that the library has never kept needs a row too.
            SELECT kind, cue, ui, records, sum(vote) AS votes, sum(vote) / (records + 1.0) AS share
            FROM (SELECT kind, cue, records, unnest(uis) AS ui, 1 AS vote FROM precedent
                  UNION ALL SELECT kind, cue, records, cue, 0 FROM precedent WHERE kind = 'suggestion') v
            GROUP BY kind, cue, ui, records
        ), voted AS (
            SELECT ui, {{ features precedent }} AS as_voted, max(share) AS best_share FROM vote GROUP BY ui
        )
        SELECT ROW(ui, score, text_score, CASE WHEN best_share >= least_share THEN sources || '{library}' ELSE sources END, tree_numbers,
                   ARRAY[1, (score IS NULL)::int, coalesce(-(medline._book_weights() <#> evidence), 0)]::vector
                   || as_voted || coalesce(evidence, no_evidence))::medline._candidate
        FROM unnest(candidates) c FULL JOIN voted USING (ui)
        WHERE c.ui IS NOT NULL OR best_share >= least_share AND (SELECT NOT retired FROM medline._mesh m WHERE m.ui = voted.ui));
END $$;
COMMENT ON FUNCTION medline._with_precedents IS
    'Candidates with those that precedents add. Their features now begin with 1, whether they are new, and the log-odds of their score. '
    'One on which no precedent bears has none, and keeps its score: a library of one specialty says nothing of other books.';
