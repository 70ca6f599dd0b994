"""Ordered maps that hold only a few items at a time: over this machine's cores, or over a Dask cluster."""

import itertools
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from indexer.errors import IndexerError

_FEWEST_FOR_THREADS = 2
_FEWEST_FOR_PROCESSES = 3  # fewer items are done before workers would have started
_ITEMS_PER_WORKER = 2  # one at work, and one waiting
_cluster: Any = None


@cache
def cores() -> int:
    import loky  # here, as the executors are, since every command imports this package

    return int(loky.cpu_count())


def batched[Item](items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """In lists, which psycopg sends as arrays."""
    return map(list, itertools.batched(items, size, strict=False))


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Within this block, the heavy work of this process runs on the workers of a Dask scheduler."""
    global _cluster
    try:
        from distributed import Client
    except ImportError:
        raise IndexerError("a cluster needs the extra `cluster`: pip install distributed") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise IndexerError(f"cannot reach the Dask scheduler ({error})") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise IndexerError(f"the Dask scheduler at {scheduler} has no workers") from None
        _cluster = client
        try:
            yield
        finally:
            _cluster = None


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """For work that waits on the database or releases the interpreter lock."""
    are_few, items = _fewer_than(_FEWEST_FOR_THREADS, items)
    if are_few:
        yield from map(work, items)
        return
    from indexer.parallel.executors import Threads

    with Threads(threads or cores()) as executor:
        yield from _in_order(lambda item: executor.submit(work, item), threads or cores(), items)


def on_cluster_or_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """The work must be picklable and free of side effects, since a task whose worker dies is run again."""
    return _on_cluster(work, items) if _cluster else in_threads(work, items, threads)


def on_cluster_or_processes[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The same, for work that holds the interpreter lock."""
    are_few, items = _fewer_than(_FEWEST_FOR_PROCESSES, items)
    if are_few:
        return map(work, items)
    if _cluster:
        return _on_cluster(work, items)
    from indexer.parallel.executors import Processes

    return _in_order(partial(Processes(cores()).submit, work), cores(), items)


def _on_cluster[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    # Sent once. As a task, and not scattered, the scheduler can give it to another worker if its holder dies.
    warnings.filterwarnings("ignore", "Sending large graph")
    shared = _cluster.submit(pickle.loads, pickle.dumps(work), pure=False)

    def submit(item: Item) -> Any:
        # Pickled, or Dask would search it for tasks.
        return _cluster.submit(_run, shared, pickle.dumps(item), pure=False)

    return _in_order(submit, sum(_cluster.nthreads().values()), items)


def _run[Result](work: Callable[[Any], Result], item: bytes) -> Result:
    return work(pickle.loads(item))


def _fewer_than[Item](count: int, items: Iterable[Item]) -> tuple[bool, Iterator[Item]]:
    """Whether there are fewer, and all the items again."""
    remaining = iter(items)
    first = list(itertools.islice(remaining, count))
    return len(first) < count, itertools.chain(first, remaining)


def _in_order[Item](submit: Callable[[Item], Any], workers: int, items: Iterable[Item]) -> Iterator[Any]:
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) > _ITEMS_PER_WORKER * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
