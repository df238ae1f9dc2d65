"""This machine's processor: its name, and the speed of its memory."""

import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import numpy as np

from spio_cli.compute.cpu import caches
from spio_cli.compute.cpu.team import Team
from spio_cli.core.machine import available_memory
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.compute.cpu.row_kernels")

_LEAST_BYTES_READ = 256 << 20
_MOST_BYTES_READ = 1 << 30
_READINGS = 7


_thread_count: ContextVar[int | None] = ContextVar("thread_count", default=None)
_most_bytes: ContextVar[int | None] = ContextVar("most_bytes", default=None)


def processor_name() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


@contextmanager
def measured_on(thread_count: int, most_bytes: int | None = None) -> Iterator[None]:
    """`Backend.bandwidth` is public and takes no arguments, so the run's threads and memory reach it this way."""
    threads_token = _thread_count.set(thread_count)
    bytes_token = _most_bytes.set(most_bytes)
    try:
        yield
    finally:
        _thread_count.reset(threads_token)
        _most_bytes.reset(bytes_token)


def bytes_to_read() -> int:
    """Enough that the cache holds little of them."""
    return min(max(8 * (caches.largest() or 0), _LEAST_BYTES_READ), _MOST_BYTES_READ)


def bandwidth() -> float:
    size = min(bytes_to_read(), _most_bytes.get() or _MOST_BYTES_READ)
    return _read_bandwidth(_thread_count.get() or threads.usable_cores(), size)


@cache
def _read_bandwidth(thread_count: int, most_bytes: int) -> float:
    """Reading, since that is nearly all that a sparse product does."""
    size = min(most_bytes, available_memory() // 4)
    data = np.ones(size // np.dtype(np.float64).itemsize)
    sums = np.empty(thread_count)
    calls = [
        kernels.read_all.bound(data=data, start=start, stop=stop, result=sums[share:])
        for share, (start, stop) in enumerate(threads.ranges(len(data), thread_count))
    ]
    team = Team(thread_count)
    times = []
    for _ in range(_READINGS):
        started = time.perf_counter()
        team.run(calls)
        times.append(time.perf_counter() - started)
    team.close()
    return data.nbytes / min(times)
