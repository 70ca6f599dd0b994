import os
import shutil
import signal
import subprocess
import sys

import pytest
from waiting import running, until

from indexer import IndexerError
from indexer.db.connection import connect
from indexer.db.embedded import EmbeddedServer


@pytest.fixture
def embedded(tmp_path):
    server = EmbeddedServer(tmp_path / ("a long home " * 12).strip())
    yield server
    server.stop()


def test_commands_share_a_private_server_that_recovers_from_a_kill(embedded):
    def command(query):
        arguments = [sys.executable, "-m", "indexer", "sql", "--format", "csv", query]
        return subprocess.Popen(
            arguments, env=os.environ | {"INDEXER_HOME": str(embedded.home)}, stdout=subprocess.PIPE
        )

    together = [command("SELECT pg_postmaster_start_time(), count(*) FROM document") for _ in range(3)]
    assert len({process.communicate()[0] for process in together}) == 1
    assert [process.returncode for process in together] == [0, 0, 0]
    with connect(embedded.url()) as connection:
        assert connection.execute("SHOW listen_addresses").fetchone() == ("",)
        connection.execute("CREATE TABLE kept AS SELECT 7 AS n")
    assert embedded.sockets.stat().st_mode & 0o077 == embedded.data.stat().st_mode & 0o077 == 0

    os.kill(int((embedded.data / "postmaster.pid").read_text().split()[0]), signal.SIGKILL)
    assert command("TABLE kept").communicate()[0].split() == [b"n", b"7"]


def test_a_socket_folder_that_others_can_enter_is_refused(embedded):
    embedded.sockets.mkdir()
    embedded.sockets.chmod(0o777)
    with pytest.raises(IndexerError, match="not a private folder"):
        embedded.start()


@pytest.mark.parametrize("clean", [shutil.rmtree, lambda folder: (folder / ".s.PGSQL.5432").unlink()])
def test_a_socket_that_was_cleaned_away_is_made_again(embedded, monkeypatch, clean):
    monkeypatch.setenv("INDEXER_HOME", str(embedded.home))
    embedded.start()
    with connect(embedded.url()) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 7 AS n")
    clean(embedded.sockets)
    with running("sql", "--format=csv", "TABLE kept") as command:
        assert (command.wait(), command.output().split()) == (0, ["n", "7"])
        assert "socket has gone" in command.messages()


def test_a_wait_for_the_servers_file_lock_names_its_holder(embedded, monkeypatch):
    monkeypatch.setenv("INDEXER_HOME", str(embedded.home))

    def meet_another_command():
        with running("db", "start") as command:
            until(lambda: f"server.lock), held by pid {os.getpid()} (application indexer" in command.messages())
        raise KeyboardInterrupt

    monkeypatch.setattr(embedded, "_create", meet_another_command)
    with pytest.raises(KeyboardInterrupt):
        embedded.start()
    assert not embedded.data.exists()
