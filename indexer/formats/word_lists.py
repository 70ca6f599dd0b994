"""Lists of words and names, a line each."""

import re
from pathlib import Path

from indexer.formats.source import opened


def lines(path: Path) -> list[str]:
    with opened(path) as source:
        return [stripped for line in source.text().splitlines() if (stripped := line.strip()) and stripped[0] != "#"]


def stop_words(path: Path | None = None) -> list[str]:
    """The words of a stop list, however they are separated. Our own by default."""
    listed = " ".join(lines(path or Path(__file__).with_name("stop_words.txt")))
    return sorted(set(re.findall(r"""[^\s,;"]+""", listed.lower())))
