"""Searching a sorted row, for other kernels to call."""

from spio_cli.native.jit import Pointer, inlined


@inlined
def first_at_least(indices: Pointer, start: int, stop: int, wanted: int) -> int:
    """The first of these ascending indices that is not below `wanted`."""
    while start < stop:
        middle = (start + stop) >> 1
        if indices[middle] < wanted:
            start = middle + 1
        else:
            stop = middle
    return start
