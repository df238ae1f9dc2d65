"""Running work on several threads. Kernels release the GIL, so these threads run side by side."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import cache, partial
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from spio_cli.native.control_groups import core_quotas

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Task = TypeVar("Task")
Result = TypeVar("Result")
Span: TypeAlias = tuple[int, int]

GRAIN = 1 << 17
"""The least number of entries that is worth a thread."""

_GRAINS_ON_CALLER = 8
_LEAST_WORK_TO_START = 1 << 14
_MOST_IN_FLIGHT = 1024
_ITEMS_AHEAD = 3
_ITEMS_BEHIND = 4


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return min([len(os.sched_getaffinity(0)), *core_quotas()])
    return os.cpu_count() or 1


def ranges(size: int, parts: int) -> list[Span]:
    """range(size) in even parts."""
    return list(pairwise(size * part // parts for part in range(parts + 1)))


class Threads:
    """The threads of one run. A function that runs on them must not hand them more work and wait for it."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or usable_cores()

    @property
    def most_in_flight(self) -> int:
        """Enough tasks that no thread is idle while the caller takes a result."""
        return 2 * self.count + 2

    def shares(self, work: int) -> int:
        """How many threads this many entries are worth."""
        return max(1, min(self.count, work // GRAIN))

    def run(self, function: Callable[[int, int], Result], spans: list[Span]) -> list[Result]:
        """`function(start, stop)` for every span, side by side."""
        if len(spans) == 1:
            start, stop = spans[0]
            # Long work leaves this thread even when it is one span, so that Ctrl-C is heard.
            if stop - start < _GRAINS_ON_CALLER * GRAIN or threading.current_thread() is not threading.main_thread():
                return [function(start, stop)]
        pool = _pool(self.count, os.getpid())
        jobs = [pool.submit(function, start, stop) for start, stop in spans]
        return [job.result() for job in jobs]

    def split(self, function: Callable[[int, int], Result], size: int, work: int | None = None) -> list[Result]:
        """`run` over even parts of range(size). `work` counts the entries touched, if that is not `size`."""
        shares = self.shares(size if work is None else work)
        return self.run(function, ranges(size, shares))

    def in_order(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], most: int = _MOST_IN_FLIGHT
    ) -> Iterator[Result]:
        """`map` on the threads, with a bounded number of tasks in flight: never more than `most`.

        A failure to make a task waits for the results before it, so which error comes first does not go by the count.
        """
        if self.count == 1:
            yield from map(function, tasks)
            return
        failures: list[Exception] = []

        def until_failure() -> Iterator[Task]:
            try:
                for task in tasks:  # noqa: UP028  (`yield from` would close the caller's generator)
                    yield task
            except Exception as failure:
                failures.append(failure)

        yield from self._side_by_side(function, until_failure(), most)
        if failures:
            raise failures.pop()

    def _side_by_side(self, function: Callable[[Task], Result], tasks: Iterator[Task], most: int) -> Iterator[Result]:
        first = list(islice(tasks, 2))
        if len(first) < 2:
            yield from map(function, first)
            return
        pool = _pool(self.count, os.getpid())
        most = max(2, min(self.most_in_flight, most))
        in_flight = min(self.count, most)  # it grows, so that a caller who stops at the first result has wasted little
        pending: deque[Future[Result]] = deque()
        try:
            for task in chain(first, tasks):
                pending.append(pool.submit(function, task))
                if len(pending) >= in_flight:
                    yield pending.popleft().result()
                    in_flight = min(in_flight + 1, most)
            while pending:
                yield pending.popleft().result()
        finally:
            for job in pending:
                job.cancel()

    def ahead(self, items: Iterator[Result]) -> Iterator[Result]:
        """The items, each made on another thread while the caller works on the one before. None ends them."""
        if self.count == 1:
            yield from items
            return
        own = _new_pool(1)
        make = partial(next, items, None)
        coming = deque(own.submit(make) for _ in range(_ITEMS_AHEAD))
        try:
            while (item := coming.popleft().result()) is not None:
                coming.append(own.submit(make))
                yield item
        finally:
            own.shutdown(cancel_futures=True)

    def behind(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Generator[Result]:
        """`map` on one other thread, while the caller makes the next tasks. None is under way once this has ended."""
        own = _new_pool(1)
        pending: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                pending.append(own.submit(function, task))
                if len(pending) > _ITEMS_BEHIND:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            own.shutdown(cancel_futures=True)

    def start(self, function: Callable[[], Result], work: int) -> Callable[[], Result]:
        """Start a short task on this many entries. The function returned waits for its result."""
        if self.count == 1 or work < _LEAST_WORK_TO_START:
            result = function()
            return lambda: result
        return _pool(self.count, os.getpid()).submit(function).result

    def meanwhile(self, function: Callable[[], Result], work: int) -> Callable[[], Result]:
        """Start work that keeps one core busy and may use the threads. The function returned waits for its result."""
        if self.count == 1 or work < GRAIN:
            return function
        return on_own_thread(function).result


ALONE = Threads(1)
"""For work that already runs on one of the threads."""


def on_own_thread(function: Callable[[], Result]) -> Future[Result]:
    own = _new_pool(1)
    future = own.submit(function)
    own.shutdown(wait=False)
    return future


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    """Idle threads are kept for the next run. A forked child has none of its parent's, hence the second key."""
    return _new_pool(threads)


def _new_pool(threads: int) -> ThreadPoolExecutor:
    from concurrent.futures import ThreadPoolExecutor  # it loads logging, and a small file needs no thread

    return ThreadPoolExecutor(threads, thread_name_prefix="spio")
