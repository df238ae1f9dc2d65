"""Where along one axis some positions lie, as a few ranges."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.integers import ceil_div

_BINS = 1 << 14
_MOST_RANGES = 5
_LEAST_GAP = 1 / 20  # of the distance from the first position to the last


class Stretches:
    """It keeps the ends of fixed bins, so the ranges do not depend on how the positions arrive."""

    def __init__(self, extent: int) -> None:
        self._bin_size = max(ceil_div(extent, _BINS), 1)
        self._firsts = np.full(ceil_div(extent, self._bin_size), extent, np.int64)
        self._lasts = np.full_like(self._firsts, -1)

    def add(self, positions: Array) -> None:
        positions = positions.astype(np.int64, copy=False)
        bins = positions // self._bin_size
        np.minimum.at(self._firsts, bins, positions)
        np.maximum.at(self._lasts, bins, positions)

    def ranges(self) -> list[tuple[int, int]]:
        """Half-open, parted at the widest gaps. Each starts and ends at a position."""
        is_used = self._lasts >= 0
        starts = self._firsts[is_used]
        stops = self._lasts[is_used] + 1
        if not len(starts):
            return []
        gaps = starts[1:] - stops[:-1]
        widest = np.argsort(-gaps, kind="stable")[: _MOST_RANGES - 1]
        cuts = np.sort(widest[gaps[widest] > _LEAST_GAP * (stops[-1] - starts[0])])
        return list(zip(starts[[0, *cuts + 1]].tolist(), stops[[*cuts, -1]].tolist(), strict=True))
