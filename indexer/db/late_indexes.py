"""Indexes that would slow every first load, and so are built only once something needs them."""

from indexer import progress
from indexer.db.connection import Database, Lock

SEARCH = {"_citation_search": "USING gin (medline._lexemes(title, abstract))"}
LINKING = {
    "_citation_title": "(medline._title_key(title))",
    "_citation_issn": "USING gin ((ARRAY[issn_print, issn_electronic, issn_linking]))",
}


def ensure(database: Database, indexes: dict[str, str]) -> None:
    """Readers go on meanwhile, and loads wait."""
    if all(database.rows("SELECT to_regclass(%s)", [f"medline.{name}"])[0][0] for name in indexes):
        return
    with database.locked(Lock.LOAD) as connection, progress.step("Indexing the citations"), connection.transaction():
        for name, definition in indexes.items():
            connection.execute(f"CREATE INDEX IF NOT EXISTS {name} ON medline._citation {definition}")
        connection.execute("SET LOCAL default_statistics_target = 5; ANALYZE medline._citation")
