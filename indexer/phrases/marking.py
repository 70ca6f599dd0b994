"""Marking the phrases of a text, and writing it with links. The text itself is never changed, only escaped."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from indexer import parallel
from indexer.db.connection import Database
from indexer.db.copy import array_of
from indexer.errors import InputError
from indexer.phrases import contexts, markup
from indexer.phrases.keys import KeyTable
from indexer.phrases.segments import Segmented, Segmenter, Words, word_keys

PUBMED_SEARCH = "https://pubmed.ncbi.nlm.nih.gov/?term=%22{}%22"
_BATCH = 1000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TITLE_LINE = re.compile(r"\A.*\n(?=[A-Z][a-z]*\b)")  # a record is given as its title, a line end and its abstract


class Mark(NamedTuple):
    start: int  # in characters
    end: int
    phrase: str


@dataclass(frozen=True)
class Marked:
    text: str
    marks: list[Mark]

    def html(self, link: str = PUBMED_SEARCH) -> str:
        """`link` is a URL with {} for the phrase."""
        return self.written(
            html.escape, lambda shown, phrase: f'<a href="{html.escape(_url(link, phrase))}">{shown}</a>'
        )

    def markdown(self, link: str = PUBMED_SEARCH) -> str:
        return self.written(
            _escape_markdown, lambda shown, phrase: f"[{shown}]({quote(_url(link, phrase), safe=':/?#=&%+@')})"
        )

    def written(self, escape: Callable[[str], str], anchor: Callable[[str, str], str]) -> str:
        """`anchor` is given each mark's escaped text, and its phrase."""
        pieces: list[str] = []
        done = 0
        for start, end, phrase in self.marks:
            pieces += escape(self.text[done:start]), anchor(escape(self.text[start:end]), phrase)
            done = end
        return "".join(pieces) + escape(self.text[done:])


def _url(link: str, phrase: str) -> str:
    if "{}" not in link:
        raise InputError("the link must have {} where the phrase goes")
    return link.replace("{}", quote(phrase, safe=""))


def _escape_markdown(text: str) -> str:
    """Marks that mean something anywhere, and those that do at the start of a line."""
    return re.sub(r"[\\`*_\[\]<>&|~!#$]|^[-+=]|(?<=\s)[-+=]|(?<=\d)[.)](?!\S)", r"\\\g<0>", text, flags=re.M)


def mark(database: Database, texts: Iterable[str], paper: bool) -> Iterator[Marked]:
    [[stop_words]] = database.rows(
        "SELECT stop_words FROM medline._build WHERE id = (SELECT medline._phrase_build(false))"
    )
    segmenter = Segmenter(stop_words, paper)
    for marked in parallel.in_threads(
        lambda batch: _mark_batch(database, segmenter, batch), parallel.batched(texts, _BATCH)
    ):
        yield from marked


def _cleaned(database: Database, texts: list[str]) -> list[str]:
    """As suggestions read them. One whose clean form cannot be traced back to it only loses its markup."""
    given = [_TITLE_LINE.sub("\\g<0>\n", _UNSTORABLE.sub(".", text)) for text in texts]
    rows = database.rows("SELECT nullif(medline._clean(text), text) FROM unnest(%b::text[]) text", [given])
    return [
        clean if clean not in (None, "", plain) and markup.letters(clean) == markup.letters(plain) else plain
        for (clean,), plain in zip(rows, map(markup.plain, texts), strict=True)
    ]


def _us_spelled(database: Database, segmented: Segmented) -> Words:
    _, firsts, places = np.unique(segmented.words.keys, return_index=True, return_inverse=True)
    vocabulary = " ".join(segmented.spelling.between(firsts, firsts))
    [[spelled]] = database.rows("SELECT medline._us_spelled(%s || ' ')", [vocabulary])
    return segmented.words._replace(keys=word_keys(spelled.split())[places])


def _placed(words: Words, texts: Sequence[str], cleaned: Sequence[str]) -> Words:
    """The words of the cleaned texts, with their places in the written ones."""
    changed = [number for number, (text, clean) in enumerate(zip(texts, cleaned, strict=True)) if text != clean]
    if not changed:
        return words
    written_at, clean_at = (np.cumsum([0, *(len(text) + 1 for text in these)]) for these in (texts, cleaned))
    shifts = (written_at - clean_at).astype(np.int32)[words.texts]
    starts, stops = words.starts + shifts, words.stops + shifts
    for number in changed:
        own = slice(*np.searchsorted(words.texts, np.array([number, number + 1], np.int32)))
        origins = np.array(markup.origins(texts[number], cleaned[number]), np.int32).reshape(-1, 2) + written_at[number]
        starts[own] = origins[words.starts[own] - clean_at[number], 0]
        stops[own] = origins[words.stops[own] - clean_at[number] - 1, 1]
    return words._replace(starts=starts, stops=stops)


def _mark_batch(database: Database, segmenter: Segmenter, texts: list[str]) -> list[Marked]:
    """In each segment the best phrase of each length is marked, unless it overlaps a longer one."""
    cleaned = _cleaned(database, texts)
    segmented = segmenter(cleaned)
    words, runs = _placed(segmented.words, texts, cleaned), segmented.runs
    us_keys = segmenter.runs(_us_spelled(database, segmented)).keys
    wanted = np.concatenate([runs.keys[runs.lasts > runs.firsts], us_keys[us_keys != runs.keys]])
    merit = "composite" if segmenter.paper else "score + known::int"  # any form of a known term comes first
    with database.connection() as connection:
        kept = connection.execute(
            f"""SELECT key, phrase, {merit} FROM medline._ranked_phrase
                WHERE {"kept" if segmenter.paper else "listed"} AND key = ANY(%s::bigint[]) ORDER BY key""",
            [array_of(np.unique(wanted).tolist())],
            prepare=False,
        ).fetchall()
    table = KeyTable(np.array([key for key, _, _ in kept], np.int64))
    as_written = table.find(runs.keys)
    places = np.where(as_written >= 0, as_written, table.find(us_keys))
    firsts, lasts, places = (column[places >= 0] for column in (runs.firsts, runs.lasts, places))
    segments = contexts.boundaries(words).cumsum()[firsts]
    order = np.lexsort((-np.array([score for _, _, score in kept])[places], firsts - lasts))
    offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])[words.texts[firsts]]
    found = np.column_stack(
        [
            segments,
            firsts,
            lasts,
            words.texts[firsts],
            words.starts[firsts] - offsets,
            words.stops[lasts] - offsets,
            places,
        ]
    )

    marks: list[list[Mark]] = [[] for _ in texts]
    tried, taken = set(), bytearray(len(words.keys))
    for segment, first, last, text, start, end, place in found[order].tolist():
        if (segment, last - first) not in tried and not any(taken[first : last + 1]):
            taken[first : last + 1] = b"\1" * (last + 1 - first)
            marks[text].append(Mark(start, end, kept[place][1]))
        tried.add((segment, last - first))
    return [Marked(text, sorted(found)) for text, found in zip(texts, marks, strict=True)]
