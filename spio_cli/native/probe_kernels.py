"""A kernel with a known answer, which shows that numba's calling convention is still the one that spio uses."""

import math

from spio_cli.native.jit import Pointer, kernel


@kernel
def probe(numbers: Pointer, first: int, factor: float, second: int, third: int, fourth: int, result: Pointer) -> int:
    """Pointers, a float, more integers than go in registers, a constant in memory, and a call of libm."""
    result[0] = math.pow(factor, numbers[first]) + 0.375
    return 100 * second + 10 * third + fourth
