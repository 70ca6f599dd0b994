"""The sheet on which a terminologist accepts or rejects new phrases."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from indexer import review_sheets
from indexer.db.connection import Database, scalar
from indexer.errors import InputError
from indexer.formats import tables
from indexer.formats.source import opened
from indexer.phrases.describing import Described
from indexer.review_sheets import Verdict

# There is no column of UIs, which would leave it unclear what is meant once the descriptor is typed over.
_SHOWN = [
    *("phrase", "relation", "descriptor", "confidence", "acronym", "documents", "first_year", "trend", "score"),
    *("sentence", "sentence_pmid"),
]


class Reviewed(NamedTuple):
    accepted: int
    rejected: int
    undone: int
    undecided: int


def write(path: Path, phrases: Iterable[Described]) -> int:
    def cell(value: object) -> object:
        return round(value, 2) if isinstance(value, float) else value

    rows = ([None, *(cell(getattr(phrase, column)) for column in _SHOWN)] for phrase in phrases)
    return review_sheets.write(path, ["decision", *_SHOWN], rows)


def read(database: Database, path: Path) -> Reviewed:
    """It stores all of the sheet's decisions, or none."""
    verdicts: list[Verdict | None] = []
    decided: dict[str, tuple[str, tuple[Verdict, str | None]]] = {}  # by spelling
    changed: dict[str, list[str]] = {}  # descriptors, by the phrase that changed their names
    with opened(path) as source, database.transaction() as connection:
        found = tables.find(source, lambda keys: {"decision", "phrase"} <= {*keys})
        if not found:
            raise InputError("a review of phrases needs the columns decision, phrase and descriptor")
        faults = review_sheets.Faults(connection)
        for where, row in review_sheets.rows(found):
            with faults.at(where):
                verdict, phrase = review_sheets.verdict_of(row), row.get("phrase", "")
                if verdict is None:
                    verdicts.append(None)
                    continue
                descriptor = row.get("descriptor") or None if verdict is Verdict.ACCEPT else None
                [[spelling, ui]] = connection.execute(
                    "SELECT medline._us_text(%s), medline._descriptor_ui(%s)", [phrase, descriptor]
                )
                first_place, first = decided.setdefault(spelling, (where, (verdict, ui)))
                if first != (verdict, ui):
                    raise InputError(f"{first_place} decides otherwise on {phrase!r}")
                if first_place == where:
                    verdicts.append(verdict)
                    decision = [phrase, ui, verdict.accepted]
                    if uis := scalar(connection, "SELECT medline._decide_phrase(%s, %s, %s)", decision):
                        changed[phrase] = uis
        faults.refuse_if_any()
        if changed:
            descriptors = [ui for uis in changed.values() for ui in uis]
            connection.execute("CALL medline._apply_local_names(%s, %s)", [list(changed), descriptors])
    counts = Counter(verdicts)
    return Reviewed(counts[Verdict.ACCEPT], counts[Verdict.REJECT], counts[Verdict.UNDO], counts[None])
