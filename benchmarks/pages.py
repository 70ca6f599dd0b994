"""How long each page takes, with a large corpus and a large catalogue."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import httpx

from benchmarks import corpora
from benchmarks.clients import serving
from benchmarks.datasets import books
from benchmarks.harness import Figure, median_seconds
from indexer import Index
from indexer.catalogue.records import import_records

RECORDS, DECIDED = 100_000, 60_000
# As `medline.decide` leaves them, without asking the model for so many records.
DECIDE = f"""
    INSERT INTO medline._decision (catalogue, record_id, ui, accepted, title, decided_at)
    SELECT catalogue, record_id, 'D001249', true, title, now() FROM medline._record WHERE record_id::int < {DECIDED};
    UPDATE medline._record SET reviewed = true WHERE record_id::int < {DECIDED}"""


def run(data: Path) -> Iterator[Figure]:
    url = corpora.LARGE.copy(data)
    _add_catalogue(url, data)
    yield from _measured(url)


def _add_catalogue(url: str, data: Path) -> None:
    repeated = islice(cycle(books(data, "medical")), RECORDS)
    records = (replace(book, id=str(number), headings=[]) for number, book in enumerate(repeated))
    with Index(url) as index:
        import_records(index.database, "books", [records], medical=None)
        index.sql(DECIDE)
        index.sql("VACUUM ANALYZE medline._record, medline._decision")


def _measured(url: str) -> Iterator[Figure]:
    with Index(url) as index:
        documents = index.status()["documents"]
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

            return f"{median_seconds(fetch):.2f} s"

        yield Figure("Citations; records in the catalogue", f"{documents:,}; {RECORDS:,}")
        yield Figure("Suggest for an abstract", seconds("/", abstract=abstract))
        for what, addresses in groups.items():
            yield Figure(what, "; ".join(map(seconds, addresses)))
