"""The whole job on a Dask cluster that loses a worker in each step, against the same on one machine."""

import logging
import os
import signal
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from distributed import LocalCluster

from benchmarks import annif_peer
from benchmarks.harness import Figure, fresh_database, indexer, micro_f
from indexer import Index

PHRASES = "phrases", "build", "--scores-only"
VIEWS = "document", "heading", "heading_qualifier", "ngram"
_DIGEST = "SELECT count(*), sum(hashtextextended((to_jsonb(r) - 'file_id')::text, 0)) FROM medline.{} r"


def run(data: Path) -> Iterator[Figure]:
    local, spread = fresh_database("local", template="headings"), fresh_database("spread")
    indexer(local, *PHRASES)
    indexer(spread, "load", *data.glob("mesh/*.gz"))
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        for command in ("load", *sorted(data.glob("medline/train-*"))), PHRASES, ("train",):
            _run_and_kill_a_worker(cluster, spread, command)
    (rows, score), (local_rows, local_score) = (_outcome(url, data / "medline/dev.xml.gz") for url in (spread, local))
    same = [view for view in VIEWS if rows[view] == local_rows[view]]
    yield Figure(
        "Views that equal the local ones, of " + ", ".join(f"`{view}`" for view in VIEWS),
        f"{len(same)} of {len(VIEWS)}",
    )
    yield Figure("Micro-F less that of the local model", f"{score - local_score:+.4f}")


def _run_and_kill_a_worker(cluster: LocalCluster, url: str, command: tuple) -> None:
    """Its nanny starts another, for the next command."""
    enough = cluster.scheduler.n_tasks + 12
    with ThreadPoolExecutor(1) as beside:
        running = beside.submit(indexer, url, "--scheduler", cluster.scheduler_address, *command)
        while cluster.scheduler.n_tasks < enough:
            assert not running.done(), running.result()
            time.sleep(0.01)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        running.result()


def _outcome(url: str, dev: Path) -> tuple[dict[str, list], float]:
    truth = [uis for _, uis in annif_peer.labelled_texts([dev])]
    with Index(url) as index:
        suggested = ({heading.ui for heading in answer.headings} for answer in index.suggest_many(dev))
        return {view: index.sql(_DIGEST.format(view)) for view in VIEWS}, micro_f(suggested, truth)
