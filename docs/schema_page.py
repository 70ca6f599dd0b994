"""Prints docs/schema.md from the comments in a database: python docs/schema_page.py > docs/schema.md"""

import re
import textwrap
from itertools import groupby

from indexer import Index

INTRODUCTION = """\
# Schema

Look up here the views and functions that you can use in SQL. This query calls a function, and joins its result to two
views:

```console
$ indexer sql "SELECT name, count(*) AS citations FROM documents_under('Asthma') \\
    JOIN heading USING (pmid) JOIN descriptor USING (ui) GROUP BY name ORDER BY citations DESC LIMIT 3"
name     citations
──────────────────
Asthma         316
Humans         295
Female         138
```

Everything is in the schema `medline`. Outside `indexer sql`, write that before each name, as in `medline.heading`.
Names that begin with `_` are private, and may change in any release. The [cookbook](cookbook.md) has more queries, and
the [glossary](glossary.md) explains the terms.

These columns join the views to each other:

| Column | Identifies | Described in |
|---|---|---|
| `pmid` | A citation, which the views also call a document | [document](#document) |
| `ui` | A MeSH record, such as `D001249` for Asthma | [descriptor](#descriptor), [qualifier](#qualifier) or [concept](#concept) |
| `qualifier_ui` | A subheading | [qualifier](#qualifier), as `ui` |
| `catalogue` with `record_id` | A record in one of your catalogues | [catalogue_record](#catalogue_record) |
| `phrase` | A phrase | [ngram](#ngram) |
| `file_id` | A file that was loaded | [loaded_file](#loaded_file), as `id` |

You may leave out any argument that has a `DEFAULT`, and give the others by name, as in
`documents_under('Asthma', major_only => true)`."""

# A view or a function goes under the last topic whose pattern is found in its name.
TOPICS = {
    "Citations": "",
    "MeSH": "descriptor|^(allowed_)?qualifier|^concept|entry_term",
    "Finding and counting citations": "search|seeds|propose_terms|documents_under|similar_documents|roll_up",
    "Suggestions and the model": "suggest|explain_mesh|assess_text|model|held_out|learned_from|vector",
    "Phrases": "phrase|ngram|local_name",
    "Catalogues": "catalogue|decide$|normalize",
    "Loading and upkeep": "change|loaded_file|status|allow_reading",
}
LINE_WIDTH = 120

# An array takes the type of its first item, and the type of attname holds only 63 bytes.
VIEWS = """
    SELECT relname, obj_description(c.oid, 'pg_class'),
           array_agg(ARRAY[attname::text, regexp_replace(format_type(atttypid, NULL), '^.*\\.', ''), col_description(c.oid, attnum)]
               ORDER BY attnum)
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
    WHERE relnamespace = 'medline'::regnamespace AND relkind = 'v' AND NOT relname ^@ '_' GROUP BY c.oid, relname ORDER BY relname"""
ROUTINES = """
    SELECT proname, prokind = 'p', regexp_replace(pg_get_function_arguments(p.oid), '::[a-z ]+(\\[\\])?|IN ', '', 'g'),
           obj_description(p.oid, 'pg_proc'),
           coalesce((SELECT string_agg(attname, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = typrelid),
               pg_get_function_result(p.oid)),
           CASE WHEN typrelid <> 0 THEN obj_description(t.oid, 'pg_type') END
    FROM pg_proc p JOIN pg_type t ON t.oid = prorettype
    WHERE pronamespace = 'medline'::regnamespace AND NOT proname ^@ '_' ORDER BY proname, pg_get_function_arguments(p.oid) COLLATE \"C\""""


def page(index: Index) -> str:
    views = {name: _view(comment, columns) for name, comment, columns in index.sql(VIEWS)}
    routines = {
        name: [paragraph for form in forms for paragraph in _routine(*form)]
        for name, forms in groupby(index.sql(ROUTINES), key=lambda row: row[0])
    }
    contents, sections = ["| Topic | Views | Functions and procedures |", "|---|---|---|"], []
    for topic in TOPICS:
        its_views, its_routines = ([name for name in names if _topic_of(name) == topic] for names in (views, routines))
        contents.append(f"| {topic} | {_links(its_views)} | {_links(its_routines)} |")
        sections.append(f"## {topic}")
        for name in its_views + its_routines:
            sections += [f"### {name}", *(views | routines)[name]]
    colophon = "`docs/schema_page.py` makes this page from the comments in the database."
    return "\n\n".join([INTRODUCTION, "## Contents", "\n".join(contents), *sections, "---", colophon]) + "\n"


def _topic_of(name: str) -> str:
    return next(topic for topic in reversed(TOPICS) if re.search(TOPICS[topic], name))


def _links(names: list[str]) -> str:
    return ", ".join(f"[{name}](#{name})" for name in names)


def _view(comment: str, columns: list[list[str]]) -> list[str]:
    rows = [f"| `{name}` | {kind} | {meaning} |" for name, kind, meaning in columns]
    return [_wrapped(comment), "\n".join(["| Column | Type | Meaning |", "|---|---|---|", *rows])]


def _routine(
    name: str, is_procedure: bool, arguments: str, comment: str, result: str | None, row_comment: str | None
) -> list[str]:
    call = f"{'CALL ' if is_procedure else ''}{name}({arguments})"
    # A line may break between arguments, but not inside one.
    signature = _wrapped(re.sub("(?<!,) ", "\N{NO-BREAK SPACE}", call), indent="    ").replace(
        "\N{NO-BREAK SPACE}", " "
    )
    paragraphs = [f"```text\n{signature}\n```", _wrapped(comment)]
    if not is_procedure:
        paragraphs.append(_wrapped(f"Returns `{result}`. {row_comment or ''}"))
    return paragraphs


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, LINE_WIDTH, subsequent_indent=indent, break_on_hyphens=False)


if __name__ == "__main__":
    with Index() as opened:
        print(page(opened), end="")
