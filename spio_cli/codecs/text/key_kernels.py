"""A hash table that numbers integers in order of first appearance."""

from numba import int64, uint64

from spio_cli.native.jit import Pointer, kernel

_MULTIPLIER = 0x9E37_79B9_7F4A_7C15  # the upper bits of a product with it depend on all bits of the key


@kernel
def number_keys(keys: Pointer, count: int, slots: Pointer, slot_bits: int, distinct: Pointer, numbers: Pointer) -> int:
    """Returns how many are distinct. The slots start as -1, and are more than the keys."""
    known = 0
    for position in range(count):
        key = keys[position]
        slot = int64(uint64(key) * uint64(_MULTIPLIER) >> uint64(64 - slot_bits))
        while slots[slot] >= 0 and distinct[slots[slot]] != key:
            slot = (slot + 1) & ((1 << slot_bits) - 1)
        if slots[slot] < 0:
            slots[slot] = known
            distinct[known] = key
            known += 1
        numbers[position] = slots[slot]
    return known
