"""A random order. It sorts the outputs of SplitMix64, because NumPy's own shuffles may change between versions."""

import numpy as np

from spio_cli.core.arrays import Array

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))  # a shift and a multiplier each


def order(size: int, seed: int) -> Array:
    keys = np.arange(1, size + 1, dtype=np.uint64) * _INCREMENT + np.uint64(seed)
    for shift, multiplier in _ROUNDS:
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(multiplier)
    return np.argsort(keys)  # no two keys are equal
