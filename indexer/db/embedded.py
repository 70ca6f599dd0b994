"""The embedded PostgreSQL server: one for each home, reached through a private Unix socket."""

import hashlib
import os
import pwd
import shlex
import shutil
import signal
import stat
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import platformdirs
from psycopg import pq

from indexer import progress
from indexer.db.file_locks import file_lock
from indexer.db.programs import program
from indexer.errors import DatabaseError

SERVICE_ACCOUNT = "medline-indexer"
START_SECONDS = 600  # recovery after a crash replays up to max_wal_size of log
_MOST_LAUNCHES = 5
_PID_LINE, _STATUS_LINE = 0, 7  # of postmaster.pid
# Each suggestion takes and frees a megabyte or two. Giving that back to the kernel each time costs a tenth of its time.
_KEEP_FREED_MEMORY = f"glibc.malloc.trim_threshold={16 << 20}:glibc.malloc.mmap_threshold={4 << 20}"


def home_folder() -> Path:
    return Path(os.environ.get("INDEXER_HOME") or platformdirs.user_data_path("medline-indexer")).expanduser()


class EmbeddedServer:
    def __init__(self, home: Path | None = None) -> None:
        self.home = (home or home_folder()).resolve()
        self.data = self.home / "postgresql"
        self.log = self.data / "server.log"
        # A socket's path holds about 100 bytes, which a home may exceed.
        digest = hashlib.sha256(bytes(self.home)).hexdigest()[:16]
        self.sockets = Path(f"/tmp/medline-indexer-{os.geteuid()}-{digest}")

    def url(self, database: str = "medline") -> str:
        return f"postgresql://indexer@/{database}?host={quote(str(self.sockets))}&port=5432"

    def is_running(self) -> bool:
        if not os.path.lexists(self.sockets):
            return False
        self._check_sockets()
        return self.data.exists() and pq.PGconn.ping(self.url().encode()) == pq.Ping.OK

    def start(self) -> None:
        if self.is_running():
            return
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with file_lock(self.home / "server.lock", "starting the embedded server"):
            if not self.data.exists():
                self._create()
            with progress.if_slow(lambda: f"Waiting for the embedded server to start (see {self.log})"):
                self._bring_up()

    def stop(self) -> None:
        if self._has_postmaster():
            with progress.if_slow(lambda: f"Waiting for the embedded server to stop (see {self.log})"):
                _run(self.data, "pg_ctl", "stop", "--mode=fast", f"--timeout={START_SECONDS}")
        shutil.rmtree(self.sockets, ignore_errors=True)

    def _bring_up(self) -> None:
        deadline, failures = time.monotonic() + START_SECONDS, 0
        while not self.is_running():
            if failures == _MOST_LAUNCHES or time.monotonic() > deadline:
                cause = " ".join(self.log.read_text(errors="replace").splitlines()[-2:])
                raise DatabaseError(f"the embedded server did not start: {cause} (see {self.log})")
            if not self._has_postmaster():
                self._clear_crash()
                if not self._launch():
                    failures += 1
            elif self._has_lost_socket():  # PostgreSQL makes it only when it starts
                progress.log.warning(
                    f"The embedded server's socket has gone from {self.sockets}; "
                    "restarting the server, which ends any session that is still open"
                )
                self.stop()
            else:
                time.sleep(0.1)

    def _has_lost_socket(self) -> bool:
        return not (self.sockets / ".s.PGSQL.5432").is_socket() and self._pid_file_line(_STATUS_LINE) == "ready"

    def _check_sockets(self) -> None:
        found = self.sockets.lstat()
        owners = {os.geteuid(), _account().pw_uid}
        if not stat.S_ISDIR(found.st_mode) or found.st_uid not in owners or found.st_mode & 0o077:
            raise DatabaseError(f"{self.sockets} is not a private folder of yours; have it removed, then try again")

    def _create(self) -> None:
        draft = self.home / "postgresql.new"  # renamed once whole
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(self.sockets, ignore_errors=True)  # a server may outlive its deleted home
        _make_private_folder(draft)
        locale = "--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"
        _run(draft, "initdb", "--username=indexer", "--auth-local=trust", "--auth-host=reject", *locale)
        setup = "CREATE EXTENSION vector\nCREATE DATABASE medline\n"
        _run(draft, "postgres", "--single", "-c", "exit_on_error=on", "template1", stdin=setup)
        # In the main file, so that ALTER SYSTEM overrides them.
        with (draft / "postgresql.conf").open("a") as configuration:
            configuration.writelines(f"{name} = '{value}'\n" for name, value in _settings_for_machine().items())
        draft.rename(self.data)

    def _launch(self) -> bool:
        if not os.path.lexists(self.sockets):
            _make_private_folder(self.sockets)
        self._check_sockets()
        private = ["-h", "", "-p", "5432", "-k", str(self.sockets), "-c", "unix_socket_permissions=0700"]
        try:
            _run(self.data, "pg_ctl", "start", "-l", self.log.name, f"-t{START_SECONDS}", "-o", shlex.join(private))
        except DatabaseError:
            if not self.log.exists():
                raise
            time.sleep(0.5)  # a crashed server's processes may still hold its shared memory
            return False
        return True

    def _processes(self) -> list[Any]:
        import psutil

        servers = (p for p in psutil.process_iter(["name", "cwd"]) if p.info["name"] == "postgres")
        return [process for process in servers if process.info["cwd"] == str(self.data)]

    def _pid_file_line(self, number: int) -> str | None:
        try:
            return (self.data / "postmaster.pid").read_text().splitlines()[number].strip()
        except FileNotFoundError, IndexError:
            return None

    def _has_postmaster(self) -> bool:
        if not (pid := self._pid_file_line(_PID_LINE)):
            return False
        return any(str(process.pid) == pid for process in self._processes())

    def _clear_crash(self) -> None:
        """Remove what a killed server leaves. PostgreSQL would take a zombie or a reused pid for a live server."""
        for orphan in self._processes():
            with suppress(ProcessLookupError):
                os.kill(orphan.pid, signal.SIGQUIT)
        for lock in self.data / "postmaster.pid", *self.sockets.glob("*.lock"):
            lock.unlink(missing_ok=True)


def _settings_for_machine() -> dict[str, str]:
    import psutil

    megabytes = psutil.virtual_memory().total >> 20
    return {
        "shared_buffers": f"{min(megabytes // 8, 16384)}MB",
        "effective_cache_size": f"{megabytes // 2}MB",
        "maintenance_work_mem": f"{min(megabytes // 12, 4096)}MB",
        "work_mem": f"{min(max(megabytes // 512, 4), 128)}MB",
        "max_wal_size": "4GB",
        "random_page_cost": "1.1",
        "jit": "off",
        # Containers have a 64 MB /dev/shm, too small for a parallel index build.
        "dynamic_shared_memory_type": "sysv" if sys.platform == "linux" else "posix",
    }


def _account() -> pwd.struct_passwd:
    """Who runs the server. PostgreSQL refuses root, and other programs share `nobody`."""
    if os.geteuid() != 0:
        return pwd.getpwuid(os.geteuid())
    with suppress(KeyError):
        return pwd.getpwnam(SERVICE_ACCOUNT)
    command = ["/usr/sbin/useradd", "--system", "--home-dir=/nonexistent", "--shell=/bin/false", SERVICE_ACCOUNT]
    refusal = subprocess.run(command, capture_output=True, text=True).stderr
    try:
        return pwd.getpwnam(SERVICE_ACCOUNT)
    except KeyError:
        raise DatabaseError(f"could not add the account {SERVICE_ACCOUNT}: {refusal}") from None


def _make_private_folder(path: Path) -> None:
    account = _account()
    path.mkdir(mode=0o700)
    os.chown(path, account.pw_uid, -1)


def _run(data: Path, name: str, *arguments: str, stdin: str = "") -> None:
    environment = {"PATH": os.defpath, "PGDATA": str(data), "GLIBC_TUNABLES": _KEEP_FREED_MEMORY}
    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        account = _account()
        identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        # The account is put into its data folder, and needs no right to the folders above it.
        environment["PGDATA"] = "/proc/self/cwd"
    command = [str(program(name)), *arguments]
    done = subprocess.run(command, cwd=data, env=environment, input=stdin, capture_output=True, text=True, **identity)
    if done.returncode:
        raise DatabaseError(f"{name} failed: {done.stderr}")
