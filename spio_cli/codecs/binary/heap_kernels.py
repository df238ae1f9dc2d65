"""The objects of an HDF5 global heap. Each has an index of two bytes and, eight bytes on, a size."""

from numba import int64

from spio_cli.native.jit import Pointer, kernel, load_word

_HEADER_BYTES = 16  # of the heap, and of each object
_ALIGNMENT = 8


@kernel
def is_sound(heap: Pointer, size: int) -> int:
    """Whether every object leads on to the next. The size of the free space, whose index is 0, includes its header."""
    at = _HEADER_BYTES
    while at + _HEADER_BYTES <= size:
        length = int64(load_word(heap, at + _ALIGNMENT))
        is_free_space = heap[at] == 0 and heap[at + 1] == 0
        if length < 0 or length > size - at or (is_free_space and length == 0):
            return 0
        at += length if is_free_space else _HEADER_BYTES + (length + _ALIGNMENT - 1) // _ALIGNMENT * _ALIGNMENT
    return 1
