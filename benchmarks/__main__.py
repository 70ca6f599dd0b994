"""Runs the benchmarks, and writes their figures into docs/benchmarks.md."""

import argparse
import re
from importlib import import_module
from pathlib import Path

from benchmarks.harness import SERVER

PARTS = [
    "loading",
    "headings",
    "text",
    "ablation",
    "sampling",
    "transfer",
    "publication_types",
    "unseen_field",
    "phrases",
    "updating",
    "reading",
    "catalogue",
    "books",
    "search",
    "pages",
    "service",
    "cluster",
    "scale",
    "mirror",
    "learning",
]
PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of data that docs/benchmarks.md describes")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
options = parser.parse_args()
try:
    for part in options.parts or PARTS:
        rows = ""
        for figure in import_module(f"benchmarks.{part}").run(options.data.resolve()):
            rows += (row := f"| {part} | {' | '.join(figure)} |\n")
            print(row, end="", flush=True)
        page = PAGE.read_text()
        old = re.search(rf"(?:^\| {part} \|.*\n)+", page, re.M) or re.search(r"(?<=\|\n)(?=\n|\Z)", page)
        PAGE.write_text(page[: old.start()] + rows + page[old.end() :])
finally:
    SERVER.stop()
