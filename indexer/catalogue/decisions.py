"""Reading a cataloguer's decisions from a spreadsheet."""

import re
from pathlib import Path
from typing import NamedTuple

from indexer import progress, review_sheets
from indexer.db.connection import Connection, Database, scalar
from indexer.errors import InputError
from indexer.formats import tables
from indexer.formats.source import opened
from indexer.review_sheets import NO, YES, Verdict
from indexer.wording import counted

_MAJOR = dict.fromkeys(["major", "*", "x", *YES], True) | dict.fromkeys(["minor", *NO], False) | {"": None}


class _Decision(NamedTuple):
    catalogue: str
    record_id: str
    ui: str
    verdict: Verdict
    qualifiers: tuple[str, ...] = ()
    major: bool | None = None
    added: bool = False

    @property
    def key(self) -> tuple[str, str, str]:
        return self.catalogue, self.record_id, self.ui


def read(database: Database, path: Path) -> tuple[int, int]:
    """It stores all of them or none. Returns the numbers accepted and rejected."""
    stated: dict[tuple[str, ...], tuple[str, _Decision]] = {}
    implied: dict[tuple[str, ...], tuple[str, _Decision]] = {}  # on headings that were typed over
    undecided = 0
    with opened(path) as source, database.transaction() as connection:
        found = tables.find(
            source, lambda keys: {"decision", "recordid"} <= {*keys} and bool({"ui", "heading"} & {*keys})
        )
        if not found:
            raise InputError("a review needs the columns decision, heading and record_id")
        faults = review_sheets.Faults(connection)
        for where, row in review_sheets.rows(found):
            with faults.at(where):
                if not (in_row := _decisions_in(connection, row)):
                    undecided += bool(row.get("ui"))
                    continue
                decision, *replaced = in_row
                implied |= {other.key: (where, other) for other in replaced}
                first_place, first = stated.setdefault(decision.key, (where, decision))
                stated[decision.key] = where, _merged(first, decision, first_place)
        decisions = list((implied | stated).values())
        for where, decision in decisions:
            with faults.at(where):
                _store(connection, decision)
        faults.refuse_if_any()
    verdicts = [decision.verdict for _, decision in decisions]
    added = sum(decision.added and decision.verdict is Verdict.ACCEPT for _, decision in decisions)
    progress.log.info(
        f"{counted(added, 'heading')} of the cataloguer's own, {counted(verdicts.count(Verdict.UNDO), 'decision')} taken back, "
        f"and {counted(undecided, 'row')} without a decision"
    )
    return verdicts.count(Verdict.ACCEPT), verdicts.count(Verdict.REJECT)


def _store(connection: Connection, decision: _Decision) -> None:
    field = decision.verdict.accepted, list(decision.qualifiers), decision.major, decision.added
    connection.execute("CALL medline.decide(%s, %s, %s, %s, %s, %s, %s)", [*decision.key, *field])


def _decisions_in(connection: Connection, row: dict[str, str]) -> list[_Decision]:
    """The decision on the row's heading. If that was typed over another heading, the decision on that one follows."""
    written, heading, exported = review_sheets.verdict_of(row), row.get("heading", ""), row.get("ui", "").upper()
    if not heading and not exported:
        if written:
            raise InputError("it has a decision, but no heading")
        return []
    ui, typed_qualifiers = _descriptor(connection, heading, exported)
    is_own = ui != exported
    if not written and not is_own and not typed_qualifiers:
        return []
    if not row.get("recordid"):
        raise InputError(f"{heading or exported} has no record_id; copy it from the record's other rows")
    verdict = written or Verdict.ACCEPT
    if is_own and exported and verdict is Verdict.REJECT:
        raise InputError(f"{heading} was typed over another heading and then rejected, so it is unclear which is meant")
    if (major := row.get("major", "").lower()) not in _MAJOR:
        raise InputError(f"major is {row['major']!r}, and not yes or no")
    [[catalogue, record_id]] = connection.execute(
        "SELECT * FROM medline._record_meant(%s, %s, %s)",
        [row.get("catalogue", ""), row["recordid"], row.get("title", "")],
    )
    listed = re.split(r"[;,/|\n]", f"{typed_qualifiers};{row.get('subheadings', '')}")
    qualifiers = tuple(filter(None, map(str.strip, listed)))
    is_major = True if heading.startswith("*") else _MAJOR[major]
    decisions = [_Decision(catalogue, record_id, ui, verdict, qualifiers, is_major, is_own)]
    if is_own and exported:
        decisions.append(
            _Decision(catalogue, record_id, exported, Verdict.UNDO if verdict is Verdict.UNDO else Verdict.REJECT)
        )
    return decisions


def _descriptor(connection: Connection, heading: str, exported: str) -> tuple[str, str]:
    """The descriptor of a cell such as *Asthma/therapy, and what follows its slash."""
    name = heading.lstrip("* ")
    unchanged = scalar(
        connection, "SELECT ui FROM medline.descriptor WHERE ui = %s AND %s IN (name, '')", [exported, name]
    )
    if ui := unchanged or scalar(connection, "SELECT medline._descriptor_named(%s)", [name]):
        return ui, ""
    name, _, qualifiers = name.partition("/")
    return scalar(connection, "SELECT medline._descriptor_ui(%s)", [name.strip() or exported]), qualifiers


def _merged(first: _Decision, second: _Decision, first_place: str) -> _Decision:
    """A row may have been copied, to give its heading another subheading."""
    if first.verdict is not second.verdict:
        raise InputError(f"it says {second.verdict} of a heading of which {first_place} says {first.verdict}")
    return first._replace(
        qualifiers=tuple(dict.fromkeys(first.qualifiers + second.qualifiers)),
        major=second.major if first.major is None else first.major or bool(second.major),
        added=first.added and second.added,
    )
