"""Libraries' catalogues, and their cataloguers' decisions."""

from pgvector.sqlalchemy import VECTOR
from sqlalchemy import REAL, BigInteger, Boolean, DateTime, Index, Integer, SmallInteger, Text, Uuid, text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from indexer.db.tables.base import Code, Codes, key, optional, required, table

CATALOGUE = "Name of the catalogue."
RECORD = "The catalogue's identifier of the record."

table(
    "_record",
    "What linking and suggesting need of each catalogue record, and what they found.",
    key("catalogue", Text, CATALOGUE),
    key("record_id", Text, RECORD),
    optional("title", Text, "Its title."),
    optional("abstract", Text, "Its summary or contents."),
    optional("year", Integer, "Year of publication."),
    optional("given_pmid", BigInteger, "The PMID that it states."),
    optional("doi", Code, "The DOI that it states."),
    optional("pmcid", Code, "The PubMed Central identifier that it states."),
    required("issns", Codes, "The ISSNs that it states."),
    required("serial", Boolean, "Whether it describes a whole journal."),
    optional("first_year", Integer, "First year of a serial's coverage."),
    optional("last_year", Integer, "Last year of a serial's coverage."),
    optional("biomedical", Boolean, "What its classification or form says, if anything."),
    required("headings", JSONB, "The cataloguer's MeSH: name, and ui if given."),
    optional("pmid", BigInteger, "The citation that it is linked to."),
    optional("method", Code, "How it matched: pmid, doi, pmcid, title and year, title, or issn."),
    optional("candidates", ARRAY(BigInteger), "The citations that it might be, if the match is ambiguous."),
    optional("linking_issns", Codes, "A serial's ISSNs, with the linking ISSN that MEDLINE gives it."),
    optional("linked_through", Integer, "The last file that had been loaded when it was matched. NULL if it is due."),
    optional("suggested_by", Integer, "The model that made its suggestions. NULL if they are due."),
    optional("suggestions", JSONB, "Those suggestions."),
    optional("author", Text, "Its authors as the catalogue writes them, or only the first."),
    optional("journal", Text, "The journal that it states."),
    optional(
        "duplicate_of", Text, "The record of this catalogue that stands for the same work. NULL for that record itself."
    ),
    optional("digest", Uuid, "Hash of all that its catalogue says of it."),
    optional("form", Text, "article, book, fiction, music, map or object, if its catalogue says. A thesis is a book."),
    optional("language", Text, "Its language, as its catalogue writes it."),
    optional("other_titles", ARRAY(Text), "Its variant, uniform and translated titles."),
    optional("series", ARRAY(Text), "The series that it is part of."),
    optional("subjects", ARRAY(Text), "Its subjects other than MeSH, with -- before each subdivision."),
    optional("class_numbers", ARRAY(Text), "Its class numbers."),
    optional("first_month", SmallInteger, "First month of a serial's coverage."),
    optional("last_month", SmallInteger, "Last month of a serial's coverage."),
    optional("embargo", Text, "A serial's embargo or rolling window, as in KBART."),
    optional("coverage_depth", Text, "Whether a serial is held as full text, selected articles or abstracts."),
    optional("reason", Text, "Why it got no suggestions."),
    required(
        "reviewed",
        Boolean,
        "Whether it has decisions, and none of its stored suggestions lacks one.",
        server_default="false",
    ),
    Index("_record_pmid", "pmid"),
    Index("_record_order", "catalogue", text("length(record_id)"), "record_id"),
)

table(
    "_decision",
    "Cataloguers' decisions on headings. Nothing but another decision changes one.",
    key("record_id", Text, RECORD),
    key("catalogue", Text, CATALOGUE),
    key("ui", Code, "Unique identifier of the MeSH descriptor."),
    required("accepted", Boolean, "Whether the heading was accepted, or else rejected."),
    optional("title_key", BigInteger, "Hash of the record's title, by which it is known in another file."),
    key("decided_at", DateTime(timezone=True), "When."),
    optional("title", Text, "That title, from which the hash can be made anew."),
    required("qualifiers", Codes, "The subheadings that were accepted with it.", server_default="{}"),
    optional("major", Boolean, "Whether it was accepted as a major topic. NULL if that was not said."),
    required("added", Boolean, "Whether the cataloguer chose it, and no machine.", server_default="false"),
)

table(
    "_medical_catalogue",
    "The catalogues whose records all count as biomedical.",
    key("catalogue", Text, CATALOGUE),
)

table(
    "_library",
    "What was learned from a library's own headings and decisions. A row without weights is a draft.",
    key("id", Integer, "Its number."),
    required("trained_at", DateTime(timezone=True), "When it was learned.", server_default=text("now()")),
    optional("catalogues", ARRAY(Text), "The catalogues that it was learned from."),
    required("records", Integer, "The number of records that it was learned from."),
    optional("works", ARRAY(BigInteger), "The _work_key of each that the weights were fitted on."),
    optional("weights", VECTOR, "Of a candidate's features."),
    optional("f_before", REAL, "F on those records without it."),
    optional("f_after", REAL, "F with it, by cross-validation."),
)

table(
    "_precedent",
    "The topics that a library gave its records, under each thing that a new record may have in common with them.",
    key("library_id", Integer, "The row of _library."),
    key("key", BigInteger, "Hash of a subject, class, series, word of the title, or heading that we would suggest."),
    key("work", BigInteger, "The record's _work_key."),
    required("uis", Codes, "Its topics."),
)
