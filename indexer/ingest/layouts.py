"""Finding NLM's files on a mirror, whichever folders it keeps them in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from indexer.errors import InputError
from indexer.ingest import ledger
from indexer.ingest.ledger import Listed
from indexer.ingest.listings import Listing, Unlisted
from indexer.ingest.mirror import Mirror

_TOP = ""  # the folder that the address itself names
_CITATION_LAYOUTS = ("baseline/", "updatefiles/"), ("pubmed/baseline/", "pubmed/updatefiles/"), (_TOP,)
_MESH_FOLDERS = "mesh/", "xmlmesh/", "projects/mesh/MESH_FILES/xmlmesh/", "MESH_FILES/xmlmesh/", _TOP
_MESH_NAME = re.compile(r"(?P<kind>desc|qual|supp)(?P<year>\d+)(\.xml|\.gz)+")


class _Search:
    """Tries folders that may not exist. Servers say so in many ways, so a failure is judged later, unless the folder is
    among the `used` ones, from which earlier syncs took files."""

    def __init__(self, mirror: Mirror, used: set[str]) -> None:
        self._mirror, self._used = mirror, used
        self.failures: dict[str, Unlisted] = {}

    def listing(self, folder: str) -> Listing:
        try:
            return self._mirror.listing(folder)
        except Unlisted as failure:
            if self._mirror.address(folder) in self._used:
                raise InputError(f"{failure}, though earlier syncs found files there") from None
            self.failures[folder] = failure
            return {}

    def require_readable(self, folders: Iterable[str]) -> None:
        for folder in folders:
            if (failure := self.failures.get(folder)) and not failure.is_missing:
                raise failure


@dataclass(frozen=True)
class Published:
    """The newest year's files, by their sequence numbers."""

    files: dict[int, str]
    listed: dict[int, Listed]
    baseline: list[int]
    announced: set[int]  # only by a checksum, which shows that the file is due

    @classmethod
    def on(cls, mirror: Mirror, used: set[str]) -> Published:
        listings, found = _citation_files(mirror, used)
        if list(listings) == [_TOP]:
            _refuse_baseline_alone(mirror.address(_TOP), used)
        first = ledger.first_of_year(max(found))
        found = {sequence: found[sequence] for sequence in sorted(found) if sequence >= first}
        addresses = {folder: mirror.address(folder) for folder in listings}
        return cls(
            {sequence: folder + name for sequence, (folder, name) in found.items()},
            {
                sequence: Listed(addresses[folder], _stamp(listings[folder], name))
                for sequence, (folder, name) in found.items()
            },
            [sequence for sequence, (folder, _) in found.items() if folder.endswith("baseline/")],
            {sequence for sequence, (folder, name) in found.items() if name not in listings[folder]},
        )


def _citation_files(mirror: Mirror, used: set[str]) -> tuple[dict[str, Listing], dict[int, tuple[str, str]]]:
    """Of the first layout that has any: its folders' listings, and each file's folder and name by its sequence number."""
    search = _Search(mirror, used)
    for folders in _CITATION_LAYOUTS:
        listings = {folder: search.listing(folder) for folder in folders}
        names = [(folder, name.removesuffix(".md5")) for folder in folders for name in sorted(listings[folder])]
        if found := {sequence: (folder, name) for folder, name in names if (sequence := ledger.sequence_of(name))}:
            search.require_readable(folders)
            return listings, found
    search.require_readable(search.failures)
    raise InputError("no file such as baseline/pubmed26n0001.xml.gz is listed there; check --from")


def _refuse_baseline_alone(address: str, used: set[str]) -> None:
    above, _, name = address.rstrip("/").rpartition("/")
    if name == "baseline" and f"{above}/updatefiles" in {folder.rstrip("/") for folder in used}:
        raise InputError("earlier syncs also took files from updatefiles/ beside it; give --from the folder above")


def _stamp(listing: Listing, name: str) -> str | None:
    """Of a file and of its checksum, since a mirror renews one before the other."""
    stamp = listing.get(name)
    return stamp and f"{stamp}; {listing.get(f'{name}.md5') or ''}"


def mesh_files(mirror: Mirror, used: set[str], required: bool) -> list[tuple[str, str]]:
    """The folder and name of each kind's newest file. Unless `required`, the mirror is one of citations, and may have none."""
    search = _Search(mirror, used)
    for folder in [_TOP] if required else _MESH_FOLDERS:
        names = [found for name in search.listing(folder) if (found := _MESH_NAME.fullmatch(name))]
        names.sort(key=lambda found: (found["kind"], found["year"], found[0].endswith(".gz")))
        if newest := {found["kind"]: found[0] for found in names}:
            return [(folder, name) for name in newest.values()]
    if required:
        search.require_readable(search.failures)
        raise InputError("no MeSH file such as desc2026.gz is listed; check --mesh-from")
    # A server that calls some folders missing means something else when it refuses one. Its top one is often closed.
    if any(failure.is_missing for failure in search.failures.values()):
        search.require_readable(folder for folder in _MESH_FOLDERS if folder != _TOP)
    return []
