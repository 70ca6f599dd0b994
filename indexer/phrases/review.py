"""A terminologist's decisions on phrases, one at a time or on a sheet."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from indexer import progress, review_sheets
from indexer.db.connection import Connection, Database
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
_SPELLING_AND_UI = "SELECT regexp_replace(medline._us_text(%s), 's $', ' '), medline._descriptor_ui(%s)"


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


def decide(database: Database, phrase: str, descriptor: str | None, verdict: Verdict) -> None:
    with database.transaction() as connection:
        changed, remark = _store(connection, phrase, descriptor, verdict)
        if remark and verdict is Verdict.UNDO:
            raise InputError(f"{remark}; `indexer phrases decisions` lists them")
        _apply(connection, {phrase: changed})
    if remark:
        progress.log.warning(remark)


def read(database: Database, path: Path) -> Reviewed:
    """It stores all of the sheet's decisions, or none."""
    counts, remarks = Counter[Verdict | None](), list[str]()
    decided: dict[str, tuple[str, Verdict, str | None]] = {}  # the first row on each spelling, and what it says
    changed: dict[str, list[str]] = {}
    with opened(path) as source, database.transaction() as connection:
        found = tables.find(source, lambda keys: {"decision", "phrase"} <= {*keys})
        if not found:
            raise InputError("a review of phrases needs the columns decision, phrase and descriptor")
        faults = review_sheets.Faults(connection)
        for where, row in review_sheets.rows(found):
            with faults.at(where):
                verdict, phrase = review_sheets.verdict_of(row), row.get("phrase", "")
                if verdict is None:
                    counts[None] += 1
                    continue
                descriptor = row.get("descriptor") if verdict is Verdict.ACCEPT else None
                [[spelling, ui]] = connection.execute(_SPELLING_AND_UI, [phrase, descriptor or None])
                first_place, *first = decided.setdefault(spelling, (where, verdict, ui))
                if first != [verdict, ui]:
                    raise InputError(f"{first_place} decides otherwise on {phrase!r}")
                if first_place == where:
                    changed[phrase], remark = _store(connection, phrase, ui, verdict)
                    if remark:
                        remarks.append(f"{where}: {remark}")
                    if verdict is not Verdict.UNDO or not remark:
                        counts[verdict] += 1
        faults.refuse_if_any()
        _apply(connection, changed)
    for remark in remarks:
        progress.log.warning(remark)
    return Reviewed(counts[Verdict.ACCEPT], counts[Verdict.REJECT], counts[Verdict.UNDO], counts[None])


def _store(
    connection: Connection, phrase: str, descriptor: str | None, verdict: Verdict
) -> tuple[list[str], str | None]:
    """Returns the descriptors whose names have changed, and any remark for the user."""
    [[changed, remark]] = connection.execute(
        "SELECT * FROM medline._decide_phrase(%s, %s, %s)", [phrase, descriptor, verdict.accepted]
    )
    return changed, remark


def _apply(connection: Connection, changed: dict[str, list[str]]) -> None:
    """Once for all phrases, since it goes through the whole index of names."""
    if phrases := [phrase for phrase, uis in changed.items() if uis]:
        uis = [ui for phrase in phrases for ui in changed[phrase]]
        connection.execute("CALL medline._apply_local_names(%s, %s)", [phrases, uis])
