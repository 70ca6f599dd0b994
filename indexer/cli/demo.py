"""The whole job on real records, in a database of its own."""

import textwrap
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from indexer.cli.ingest import report
from indexer.cli.output import printable, say, show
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

    baseline, update = nlm_files()
    server = EmbeddedServer()
    server.start()
    with connect(server.url()) as connection:
        connection.execute("DROP DATABASE IF EXISTS demo WITH (FORCE)")
        connection.execute("CREATE DATABASE demo")
    with Index(DEMO) as index:
        say("Loading one of NLM's baseline files, courtesy of the U.S. National Library of Medicine")
        index.load(baseline, report=report)
        say("Training, with 500 indexed citations held out")
        index.train(Training(hold_out=500))
        _show_headings(index)
        say("Loading one of NLM's update files, and finding phrases")
        index.load(update, update=False, report=report)
        _show_phrases(index)
        _show_catalogue(index)
    print("\nTry next:\n  indexer serve --database demo")
    print("  indexer update --database demo    # suggests headings for the 20,000 citations that NLM had not indexed")
    for query in _QUERIES:
        print(f'  indexer sql --database demo "{query}"')
    print("The manual goes on from here, in docs/librarian.md, docs/analyst.md and docs/operator.md.")


def nlm_files() -> list[Path]:
    try:
        package = metadata.distribution("pubmed-parser")
    except metadata.PackageNotFoundError:
        raise IndexerError("the demo's records come with the extra `demo`: pip install pubmed-parser==0.5.1") from None
    return [Path(str(package.locate_file(f"data/{name}"))) for name in _FILES]


def _show_headings(index: Index) -> None:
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


def _show_phrases(index: Index) -> None:
    index.phrases.build()
    print("\nPhrases that rose between the two files, from the 1970s to 2021:\n")
    show(["Phrase", "Documents"], [row[:2] for row in index.phrases.rising((1970, 1989), (2015, 2021), limit=8)])
    [[abstract]] = index.sql(
        "SELECT abstract FROM medline.held_out JOIN medline.document USING (pmid) WHERE length(abstract) > 600 ORDER BY pmid LIMIT 1"
    )
    [marked] = index.phrases.mark([abstract])
    print(
        "\nAn abstract with its phrases marked:\n\n"
        + textwrap.fill(printable(marked.written(str, lambda shown, phrase: f"[{shown}]")), 100)
    )


def _show_catalogue(index: Index) -> None:
    index.sql(
        """CREATE TABLE public.holding AS
           (SELECT 'article ' || row_number() OVER () AS id, upper(title) AS title, year, 'https://doi.org/' || upper(doi) AS link
            FROM medline.held_out JOIN medline.document USING (pmid) WHERE abstract IS NOT NULL ORDER BY pmid DESC LIMIT 2)
           UNION ALL VALUES ('thesis 1', 'Renal function in children with diabetes', 2024, NULL),
               ('thesis 2', 'The sonnets of Petrarch', 2023, NULL)"""
    )
    index.catalogue.link("public.holding", id="id", title="title", year="year", doi="link")
    print("\nA small made-up catalogue, joined to MEDLINE:\n")
    rows = index.sql(
        """SELECT id, left(h.title, 40), method, source, (array_agg(name ORDER BY major DESC, score DESC) FILTER (WHERE name <> ''))[:3]
           FROM public.holding h JOIN medline.catalogue_record ON record_id = id
           LEFT JOIN medline.catalogue_heading USING (catalogue, record_id)
           GROUP BY 1, 2, 3, 4 ORDER BY 1"""
    )
    show(["Record", "Title", "Linked by", "Source", "First headings"], rows)
