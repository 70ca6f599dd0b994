"""Applying what NLM has published since the last time."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import httpx

from indexer import parallel, progress
from indexer.db.connection import Database, Lock, scalar
from indexer.db.embedded import home_folder
from indexer.errors import InputError
from indexer.ingest import ledger
from indexer.ingest.load import Loaded, load_file
from indexer.ingest.mirror import NLM, NLM_MESH, Mirror, open_mirror

ASK_ABOVE_BYTES = 1 << 30
_MESH_FOLDERS = "mesh/", "xmlmesh/", "projects/mesh/MESH_FILES/xmlmesh/", "MESH_FILES/xmlmesh/", ""


@dataclass(frozen=True)
class Published:
    """The newest year's files, by their place in the sequence."""

    files: dict[int, str]
    baseline: list[int]

    @classmethod
    def on(cls, mirror: Mirror) -> "Published":
        for folders in ("baseline/", "updatefiles/"), ("pubmed/baseline/", "pubmed/updatefiles/"), ("",):
            # A checksum that is listed without its file shows that the file is due.
            listed = [
                (folder, name.removesuffix(".md5")) for folder in folders for name in sorted(mirror.names(folder))
            ]
            if files := {place: folder + name for folder, name in listed if (place := ledger.sequence(name))}:
                first = ledger.first_of_year(max(files))
                files = {place: files[place] for place in sorted(files) if place >= first}
                return cls(files, [place for place, file in files.items() if "baseline/" in file])
        raise InputError("no file such as baseline/pubmed26n0001.xml.gz is listed there; check --from")


def sync(
    database: Database, source: str | None, mesh_source: str | None, latest: int | None, confirm: Callable[[str], bool]
) -> Iterator[Loaded]:
    """`confirm` is asked before a first download of the whole baseline."""
    downloads = home_folder() / "downloads" / hashlib.sha256(database.url.encode()).hexdigest()[:16]
    with (
        database.locked(Lock.SYNC),
        httpx.Client(timeout=60, follow_redirects=True, headers={"Accept-Encoding": "identity"}) as client,
    ):
        mirror = open_mirror(source or NLM, downloads, client)
        published = Published.on(mirror)
        applied = {place for (place,) in database.rows("SELECT sequence FROM medline._file WHERE sequence IS NOT NULL")}
        due = _due(published, applied, latest)
        ready = [published.files[place] for place in takewhile(published.files.__contains__, due)]
        if ready and not latest and not any(place == ledger.first_of_year(place) for place in applied):
            _ask(mirror, ready, confirm)
        if mesh_source or not source:
            yield from _sync_mesh(
                database, open_mirror(mesh_source or NLM_MESH, downloads, client), ("",), required=True
            )
        else:
            yield from _sync_mesh(database, mirror, _MESH_FOLDERS, required=False)
        # Fetches a little ahead.
        for path in parallel.in_threads(lambda file: mirror.fetch(file, checked=True), ready, 1):
            yield _apply(database, mirror, path)
        if len(ready) < len(due):
            raise InputError(
                f"there is a gap: {ledger.name_of(due[len(ready)])} is neither loaded nor listed, so nothing after it was applied"
                + ("" if applied or ready else "; to begin with the newest files, give --latest")
            )
        _sweep(database, published)


def _due(published: Published, applied: set[int], latest: int | None) -> list[int]:
    """The places to apply, in order, whether or not they are listed."""
    last = max(published.files)
    start = ledger.first_of_year(last)
    if applied and ledger.year_of(max(applied)) > ledger.year_of(last):
        raise InputError(f"{ledger.name_of(max(applied))} is loaded, and the files there are of an earlier year")
    this_year = [place for place in applied if place >= start]
    if latest:  # and any since the last run, so that no gap opens
        start = min(list(published.files)[-latest:][0], max(this_year, default=last) + 1)
    elif this_year and not published.baseline:
        start = min(this_year + list(published.files))
    return [place for place in range(start, last + 1) if place not in applied]


def _ask(mirror: Mirror, files: list[str], confirm: Callable[[str], bool]) -> None:
    sample = files[:: -(-len(files) // 8)]
    size = sum(mirror.describe(file)[0] for file in sample) * len(files) // len(sample)
    statement = f"This downloads {len(files):,} files of about {size / 1e9:,.0f} GB in all"
    if size > ASK_ABOVE_BYTES and not confirm(statement):
        raise InputError(
            f"{statement[0].lower()}{statement[1:]}; give --yes to go ahead, or --latest 5 for a small start"
        )


def _sync_mesh(database: Database, mirror: Mirror, folders: tuple[str, ...], required: bool) -> Iterator[Loaded]:
    for folder in folders:
        if names := [name for name in mirror.names(folder) if re.fullmatch(r"(desc|qual|supp)\d+(\.xml|\.gz)+", name)]:
            break
    else:
        if required:
            raise InputError("no MeSH file such as desc2026.gz is listed; check --mesh-from")
        return
    for kind in "desc", "qual", "supp":
        if name := max(
            (name for name in names if name.startswith(kind)),
            key=lambda name: (name[:8], name.endswith(".gz")),
            default=None,
        ):
            stamp = mirror.describe(folder + name)[1]
            if not database.rows("SELECT FROM medline._file WHERE name = %s AND stamp = %s", [name, stamp]):
                yield _apply(database, mirror, mirror.fetch(folder + name, checked=False), stamp)


def _apply(database: Database, mirror: Mirror, path: Path, stamp: str | None = None) -> Loaded:
    with database.locked(Lock.LOAD) as connection:
        try:
            loaded = load_file(connection, path, stamp)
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
        [[is_due, file_id]] = connection.execute(
            """SELECT bool_or(sequence < %(first)s AND NOT swept)
                      AND count(DISTINCT sequence) FILTER (WHERE sequence BETWEEN %(first)s AND %(last)s) > %(last)s - %(first)s,
                      max(id) FILTER (WHERE sequence = %(last)s)
               FROM medline._file""",
            {"first": first, "last": last},
        )
        if not is_due:
            return
        # Only an update file shows where the baseline ends. Until one comes, higher PMIDs may be in files yet to be listed.
        is_whole = last + 1 in published.files
        highest = "SELECT max(pmid) FROM medline._citation JOIN medline._file f ON f.id = file_id WHERE sequence BETWEEN %s AND %s"
        up_to = 2**63 - 1 if is_whole else scalar(connection, highest, [first, last])
        swept = scalar(connection, "SELECT medline._sweep(%s, %s, %s)", [file_id, first, up_to])
        connection.execute("UPDATE medline._file SET swept = %s WHERE sequence < %s", [is_whole, first])
    if swept:
        progress.log.info(f"Deleted {swept:,} citations that the new baseline no longer has")
