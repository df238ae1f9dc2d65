"""The operations on vectors of which Krylov loops and smoothers are made. Each is one pass over memory, in place."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

from spio_cli.core.arrays import DType

Total: TypeAlias = Callable[[], Any]
"""Gives the sum that an operation took on its way, until the next one starts. Only asking for it waits for a GPU."""

_SAFE_NORMS = (1e-140, 1e140)  # whose squares neither underflow nor overflow


class Space(ABC):
    """The contiguous vectors of one length on one device, in float64 or complex128. With b = 0, y may hold anything."""

    def __init__(self, xp: Any, size: int, dtype: DType) -> None:
        self.xp = xp
        self.size = size
        self.dtype = dtype

    def zeros(self) -> Any:
        return self.xp.zeros(self.size, self.dtype)

    def vector(self, values: Any) -> Any:
        """A copy on this device."""
        return self.xp.array(values, self.dtype, order="C")

    def dot(self, x: Any, y: Any) -> Any:
        """xᴴy"""
        return self._checked("dot", 0, 0, x, y)()

    def norm(self, x: Any) -> float:
        norm = math.sqrt(self.dot(x, x).real)
        if _SAFE_NORMS[0] < norm < _SAFE_NORMS[1]:
            return norm
        largest = float(abs(x).max())
        return largest * float(self.xp.linalg.norm(x / largest)) if 0 < largest < math.inf else largest

    def combine(self, y: Any, a: complex, x: Any, b: complex = 0) -> Total:
        """y ← a x + b y, and the total is yᴴy."""
        return self._checked("combine", a, b, x, y)

    def scale(self, y: Any, a: complex, factors: Any, x: Any, b: complex = 0) -> Total:
        """y ← a diag(factors) x + b y, and the total is xᴴy."""
        return self._checked("rescale", a, b, x, y, factors)

    def advance(self, x: Any, r: Any, a: complex, p: Any, q: Any) -> Total:
        """x ← x + a p and r ← r − a q, and the total is rᴴr."""
        return self._checked("advance", a, 0, x, r, p, q)

    def _checked(self, name: str, a: complex, b: complex, *vectors: Any) -> Total:
        """Kernels check no bounds, so this does."""
        for vector in vectors:
            if not (vector.shape == (self.size,) and vector.dtype == self.dtype and vector.flags.c_contiguous):
                raise ValueError(f"{name} needs contiguous vectors of {self.size} {self.dtype}")
        return self._run(name, a, b, vectors)

    @abstractmethod
    def _run(self, name: str, a: complex, b: complex, vectors: tuple[Any, ...]) -> Total: ...
