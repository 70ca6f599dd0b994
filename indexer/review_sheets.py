"""What the review sheets of catalogues and of phrases share: their decisions, and how their faults are named."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Any

from indexer.db.connection import Connection, clear_errors
from indexer.errors import IndexerError, InputError
from indexer.formats import export, tables


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    UNDO = "undo"

    @property
    def accepted(self) -> bool | None:
        """As the procedures in SQL take it."""
        return None if self is Verdict.UNDO else self is Verdict.ACCEPT


YES, NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
_VERDICTS = (
    dict.fromkeys(["accept", "accepted", "a", "add", *YES], Verdict.ACCEPT)
    | dict.fromkeys(["reject", "rejected", "r", *NO], Verdict.REJECT)
    | {"undo": Verdict.UNDO}
)
_MOST_FAULTS = 10  # that one run names
_QUOTED_FORMULA = re.compile(r"^'(?=\s*[-=+@])")  # as the export keeps a cell from being run


def write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    """Write a new .xlsx or .csv file. Returns the number of rows."""
    if path.exists():
        raise InputError(f"{path} exists, and may hold decisions; choose another name")
    if not path.parent.is_dir():
        raise InputError(f"{path.parent}: no such folder")
    listed = list(rows)
    with path.open("wb") as file:
        export.write_sheet(file, path.suffix, columns, listed)
    return len(listed)


def rows(found: list[tables.Table]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row by its columns, after a description of where it is."""
    for table in found:
        for place, row in table.keyed_rows():
            where = f"row {place + 1}" + (f" of sheet {table.sheet + 1}" if len(found) > 1 else "")
            yield where, {key: _QUOTED_FORMULA.sub("", cell) for key, cell in row.items()}


def verdict_of(row: dict[str, str]) -> Verdict | None:
    written = row.get("decision", "")
    if written and written.lower() not in _VERDICTS:
        raise InputError(f"the decision is {written!r}, and not accept, reject or undo")
    return _VERDICTS.get(written.lower())


class Faults:
    """Notes a row's fault and goes on, so that one run names several. The connection must be in a transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._found = connection, list[str]()
        connection.execute("SAVEPOINT untouched")

    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        try:
            with clear_errors():
                yield
        except IndexerError as error:
            self._found.append(f"{where}: {error}")
            self._connection.execute("ROLLBACK TO untouched")
            if len(self._found) == _MOST_FAULTS:
                self.refuse_if_any()

    def refuse_if_any(self) -> None:
        if self._found:
            raise InputError("nothing was stored, because of\n" + ";\n".join(self._found))
