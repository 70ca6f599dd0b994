"""The gold list: the terms of a vocabulary, from which the ranking learns what a term looks like."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.formats import word_lists
from indexer.phrases.candidates import LONGEST
from indexer.phrases.segments import LINKS, normalise

_OF = re.compile(r"(.+?) of (?:the )?(.+)")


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
        """The terms that could be a segment, which are all that the paper takes."""
        stopped = set(stop_words)
        return {term for term in self.terms if "'" not in term and stopped.isdisjoint(term.split())}


def _normalised(terms: Iterable[str]) -> set[str]:
    """Cancer, Lung becomes lung cancer. Terms with other punctuation are left out, since no phrase has any."""
    upright = [" ".join(reversed(term.split(", "))) for term in terms]
    return {term for term in normalise(upright) if term and "." not in term and "'" not in term.replace("'s ", "")}


def variant_keys(database: Database, phrases: Sequence[str]) -> list[str]:
    """The same for the forms of one term: lung cancer, lung cancers and cancer of the lung."""
    vocabulary = list(set(" ".join(phrases).split()))
    [[stems]] = database.rows(
        "SELECT ARRAY(SELECT array_to_string(medline._words(word || ' '), '') FROM unnest(%b::text[]) word)",
        [[word if len(word) <= LONGEST else "" for word in vocabulary]],  # the server refuses a huge one
    )
    stem = {word: found or word for word, found in zip(vocabulary, stems, strict=True)} | {link: link for link in LINKS}
    turned = (_OF.sub(r"\2 \1", phrase) if " of " in phrase else phrase for phrase in phrases)
    return [" ".join([stem[word] for word in phrase.split()]) for phrase in turned]
