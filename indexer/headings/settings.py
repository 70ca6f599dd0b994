"""The options of training and suggesting."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from indexer.errors import InputError

FEWEST_CITATIONS = 10  # to learn from
QUICKSTART_CITATIONS = 200_000  # they fill the pool of neighbours, and are learned from within a quarter of an hour
MOST_HELD_OUT_BY_SHARE = 10_000  # so many fix micro-F within 0.003; more would only be lost to learning
FEWEST_TO_JUDGE_BY = 100  # held-out citations; with fewer, chance moves micro-F by more than 0.03
LEAST_BIOMEDICAL = 0.3  # below this, a text's headings are to be doubted, as assess_text says


class Method(StrEnum):
    RANKED = "ranked"
    PAPER = "paper"


@dataclass(frozen=True)
class Suggesting:
    method: Method | str = Method.RANKED
    limit: int | None = None  # most headings for a text
    threshold: float | None = None  # least score; by default the method's own
    explain: bool = False
    subheadings: bool = False  # and supplementary concepts
    any_language: bool = False  # read a text that does not seem to be in English as if it were
    jobs: int | None = None  # connections; by default one for each core and server
    replicas: Sequence[str] = ()  # URLs of servers to ask in place of the index's own
    publication_types: bool = False

    def __post_init__(self) -> None:
        if self.method not in list(Method):
            raise InputError(f"the method must be ranked or paper, not {self.method!r}")
        if self.limit is not None and not 0 <= self.limit < 2**31:
            raise InputError("the limit must be a number of headings, from 0")
        if self.threshold is not None and self.method == Method.RANKED and not 0 <= self.threshold <= 1:
            raise InputError("the threshold must be a probability, from 0 to 1")


@dataclass(frozen=True)
class Training:
    dimensions: int = 200
    since: int | None = None  # first year of publication
    journals: Sequence[str] = ()  # titles, abbreviations, ISSNs or NLM identifiers
    current_mesh: bool = False  # learn only the descriptors of the loaded edition
    hold_out: float = 0  # a share below 1, or else a number of citations
    sample: int | None = None  # most citations to learn from; by default as many as memory allows
    seed: int = 0

    def __post_init__(self) -> None:
        if not 2 <= self.dimensions <= 1000:
            raise InputError("dimensions must be from 2 to 1000")
        if not 0 <= self.hold_out < 2**31:
            raise InputError("hold-out must be a share below 1, or a number of citations")
        if not 0 <= self.seed < 2**31:
            raise InputError("the seed must be from 0 to 2147483647")
        if self.sample is not None and self.sample < FEWEST_CITATIONS:
            raise InputError(f"the sample must be at least {FEWEST_CITATIONS} citations")

    def filters(self) -> dict[str, Any]:
        """The arguments of the SQL functions that choose citations."""
        return {"since": self.since, "journals": [journal.lower() for journal in self.journals], "seed": self.seed}

    def held_out_of(self, citations: int) -> int:
        return round(min(self.hold_out * citations, MOST_HELD_OUT_BY_SHARE) if self.hold_out < 1 else self.hold_out)
