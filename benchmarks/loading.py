"""Loading NLM's own files, against pubmed_parser merely parsing them."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import Figure, fresh_database, indexer, python, seconds
from indexer.cli.demo import nlm_files

PEER = """
import sys, pubmed_parser
for _ in pubmed_parser.parse_medline_xml(sys.argv[1], author_list=True, reference_list=True, parse_downto_mesh_subterms=True):
    pass
"""


def run(data: Path) -> Iterator[Figure]:
    for file in nlm_files():
        ours = [indexer(fresh_database("loading"), "load", file) for _ in range(3)]
        peer = median(python("-c", PEER, file).seconds for _ in range(3))
        yield seconds(f"Load `{file.name}`", median(run.seconds for run in ours), "pubmed_parser", peer)
    yield Figure("Load: peak memory", f"{max(run.megabytes for run in ours)} MB")
