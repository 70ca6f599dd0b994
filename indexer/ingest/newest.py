"""Fetching only as much of NLM's newest data as a good model needs."""

import math
from collections.abc import Callable, Generator

from indexer import progress
from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.ingest import sync
from indexer.ingest.layouts import Published, mesh_files
from indexer.ingest.load import Loaded

# A baseline file has 30,000 citations. About half of the newest are indexed; this leaves room for fewer.
_FEWEST_INDEXED_IN_FILE = 10_000
_FEWEST_FILES = 10  # the last few are mostly not indexed yet


def fetch(
    database: Database, source: str | None, mesh_source: str | None, wanted: int, confirm: Callable[[str], bool]
) -> Generator[Loaded]:
    """MeSH, and then baseline files from the last one back, until `wanted` indexed citations are stored.

    Update files would not do: they mostly hold citations that are not yet indexed, and revisions of old ones.
    """

    def lacking() -> int:
        return int(wanted - database.rows("SELECT indexed_documents FROM medline.status")[0][0])

    with sync.mirrors(database, source, mesh_source) as (mirror, mesh_mirror, used):
        published = Published.on(mirror, used)
        applied = sync.applied_places(database)
        most = max(math.ceil(lacking() / _FEWEST_INDEXED_IN_FILE), _FEWEST_FILES) if lacking() > 0 else 0
        places = [place for place in reversed(published.baseline or published.files) if place not in applied][:most]
        mesh = mesh_files(mesh_mirror, used, required=mesh_mirror is not mirror)
        size = sum(mirror.describe(published.files[place])[0] for place in places)
        size += sum(mesh_mirror.describe(folder + name)[0] for folder, name in mesh)
        statement = (
            f"This fetches {'MeSH and ' if mesh else ''}at most {len(places):,} of the newest files, {size / 1e6:,.0f} MB "
            f"to download in all, and stops at {wanted:,} indexed citations"
        )
        if size <= sync.ASK_ABOVE_BYTES:
            progress.log.info(statement)
        elif not confirm(statement):
            raise InputError(f"{statement[0].lower()}{statement[1:]}; give --yes to go ahead, or fewer --citations")
        yield from sync.sync_mesh(database, mesh_mirror, used, required=mesh_mirror is not mirror)
        for place in places:
            if lacking() > 0:
                yield sync.apply(
                    database, mirror, mirror.fetch(published.files[place], checked=True), published.listed[place]
                )
        if lacking() > 0:
            progress.log.warning(
                f"Those files left {lacking():,} indexed citations lacking; run it again to fetch older ones"
            )
