"""Progress bars, which show only on a terminal and only for the command line, and messages about long waits."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PATIENCE_SECONDS = 1  # a longer wait is explained
log = logging.getLogger("indexer")
visible = False
command = "indexer"  # our name to those who wait for us


@contextmanager
def step(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a piece of work, and yield a function that takes how much of `total` is done."""
    start = time.perf_counter()
    if visible and sys.stderr.isatty():
        from rich import console, markup, progress

        columns = (*progress.Progress.get_default_columns(), progress.TimeElapsedColumn())
        stderr = console.Console(stderr=True)
        with progress.Progress(*columns, console=stderr, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(markup.escape(description), total=total)
            yield lambda done: bar.update(task, completed=done)
    else:
        yield lambda done: None
    log.debug("%s: %.1f s", description, time.perf_counter() - start)


def restore_terminal() -> None:
    """For a process that ends in the middle of a step, whose bar has hidden the cursor."""
    if visible and sys.stderr.isatty():
        print("\x1b[?25h", file=sys.stderr, flush=True)


@contextmanager
def if_slow(message: Callable[[], str]) -> Iterator[None]:
    """Say this once, unless the block ends soon."""
    timer = threading.Timer(PATIENCE_SECONDS, lambda: log.warning(message()))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
