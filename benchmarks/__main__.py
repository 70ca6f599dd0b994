"""Runs the benchmarks, and writes their figures into docs/benchmarks.md and the README."""

import argparse
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

from benchmarks import corpora, datasets, harness, report

# Those behind the README's figures come first.
PARTS = [
    "headings",
    "books",
    "service",
    "training",
    "phrases",
    "new_phrases",
    "loading",
    "text",
    "transfer",
    "publication_types",
    "reading",
    "catalogue",
    "strategies",
    "scale",
    "search",
    "pages",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data that docs/benchmarks.md describes")
    parser.add_argument(
        "parts", nargs="*", choices=PARTS, help="by default, all that have not yet finished on this commit"
    )
    options = parser.parse_args()
    data = options.data.resolve()
    if not datasets.training_files(data):
        parser.error(f"{data} has no medline/train-*; docs/benchmarks.md says what the folder must hold")

    finished = harness.WORK / "finished" / harness.label_of_run(data)  # has an empty file for each part
    finished.mkdir(parents=True, exist_ok=True)
    due = options.parts or [part for part in PARTS if not (finished / part).exists()]
    print(f"Parts to run: {', '.join(due)}", flush=True)
    minutes, failed = {}, []
    harness.SERVER.start()
    try:
        for part in due:
            (finished / part).unlink(missing_ok=True)
            try:
                minutes[part] = measure(part, data)
                (finished / part).touch()
            except Exception:
                traceback.print_exc()
                failed.append(part)
            harness.drop_scratch_databases()
        if all((finished / part).exists() for part in PARTS):  # so the next run starts from the beginning
            corpora.drop_all()
            for part in PARTS:
                (finished / part).unlink()
    finally:
        harness.SERVER.stop()
        print("\nMinutes")
        for part, taken in (minutes | {"in all": sum(minutes.values())}).items():
            print(f"{taken:7.1f}  {part}")
        for part in failed:
            print(f" failed  {part}, which keeps its old figures")
        report.copy_headlines()
    sys.exit(1 if failed else 0)


def measure(part: str, data: Path) -> float:
    """Runs a part and stores its figures. Returns its minutes."""
    start, figures = time.monotonic(), []
    for figure in import_module(f"benchmarks.{part}").run(data):
        print(part, *filter(None, figure), sep=" | ", flush=True)
        figures.append(figure)
    report.write_table(part, figures)
    minutes = (time.monotonic() - start) / 60
    print(f"{part} took {minutes:.1f} minutes", flush=True)
    return minutes


if __name__ == "__main__":
    main()
