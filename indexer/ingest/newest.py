"""Fetching only as much of NLM's newest data as a good model needs."""

import math
from collections.abc import Callable, Generator

from indexer import progress
from indexer.db.connection import Database
from indexer.ingest import sync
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

    with sync.open_mirrors(database, source, mesh_source) as mirrors:
        mirror, published = mirrors.citations, mirrors.published()
        applied = sync.applied_sequences(database)
        most = max(math.ceil(lacking() / _FEWEST_INDEXED_IN_FILE), _FEWEST_FILES) if lacking() > 0 else 0
        newest_first = reversed(published.baseline or published.files)
        sequences = [sequence for sequence in newest_first if sequence not in applied][:most]
        mesh = mirrors.mesh_files()
        size = sum(mirror.describe(published.files[sequence]).size for sequence in sequences)
        size += sum(mirrors.mesh.describe(folder + name).size for folder, name in mesh)
        statement = (
            f"This fetches {'MeSH and ' if mesh else ''}at most {len(sequences):,} of the newest files, {size / 1e6:,.0f} MB "
            f"to download in all, and stops at {wanted:,} indexed citations"
        )
        if size <= sync.ASK_ABOVE_BYTES:
            progress.log.info(statement)
        else:
            sync.require_consent(statement, confirm, otherwise="fewer --citations")
        yield from sync.sync_mesh(database, mirrors)
        for sequence in sequences:
            if lacking() > 0:
                path = mirror.fetch(published.files[sequence], checked=True)
                yield sync.apply(database, mirror, path, published.listed[sequence])
        if lacking() > 0:
            progress.log.warning(
                f"Those files left {lacking():,} indexed citations lacking; run it again to fetch older ones"
            )
