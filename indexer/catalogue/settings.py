"""The options of enrichment."""

from dataclasses import dataclass

from indexer.errors import InputError


@dataclass(frozen=True)
class Enriching:
    limit: int = 6  # most descriptors for a record; accepted ones count, but are never cut
    threshold: float | None = None  # least probability of a suggestion; by default the ranker's own
    check_tags: bool = False
    accepted_only: bool = False
    catalogue: str | None = None  # whose decisions hold; by default the file's name without its suffix
    agency: str | None = None  # for 883 $q
    medical: bool = False  # all records count as biomedical
    also_catalogued: bool = False  # add to the records that have a cataloguer's MeSH too

    def __post_init__(self) -> None:
        if self.limit < 0 or not 0 <= (self.threshold or 0) <= 1:
            raise InputError("the limit must be from 0, and the threshold from 0 to 1")
        if self.agency and not (self.agency.isascii() and self.agency.isprintable() and len(self.agency) < 50):
            raise InputError("the agency must be a MARC organization code, such as DNLM")
