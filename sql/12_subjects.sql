-- Finding citations by subject.

CREATE OR REPLACE FUNCTION medline.documents_under(ui_or_name text, major_only boolean DEFAULT false, suggested boolean DEFAULT false)
RETURNS SETOF medline.found_document
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 5000 SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    uis text[] := medline._subtree(ui_or_name);
BEGIN
    RETURN QUERY
    SELECT pmid FROM medline._heading WHERE ui = ANY (uis) AND (major OR NOT major_only)
    UNION
    SELECT pmid FROM medline._suggestion WHERE suggested AND ui = ANY (uis) AND (major OR NOT major_only);
END $$;
COMMENT ON FUNCTION medline.documents_under IS
    'The citations with a heading or any below it, once each: only as a major topic, or also by our suggestion, on request.';
