"""The work that changed citations call for."""

from sqlalchemy import BigInteger, Text

from indexer.db.tables.base import key, optional, table
from indexer.db.tables.citations import PMID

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
