"""What the two GPU backends share: finding the device, moving operands, and timing with device events."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from spio_cli.bench.protocol import Backend, Device, Problem, Unavailable
from spio_cli.compute.cuda.device import cupy, device_properties, on_device, require_gpu, uploaded
from spio_cli.core.errors import RequestError
from spio_cli.layouts.shared.base import Layout

_HOLD = """extern "C" __global__ void hold(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}"""
_CYCLES_A_LAUNCH = 60_000


class GpuBackend(Backend):
    def device(self) -> Device:
        try:
            require_gpu()
        except RequestError as error:
            raise Unavailable(error.message, error.hint) from error
        runtime = cupy().cuda.runtime
        properties = device_properties()
        free = runtime.memGetInfo()[0]
        numbers = {"cuda": runtime.runtimeGetVersion(), "cuda_driver": runtime.driverGetVersion()}
        versions = {name: f"{number // 1000}.{number % 1000 // 10}" for name, number in numbers.items()}
        free += cupy().get_default_memory_pool().free_bytes()
        return Device(
            properties["name"].decode(), free, properties["l2CacheSize"], versions | {"cupy": cupy().__version__}
        )

    def upload(self, problem: Problem) -> Problem:
        return replace(problem, **{name: _uploaded(getattr(problem, name)) for name in ("matrix", "x", "y", "second")})

    def clock(self, run: Callable[[], object], count: int) -> float:
        """The device is held while the launches queue up, or a short kernel would be timed at Python's pace."""
        start = cupy().cuda.Event()
        stop = cupy().cuda.Event()
        _hold()((1,), (1,), (np.int64(count * _CYCLES_A_LAUNCH),))
        start.record()
        for _ in range(count):
            run()
        stop.record()
        stop.synchronize()
        return cupy().cuda.get_elapsed_time(start, stop) / 1e3

    def bandwidth(self) -> float:
        """A copy, counting the bytes read and the bytes written."""
        cupy().get_default_memory_pool().free_all_blocks()
        source = cupy().arange(min(1 << 27, cupy().cuda.runtime.memGetInfo()[0] // 32))
        target = cupy().empty_like(source)
        # Enough copies for an idle device to raise its clocks.
        return 2 * source.nbytes / min(self.clock(lambda: cupy().copyto(target, source), 4) / 4 for _ in range(25))


@cache
def _hold() -> Any:
    return cupy().RawKernel(_HOLD, "hold")


def _uploaded(operand: Any) -> Any:
    if isinstance(operand, Layout):
        return uploaded(operand)
    return None if operand is None else on_device(operand)
