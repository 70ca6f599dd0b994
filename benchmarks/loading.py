"""Loading NLM's own files, against pubmed_parser merely parsing them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import SERVER, Figure, fresh_database, in_turn, indexer, python, seconds
from indexer import Index
from indexer.cli.demo import nlm_files

PEER = """
import sys, pubmed_parser
for _ in pubmed_parser.parse_medline_xml(sys.argv[1], author_list=True, reference_list=True, parse_downto_mesh_subterms=True):
    pass
"""
_SIZE = """SELECT sum(pg_total_relation_size(oid)) / (SELECT count(*) FROM medline.document)
           FROM pg_class WHERE relnamespace = 'medline'::regnamespace AND relkind = 'r'"""


def run(data: Path) -> Iterator[Figure]:
    for file in nlm_files():
        ours, peer = in_turn(partial(_load, file), partial(_parse, file))
        yield seconds(f"Load `{file.name}`, without the search index", ours, "pubmed_parser", peer)
        with Index(SERVER.url("loading")) as index:
            index.index_texts()
            [[size]] = index.sql(_SIZE)
        yield Figure("Disk for each of its citations, with the search index", f"{size / 1000:.1f} kB")


def _load(file: Path) -> float:
    return indexer(fresh_database("loading"), "load", "--no-update", file).seconds


def _parse(file: Path) -> float:
    return python("-c", PEER, file).seconds
