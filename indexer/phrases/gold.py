"""The gold list: the terms of a vocabulary, from which the ranking learns what a term looks like."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.formats import word_lists
from indexer.phrases.segments import normalise


@dataclass(frozen=True)
class Gold:
    terms: set[str]
    concepts: set[str]  # also in the vocabulary, but mostly chemical names, which are unlike the phrases of a text

    @classmethod
    def from_files(cls, paths: Iterable[Path]) -> Gold:
        terms: set[str] = set()
        for path in paths:
            if not (found := _normalised(word_lists.terms(path))):
                raise InputError(f"{path}: the file holds no terms")
            terms |= found
        return cls(terms, set())

    @classmethod
    def from_mesh(cls, database: Database, with_concepts: bool) -> Gold:
        def names(kind: str) -> set[str]:
            query = "SELECT string_agg(term, E'\\n') FROM medline._mesh, unnest(name || entry_terms) term WHERE kind = %s AND in_mesh"
            return _normalised((database.rows(query, [kind])[0][0] or "").splitlines())

        return cls(names("descriptor"), names("concept") if with_concepts else set())

    def without(self, stop_words: Iterable[str]) -> set[str]:
        """The terms that could be a segment, which are all that Kim and Wilbur take."""
        stopped = set(stop_words)
        return {term for term in self.terms if "'" not in term and stopped.isdisjoint(term.split())}


def upright(term: str) -> str:
    """Cancer, Lung becomes Lung Cancer."""
    return " ".join(reversed(term.split(", ")))


def _normalised(terms: Iterable[str]) -> set[str]:
    """Cancer, Lung becomes lung cancer. Terms with other punctuation are left out, since no phrase has any."""
    phrases = normalise(list(map(upright, terms)))
    return {term for term in phrases if term and "." not in term and "'" not in term.replace("'s ", "")}
