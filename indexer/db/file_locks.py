"""A lock on a file, whose waiters are told who holds it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from indexer import progress
from indexer.db.sessions import local_time


@contextmanager
def file_lock(path: Path, purpose: str) -> Iterator[None]:
    import filelock
    import psutil

    note = path.with_suffix(".holder")  # not in the lock's own file, which a waiter may empty

    def waiting() -> str:
        holder = ""
        with suppress(OSError):
            holder = note.read_text()
        return f"Waiting for the lock on {purpose} ({path}), held by {holder or 'another process'}"

    with progress.if_slow(waiting):
        held = filelock.FileLock(path, mode=0o600).acquire()
    with held:
        user, now = psutil.Process().username(), local_time(datetime.now())
        note.write_text(f"pid {os.getpid()} (application {progress.command}, user {user}, since {now})")
        try:
            yield
        finally:
            note.unlink(missing_ok=True)
