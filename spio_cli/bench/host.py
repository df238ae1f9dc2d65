"""This machine's processor: its name, its cache, and the speed of its memory."""

import platform
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from spio_cli.bench.team import Team, bound
from spio_cli.core.budget import available_memory
from spio_cli.core.units import parse_size
from spio_cli.native import threads


def processor_name() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def cache_bytes() -> int | None:
    """The largest cache of one core, where the system tells."""
    sizes = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    with suppress(OSError):
        return max((parse_size(size.read_text()) for size in sizes), default=None)
    return None


def bandwidth() -> float:
    return _read_bandwidth(threads.count())


@cache
def _read_bandwidth(thread_count: int) -> float:
    """Reading, since that is nearly all that a sparse product does."""
    size = min(max(8 * (cache_bytes() or 0), 256 << 20), 1 << 30, available_memory() // 4)
    data, sums = np.ones(size // 8), np.empty(thread_count)
    spans = enumerate(threads.ranges(len(data), thread_count))
    calls = [bound("spio_cli.bench.backends.cpu.row_kernels", "read_all", data, *span, sums[k:]) for k, span in spans]
    team, times = Team(thread_count), []
    for _ in range(7):
        started = time.perf_counter()
        team.run(calls)
        times.append(time.perf_counter() - started)
    team.close()
    return data.nbytes / min(times)
