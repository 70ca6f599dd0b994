"""The MeSH vocabulary."""

from sqlalchemy import BigInteger, Boolean, Index, SmallInteger, Text, text
from sqlalchemy.dialects.postgresql import ARRAY, TSVECTOR

from indexer.db.tables.base import Code, Codes, key, optional, required, table

table(
    "_mesh",
    "Descriptors, qualifiers and supplementary concepts, from MeSH files or as citations name them.",
    key("ui", Code, "Unique identifier in MeSH."),
    required("kind", Code, "descriptor, qualifier or concept."),
    required("name", Text, "Preferred name."),
    optional("class", SmallInteger, "MeSH's class. Descriptors: 1 topic, 2 publication type, 3 check tag, 4 place."),
    optional("note", Text, "Scope note."),
    required("entry_terms", ARRAY(Text), "Other names.", server_default="{}"),
    required("tree_numbers", Codes, "Places in the MeSH tree.", server_default="{}"),
    required("qualifiers", Codes, "Qualifiers that a descriptor allows.", server_default="{}"),
    required("mapped_to", Codes, "Descriptors under which a supplementary concept is indexed.", server_default="{}"),
    required("in_mesh", Boolean, "False if only citations have named it, and no MeSH file.", server_default="false"),
    optional("edition", SmallInteger, "Year of the latest MeSH edition that held it, if the file said."),
    required("retired", Boolean, "Whether a later edition has dropped it.", server_default="false"),
    optional("named_in", SmallInteger, "For a qualifier, the year of the latest file of descriptors that named it."),
    optional("actions", Codes, "Pharmacological actions of a substance. NULL if they were not read."),
    Index("_mesh_kind", "kind", "edition"),
    Index(
        "_mesh_tree",
        text("array_to_tsvector(tree_numbers)"),
        postgresql_using="gin",
        postgresql_with={"fastupdate": "off"},
        postgresql_where=text("tree_numbers <> '{}'"),
    ),
)

table(
    "_spelling",
    "The first and the last three letters of the words that name each descriptor. A misspelling mostly keeps one.",
    key("ui", Code, "Unique identifier in MeSH."),
    required("stubs", TSVECTOR, "Such as <ast and hma>."),
    Index("_spelling_stubs", "stubs", postgresql_using="gin", postgresql_with={"fastupdate": "off"}),
)

table(
    "_name",
    "The names of descriptors and supplementary concepts as stemmed words, for finding them in a text.",
    required("key", BigInteger, "Hash of the words."),
    optional("ui", Code, "What they name. NULL marks words that begin a longer name."),
    optional("preferred", Boolean, "Whether this is the preferred name."),
    optional("acronym", Code, "The spelling that a text must have, for a name that is a few capitals."),
    optional("related", Codes, "The descriptors that a concept maps to."),
    optional(
        "followers", BigInteger, "For words that begin longer names, the _follower bits of the words that come next."
    ),
    optional("kind", Code, "descriptor or concept."),
    optional("is_word", Boolean, "Whether the name is one ordinary word, which an acronym in a text must not match."),
    Index("_name_key", "key", postgresql_using="hash", postgresql_with={"fillfactor": 40}),
)

table(
    "_name_set",
    "The names of descriptors as sets of two to four words, for finding them apart or in another order.",
    required("rarest", BigInteger, "Hash of the word that the fewest names have."),
    required("second", BigInteger, "Hash of the next rarest."),
    optional("third", BigInteger, "Hash of a third word."),
    optional("fourth", BigInteger, "Hash of a fourth word."),
    required("ui", Code, "What they name."),
    Index("_name_set_rarest", "rarest", postgresql_include=["second", "third", "fourth", "ui"]),
)
