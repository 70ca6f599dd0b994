"""Ordered maps over all cores that hold only a few items at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import TypeVar

import loky

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def cores() -> int:
    return int(loky.cpu_count())


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def in_processes(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    remaining = iter(items)
    first = list(islice(remaining, 3))
    if len(first) < 3:  # done before workers would have started
        return map(work, first)
    return _in_order(loky.get_reusable_executor(cores()), cores(), work, chain(first, remaining))


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None) -> Iterator[Result]:
    """For work that waits on the database or releases the interpreter lock."""
    threads, remaining = threads or cores(), iter(items)
    first = list(islice(remaining, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    with ThreadPoolExecutor(threads) as executor:
        yield from _in_order(executor, threads, work, chain(first, remaining))


def _in_order(
    executor: Executor, workers: int, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(work, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
