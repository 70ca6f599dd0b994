"""What a librarian should know of a catalogue."""

from collections.abc import Iterator
from typing import NamedTuple

from indexer.catalogue import stored
from indexer.db.connection import Database

_LARGEST_GAPS = 10
_WITHOUT_ISSN = """
    SELECT count(*) FROM medline.documents_under(%s) JOIN medline.document USING (pmid)
    WHERE num_nonnulls(issn_print, issn_electronic, issn_linking) = 0"""


class Finding(NamedTuple):
    catalogue: str
    finding: str
    record_id: str | None
    detail: str


def report(database: Database, name: str | None) -> list[Finding]:
    stored.store_suggestions(database, name)
    return list(
        map(Finding._make, database.rows("SELECT * FROM medline._findings(%s)", [stored.catalogues(database, name)]))
    )


def coverage(database: Database, name: str | None, subject: str) -> Iterator[Finding]:
    """The share of a subject's citations that one catalogue holds, or all together, and the journals where most are missing."""
    label = ", ".join(stored.catalogues(database, name))
    journals = database.rows("SELECT * FROM medline.catalogue_coverage(%s, %s)", [subject, name])
    total, held = sum(citations for _, citations, _ in journals), sum(covered for _, _, covered in journals)
    [[without_issn]] = database.rows(_WITHOUT_ISSN, [subject])

    def finding(kind: str, detail: str) -> Finding:
        return Finding(label, kind, None, detail)

    yield finding("coverage", f"{held:,} of {total:,} stored citations on {subject} ({held / max(total, 1):.1%})")
    if without_issn:
        yield finding(
            "cannot be matched", f"{without_issn:,} of these citations have no ISSN, so no journal covers them"
        )
    for journal, citations, covered in journals[:_LARGEST_GAPS]:
        if covered < citations:
            yield finding(
                "not covered", f"{citations - covered:,} of {citations:,} in {journal or 'no stated journal'}"
            )
