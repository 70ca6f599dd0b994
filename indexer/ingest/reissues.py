"""Telling which files have changed on a mirror since they were applied, with few requests."""

from datetime import datetime
from typing import NamedTuple

from indexer import progress
from indexer.db.connection import Database
from indexer.ingest import ledger
from indexer.ingest.layouts import Published
from indexer.ingest.ledger import Listed
from indexer.ingest.mirror import Mirror

# Where a listing has no dates, each sync checks the newest files, and some others in turn.
NEWEST = 10
IN_TURN = 40


class _Applied(NamedTuple):
    """The latest issue of a file in the ledger."""

    sequence: int
    id: int
    name: str
    digest: str
    folder: str | None
    stamp: str | None
    checked_at: datetime | None


def find(database: Database, mirror: Mirror, published: Published) -> list[int]:
    """The sequence numbers of the files to apply again. The others that were checked are noted as unchanged."""
    rows = database.rows(
        """SELECT DISTINCT ON (sequence) sequence, id, name, digest, folder, stamp, checked_at
           FROM medline._file WHERE sequence = ANY (%s) ORDER BY sequence, id DESC""",
        [list(published.files.keys() - published.announced)],
    )
    doubtful = _doubtful([_Applied(*row) for row in rows], published.listed)
    reissued = []
    with database.connection() as connection, progress.step("Checking for reissued files", len(doubtful)) as advance:
        for done, file in enumerate(doubtful, 1):
            if _has_changed(file, mirror, published):
                reissued.append(file.sequence)
            else:
                ledger.note_listed(connection, file.id, published.listed[file.sequence])
            advance(done)
    return reissued


def _doubtful(applied: list[_Applied], listed: dict[int, Listed]) -> list[_Applied]:
    dated = [file for file in applied if listed[file.sequence].stamp]
    undated = [file for file in applied if not listed[file.sequence].stamp]
    longest_unchecked = sorted(
        undated[:-NEWEST], key=lambda file: file.checked_at.timestamp() if file.checked_at else 0
    )
    restamped = [file for file in dated if (file.folder, file.stamp) != listed[file.sequence]]
    return restamped + undated[-NEWEST:] + longest_unchecked[:IN_TURN]


def _has_changed(file: _Applied, mirror: Mirror, published: Published) -> bool:
    path, listed = published.files[file.sequence], published.listed[file.sequence]
    if path.endswith(file.name):
        return mirror.checksum(path) != file.digest
    # It was loaded unzipped and the mirror's is zipped, or the reverse, so only stamps can be compared.
    return file.folder == listed.folder and file.stamp != listed.stamp
