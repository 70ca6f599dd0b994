"""Applying what NLM has published since the last time."""

import hashlib
import math
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import httpx

from indexer import parallel, progress
from indexer.db.connection import Database, Lock, scalar
from indexer.db.embedded import home_folder
from indexer.errors import InputError, TransferError
from indexer.ingest import ledger, reissues
from indexer.ingest.layouts import Published, mesh_files
from indexer.ingest.ledger import Listed
from indexer.ingest.load import Loaded, load_file
from indexer.ingest.mirror import NLM, NLM_MESH, Mirror, open_mirror

ASK_ABOVE_BYTES = 1 << 30
_FILES_SAMPLED = 8  # to estimate the size of a download
_HIGHEST_BIGINT = 2**63 - 1


class MeshError(TransferError):
    """MeSH could not be synced, but the citations were."""


class Mirrors(NamedTuple):
    citations: Mirror
    mesh: Mirror  # the same, unless MeSH has an address of its own
    used_folders: set[str]  # from which earlier syncs took files

    def published(self) -> Published:
        return Published.on(self.citations, self.used_folders)

    def mesh_files(self) -> list[tuple[str, str]]:
        return mesh_files(self.mesh, self.used_folders, required=self.mesh is not self.citations)


def sync(
    database: Database, source: str | None, mesh_source: str | None, latest: int | None, confirm: Callable[[str], bool]
) -> Generator[Loaded]:
    """`confirm` is asked before a first download of the whole baseline."""
    with open_mirrors(database, source, mesh_source) as mirrors:
        mirror, published = mirrors.citations, mirrors.published()
        applied = applied_sequences(database)
        due = _due(published, applied, latest)
        ready = list(takewhile(published.files.__contains__, due))
        if ready and not latest and not any(sequence == ledger.first_of_year(sequence) for sequence in applied):
            _ask(mirror, [published.files[sequence] for sequence in ready], confirm)
        mesh_failure = None
        try:
            yield from sync_mesh(database, mirrors)
        except (InputError, TransferError) as error:
            mesh_failure = error
            progress.log.warning("MeSH could not be synced; going on with the citations")
        sequences = sorted(ready + reissues.find(database, mirror, published))
        files = [published.files[sequence] for sequence in sequences]
        paths = parallel.in_threads(partial(mirror.fetch, checked=True), files, threads=1)  # a little ahead of loading
        for path, sequence in zip(paths, sequences, strict=True):
            yield apply(database, mirror, path, published.listed[sequence])
        if len(ready) < len(due):
            raise InputError(
                f"there is a gap: {ledger.name_of(due[len(ready)])} is neither loaded nor listed, so nothing after it was applied"
                + ("" if applied or ready else "; to begin with the newest files, give --latest")
            )
        _sweep(database, published)
        if mesh_failure:
            raise MeshError(f"the citations are synced, but MeSH failed: {mesh_failure}") from mesh_failure


@contextmanager
def open_mirrors(database: Database, source: str | None, mesh_source: str | None) -> Iterator[Mirrors]:
    """Holds the lock of syncing."""
    downloads = home_folder() / "downloads" / hashlib.sha256(database.url.encode()).hexdigest()[:16]
    with (
        database.locked(Lock.SYNC),
        httpx.Client(timeout=60, follow_redirects=True, headers={"Accept-Encoding": "identity"}) as client,
    ):
        database.rows("CALL medline._note_load_times()")
        mirror = open_mirror(source or NLM, downloads, client)
        mesh_mirror = open_mirror(mesh_source or NLM_MESH, downloads, client) if mesh_source or not source else mirror
        used = database.rows("SELECT DISTINCT folder FROM medline._file WHERE folder IS NOT NULL")
        yield Mirrors(mirror, mesh_mirror, {folder for (folder,) in used})


def applied_sequences(database: Database) -> set[int]:
    return {sequence for (sequence,) in database.rows("SELECT sequence FROM medline._file WHERE sequence IS NOT NULL")}


def _due(published: Published, applied: set[int], latest: int | None) -> list[int]:
    """The sequence numbers to apply, in order, whether or not they are listed."""
    last = max(published.files)
    start = ledger.first_of_year(last)
    if applied and ledger.year_of(max(applied)) > ledger.year_of(last):
        raise InputError(f"{ledger.name_of(max(applied))} is loaded, and the files there are of an earlier year")
    this_year = [sequence for sequence in applied if sequence >= start]
    if latest:  # and any since the last run, so that no gap opens
        start = min(list(published.files)[-latest:][0], max(this_year, default=last) + 1)
    elif this_year and not published.baseline:
        start = min(this_year + list(published.files))
    return [sequence for sequence in range(start, last + 1) if sequence not in applied]


def _ask(mirror: Mirror, files: list[str], confirm: Callable[[str], bool]) -> None:
    sample = files[:: math.ceil(len(files) / _FILES_SAMPLED)]
    size = sum(mirror.describe(file).size for file in sample) * len(files) // len(sample)
    statement = f"This downloads {len(files):,} files of about {size / 1e9:,.0f} GB in all"
    if size > ASK_ABOVE_BYTES:
        require_consent(statement, confirm, otherwise="--latest 5 for a small start")


def require_consent(statement: str, confirm: Callable[[str], bool], otherwise: str) -> None:
    if not confirm(statement):
        raise InputError(f"{statement[0].lower()}{statement[1:]}; give --yes to go ahead, or {otherwise}")


def sync_mesh(database: Database, mirrors: Mirrors) -> Iterator[Loaded]:
    mirror = mirrors.mesh
    files = mirrors.mesh_files()
    if not files and database.rows("SELECT WHERE NOT medline._has_mesh()"):
        progress.log.warning("The mirror has no MeSH, and none is loaded; say where it is with --mesh-from")
    for folder, name in files:
        listed = Listed(mirror.address(folder), mirror.describe(folder + name).stamp)
        if not database.rows(
            "UPDATE medline._file SET folder = %s WHERE stamp = %s AND name = %s AND NOT read_again RETURNING id",
            [*listed, name],
        ):
            yield apply(database, mirror, mirror.fetch(folder + name, checked=False), listed)


def apply(database: Database, mirror: Mirror, path: Path, listed: Listed) -> Loaded:
    with database.locked(Lock.LOAD) as connection:
        try:
            loaded = load_file(connection, path, listed)
        except InputError:
            mirror.release(path)
            raise
        mirror.release(path)
        connection.execute("CALL medline._refresh_statistics()")
    return loaded


def _sweep(database: Database, published: Published) -> None:
    """Delete what a new baseline no longer has, if all of it is applied."""
    if not published.baseline:
        return
    first, last = ledger.first_of_year(published.baseline[0]), published.baseline[-1]
    with database.locked(Lock.LOAD) as connection, connection.transaction():
        if not scalar(connection, "SELECT medline._is_sweep_due(%s, %s)", [first, last]):
            return
        # Only an update file shows where the baseline ends. Until one comes, higher PMIDs may be in files yet to be listed.
        is_whole = last + 1 in published.files
        highest = "SELECT max(pmid) FROM medline.document JOIN medline._file f ON f.id = file_id WHERE sequence BETWEEN %s AND %s"
        up_to = _HIGHEST_BIGINT if is_whole else scalar(connection, highest, [first, last])
        name = f"sweep after pubmed{ledger.year_of(first):02}"
        swept = scalar(connection, "SELECT medline._sweep(%s, %s, %s)", [name, first, up_to])
        connection.execute("UPDATE medline._file SET swept = %s WHERE sequence < %s", [is_whole, first])
    if swept:
        database.rows("CALL medline._note_load_times()")
        progress.log.info(f"Deleted {swept:,} citations that the new baseline no longer has")
