"""Cut a store's bands anew, so that they skip no row and start where a layout needs them to."""

from collections.abc import Iterable, Iterator

import numpy as np

from spio_cli.core.arrays import DType
from spio_cli.core.integers import round_up
from spio_cli.matrix.band import Band, Shape, prefix_sums


class Cover:
    """Each band that it gives starts at a multiple of `multiple`, and has about `most_rows` rows at most."""

    def __init__(self, shape: Shape, dtype: DType, *, multiple: int, most_rows: int, outline: bool) -> None:
        self._rows = shape[0]
        self._nothing = Band.empty(shape, dtype)
        self._multiple = multiple
        self._step = max(most_rows // multiple, 1) * multiple
        self._outline = outline

    def of_lone_band(self, bands: Iterable[Band]) -> Iterator[Band]:
        return self._rest(list(bands), start=0)

    def of(self, bands: Iterable[Band]) -> Iterator[Band]:
        start = 0
        held: list[Band] = []
        for band in bands:
            held.append(band)
            reach = self._rows if band.end_row == self._rows else band.end_row - band.end_row % self._multiple
            while start < reach:
                stop = min(start + self._step, reach)
                if len(held) > 1:
                    # Rows left from earlier bands go out in a short band, so that the rest is not copied.
                    stop = min(stop, round_up(held[-2].end_row, self._multiple))
                    stop = max(stop, min(start + self._multiple, reach))
                yield self._joined(held, start, stop)
                start = stop
                held = [earlier for earlier in held if earlier.end_row > start]
        yield from self._rest(held, start)

    def _rest(self, held: list[Band], start: int) -> Iterator[Band]:
        for first in range(start, self._rows, self._step):
            yield self._joined(held, first, min(first + self._step, self._rows))

    def _joined(self, bands: list[Band], start: int, stop: int) -> Band:
        parts = [band.part(band.rows_below(start), band.rows_below(stop)) for band in bands]
        parts = [part for part in parts if part.height]
        if len(parts) == 1 and parts[0].height == stop - start:
            return parts[0]._replace(first_row=start, listed_rows=None)
        lengths = np.zeros(stop - start, np.int64)
        for part in parts:
            lengths[part.row_ids() - start] = part.lengths()
        if len(parts) == 1:
            return Band(start, prefix_sums(lengths), parts[0].indices, parts[0].values)
        parts = [self._nothing] if self._outline else [self._nothing, *parts]
        indices = np.concatenate([part.indices for part in parts])
        values = np.concatenate([part.values for part in parts])
        return Band(start, prefix_sums(lengths), indices, values)
