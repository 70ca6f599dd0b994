"""Linking a damaged catalogue to MEDLINE."""

import random
import re
import string
import unicodedata
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks import corpora
from benchmarks.harness import Figure, indexer
from indexer import Index

ROWS = 100_000
LINK = "catalogue", "link", "public.holding", "--title=title", "--year=year", "--pmid=pmid", "--doi=doi"
LINK += "--author=author", "--journal=journal"
ABSENT = 0.1  # of the citations are taken out of the database, to be the records that MEDLINE lacks
DAMAGED = 0.2  # of the records that can bear it get a typo, and as many another year
UNPUNCTUATED, WITH_PMID, WITH_DOI = 0.4, 0.3, 0.5  # shares of the records


def run(data: Path) -> Iterator[Figure]:
    with Index(corpora.REAL.copy(data)) as index:
        yield from _linking(index)


def _linking(index: Index) -> Iterator[Figure]:
    make_holdings(index, ROWS)
    first, again = indexer(index.database.url, *LINK), indexer(index.database.url, *LINK)
    yield Figure(f"Link {ROWS:,} records, indexes included; a rerun", f"{first.seconds:.1f} s; {again.seconds:.1f} s")
    for what, condition in ("all records", "true"), ("those with a typo or a shifted year", "is_damaged"):
        [[precision, recall]] = index.sql(
            f"""SELECT count(*) FILTER (WHERE r.pmid = truth) / count(r.pmid)::float8,
                count(*) FILTER (WHERE r.pmid = truth) / count(truth)::float8
               FROM public.holding JOIN medline.catalogue_record r ON record_id = id::text WHERE {condition}"""
        )
        yield Figure(f"Link, {what}: precision, recall", f"{precision:.2%}, {recall:.2%}")


def _with_typo(rng: random.Random, title: str) -> str:
    at, letter = rng.randrange(len(title)), rng.choice(string.ascii_lowercase)
    start, here, following, rest = title[:at], title[at], title[at + 1 : at + 2], title[at + 2 :]
    dropped, replaced, inserted, swapped = following, letter + following, letter + here + following, following + here
    return start + rng.choice([dropped, replaced, inserted, swapped]) + rest


def make_holdings(index: Index, rows: int) -> None:
    """Makes the table that LINK links, from the stored citations."""
    rng = random.Random(0)
    real = index.sql(
        """SELECT d.pmid, title, year, doi, last_name || coalesce(', ' || initials, ''), journal, journal_abbreviation
           FROM medline.document d LEFT JOIN medline.author a ON (a.pmid, position) = (d.pmid, 1)
           WHERE title IS NOT NULL ORDER BY hashint8(d.pmid) LIMIT %s""",
        [rows],
    )
    absent = {pmid for pmid, *_ in real if rng.random() < ABSENT}
    index.sql("DELETE FROM medline._citation WHERE pmid = ANY(%s)", [list(absent)])
    index.sql(
        """CREATE TABLE public.holding (
               truth bigint, title text, year int, pmid text, doi text, author text, journal text, is_damaged boolean, id serial)"""
    )
    with (
        index.database.connection() as connection,
        connection.cursor().copy(
            "COPY holding (truth, title, year, pmid, doi, author, journal, is_damaged) FROM STDIN"
        ) as copy,
    ):
        for pmid, title, year, doi, author, *journals in islice(cycle(real), rows):
            title = rng.choice([str, str.upper, str.lower, str.title])(title)
            if rng.random() < UNPUNCTUATED:
                title = re.sub(r"[^\w\s]", rng.choice(["", " "]), unicodedata.normalize("NFKD", title))
            written = rng.choice(["{}", "PMID: {}", "https://pubmed.ncbi.nlm.nih.gov/{}/"]).format(pmid)
            doi = doi and rng.choice(["{}", "doi:{}", "https://doi.org/{}"]).format(rng.choice([doi, doi.upper()]))
            has_pmid, has_doi = pmid not in absent and rng.random() < WITH_PMID, rng.random() < WITH_DOI
            journal = rng.choice(journals)
            can_bear_damage = bool(has_pmid or (has_doi and doi) or (author and journal))
            has_typo, is_shifted = (can_bear_damage and rng.random() < DAMAGED for _ in range(2))
            title = _with_typo(rng, title) if has_typo and title else title
            year = year + rng.choice([-1, 1]) if is_shifted and year else year
            identifiers = [written if has_pmid else None, doi if has_doi else None]
            copy.write_row(
                [None if pmid in absent else pmid, title, year, *identifiers, author, journal, has_typo or is_shifted]
            )
