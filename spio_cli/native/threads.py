"""The thread pool. Kernels release the GIL, so these threads run side by side."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import chain, islice, pairwise
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

GRAIN = 1 << 17
"""The least number of entries that is worth a thread."""

_limit: ContextVar[int | None] = ContextVar("threads", default=None)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def count() -> int:
    return _limit.get() or usable_cores()


@contextmanager
def limited(threads: int | None) -> Iterator[None]:
    token = _limit.set(threads or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


def shares(work: int) -> int:
    return max(1, min(count(), work // GRAIN))


def ranges(size: int, parts: int) -> list[tuple[int, int]]:
    return list(pairwise(size * part // parts for part in range(parts + 1)))


def run(function: Callable[[int, int], Result], spans: list[tuple[int, int]]) -> list[Result]:
    """`function(start, stop)` for every span, side by side. It must not use the pool itself."""
    if len(spans) == 1 and spans[0][1] - spans[0][0] < 8 * GRAIN:
        return [function(*spans[0])]
    # Long work leaves this thread even when it is one span, so that Ctrl-C is heard.
    futures = [_pool(count(), os.getpid()).submit(function, *span) for span in spans]
    return [future.result() for future in futures]


def split(function: Callable[[int, int], Result], size: int, work: int | None = None) -> list[Result]:
    """`run` over even parts of range(size). `work` counts the entries touched, if that is not `size`."""
    return run(function, ranges(size, shares(size if work is None else work)))


def in_order(function: Callable[[Task], Result], tasks: Iterable[Task], most: int | None = None) -> Iterator[Result]:
    """`map` on the pool, with a bounded number of tasks in flight: never more than `most`."""
    tasks = iter(tasks)
    first = list(islice(tasks, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    pool, pending = _pool(count(), os.getpid()), deque[Any]()
    in_flight = max(2, min(2 * count() + 2, most or 1024))
    try:
        for task in chain(first, tasks):
            pending.append(pool.submit(function, task))
            if len(pending) >= in_flight:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def meanwhile(function: Callable[[], Result]) -> Callable[[], Result]:
    """Start work that keeps one core busy and may use the pool. The function returned waits for its result."""
    if count() == 1:
        return function
    from concurrent.futures import ThreadPoolExecutor

    own = ThreadPoolExecutor(1, thread_name_prefix="spio")
    future = own.submit(copy_context().run, function)
    own.shutdown(wait=False)
    return future.result


@cache
def _pool(threads: int, _process: int) -> Any:
    """Keyed by process as well, since a forked child has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads, thread_name_prefix="spio")
