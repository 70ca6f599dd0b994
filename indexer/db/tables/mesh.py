"""The MeSH vocabulary."""

from sqlalchemy import Boolean, Index, SmallInteger, Text
from sqlalchemy.dialects.postgresql import ARRAY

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
    Index("_mesh_kind", "kind"),
)
