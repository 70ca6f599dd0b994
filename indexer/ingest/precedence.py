"""Which of two copies of a citation stands."""

from datetime import date
from typing import NamedTuple

from indexer.ingest.ledger import year_of


class Copy(NamedTuple):
    """A statement about one PMID, as medline._stored_copies gives it. A deletion has no digest."""

    version: int
    sequence: int | None
    revised: date | None
    digest: int | None
    file_id: int
    richness: int
    has_authors: bool
    has_headings: bool
    retracted: bool

    def replaces(self, stored: "Copy") -> bool:
        both_citations = self.digest is not None and stored.digest is not None
        if self.sequence and stored.sequence and year_of(self.sequence) != year_of(stored.sequence):
            return self.sequence > stored.sequence  # a baseline supersedes everything before it
        if self.version < stored.version and stored.digest is not None:
            return False
        if self.file_id == stored.file_id:
            return True
        if both_citations and (self.is_poorer_than(stored) or self.version > stored.version):
            return not self.is_poorer_than(stored)
        if self.sequence and stored.sequence:
            return self.sequence >= stored.sequence
        return not (self.revised and stored.revised and self.revised < stored.revised)

    def is_poorer_than(self, other: "Copy") -> bool:
        """By its format, or as XML that someone has stripped of its date and its authors."""
        is_stripped = not (self.sequence or self.revised or self.has_authors) and other.has_authors
        return None not in (self.digest, other.digest) and (self.richness, not is_stripped) < (other.richness, True)

    def lends_headings_to(self, other: "Copy") -> bool:
        return self.has_headings and not other.has_headings and self.is_poorer_than(other)
