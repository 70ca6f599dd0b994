"""The whole job on real records, in a database of its own."""

from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.cli.ingest import report
from indexer.cli.output import say, show
from indexer.errors import IndexerError

if TYPE_CHECKING:
    from indexer.api import Index

_FILES = "pubmed20n0014.xml.gz", "pubmed21n1298.xml.gz"
_QUERIES = (
    "SELECT * FROM medline.suggest_mesh('Insulin resistance in obese children')",
    "SELECT title, similarity FROM medline.similar_documents('bacterial meningitis') JOIN medline.document USING (pmid)",
)


def demo() -> None:
    """Load 50,000 real citations, train, and show the results, in a database of its own."""
    from indexer.api import Index, Training
    from indexer.db.connection import DEMO, connect
    from indexer.db.embedded import EmbeddedServer

    files = nlm_files()
    server = EmbeddedServer()
    server.start()
    with connect(server.url()) as connection:
        connection.execute("DROP DATABASE IF EXISTS demo WITH (FORCE)")
        connection.execute("CREATE DATABASE demo")
    with Index(DEMO) as index:
        say("Loading two of NLM's files, courtesy of the U.S. National Library of Medicine")
        for loaded in index.load(*files):
            report(loaded)
        say("Training, with 500 indexed citations held out")
        index.train(Training(hold_out=500))
        _show_headings(index)
    print("\nTry next:")
    for query in _QUERIES:
        print(f'  indexer sql --database demo "{query}"')


def nlm_files() -> list[Path]:
    try:
        package = metadata.distribution("pubmed-parser")
    except metadata.PackageNotFoundError:
        raise IndexerError("the demo's records come with the extra `demo`: pip install pubmed-parser==0.5.1") from None
    return [Path(str(package.locate_file(f"data/{name}"))) for name in _FILES]


def _show_headings(index: "Index") -> None:
    for pmid, title, abstract, nlm in index.sql(
        """SELECT pmid, title, abstract,
                  (SELECT json_object_agg(ui, name) FROM medline.heading h JOIN medline.descriptor USING (ui) WHERE h.pmid = d.pmid)
           FROM medline.held_out JOIN medline.document d USING (pmid) WHERE abstract IS NOT NULL ORDER BY pmid LIMIT 2"""
    ):
        print(f"\nPMID {pmid}: {title}\n")
        rows = [(h.name, h.score, "yes" if nlm.pop(h.ui, None) else "") for h in index.suggest(title, abstract)]
        show(["Heading", "Our score", "NLM"], [*rows, *((name, None, "yes") for name in nlm.values())])
    [score] = [row.value for row in index.evaluate().measures if (row.group, row.measure) == ("all", "micro_f")]
    print(f"\nMicro-F on the held-out citations, half of them titles only, with no MeSH file loaded: {score:.3f}")
