"""The Python API for phrases: `Index.phrases`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from indexer.db.connection import Database
from indexer.errors import InputError
from indexer.headings.settings import Method
from indexer.phrases import describing, skos
from indexer.phrases.describing import Described

if TYPE_CHECKING:
    from indexer.phrases.build import Built
    from indexer.phrases.evaluate import Result
    from indexer.phrases.gold import Gold
    from indexer.phrases.marking import Marked
    from indexer.phrases.review import Reviewed

PathLike = str | os.PathLike[str]


class Phrase(NamedTuple):
    phrase: str
    score: float
    documents: int
    examples: list[int] | None  # PMIDs, for new phrases


class Decision(NamedTuple):
    decision: str  # accept or reject
    phrase: str
    descriptor: str | None
    set_aside: str | None  # why a later edition of MeSH has put a local name out of use
    decided_by: str
    decided_on: date


class Notable(NamedTuple):
    phrase: str
    documents: int
    expected: float
    score: float


class Phrases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def build(
        self, gold: Sequence[PathLike] = (), stop_words: PathLike | None = None, scores_only: bool = False
    ) -> Built:
        """Count and score the phrases of the stored citations. The gold list is the loaded MeSH, unless files are given."""
        from indexer.formats import word_lists
        from indexer.phrases.build import Recipe, build

        return build(
            self._database,
            Recipe(word_lists.stop_words(Path(stop_words) if stop_words else None), _gold(gold), scores_only),
        )

    def ranking(
        self,
        method: Method | str = Method.RANKED,
        every: bool = False,
        new: bool = False,
        words: int | None = None,
        limit: int | None = None,
        heading: str | None = None,
        search: str | None = None,
    ) -> Iterator[Phrase]:
        """The listed phrases, or `every` candidate, best first. The `new` ones are those that the vocabulary lacks.

        A `heading` or a `search` narrows them to those that are typical of its citations.
        """
        paper = Method(method) is Method.PAPER
        rows = self._database.rows(
            f"""SELECT phrase, {"composite" if paper else "score"}, documents, {"medline._latest_users(id)" if new else "NULL"}
                FROM medline._phrase_ranking(%s, %s, %s, %s, %s, %s, %s)""",
            [paper, bool(every), bool(new), words, heading, search, limit],
        )
        return map(Phrase._make, rows)

    def new(
        self,
        heading: str | None = None,
        search: str | None = None,
        limit: int | None = None,
        *,
        method: Method | str = Method.RANKED,
        every: bool = False,
        words: int | None = None,
    ) -> Iterator[Described]:
        """The new phrases of the `ranking`, each with its use and its nearest descriptor."""
        ranked = list(self.ranking(method, every, True, words, limit, heading, search))
        described = describing.describe(self._database, (row.phrase for row in ranked))
        return (phrase._replace(score=row.score) for phrase, row in zip(described, ranked, strict=True))

    def describe(self, phrase: str) -> Described:
        return next(describing.describe(self._database, [phrase]))

    def accept(self, phrase: str, descriptor: str) -> str:
        """Make a phrase a local name for the descriptor with this UI or name. Returns the descriptor's own name."""
        [[ui, name]] = self._database.rows(
            "SELECT ui, name FROM medline.descriptor WHERE ui = (SELECT medline._descriptor_ui(%s))", [descriptor]
        )
        self._decide(phrase, ui, "accept")
        return name

    def reject(self, phrase: str) -> None:
        """Keep a phrase off the list of new ones. If it was a local name, it no longer is."""
        self._decide(phrase, None, "reject")

    def undo(self, phrase: str) -> None:
        """Take back the decision on a phrase."""
        self._decide(phrase, None, "undo")

    def decisions(self) -> list[Decision]:
        query = """SELECT CASE WHEN ui IS NULL THEN 'reject' ELSE 'accept' END, phrase, name, set_aside, decided_by, decided_at::date
                   FROM medline._phrase_decision LEFT JOIN medline._mesh USING (ui) ORDER BY 1, spelling"""
        return list(map(Decision._make, self._database.rows(query)))

    def export_review(
        self, path: PathLike, heading: str | None = None, search: str | None = None, limit: int | None = 200
    ) -> int:
        """Write the best new phrases to a new .xlsx or .csv file. Returns the number of rows."""
        from indexer.phrases import review

        return review.write(Path(path), self.new(heading, search, limit))

    def read_review(self, path: PathLike) -> Reviewed:
        """Store the decisions of a sheet: all of them, or none."""
        from indexer.phrases import review

        return review.read(self._database, Path(path))

    def skos(self, heading: str | None = None, search: str | None = None, limit: int | None = 200) -> str:
        """All local names and the best new phrases, in Turtle."""
        local_names = self._database.rows(
            "SELECT phrase, ui FROM medline.local_name WHERE set_aside IS NULL ORDER BY 1"
        )
        return "".join(skos.turtle(local_names, self.new(heading, search, limit) if limit != 0 else ()))

    def mark(self, texts: Iterable[str], method: Method | str = Method.RANKED) -> Iterator[Marked]:
        """Each text with the places of its phrases."""
        from indexer.phrases.marking import mark

        return mark(self._database, [texts] if isinstance(texts, str) else texts, Method(method) is Method.PAPER)

    def evaluate(self, gold: Sequence[PathLike] = ()) -> list[Result]:
        """Kim and Wilbur's tables, against the build's gold list or these."""
        from indexer.phrases.evaluate import evaluate

        return evaluate(self._database, _gold(gold))

    def documents(self, phrase: str, variants: bool = False) -> list[int]:
        """The PMIDs of the citations that contain a phrase."""
        return [
            pmid
            for (pmid,) in self._database.rows(
                "SELECT pmid FROM medline.documents_with_phrase(%s, %s) ORDER BY 1", [phrase, variants]
            )
        ]

    def distinctive(self, heading_or_pmids: str | Iterable[int], limit: int = 20) -> list[Notable]:
        """The phrases that set a heading's subtree, or some citations, apart from the corpus."""
        if isinstance(heading_or_pmids, str):
            return self._notable("distinctive_phrases(%s::text, %s)", heading_or_pmids, limit)
        return self._notable("distinctive_phrases(%s::bigint[], %s)", list(heading_or_pmids), limit)

    def rising(
        self, before: tuple[int, int], after: tuple[int, int], heading: str | None = None, limit: int = 20
    ) -> list[Notable]:
        """The phrases that grew most from one span of years to another."""
        if before[0] > before[1] or after[0] > after[1]:
            raise InputError("a span of years must begin with the earlier one")
        return self._notable("rising_phrases(%s, %s, %s, %s, %s, %s)", *before, *after, heading, limit)

    def _decide(self, phrase: str, ui: str | None, verdict: str) -> None:
        from indexer.phrases import review
        from indexer.review_sheets import Verdict

        review.decide(self._database, phrase, ui, Verdict(verdict))

    def _notable(self, call: str, *arguments: Any) -> list[Notable]:
        return list(
            map(
                Notable._make,
                self._database.rows(f"SELECT {', '.join(Notable._fields)} FROM medline.{call}", arguments),
            )
        )


def _gold(paths: Sequence[PathLike]) -> Gold | None:
    from indexer.phrases.gold import Gold

    return Gold.from_files(map(Path, paths)) if paths else None
