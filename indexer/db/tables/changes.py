"""What has changed, and the work that this calls for."""

from sqlalchemy import BigInteger, Column, Identity, Index, Integer, Text

from indexer.db.tables.base import Code, key, optional, required, table
from indexer.db.tables.citations import PMID

FILE = "The file that made the change; see loaded_file."

table(
    "_change",
    "The log of changes to citations.",
    required("pmid", BigInteger, PMID),
    required("file_id", Integer, FILE),
    required("change", Code, "added, revised, deleted or retracted."),
    Index("_change_file", "file_id", postgresql_using="brin", postgresql_with={"autosummarize": "on"}),
)

table(
    "_mesh_change",
    "The log of changes to MeSH.",
    required("file_id", Integer, FILE),
    required("ui", Code, "Unique identifier in MeSH."),
    required("change", Code, "added, renamed or retired."),
    optional("old_name", Text, "The name that it had before."),
)

table(
    "_stale",
    "Citations whose vectors and suggestions are out of date.",
    key("pmid", BigInteger, PMID),
)

table(
    "_recount",
    "Citations whose text has changed since its phrases were counted.",
    key("pmid", BigInteger, PMID),
    optional("title", Text, "The title that was counted."),
    optional("abstract", Text, "The abstract that was counted."),
)

table(
    "_tally",
    "Counts for `status`, each the sum of its rows. Writers add rows, so that none waits for another.",
    Column("id", BigInteger, Identity(), primary_key=True, comment="Number of the row."),
    required("item", Code, "What is counted: documents, indexed_documents, unresolved_headings, _stale or _recount."),
    required("amount", BigInteger, "By how much the count changed."),
)
