"""Finding NLM's files on a mirror, whichever folders it keeps them in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from indexer.errors import InputError
from indexer.ingest import ledger
from indexer.ingest.ledger import Listed
from indexer.ingest.listings import Listing, Unlisted
from indexer.ingest.mirror import Mirror

_CITATION_LAYOUTS = ("baseline/", "updatefiles/"), ("pubmed/baseline/", "pubmed/updatefiles/"), ("",)
_MESH_FOLDERS = "mesh/", "xmlmesh/", "projects/mesh/MESH_FILES/xmlmesh/", "MESH_FILES/xmlmesh/", ""
_MESH_NAME = re.compile(r"(desc|qual|supp)\d+(\.xml|\.gz)+")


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
    """The newest year's files, by their place in the sequence."""

    files: dict[int, str]
    listed: dict[int, Listed]
    baseline: list[int]
    announced: set[int]  # only by a checksum, which shows that the file is due

    @classmethod
    def on(cls, mirror: Mirror, used: set[str]) -> Published:
        search = _Search(mirror, used)
        for folders in _CITATION_LAYOUTS:
            listings = {folder: search.listing(folder) for folder in folders}
            names = [(folder, name.removesuffix(".md5")) for folder in folders for name in sorted(listings[folder])]
            if found := {place: (folder, name) for folder, name in names if (place := ledger.sequence(name))}:
                search.require_readable(folders)
                break
        else:
            search.require_readable(search.failures)
            raise InputError("no file such as baseline/pubmed26n0001.xml.gz is listed there; check --from")
        here = mirror.address("").rstrip("/")
        if (
            folders == ("",)
            and here.endswith("/baseline")
            and any((folder or "").rstrip("/") == here.removesuffix("baseline") + "updatefiles" for folder in used)
        ):
            raise InputError("earlier syncs also took files from updatefiles/ beside it; give --from the folder above")
        first = ledger.first_of_year(max(found))
        found = {place: found[place] for place in sorted(found) if place >= first}
        addresses = {folder: mirror.address(folder) for folder in folders}
        return cls(
            {place: folder + name for place, (folder, name) in found.items()},
            {
                place: Listed(addresses[folder], _stamp(listings[folder], name))
                for place, (folder, name) in found.items()
            },
            [place for place, (folder, _) in found.items() if folder.endswith("baseline/")],
            {place for place, (folder, name) in found.items() if name not in listings[folder]},
        )


def _stamp(listing: Listing, name: str) -> str | None:
    """Of a file and of its checksum, since a mirror renews one before the other."""
    stamp = listing.get(name)
    return stamp and f"{stamp}; {listing.get(f'{name}.md5') or ''}"


def mesh_files(mirror: Mirror, used: set[str], required: bool) -> list[tuple[str, str]]:
    """The folder and name of each kind's newest file. Unless `required`, the mirror is one of citations, and may have none."""
    search = _Search(mirror, used)
    for folder in ("",) if required else _MESH_FOLDERS:
        names = sorted(
            filter(_MESH_NAME.fullmatch, search.listing(folder)), key=lambda name: (name[:8], name.endswith(".gz"))
        )
        if newest := {name[:4]: name for name in names}:
            return [(folder, name) for name in newest.values()]
    if required:
        search.require_readable(search.failures)
        raise InputError("no MeSH file such as desc2026.gz is listed; check --mesh-from")
    # A server that calls some folders missing means something else when it refuses one. Its top one is often closed.
    if any(failure.is_missing for failure in search.failures.values()):
        search.require_readable(filter(None, _MESH_FOLDERS))
    return []
