"""Which copy of a citation stands, and whose headings it shows."""

from datetime import date
from typing import NamedTuple

from indexer.ingest.ledger import year_of
from indexer.ingest.rows import Lines


class Copy(NamedTuple):
    """A statement about one version of a PMID, as medline._stored_copies gives it. A deletion has no digest."""

    version: int
    sequence: int | None
    revised: date | None
    digest: int | None
    file_id: int
    richness: int
    has_authors: bool
    has_headings: bool  # of its own
    retracted: bool
    lines: Lines | None  # None for the copy that is in the tables

    def replaces(self, stored: Copy) -> bool:
        """Of two statements about the same version."""
        if self.sequence and stored.sequence:
            return self.sequence >= stored.sequence
        if self.file_id == stored.file_id:
            return True
        return not self.is_poorer_than(stored) and not _is_earlier(self.revised, stored.revised)

    def is_poorer_than(self, other: Copy) -> bool:
        """By its format, or as XML that someone has stripped of its date and its authors."""
        if self.digest is None or other.digest is None:
            return False
        if self.richness != other.richness:
            return self.richness < other.richness
        return other.has_authors and not (self.sequence or self.revised or self.has_authors)

    def is_of_earlier_year_than(self, other: Copy) -> bool:
        return bool(self.sequence and other.sequence and year_of(self.sequence) < year_of(other.sequence))


class Loan(NamedTuple):
    """The headings of a poorer copy, shown for one that has none."""

    richness: int
    revised: date | None
    lines: Lines | None  # None if they are in the tables

    def replaces(self, stored: Loan) -> bool:
        if self.richness != stored.richness:
            return self.richness > stored.richness
        return not _is_earlier(self.revised, stored.revised)


class Standing:
    """What holds for one PMID. Each version is revised and deleted by itself, and the highest that is left is current."""

    __slots__ = "current", "loan", "others"

    def __init__(self, current: Copy | None = None, others: tuple[Copy, ...] = (), loan: Loan | None = None) -> None:
        self.current = current
        self.others = others  # the superseded and the deleted versions
        self.loan = loan

    def after(self, copy: Copy) -> Standing:
        if not self.current and not self.others and copy.digest is not None:  # most of a first load
            return Standing(copy)
        copies = {known.version: known for known in (*self.others, self.current) if known}
        old = copies.get(copy.version)
        # A user's file that repeats a citation does not take it out of NLM's order.
        is_users_repeat = old and copy.digest is not None and copy.digest == old.digest and not copy.sequence
        if not old or (copy.replaces(old) and not is_users_repeat):
            copies[copy.version] = copy
        current, others = _choose([copies[version] for version in sorted(copies)])
        return Standing(current, others, self._loan_for(current, copy))

    def _loan_for(self, current: Copy | None, arrived: Copy) -> Loan | None:
        if not current or current.has_headings:
            return None
        loan = self.loan
        for lender in self.current, arrived:
            if lender and lender.has_headings and lender.is_poorer_than(current):
                offer = Loan(lender.richness, lender.revised, lender.lines)
                loan = offer if not loan or offer.replaces(loan) else loan
        return loan


def _choose(by_version: list[Copy]) -> tuple[Copy | None, tuple[Copy, ...]]:
    """The current version, and the others that are worth keeping."""
    current: Copy | None = None
    others = []
    for copy in by_version:
        if copy.digest is None or (current and copy.is_poorer_than(current)):
            others.append(copy)
        elif not current:
            current = copy
        elif not copy.is_of_earlier_year_than(current):  # a new baseline lists again all the versions that it keeps
            others.append(current)
            current = copy
    return current, tuple(others)


def _is_earlier(one: date | None, other: date | None) -> bool:
    return bool(one and other and one < other)
