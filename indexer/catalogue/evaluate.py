"""Scoring our suggestions against the MeSH that cataloguers gave."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from indexer import parallel, progress
from indexer.catalogue import stored
from indexer.catalogue.reasons import Reasons
from indexer.db import late_indexes
from indexer.db.connection import Database
from indexer.db.copy import json_of
from indexer.db.recipes import Part
from indexer.errors import InputError
from indexer.formats.records import Record

_COMPARED = (
    "SELECT id, c.* FROM json_populate_recordset(NULL::medline._given_record, %s) given, medline._compared(given, %s) c"
)
_MOST_NAMED = 5


class Scores(NamedTuple):
    records: int
    their_headings: int
    our_headings: int
    agreed: int
    precision: float
    recall: float
    f: float


def evaluate(database: Database, records: Iterable[Record], medical: bool) -> Scores:
    stored.require_model(database)
    late_indexes.ensure(database, Part.TITLE_KEYS)
    counts, unknown, reasons = Counter[str](), Counter[str](), Reasons()

    def has_mesh(record: Record) -> bool:
        counts["read"] += 1
        return bool(record.headings)

    batches = ([json_of(batch), medical] for batch in parallel.batched(filter(has_mesh, records), stored.BATCH))
    for rows in parallel.in_threads(partial(database.rows, _COMPARED), batches):
        for record_id, truth, unknown_names, suggested, reason, is_learned in rows:
            unknown.update(unknown_names or ())
            if truth:
                agreed = len(set(truth) & set(suggested))
                counts.update(records=1, theirs=len(truth), ours=len(suggested), agreed=agreed, learned=is_learned)
                if reason:
                    reasons.add(record_id or f"record {counts['records']}", reason)
    if not counts["records"]:
        raise InputError(
            "no record has a cataloguer's MeSH, in 650 with the second indicator 2 or in a column named mesh"
        )
    for line in [*reasons.lines(), *_remarks(counts, unknown)]:
        progress.log.info(line)
    theirs, ours, agreed = counts["theirs"], counts["ours"], counts["agreed"]
    shares = agreed / max(ours, 1), agreed / theirs, 2 * agreed / (ours + theirs)
    return Scores(counts["records"], theirs, ours, agreed, *(round(share, 3) for share in shares))


def _remarks(counts: Counter[str], unknown: Counter[str]) -> Iterable[str]:
    if unscored := counts["read"] - counts["records"]:
        yield f"{unscored:,} records are left out, since they have no cataloguer's topic that MeSH knows"
    if unknown:
        commonest = "; ".join(name for name, _ in unknown.most_common(_MOST_NAMED))
        yield f"{unknown.total():,} headings are left out, since MeSH does not know them, such as: {commonest}"
    if counts["learned"]:
        yield f"`catalogue train` learned from {counts['learned']:,} of these records, so the scores are flattered"
