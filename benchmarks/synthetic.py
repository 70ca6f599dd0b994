"""Citations made from the real ones, for timing only."""

import gzip
import random
import re
from collections import Counter
from functools import cache, partial
from pathlib import Path
from string import ascii_lowercase

from benchmarks.datasets import unzipped
from indexer import parallel
from indexer.cli.demo import nlm_files

_TEXT = re.compile(r"(<(?:ArticleTitle|AbstractText)[^>]*>)([^<]+)")
_WORD = re.compile(r"(?<![&#\w])[a-z]{4,}")
_RARE_BELOW = 30  # occurrences
_RESPELLED_IN_FIRST_COPY = 0.6  # of the rare words
_REPLACED = 0.2  # of all words, or every phrase of a text would recur in each of its copies
_PMIDS_FOR_A_COPY = 50_000_000
_LENT_TO_ARTICLE = "AuthorList", "Language", "GrantList", "PublicationTypeList"
_NAME_ENDINGS = "", "", "a", "en", "is", "ov"


def write(real: list[Path], folder: Path, files: int) -> list[Path]:
    """So many altered copies of the real files, taken in turn."""
    counts = Counter(word for path in real for _, text in _TEXT.findall(unzipped(path)) for word in _WORD.findall(text))
    copies = [(real[place % len(real)], place // len(real) + 1) for place in range(files)]
    return list(parallel.on_cluster_or_processes(partial(_write_copy, counts, folder), copies))


def write_update(data: Path, path: Path, size: int) -> None:
    """Citations that no training file has, of which every other one is not indexed yet."""
    records = _articles(data / "medline/dev.xml.gz")[:size]
    records[::2] = [re.sub(r"(?s)<MeshHeadingList>.*</MeshHeadingList>", "", record) for record in records[::2]]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>".encode()))


def _write_copy(counts: Counter[str], folder: Path, copy: tuple[Path, int]) -> Path:
    path, number = copy
    target = folder / f"{number}-{path.name}"
    rng, words, respelled = random.Random(target.name), list(counts.elements()), _respellings(counts, number)

    def word(found: re.Match[str]) -> str:
        return rng.choice(words) if rng.random() < _REPLACED else respelled.get(found[0], found[0])

    content = _TEXT.sub(lambda found: found[1] + _WORD.sub(word, found[2]), unzipped(path))
    content = re.sub(r"(<PMID[^>]*>)(\d+)", lambda at: f"{at[1]}{number * _PMIDS_FOR_A_COPY + int(at[2])}", content)
    content = re.sub(r"(?s)</Article>(.*?)</MedlineCitation>", lambda found: _with_lent_lists(rng, found[1]), content)
    target.write_bytes(gzip.compress(content.encode(), compresslevel=1))
    return target


def _respellings(counts: Counter[str], copy: int) -> dict[str, str]:
    """Of rare words, and fewer with each copy, so that the vocabulary grows as Heaps' law has it."""
    share, letter = _RESPELLED_IN_FIRST_COPY / copy**0.5, ascii_lowercase[copy % len(ascii_lowercase)]
    return {
        word: f"{word[:-2]}{letter}z{word[-2:]}"
        for word, count in counts.items()
        if count < _RARE_BELOW and random.Random(f"{word}{copy}").random() < share
    }


def _with_lent_lists(rng: random.Random, headings: str) -> str:
    """The end of a citation. The real ones lack authors, references and the like, so one of NLM's lends its own."""
    lender = rng.choice(_lenders())

    def part(tag: str) -> str:
        found = re.search(rf"(?s)<{tag}\b.*</{tag}>", lender)
        return found[0] if found else ""

    inside = "".join(map(part, _LENT_TO_ARTICLE))
    inside = re.sub("</LastName>", lambda end: rng.choice(_NAME_ENDINGS) + end[0], inside)
    return (
        f"{inside}</Article>{headings}{part('KeywordList')}</MedlineCitation>"
        f"<PubmedData>{part('ReferenceList')}</PubmedData>"
    )


@cache
def _lenders() -> list[str]:
    _baseline, update = nlm_files()
    return [re.sub(r">\s+<", "><", article) for article in _articles(update)]


def _articles(path: Path) -> list[str]:
    return re.findall(r"(?s)<PubmedArticle>.*?</PubmedArticle>", unzipped(path))
