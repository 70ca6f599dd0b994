"""How long each page takes, with a large corpus and a large catalogue."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx

from benchmarks import fit_books
from benchmarks.clients import serving
from benchmarks.harness import SERVER, Figure, indexer, timed
from indexer import Index
from indexer.catalogue.records import import_records

RECORDS, DECIDED = 100_000, 60_000
# As `medline.decide` leaves them, without asking the model for so many records.
DECIDE = f"""
    DELETE FROM medline._decision;
    INSERT INTO medline._decision (catalogue, record_id, ui, accepted, title, decided_at)
    SELECT catalogue, record_id, 'D001249', true, title, now() FROM medline._record WHERE record_id::int < {DECIDED};
    UPDATE medline._record SET reviewed = true WHERE record_id::int < {DECIDED}"""


def run(data: Path) -> Iterator[Figure]:
    url = SERVER.url("search")  # as `search` leaves it
    indexer(url, "train", "--sample", "12000")
    indexer(url, "phrases", "build")
    add_catalogue(url, data)
    yield from measured(url)


def add_catalogue(url: str, data: Path) -> None:
    books = islice(cycle(fit_books.books(data, "medical")), RECORDS)
    with Index(url) as index:
        import_records(
            index.database, "books", [(replace(book, id=str(n), headings=[]) for n, book in enumerate(books))], None
        )
        index.sql(DECIDE)
        index.sql("VACUUM ANALYZE medline._record, medline._decision, medline._citation")


def measured(url: str) -> Iterator[Figure]:
    with Index(url) as index:
        [[phrase]] = index.sql("SELECT phrase FROM medline.ngram ORDER BY document_count DESC LIMIT 1")
        [[pmid, abstract]] = index.sql(
            "SELECT pmid, abstract FROM medline.document WHERE length(abstract) > 1500 LIMIT 1"
        )
    groups = {
        "Headings: Humans; Neoplasms; Asthma": ["/heading/Humans", "/heading/Neoplasms", "/heading/Asthma"],
        "Search, best first: `humans[mh]`; `neoplasms[mh]`; `patients`": [
            f"/search?q={query}" for query in ("humans[mh]", "neoplasms[mh]", "patients")
        ],
        "Search `humans[mh]`: newest first; page 100; since 2000": [
            f"/search?q=humans[mh]&{option}" for option in ("sort=newest", "sort=oldest&page=100", "since=2000")
        ],
        "A citation; the commonest phrase": [f"/citation/{pmid}", f"/phrase/{phrase}"],
        "Review: left; done; got nothing": [f"/review?view={view}" for view in ("left", "decided", "nothing")],
    }
    with serving(url) as port, httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:

        def seconds(address: str, **form: str) -> str:
            def fetch() -> None:
                client.request("POST" if form else "GET", address, data=form).raise_for_status()

            return f"{median(timed(fetch) for _ in range(3)):.2f} s"

        yield Figure("Suggest for an abstract", seconds("/", abstract=abstract))
        for what, addresses in groups.items():
            yield Figure(what, "; ".join(map(seconds, addresses)))
