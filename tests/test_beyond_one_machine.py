"""A Dask cluster of separate processes, and a real streaming replica."""

import json
import pickle
import re
import subprocess
import sys
import threading
import time

import corpus
import httpx
import pytest
from distributed import Client
from psycopg.conninfo import make_conninfo
from serving import serving

from indexer import Index, Text, Training, cluster
from indexer.db import embedded
from indexer.formats import xml
from indexer.headings.training import classifiers
from indexer.phrases import corpus as chunks

TEXTS = [Text(f"Wheeze {n} after aspirin", id=str(n)) for n in range(100)]


@pytest.fixture
def dask(tmp_path):
    def start(program, *arguments):
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{program}",
            "--host=127.0.0.1",
            "--no-dashboard",
            f"--scheduler-file={address}",
        ]
        return subprocess.Popen([*command, *arguments], stdout=log, stderr=log, cwd=tmp_path)

    address = tmp_path / "scheduler.json"
    with (tmp_path / "dask.log").open("w") as log:
        processes = [start("scheduler", "--port=0", "--dashboard-address=127.0.0.1:0")]
        processes += [start("worker", "--nthreads=1", "--no-nanny") for _ in range(2)]
        try:
            with Client(scheduler_file=address, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=60)
                yield client, processes[1]
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_a_cluster_that_loses_a_worker_stores_what_one_machine_does(
    server, empty_template, dask, cli, tmp_path, monkeypatch
):
    monkeypatch.setattr(xml, "PIECE_BYTES", 20_000)
    monkeypatch.setattr(chunks, "CHUNK", 100)
    monkeypatch.setattr(classifiers, "_GROUP", 3)
    (client, worker), file = dask, corpus.write(tmp_path / "a.xml", corpus.articles(900))

    def whole_job(index):
        index.load(file)
        index.phrases.build()
        index.train(Training(dimensions=24, hold_out=200))
        stored = [index.sql(f"SELECT * FROM medline.{view} ORDER BY 1, 2") for view in ("document", "heading", "ngram")]
        return stored, next(row.value for row in index.evaluate().measures if row.measure == "micro_f")

    def tasks_run():
        return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    def kill_midway():
        while tasks_run() < 20:
            time.sleep(0.01)
        worker.kill()

    with (
        server.index(empty_template) as local,
        Index(make_conninfo(server.url_of(server.clone(empty_template)), sslpassword="hunter2")) as spread,
    ):
        stored, score = whole_job(local)
        threading.Thread(target=kill_midway, daemon=True).start()
        with cluster(client.scheduler.address):
            assert whole_job(spread) == (stored, pytest.approx(score, abs=0.005))
        assert worker.poll() is not None

        before, given = tasks_run(), "".join(json.dumps({"title": text.title}) + "\n" for text in TEXTS)
        assert (
            cli(spread, "suggest", "-", "--scheduler", client.scheduler.address, stdin=given).stdout
            == cli(spread, "suggest", "-", stdin=given).stdout
        )
        assert tasks_run() > before
        assert b"hunter2" not in pickle.dumps(spread.database) + (tmp_path / "dask.log").read_bytes()


def test_suggestions_and_searches_on_a_streaming_replica(full, cli, tmp_path, request):
    if request.config.getoption("--testcontainers"):
        pytest.skip("the replica is an embedded server")
    replica = embedded.EmbeddedServer(tmp_path)
    embedded._make_private_folder(replica.data)
    source = re.sub(r"dbname=\S+", "", full.database.url)
    embedded._run(
        replica.data,
        "pg_basebackup",
        "--pgdata=.",
        "--write-recovery-conf",
        "--checkpoint=fast",
        "--no-sync",
        f"--dbname={source}",
    )
    replica.start()
    url = replica.url(full.sql("SELECT current_database()")[0][0])
    try:
        with Index(url) as reader:
            full.load(corpus.write(tmp_path / "a.xml", [corpus.article(3000, "Zebrafish")]))
            assert any(
                time.sleep(0.1) or reader.sql("SELECT pmid FROM medline.search_documents('zebrafish')")
                for _ in range(100)
            )
            assert reader.sql("SELECT pg_is_in_recovery()") == [(True,)]
            assert reader.similar(5) == full.similar(5)
        assert list(full.suggest_many(TEXTS, replicas=[url, full.database.url])) == list(full.suggest_many(TEXTS))
        assert "Asthma" in cli(full, "suggest", "--text", "Wheeze in asthma", "--replica", url).stdout
        with serving(url) as service, httpx.Client(base_url=service, trust_env=False) as client:
            assert "Asthma" in client.post("/v1/projects/mesh/suggest", data={"text": "Wheeze in asthma"}).text
            assert "/citation/3000" in client.get("/search?q=zebrafish").text
    finally:
        replica.stop()
