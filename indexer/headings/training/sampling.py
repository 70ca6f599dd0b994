"""Choosing the citations: those to learn from, those that calibrate the scores, and those that are held out."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from indexer import progress
from indexer.db.connection import Database
from indexer.db.copy import array_of
from indexer.errors import InputError
from indexer.headings.settings import FEWEST_CITATIONS, Training
from indexer.headings.training.corpus import Pmids

CALIBRATING = 6000  # citations, or a quarter of the sample; asking for their evidence is a fifth of a small training
POOL = 200_000  # citations that vote as neighbours; it bounds the time of a suggestion and the size of a model's file
# A draw is from the fewest newest years that hold so many times its citations. In a whole mirror, both are three years.
_FEWEST_YEARS, _TIMES_NEWEST, _TIMES_WIDER = 3, 3, 10
# Of the calibrating citations. A small corpus's newest years cover few subjects: drawing all there cost 0.007 on others.
_NEWEST_SHARE = 0.2


@dataclass(frozen=True)
class Sample:
    eligible: int  # the citations that it was chosen among
    chosen: Pmids  # the most needed first
    calibrating: Pmids  # drawn evenly, as the held-out ones are. They are learned from last.
    held_out: Pmids

    def __len__(self) -> int:
        return len(self.chosen) + len(self.calibrating)

    def in_learning_order(self, seed: int) -> Pmids:
        return np.concatenate([np.random.default_rng(seed).permutation(self.chosen), self.calibrating])

    @property
    def pool(self) -> Pmids:
        return np.concatenate([self.calibrating, self.chosen[:POOL]])[:POOL]


def choose(database: Database, training: Training, most: int) -> Sample:
    def pmids(function: str, how_many: int, taken: Pmids, **more: int | None) -> Pmids:
        arguments = training.filters() | {"how_many": how_many, "taken": array_of(taken.tolist())} | more
        named = ", ".join(f"{name} => %({name})s" for name in arguments)
        with database.connection() as connection:
            [[packed]] = connection.execute(f"SELECT medline.{function}({named})", arguments, binary=True)
        return np.frombuffer(packed or b"", ">i8").astype(np.int64)

    with progress.step("Choosing citations"):
        years = database.rows(
            "SELECT year, count(*) FROM medline._eligible(%(since)s, %(journals)s) GROUP BY 1 ORDER BY 1 DESC NULLS LAST",
            training.filters(),
        )
        eligible = sum(count for _, count in years)
        held = training.held_out_of(eligible)
        if eligible - held < FEWEST_CITATIONS:
            raise InputError(
                f"training needs {FEWEST_CITATIONS} citations with headings; {eligible} are stored and pass the filters, "
                f"and {held} would be held out. Load more with `indexer load`, or relax the options"
            )
        size = min(most, eligible - held)
        drawn = min(CALIBRATING, size // 4)
        newest, taken = round(_NEWEST_SHARE * drawn), np.empty(0, np.int64)
        for how_many, times, with_undated in (
            (held, _TIMES_NEWEST, False),
            (newest, _TIMES_NEWEST, False),
            (drawn - newest, _TIMES_WIDER, True),  # citations without a year stand for the texts that come without one
        ):
            first_year = _first_year(years, len(taken) + times * how_many)
            taken = np.append(taken, pmids("_drawn", how_many, taken, first_year=first_year, with_undated=with_undated))
        held_out, calibrating = taken[:held], np.random.default_rng(training.seed).permutation(taken[held:])
        chosen = pmids("_chosen", size - drawn, taken, newest_year=years[0][0])
    return Sample(eligible - held, chosen, calibrating, held_out)


def _first_year(years: list[tuple[int | None, int]], citations: int) -> int | None:
    """Of the newest years that hold so many. None if that takes the citations without a year too."""
    totals = accumulate(count for _, count in years)
    enough = (year for place, ((year, _), total) in enumerate(zip(years, totals, strict=True), 1)
              if place >= _FEWEST_YEARS and total >= citations)  # fmt: skip
    return next(enough, None)
