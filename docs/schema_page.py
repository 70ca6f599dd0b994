"""Prints docs/schema.md from the comments in a database: python docs/schema_page.py > docs/schema.md"""

from indexer import Index

# A view that has one of these columns points at the view of which it is the key.
KEYS = {
    "pmid": "document",
    "ui": "descriptor",
    "qualifier_ui": "qualifier",
    "phrase": "ngram",
    "record_id": "catalogue_record",
    "file_id": "loaded_file",
}
VIEWS = """
    SELECT relname, obj_description(c.oid, 'pg_class'),
           array_agg(ARRAY[attname, regexp_replace(format_type(atttypid, NULL), '^.*\\.', ''), col_description(c.oid, attnum)]
               ORDER BY attnum)
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
    WHERE relnamespace = 'medline'::regnamespace AND relkind = 'v' AND NOT relname ^@ '_' GROUP BY c.oid, relname ORDER BY relname"""
ROUTINES = """
    SELECT proname, regexp_replace(pg_get_function_arguments(p.oid), '::[a-z ]+(\\[\\])?|IN ', '', 'g') AS arguments,
           coalesce((SELECT string_agg(attname, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = typrelid),
               pg_get_function_result(p.oid), 'CALL it'),
           obj_description(p.oid, 'pg_proc')
    FROM pg_proc p JOIN pg_type t ON t.oid = prorettype
    WHERE pronamespace = 'medline'::regnamespace AND NOT proname ^@ '_' ORDER BY proname, pg_get_function_arguments(p.oid) COLLATE \"C\""""


def page(index: Index) -> str:
    views = index.sql(VIEWS)
    lines = [
        "# Schema",
        "",
        "Everything is in the schema `medline`. `docs/schema_page.py` makes this page from the database's comments.",
    ]
    lines += ["", "```mermaid", "flowchart LR"]
    lines += [
        f"    {view} -->|{name}| {KEYS[name]}"
        for view, _, columns in views
        for name, *_ in columns
        if KEYS.get(name, view) != view
    ]
    lines += ["```", "", "## Functions", "", "| Function | Gives | |", "|---|---|---|"]
    lines += [
        f"| `{name}({arguments})` | {result} | {comment} |" for name, arguments, result, comment in index.sql(ROUTINES)
    ]
    for view, comment, columns in views:
        lines += ["", f"## {view}", "", comment, "", "| Column | Type | |", "|---|---|---|"]
        lines += ["| `{}` | {} | {} |".format(*column) for column in columns]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    with Index() as opened:
        print(page(opened), end="")
