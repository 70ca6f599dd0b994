"""Threads and processes that do not outlive the work that they were started for."""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

import loky

from indexer.parallel import cancellation

_UNWINDING_SECONDS = 0.5  # enough for a thread to cancel its query
_ORPHAN_SECONDS = 0.25  # between a worker's looks at its parent


class Threads(futures.ThreadPoolExecutor):
    """If an error or an interrupt ends its `with` block, its work is called off."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._scope = cancellation.Scope(cancellation.current())

    def submit[**Arguments, Result](
        self, work: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> futures.Future[Result]:
        def run() -> Result:
            with cancellation.within(self._scope):
                cancellation.check()
                return work(*args, **kwargs)

        return super().submit(run)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is None:
                self.shutdown()
        finally:
            self._scope.cancel()
        if isinstance(error, Exception):
            self.shutdown()
        elif error:
            # An interrupt does not wait for a long computation, which ends unheeded and can start no query.
            closing = threading.Thread(target=self.shutdown)
            closing.start()
            closing.join(_UNWINDING_SECONDS)


class Processes:
    """Workers that are kept for the next map. They leave signals to this process, and end when it does."""

    def __init__(self, count: int) -> None:
        with _signals_blocked():
            self._executor = loky.get_reusable_executor(count, initializer=_prepare_worker, initargs=(os.getpid(),))
            resource_tracker.ensure_running()  # its first start unblocks signals, so it must not be left to `submit`

    def submit[Result](self, work: Callable[[Any], Result], item: Any) -> futures.Future[Result]:
        with _signals_blocked():
            return self._executor.submit(work, item)


@contextmanager
def _signals_blocked() -> Iterator[None]:
    """A process that is started meanwhile inherits the block, so Ctrl-C cannot catch it even in its imports."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, cancellation.SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare_worker(parent: int) -> None:
    os.nice(10)  # all results pass through one writer, which should never wait for a core
    gc.set_threshold(100_000)  # records hold no cycles
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_ORPHAN_SECONDS)
    os._exit(1)
