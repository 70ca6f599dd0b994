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
_BLOCK = 20_000  # terms whose headings are counted at a time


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

    def agreement(self, terms: NDArray[np.intp]) -> NDArray[np.float32]:
        """Five measures for each term, given the term of each unit. They are 0 if its citations share no heading."""
        count, citations = terms.max() + 1, self.headings.shape[0]
        users = sparse.csr_array(
            (self.phrases.data, terms[self.phrases.indices], self.phrases.indptr), (citations, count)
        )
        users = users.T.tocsr()
        users.sum_duplicates()
        shared = sparse.vstack([self._shared(users[at : at + _BLOCK]) for at in range(0, count, _BLOCK)], format="coo")

        # A value for each term and each heading that two of its citations have.
        term, heading, both = shared.row, shared.col, shared.data
        with_term, with_heading = np.diff(users.indptr).astype(np.float32)[term], self.headings.sum(axis=0)[heading]
        rarity = np.log(citations / with_heading)
        cosine = (both - 1) / np.sqrt(with_term * with_heading)  # less one, so that two citations prove little
        likelihood = (both - 1) / with_term * rarity
        pairs_alike = both * (both - 1) / (with_term * (with_term - 1)) * rarity
        return np.column_stack([
            _highest(term, likelihood, count),
            _highest(term, cosine, count),
            _highest(term, both / (with_heading + 1), count),
            _highest(term, cosine / _highest(heading, cosine, len(self.uis))[heading], count),
            np.bincount(term, pairs_alike, count).astype(np.float32),
        ])  # fmt: skip

    def _shared(self, users: sparse.csr_array) -> sparse.csr_array:
        counts = users.astype(np.float32) @ self.headings
        counts.data[counts.data < 2] = 0
        counts.eliminate_zeros()
        return counts.copy()  # which frees the room of what was eliminated


def _highest(groups: NDArray[np.integer], values: NDArray[np.floating], count: int) -> NDArray[np.float32]:
    highest = np.zeros(count, np.float32)
    np.maximum.at(highest, groups, values.astype(np.float32))
    return highest
