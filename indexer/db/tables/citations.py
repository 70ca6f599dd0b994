"""Citations, and the files that they came from."""

from sqlalchemy import BigInteger, Boolean, Column, Date, DateTime, Identity, Index, Integer, SmallInteger, Text, text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from indexer.db.tables.base import Code, key, optional, required, table

PMID = "PubMed identifier of the citation."

table(
    "_file",
    "The ledger: one row for each file loaded and for each sweep, written in the transaction that did it.",
    Column("id", Integer, Identity(), primary_key=True, comment="Number of the file, in the order of loading."),
    required("name", Text, "Name of the file, without its folder."),
    optional("digest", Code, "MD5 of the file's bytes, as in NLM's checksum files. NULL for a sweep."),
    optional("stamp", Text, "What the mirror said of its version, since a file can change under one name."),
    required("richness", SmallInteger, "How much its format can hold: 3 XML, 2 MEDLINE text, 1 BioASQ."),
    required("swept", Boolean, "Whether what it alone held has gone with a later baseline.", server_default="false"),
    optional("sequence", Integer, "Place in NLM's distribution: 2601335 for pubmed26n1335. NULL for other files."),
    optional("as_of", Date, "Latest revision date of any citation in the file."),
    required("records", Integer, "Citations or MeSH records in the file.", server_default="0"),
    required("deletions", Integer, "Deletions in the file.", server_default="0"),
    optional("loaded_at", DateTime(timezone=True), "A time just after its commit; NULL until that is noted."),
    optional("folder", Text, "Address of the folder in which sync last found it."),
    optional("checked_at", DateTime(timezone=True), "When sync last compared it with the mirror's."),
    optional("edition", SmallInteger, "Year of a MeSH file, if it gave one."),
    required(
        "read_again",
        Boolean,
        "Whether some of what it held was lost, so that it may be loaded again.",
        server_default="false",
    ),
)

table(
    "_citation",
    "The current version of each citation.",
    key("pmid", BigInteger, PMID),
    required("version", SmallInteger, "Version of the citation; the highest that is not deleted."),
    optional("title", Text, "Title, without the brackets of a translation. The original title if there is no other."),
    optional("abstract", Text, "Abstract, a line for each section, without labels or the copyright line."),
    optional("original_title", Text, "Title in the language of publication, if that is not English."),
    optional("journal", Text, "Full title of the journal, or of the book that holds a chapter."),
    optional("journal_abbreviation", Text, "NLM's abbreviation of the journal's title."),
    optional("journal_id", Code, "NLM's unique identifier of the journal."),
    optional("issn_print", Code, "ISSN of the print edition."),
    optional("issn_electronic", Code, "ISSN of the electronic edition."),
    optional("issn_linking", Code, "Linking ISSN, shared by all editions."),
    optional("volume", Text, "Volume of the journal."),
    optional("issue", Text, "Issue of the journal."),
    optional("pages", Text, "Pages, as MEDLINE writes them."),
    optional("year", SmallInteger, "Year of publication; the first of a range."),
    optional("publication_date", Text, "Date of publication as the journal gives it, such as 1998 Dec-1999 Jan."),
    optional("electronic_date", Date, "Day of electronic publication."),
    optional("entry_date", Date, "Day that the citation entered PubMed."),
    optional("completed_date", Date, "Day that NLM completed the citation."),
    optional("revised_date", Date, "Day that NLM last revised the citation."),
    optional("doi", Code, "DOI, in lower case."),
    optional("pmcid", Code, "PubMed Central identifier, such as PMC123."),
    optional("status", Text, "NLM's status, such as MEDLINE, In-Process or Publisher; Book for books."),
    optional("indexing_method", Text, "Automated, Curated or Manual, as NLM states it. NULL if it does not."),
    required("retracted", Boolean, "Whether the work has been retracted."),
    required("languages", ARRAY(Text), "Languages of the work, as MARC codes such as eng."),
    required("publication_types", ARRAY(Text), "Publication types, such as Review."),
    optional("copyright", Text, "Copyright line of the abstract."),
    optional("section_labels", JSONB, "Label and category of each line of the abstract."),
    optional("keywords", JSONB, "Keywords."),
    optional("substances", JSONB, "Chemicals and supplementary concepts."),
    optional("grants", JSONB, "Grants."),
    optional("links", JSONB, "Comments, corrections and retractions."),
    required("digest", BigInteger, "Hash of the whole record, which tells a revision from a repeat."),
    required("file_id", Integer, "The file that this row was written from; see also _repeat."),
    optional("other_abstracts", JSONB, "Abstracts in other languages than English."),
    optional("listed_date", Date, "PubMed's Entry Date, which for a late arrival is its date of publication."),
    optional("mesh_date", Date, "Day that NLM added its headings."),
    Index("_citation_doi", "doi", postgresql_where=text("doi IS NOT NULL")),
    Index("_citation_pmcid", "pmcid", postgresql_where=text("pmcid IS NOT NULL")),
    Index("_citation_year", "year", "pmid"),
    postgresql_with={"toast_tuple_target": 8160},  # compressing abstracts costs much time and saves little
)

table(
    "_repeat",
    "Citations that a later file of NLM's held unchanged. Noting that in _citation would rewrite its rows and indexes.",
    key("pmid", BigInteger, PMID),
    required("file_id", Integer, "The latest such file."),
)

table(
    "_superseded",
    "Versions of citations that are not the current one, and come back if that is deleted.",
    key("pmid", BigInteger, PMID),
    key("version", SmallInteger, "Version of the citation."),
    required("file_id", Integer, "The latest file that held this version."),
    required("content", JSONB, "Its rows for each table, with the values as COPY writes them."),
)

table(
    "_loan",
    "Citations whose headings were lent by a poorer copy, and so outlast revisions that have none.",
    key("pmid", BigInteger, PMID),
    required("richness", SmallInteger, "Richness of the lender's format, as in _file."),
    optional("revised_date", Date, "The lender's date of revision."),
)

table(
    "_deletion",
    "Versions of citations that were deleted, so that an older file cannot bring them back.",
    key("pmid", BigInteger, PMID),
    key("version", SmallInteger, "Version that was deleted."),
    required("file_id", Integer, "The file that deleted it."),
)

table(
    "_own_citation",
    "PMIDs that came in the user's own files, which no baseline sweeps away.",
    key("pmid", BigInteger, PMID),
)

table(
    "_heading",
    "NLM's headings.",
    key("pmid", BigInteger, PMID),
    required("major", Boolean, "Whether the descriptor or any of its qualifiers is a major topic."),
    required("descriptor_major", Boolean, "Whether the descriptor itself is flagged as a major topic."),
    key("ui", Code, "Unique identifier of the MeSH descriptor."),
    optional("qualifiers", Code, "Qualifier UIs separated by /, with * before a major one."),
    Index("_heading_ui", "ui"),
)

table(
    "_named_heading",
    "Headings that came without a UI, until MeSH resolves their names.",
    key("pmid", BigInteger, PMID),
    required("major", Boolean, "Whether the descriptor or any of its qualifiers is a major topic."),
    required("descriptor_major", Boolean, "Whether the descriptor itself is flagged as a major topic."),
    key("name", Text, "Name of the descriptor, as the file gave it."),
    optional("qualifiers", Text, "Qualifier names separated by /, with * before a major one."),
)

table(
    "_author",
    "Authors.",
    key("pmid", BigInteger, PMID),
    key("position", Integer, "Place in the list of authors, from 1."),
    optional("last_name", Text, "Family name."),
    optional("fore_name", Text, "Given names."),
    optional("initials", Text, "Initials of the given names."),
    optional("collective_name", Text, "Name of a group author."),
    optional("orcid", Code, "ORCID, as 0000-0000-0000-0000."),
    optional("affiliations", Text, "Affiliations, a line each."),
)

table(
    "_reference",
    "Reference lists.",
    key("pmid", BigInteger, "PubMed identifier of the citing work."),
    key("position", Integer, "Place in the reference list, from 1."),
    optional("cited_pmid", BigInteger, "PubMed identifier of the cited work."),
    optional("cited_doi", Code, "DOI of the cited work, in lower case."),
    optional("citation", Text, "The reference as printed."),
    Index("_reference_cited", "cited_pmid", postgresql_where=text("cited_pmid IS NOT NULL")),
)
