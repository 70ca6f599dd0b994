"""Progress bars. They show only on a terminal, and only once the command line has asked for them."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("indexer")
visible = False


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
