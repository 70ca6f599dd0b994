"""Against a real PgBouncer on loopback."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import corpus
import psycopg
import pytest
from psycopg import conninfo, pq
from waiting import free_port, holding, until

from indexer import Index, IndexerError
from indexer.db.connection import Lock
from indexer.db.embedded import SERVICE_ACCOUNT

PGBOUNCER = shutil.which("pgbouncer", path=os.environ["PATH"] + ":/usr/sbin")
pytestmark = pytest.mark.skipif(not PGBOUNCER, reason="needs PgBouncer")


@contextmanager
def pooler(url, mode, round_robin=False):
    target, port = " ".join(f"{key}={value}" for key, value in conninfo.conninfo_to_dict(url).items()), free_port()
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as settings:
        settings.write(
            f"[databases]\npooled = {target}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = {mode}\nserver_round_robin = {int(round_robin)}\n"
        )
        settings.flush()
        Path(settings.name).chmod(0o644)
        account = SERVICE_ACCOUNT if os.geteuid() == 0 else None  # it refuses root, and must reach the server's socket
        with subprocess.Popen([PGBOUNCER, "--quiet", settings.name], user=account) as process:
            try:
                pooled = f"postgresql://indexer@127.0.0.1:{port}/pooled"
                until(lambda: pq.PGconn.ping(pooled.encode()) == pq.Ping.OK)
                yield pooled
            finally:
                process.kill()


@pytest.mark.parametrize(
    ("mode", "round_robin", "backends"),
    [("transaction", False, 1), ("transaction", False, 3), ("transaction", True, 2), ("statement", False, 0)],
)
def test_shared_sessions_are_refused_with_nothing_set_or_made(server, mode, round_robin, backends):
    with pooler(server.url_of(server.clone()), mode, round_robin) as url:
        with ExitStack() as stack:
            for _ in range(backends):
                stack.enter_context(psycopg.connect(url)).execute("SELECT")
        with pytest.raises(IndexerError, match="pool_mode = session"):
            Index(url, reading_seconds=5)
        with psycopg.connect(url, autocommit=True) as other:
            traces = """SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'application_name'
                        UNION ALL SELECT nspname FROM pg_namespace WHERE nspname = 'medline'"""
            assert not any(other.execute(traces, prepare=False).fetchall() for _ in range(4))


def test_session_pooling_works_and_waits_are_explained(server, tmp_path, caplog):
    with pooler(server.url_of(server.clone()), "session") as url, Index(url) as index, ThreadPoolExecutor() as beside:
        with index.database.locked(Lock.LOAD):
            load = beside.submit(index.load, corpus.write(tmp_path / "a.xml", corpus.articles(5)))
            until(lambda: "Waiting for the load lock" in caplog.text)
        assert load.result()[0].records == 5
        with Index(url, reading_seconds=5) as reader:
            assert reader.sql("SELECT count(*) FROM medline.document") == [(5,)]
        with holding(url, "SELECT") as other:
            assert other.execute("SHOW default_transaction_read_only").fetchone() == ("off",)
