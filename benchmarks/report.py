"""The figures as Markdown: a table for each part in docs/benchmarks.md, and the headlines in the README."""

import platform
import re
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

import psutil

from benchmarks.harness import ROOT, Figure
from indexer import parallel

PAGE, README = ROOT / "docs/benchmarks.md", ROOT / "README.md"
COLUMNS = "Measure", "medline-indexer", "Compared with", "Ratio"
# For each row of the README's table: its name, the peer's name, the part, and how that part's measure begins.
HEADLINES = [
    ("Micro-F of suggested headings, on citations from all fields", "Annif's ensemble", "headings", "Micro-F on `broad`"),
    ("The same on citations of 2025 and 2026", "Annif's ensemble", "headings", "Micro-F on `recent`"),
    ("The same on the subjects that both learned from", "Annif's ensemble", "headings", "Micro-F on `dev`"),
    ("F on 225 medical books, against their cataloguers", "Annif's ensemble", "books", "F on `medical`"),
    ("Suggesting, on one core", "Annif", "headings", "Suggest for `broad`"),
    ("Suggesting over HTTP", "Annif", "service", "Requests a second"),
    ("Training", "Annif", "training", "Train"),
    ("Finding and ranking phrases", "gensim's `Phrases`", "phrases", ""),
    ("Loading NLM's files, without the search index", "pubmed_parser, which only parses them", "loading", "Load"),
]  # fmt: skip
HEADLINE_COLUMNS = "", "medline-indexer", "Best peer"


def write_table(part: str, figures: list[Figure]) -> None:
    """Columns that no figure uses are left out."""
    used = [column for column in zip(COLUMNS, *figures, strict=True) if any(column[1:])]
    header, *rows = zip(*used, strict=True)
    measured = f"Measured on {date.today()}, with {_hardware()}."
    _replace(PAGE, _find_table(part), f"{_table(header, rows)}\n{measured}\n")


def copy_headlines() -> None:
    rows = []
    for name, peer_name, part, measure in HEADLINES:
        figure = next(figure for figure in _read_table(part) if figure.peer and figure.what.startswith(measure))
        if figure.ratio:
            rows.append((name, f"{figure.ratio.removesuffix('×')} times as fast", peer_name))
        else:
            rows.append((name, figure.ours, f"{peer_name}: {figure.peer.partition(': ')[2]}"))
    old = _find(README, r"^(\| +\| medline-indexer \| Best peer \|\n(?:\|.*\n)+)", "table of headline figures")
    _replace(README, old, _table(HEADLINE_COLUMNS, rows))


def _read_table(part: str) -> list[Figure]:
    _header, _rule, *rows = re.findall(r"(?m)^\|(.*)\|$", _find_table(part)[1])
    return [Figure(*map(str.strip, row.split("|"))) for row in rows]


def _find_table(part: str) -> re.Match[str]:
    """In the section that has the part's name, the table and the line below it."""
    heading = part.replace("_", " ").capitalize()
    pattern = rf"^## {heading}\n(?:(?!## ).*\n)*?(\| Measure \|.*\n(?:\|.*\n)+\nMeasured .*\n)"
    return _find(PAGE, pattern, f"section `## {heading}` with a table and a line that begins with `Measured`")


def _find(page: Path, pattern: str, what: str) -> re.Match[str]:
    if found := re.search(pattern, page.read_text(), re.MULTILINE):
        return found
    raise LookupError(f"{page} has no {what}")


def _replace(page: Path, old: re.Match[str], new: str) -> None:
    page.write_text(old.string[: old.start(1)] + new + old.string[old.end(1) :])


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    first, *others = (f"| {' | '.join(cells)} |\n" for cells in (header, *rows))
    return "".join([first, "|---" * len(header) + "|\n", *others])


def _hardware() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = named[1].replace("(R)", "") if named else platform.machine()
    return f"{parallel.cores()} cores ({processor}) and {psutil.virtual_memory().total >> 30} GB of memory"
