"""What is installed, and what made the parts that are derived."""

from sqlalchemy import Boolean, Integer

from indexer.db.tables.base import Code, key, optional, required, table

table(
    "_scripts",
    "Which text of the functions and views is installed.",
    key("digest", Code, "SHA-256 of the SQL scripts."),
    required(
        "edition", Integer, "Its place among all such texts; a later one has a higher number.", server_default="0"
    ),
)

table(
    "_made",
    "The objects in this schema that are ours. Nothing else there is ever changed or dropped.",
    key("kind", Code, "table, view, materialized view, type, function or procedure."),
    key("identity", Code, "Its name with the schema, and for a routine the types of its arguments."),
    optional("fingerprint", Code, "Of its definition in the scripts. NULL if a migration made it."),
)

table(
    "_recipe",
    "The parts that are derived from our handling of text, and what made them.",
    key("part", Code, "Such as model, or index of names."),
    required("installed", Code, "Fingerprint of the installed code that makes it."),
    required("uses_stemmer", Boolean, "Whether it also depends on the server's stemmer."),
    optional("made_by", Code, "Fingerprint of the code that made it. NULL if it has not been made."),
    optional("stemmer", Code, "The stemmer of the server on which it was made."),
)
