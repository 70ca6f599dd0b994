"""The stored citations, read a chunk at a time."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from indexer.db.connection import Database
from indexer.phrases import markup
from indexer.phrases.segments import Segmented, Segmenter
from indexer.phrases.snapshot import Snapshot

CHUNK = 2048
SAMPLE = 1_000_000  # citations enough to find the candidates in


class Document(NamedTuple):
    pmid: int
    title: str
    abstract: str


@dataclass
class Chunks:
    """Can be gone through more than once. With `one_in`, it is a fixed sample."""

    database: Database | Snapshot
    one_in: int = 1
    advance: Callable[[float], None] = lambda done: None

    @classmethod
    def sample(cls, database: Database | Snapshot, total: int) -> Chunks:
        return cls(database, math.ceil(total / SAMPLE))

    def __iter__(self) -> Iterator[list[Document]]:
        query = """SELECT pmid, coalesce(title, ''), coalesce(abstract, '') FROM medline._citation
                   WHERE pmid > %s AND (title IS NOT NULL OR abstract IS NOT NULL) AND hashint8(pmid) %% %s = 0
                   ORDER BY pmid LIMIT %s"""
        last, done = -1, 0
        while chunk := list(map(Document._make, self.database.rows(query, [last, self.one_in, CHUNK]))):
            yield chunk
            last, done = chunk[-1].pmid, done + len(chunk)
            self.advance(done)


def plain_texts(documents: Sequence[Document]) -> list[str]:
    """Text 2i is the title of document i, and text 2i + 1 its abstract."""
    return [markup.plain(text) for _, title, abstract in documents for text in (title, abstract)]


def segment(segmenter: Segmenter, documents: Sequence[Document]) -> Segmented:
    return segmenter(plain_texts(documents))
