"""Random numbers as a pure function of a seed and of what they are for.

No state passes from one number to the next, so any thread can compute any row. NumPy does not promise its own streams
for later versions; users pin these matrices, so nothing here may change.
"""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.integers import ceil_div

# SplitMix64's constants.
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)
_FRACTION_BITS = 53
_FEISTEL_ROUNDS = 4


def hashed(*keys: Array | int) -> Array:
    """64 random bits for each combination of the keys, which broadcast. The first is the seed."""
    state = np.zeros(1, np.uint64)
    for key in keys:
        state = state + np.asarray(key).astype(np.uint64) + _INCREMENT
        state = (state ^ (state >> 30)) * _FIRST_FACTOR
        state = (state ^ (state >> 27)) * _SECOND_FACTOR
        state ^= state >> 31
    return state


def fractions(*keys: Array | int) -> Array:
    """Uniform from 0 up to 1."""
    return (hashed(*keys) >> (64 - _FRACTION_BITS)) / 2.0**_FRACTION_BITS


def signed_fractions(*keys: Array | int) -> Array:
    """Uniform between -1 and 1, and never 0."""
    return 2 * fractions(*keys) - 1 + 2.0**-_FRACTION_BITS


class Shuffle:
    """A random permutation of range(size) that needs no table: a Feistel network, repeated until it lands in range."""

    def __init__(self, size: int, *keys: int) -> None:
        self._size = size
        self._keys = keys
        self._half_bits = max(ceil_div((size - 1).bit_length(), 2), 1)

    def forward(self, numbers: Array) -> Array:
        return self._walked(numbers, range(_FEISTEL_ROUNDS))

    def backward(self, numbers: Array) -> Array:
        return self._walked(numbers, range(_FEISTEL_ROUNDS - 1, -1, -1))

    def _walked(self, numbers: Array, rounds: range) -> Array:
        result = self._through(numbers.astype(np.uint64), rounds)
        outside = np.flatnonzero(result >= self._size)
        while len(outside):
            result[outside] = self._through(result[outside], rounds)
            outside = outside[result[outside] >= self._size]
        return result.astype(np.int64)

    def _through(self, numbers: Array, rounds: range) -> Array:
        mask = (1 << self._half_bits) - 1
        left = numbers >> self._half_bits
        right = numbers & mask
        for number in rounds:
            left, right = right, left ^ (hashed(*self._keys, number, right) & mask)
        return right << self._half_bits | left
