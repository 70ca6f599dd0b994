"""Reading a cataloguer's decisions from a spreadsheet."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from indexer import progress
from indexer.db.connection import Connection, Database, clear_errors, scalar
from indexer.errors import IndexerError, InputError
from indexer.formats import tables
from indexer.formats.source import opened


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNDO = "undo"


_MOST_FAULTS = 10  # that one run names
_YES, _NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
_VERDICTS = (
    dict.fromkeys(["accept", "accepted", "a", "add", *_YES], Verdict.ACCEPT)
    | dict.fromkeys(["reject", "rejected", "r", *_NO], Verdict.REJECT)
    | {"undo": Verdict.UNDO}
)
_ACCEPTED = {Verdict.ACCEPT: True, Verdict.REJECT: False, Verdict.UNDO: None}
_MAJOR = dict.fromkeys(["major", "*", "x", *_YES], True) | dict.fromkeys(["minor", *_NO], False) | {"": None}
_QUOTED_FORMULA = re.compile(r"^'(?=\s*[-=+@])")  # as the export keeps a cell from being run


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
    undecided, faults = 0, list[str]()
    with opened(path) as source, database.transaction() as connection:
        found = tables.find(
            source, lambda keys: {"decision", "recordid"} <= {*keys} and bool({"ui", "heading"} & {*keys})
        )
        if not found:
            raise InputError("a review needs the columns decision, heading and record_id")
        connection.execute("SAVEPOINT untouched")
        for where, row in _rows(found):
            with _noting(faults, where, connection):
                if not (in_row := _decisions_in(connection, row)):
                    undecided += bool(row.get("ui"))
                    continue
                decision, *replaced = in_row
                implied |= {other.key: (where, other) for other in replaced}
                first_place, first = stated.setdefault(decision.key, (where, decision))
                stated[decision.key] = where, _merged(first, decision, first_place)
        decisions = list((implied | stated).values())
        for where, decision in decisions:
            with _noting(faults, where, connection):
                _store(connection, decision)
        if faults:
            _refuse(faults)
    verdicts = [decision.verdict for _, decision in decisions]
    added = sum(decision.added and decision.verdict is Verdict.ACCEPT for _, decision in decisions)
    progress.log.info(
        f"{added:,} headings are the cataloguer's own, {verdicts.count(Verdict.UNDO):,} decisions are taken back, "
        f"and {undecided:,} rows have no decision"
    )
    return verdicts.count(Verdict.ACCEPT), verdicts.count(Verdict.REJECT)


def _store(connection: Connection, decision: _Decision) -> None:
    field = _ACCEPTED[decision.verdict], list(decision.qualifiers), decision.major, decision.added
    connection.execute("CALL medline.decide(%s, %s, %s, %s, %s, %s, %s)", [*decision.key, *field])


def _rows(found: list[tables.Table]) -> Iterator[tuple[str, dict[str, str]]]:
    for table in found:
        for place, row in table.keyed_rows():
            where = f"row {place + 1}" + (f" of sheet {table.sheet + 1}" if len(found) > 1 else "")
            yield where, {key: _QUOTED_FORMULA.sub("", cell) for key, cell in row.items()}


@contextmanager
def _noting(faults: list[str], where: str, connection: Connection) -> Iterator[None]:
    """Notes a row's fault and goes on, so that one run names several."""
    try:
        with clear_errors():
            yield
    except IndexerError as error:
        faults.append(f"{where}: {error}")
        connection.execute("ROLLBACK TO untouched")
        if len(faults) == _MOST_FAULTS:
            _refuse(faults)


def _refuse(faults: list[str]) -> None:
    raise InputError("nothing was stored, because of\n" + "\n".join(faults))


def _decisions_in(connection: Connection, row: dict[str, str]) -> list[_Decision]:
    """The decision on the row's heading. If that was typed over another heading, the decision on that one follows."""
    written, heading, exported = row.get("decision", "").lower(), row.get("heading", ""), row.get("ui", "").upper()
    if written and written not in _VERDICTS:
        raise InputError(f"the decision is {row['decision']!r}, and not accept, reject or undo")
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
    verdict = _VERDICTS.get(written, Verdict.ACCEPT)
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
