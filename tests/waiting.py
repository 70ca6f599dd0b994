"""Running commands beside a test, and waiting for what they are seen to do."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from indexer.db.connection import connect

GIVE_UP_SECONDS = 60  # only so that a failure ends
WAITERS = "SELECT FROM pg_stat_activity WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))"


def until(condition):
    deadline = time.monotonic() + GIVE_UP_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def sessions(url, condition):
    with connect(url) as connection:
        query = f"SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND {condition}"
        return connection.execute(query).fetchall()


def blocked(url):
    return sessions(url, "wait_event_type = 'Lock'")


@contextmanager
def holding(url, statement):
    """A user's transaction that has run this statement, and stays open."""
    with closing(connect(url)) as connection:
        connection.execute("BEGIN; SET LOCAL application_name = 'notebook'")
        connection.execute(statement)
        yield connection


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Command(subprocess.Popen):
    def __init__(self, arguments, folder):
        self.folder = folder
        with (folder / "output").open("w") as output, (folder / "errors").open("w") as errors:
            super().__init__(
                [sys.executable, *map(str, arguments)],
                stdout=output,
                stderr=errors,
                start_new_session=True,
                preexec_fn=self.heed_signals,
            )

    @staticmethod
    def heed_signals():
        """A test run in the background or under nohup ignores these, and its children would too."""
        for number in signal.SIGINT, signal.SIGHUP:
            signal.signal(number, signal.SIG_DFL)

    def wait(self, timeout=GIVE_UP_SECONDS):
        return super().wait(timeout)

    def output(self):
        return (self.folder / "output").read_text()

    def messages(self):
        return (self.folder / "errors").read_text()


@contextmanager
def running(*arguments, program=("-m", "indexer")):
    with tempfile.TemporaryDirectory() as folder, Command([*program, *arguments], Path(folder)) as command:
        try:
            yield command
        finally:
            with suppress(ProcessLookupError):
                os.killpg(command.pid, signal.SIGKILL)
