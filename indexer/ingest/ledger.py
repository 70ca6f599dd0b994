"""Where NLM's files stand: in the sequence of its distribution, and on a mirror."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from indexer.db.connection import Connection

_NLM_NAME = re.compile(r"(?:pubmed|medline)(\d\d)n(\d{4,5})\.xml(?:\.gz)?")
_YEAR = 100_000  # a sequence number is the year times this, plus the file's number


class Listed(NamedTuple):
    """What a mirror says of a file."""

    folder: str  # its address, without a password
    stamp: str | None  # changes when the file does; None if the listing has no dates


def note_listed(connection: Connection, file_id: int, listed: Listed) -> None:
    connection.execute(
        "UPDATE medline._file SET folder = %s, stamp = %s, checked_at = clock_timestamp() WHERE id = %s",
        [*listed, file_id],
    )


def md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5").hexdigest()


def sequence_of(name: str) -> int | None:
    """2601335 for pubmed26n1335.xml.gz; None for a name that is not NLM's."""
    found = _NLM_NAME.fullmatch(name)
    return int(found[1]) * _YEAR + int(found[2]) if found else None


def year_of(sequence: int) -> int:
    return sequence // _YEAR


def first_of_year(sequence: int) -> int:
    return year_of(sequence) * _YEAR + 1


def name_of(sequence: int) -> str:
    return f"pubmed{year_of(sequence):02}n{sequence % _YEAR:04}.xml.gz"
