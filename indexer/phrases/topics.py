"""How closely the citations that use a phrase agree in their headings. A term is used by citations on one subject.

Only the identity of a heading counts here, and never its name, so a gold list remains the only source of terms.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer.phrases.counts import Postings
from indexer.phrases.forms import numbered
from indexer.phrases.snapshot import Snapshot

SAMPLE = 200_000  # citations; it bounds memory
_BLOCK = 20_000  # units whose headings are counted at a time


class Topics(NamedTuple):
    """The phrases and the headings of some citations that NLM has indexed."""

    phrases: sparse.csr_array  # citations by units
    headings: sparse.csr_array  # citations by descriptors
    uis: list[str]

    @classmethod
    def of(cls, citations: Snapshot, chunks: list[Postings]) -> Topics:
        query = """SELECT coalesce((SELECT string_agg(ui, ' ') FROM medline._heading h WHERE h.pmid = c.pmid), '')
                   FROM unnest(%b::bigint[]) WITH ORDINALITY c (pmid, place) ORDER BY place"""
        uis = [row.split() for chunk in chunks for (row,) in citations.rows(query, [chunk.pmids])]
        numbers, columns = numbered(ui for of_citation in uis for ui in of_citation)
        sizes = np.fromiter(map(len, uis), np.intp)
        ones = np.ones(len(columns), np.float32)
        headings = sparse.csr_array((ones, columns, np.append(0, sizes.cumsum())), (len(uis), len(numbers)))
        phrases = sparse.vstack([chunk.phrases for chunk in chunks], format="csr")
        return cls(phrases[sizes > 0], headings[sizes > 0], list(numbers))

    def shares(self) -> NDArray[np.float32]:
        """For each descriptor, the share of the citations that have it."""
        return self.headings.sum(axis=0) / max(self.headings.shape[0], 1)

    def agreement(self) -> NDArray[np.float32]:
        """Five measures for each unit. They are 0 if its citations share no heading."""
        users = self.phrases.T.tocsr()
        count, citations = users.shape
        shared = sparse.vstack([self._shared(users[at : at + _BLOCK]) for at in range(0, count, _BLOCK)]).tocoo()

        # A value for each phrase and each heading that two of its citations have.
        phrase, heading, both = shared.row, shared.col, shared.data
        with_phrase, with_heading = np.diff(users.indptr).astype(np.float32)[phrase], self.headings.sum(axis=0)[heading]
        rarity = np.log(citations / with_heading)
        cosine = (both - 1) / np.sqrt(with_phrase * with_heading)  # less one, so that two citations prove little
        pairs_alike = both * (both - 1) / (with_phrase * (with_phrase - 1)) * rarity
        return np.column_stack([
            highest(phrase, cosine, count),
            highest(phrase, (both - 1) / with_phrase * rarity, count),
            highest(phrase, cosine / highest(heading, cosine, len(self.uis))[heading], count),
            highest(phrase, both / (with_heading + 1), count),
            np.bincount(phrase, pairs_alike, count).astype(np.float32),
        ])  # fmt: skip

    def _shared(self, users: sparse.csr_array) -> sparse.csr_array:
        counts = users.astype(np.float32) @ self.headings
        counts.data[counts.data < 2] = 0
        counts.eliminate_zeros()
        return counts.copy()  # which frees the room of what was eliminated


def highest(groups: NDArray[np.integer], values: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """The highest value in each of so many groups, or 0."""
    found = np.zeros(count, np.float32)
    np.maximum.at(found, groups, values)
    return found
