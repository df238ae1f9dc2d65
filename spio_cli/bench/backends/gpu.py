"""What the two GPU backends share: finding the device, moving operands, and timing with device events."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from spio_cli.bench.protocol import Backend, Device, Problem, Unavailable
from spio_cli.layouts.shared.base import Layout, arrays_of

_INSTALL = "pip install 'spio-cli[cuda13]' (or cuda12, as the driver has it); in a clone: pip install '.[cuda13]'"

_HOLD = """extern "C" __global__ void hold(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}"""
_CYCLES_A_LAUNCH = 60_000


@cache
def cupy() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import cupy

    return cupy


class GpuBackend(Backend):
    def device(self) -> Device:
        try:
            runtime = cupy().cuda.runtime
        except ImportError as error:
            reason = "CuPy is not installed" if error.name == "cupy" else "CuPy cannot be loaded"
            raise Unavailable(reason, _INSTALL) from error
        try:
            properties = device_properties()
            free = runtime.memGetInfo()[0]
            self.clock(lambda: None, 1)
        except Exception as error:  # CuPy has an exception for each of the driver, the runtime and the compiler
            hint = f"it needs an NVIDIA GPU, its driver and the CUDA toolkit's libraries, and: {_INSTALL}"
            raise Unavailable(f"no GPU is usable ({error})", hint) from error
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
def device_properties() -> dict[str, Any]:
    return cupy().cuda.runtime.getDeviceProperties(cupy().cuda.Device().id)


def downloaded(layout: Layout) -> Layout:
    arrays: dict[str, Any] = arrays_of(layout)
    return replace(layout, **{name: array.get() for name, array in arrays.items()})


@cache
def _hold() -> Any:
    return cupy().RawKernel(_HOLD, "hold")


def _uploaded(operand: Any) -> Any:
    if isinstance(operand, Layout):
        return replace(operand, **{name: _on_device(array) for name, array in arrays_of(operand).items()})
    return None if operand is None else _on_device(operand)


def _on_device(array: Any) -> Any:
    """`cupy.asarray` would first copy it into newly pinned memory, which takes longer than the transfer."""
    copy = cupy().empty(array.shape, array.dtype)
    copy.set(np.ascontiguousarray(array))
    return copy
