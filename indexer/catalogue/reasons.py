"""Counting the records that got no headings, by reason."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from indexer.wording import first_few

_NAMED = 5  # for each reason


class Reasons:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first: dict[str, list[str]] = defaultdict(list)

    def add(self, record_id: str, reason: str) -> None:
        self.counts[reason] += 1
        if self.counts[reason] <= _NAMED:
            self._first[reason].append(record_id)

    def lines(self) -> Iterator[str]:
        for reason, count in self.counts.most_common():
            yield f"No headings because {reason} ({count:,}): {first_few(self._first[reason], _NAMED, count)}"
