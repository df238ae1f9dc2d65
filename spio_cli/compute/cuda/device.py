"""Finding the GPU, and moving arrays to it."""

import warnings
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from spio_cli.core.errors import RequestError
from spio_cli.layouts.shared.base import Layout, arrays_of

AnyLayout = TypeVar("AnyLayout", bound=Layout)

_INSTALL = "pip install 'spio-cli[cuda13]' (or cuda12, as the driver has it); in a clone: pip install '.[cuda13]'"


@cache
def cupy() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import cupy

    return cupy


@cache
def require_gpu() -> None:
    try:
        xp = cupy()
    except ImportError as error:
        reason = "CuPy is not installed" if error.name == "cupy" else "CuPy cannot be loaded"
        raise RequestError(reason, hint=_INSTALL) from error
    try:
        xp.arange(1).get()
    except Exception as error:  # CuPy has an exception for each of the driver, the runtime and the compiler
        hint = f"it needs an NVIDIA GPU, its driver and the CUDA toolkit's libraries, and: {_INSTALL}"
        raise RequestError(f"no GPU is usable ({error})", hint=hint) from error


@cache
def device_properties() -> dict[str, Any]:
    return cupy().cuda.runtime.getDeviceProperties(cupy().cuda.Device().id)


def on_device(array: Any) -> Any:
    """`cupy.asarray` would first copy it into newly pinned memory, which takes longer than the transfer."""
    order: Any = "F" if np.isfortran(array) else "C"
    copy = cupy().empty(array.shape, array.dtype, order)
    copy.set(np.asarray(array, order=order))
    return copy


def uploaded(layout: AnyLayout) -> AnyLayout:
    arrays: dict[str, Any] = arrays_of(layout)
    return replace(layout, **{name: on_device(array) for name, array in arrays.items()})


def downloaded(layout: AnyLayout) -> AnyLayout:
    arrays: dict[str, Any] = arrays_of(layout)
    return replace(layout, **{name: array.get() for name, array in arrays.items()})
