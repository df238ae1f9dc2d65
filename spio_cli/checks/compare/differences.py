"""How much two matrices differ and where, from one pass over both; and A − B itself."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spio_cli.analysis.rows import magnitudes
from spio_cli.analysis.spy import Cells, Raster, Spy
from spio_cli.analysis.value_statistics import euclidean_norm
from spio_cli.checks.compare.entries import Difference, Tolerance, Unequal, unequal
from spio_cli.checks.compare.mix_ups import mix_up
from spio_cli.checks.compare.report import ObjectDiff
from spio_cli.checks.compare.stretches import Stretches
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import RequestError
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, Shape, as_one, index_dtype
from spio_cli.matrix.matching import Match, matched
from spio_cli.matrix.matrix import NO_LABELS, Matrix, Notes


class Surveyed(NamedTuple):
    figures: ObjectDiff
    spy: Spy | None


class _Part(NamedTuple):
    """Of some rows."""

    differing: Unequal
    largest: list[Difference]
    cells: Cells | None
    distance: float  # the norm of A − B, differences within the tolerance included
    right_norm: float  # over its finite values


def survey_differences(
    left: Matrix, right: Matrix, tolerance: Tolerance, *, limit: int, shade: str, right_name: str, base: int
) -> Surveyed:
    rows, cols = _common_shape(left, right)
    grid = Raster(range(rows), range(cols), shade, reads_values=True)
    kept = max(limit, 1)  # one is needed to look for a mix-up
    counts = Counter[str]()
    along_rows = Stretches(rows)
    along_cols = Stretches(cols)
    largest: list[Difference] = []
    distances = []
    right_norms = []

    def all_cells() -> Iterator[Cells]:
        for part in matched(left, right, lambda match: _survey_rows(match, tolerance, kept, grid)):
            distances.append(part.distance)
            right_norms.append(part.right_norm)
            if part.cells:
                found = part.differing
                counts["only_left"] += int(np.count_nonzero(~found.in_right))
                counts["only_right"] += int(np.count_nonzero(~found.in_left))
                counts["changed"] += int(np.count_nonzero(found.in_left & found.in_right))
                along_rows.add(found.rows)
                along_cols.add(found.cols)
                largest[:] = sorted(largest + part.largest, key=lambda difference: -difference.distance)[:kept]
                yield part.cells

    spy = grid.spy_of(all_cells(), marks_empty_rows=False) if rows and cols else None
    figures = ObjectDiff(
        object=None,
        same=left.shape == right.shape and not counts,
        left_shape=left.shape,
        right_shape=right.shape,
        only_left=counts["only_left"],
        only_right=counts["only_right"],
        changed=counts["changed"],
        relative_norm=None if tolerance.ignore_values else _ratio(math.hypot(*distances), math.hypot(*right_norms)),
        row_ranges=along_rows.ranges(),
        col_ranges=along_cols.ranges(),
        largest=largest[:limit],
        base=base,
        hint=mix_up(left, right, right_name, tolerance, largest[0]) if largest else None,
    )
    return Surveyed(figures, spy if counts else None)


def subtracted(left: Matrix, right: Matrix, tolerance: Tolerance) -> Matrix:
    """A − B, with an entry wherever the two are not identical, however little they differ."""
    shape = _common_shape(left, right)
    dtype = _subtracting_dtype(left.dtype, right.dtype)

    def subtract(match: Match) -> Band | None:
        found = unequal(match, tolerance)
        if not found.size:
            return None
        band = _as_band(found, _exact_difference(found.lefts.astype(dtype), found.rights.astype(dtype)))
        return band._replace(indices=band.indices.astype(index_dtype(*shape), copy=False))

    bands = filter(None, matched(left, right, subtract))
    fits = left.nnz + right.nnz <= left.context.budget.capacity(left.entry_bytes)
    labels = left.notes.labels if shape == left.shape else NO_LABELS
    delta = derive.rebuilt(
        derive.cast_to(left, dtype),
        as_one(bands) if fits else bands,
        shape=shape,
        in_memory=fits,
        labels=labels,
    )
    return replace(delta, notes=Notes().with_labels(labels))


def _common_shape(left: Matrix, right: Matrix) -> Shape:
    return max(left.shape[0], right.shape[0]), max(left.shape[1], right.shape[1])


def _survey_rows(match: Match, tolerance: Tolerance, limit: int, grid: Raster) -> _Part:
    found = unequal(match, tolerance)
    differing = found.beyond(tolerance)
    cells = None
    if differing.size:
        wide = np.result_type(differing.lefts, differing.rights, np.float64)
        with np.errstate(all="ignore"):
            cells = grid.cells_of(_as_band(differing, differing.lefts.astype(wide) - differing.rights))
    return _Part(
        differing=differing,
        largest=[differing.difference(number) for number in _greatest(differing.distances, limit)],
        cells=cells,
        distance=euclidean_norm(found.distances, float(found.distances.max(initial=0))),
        right_norm=_finite_norm(match.right.values),
    )


def _greatest(distances: Array, limit: int) -> list[int]:
    """Their positions, the greatest first. Of equal ones, the earlier wins."""
    candidates = np.arange(len(distances))
    if limit < len(distances):
        candidates = np.flatnonzero(distances >= np.partition(distances, -limit)[-limit])
    return candidates[np.argsort(-distances[candidates], kind="stable")[:limit]].tolist()


def _finite_norm(values: Array) -> float:
    """A NaN that both matrices share would otherwise hide how far the rest differs."""
    sizes = magnitudes(values)
    if not math.isfinite(sizes.max(initial=0)):
        sizes = sizes[np.isfinite(sizes)]
    return euclidean_norm(sizes, float(sizes.max(initial=0)))


def _ratio(distance: float, norm: float) -> float:
    if not distance:
        return 0.0
    return distance / norm if norm else math.inf


def _as_band(found: Unequal, values: Array) -> Band:
    starts = np.flatnonzero(np.diff(found.rows, prepend=-1))
    rows = found.rows[starts].astype(np.int64)
    return Band(int(rows[0]), np.append(starts, found.size), found.cols, values, listed_rows=rows)


def _subtracting_dtype(left: DType, right: DType) -> DType:
    are_whole = {left.kind, right.kind} <= {"b", "i"}
    return np.dtype(np.int64) if are_whole else np.result_type(left, right, np.float64)


def _exact_difference(left: Array, right: Array) -> Array:
    with np.errstate(all="ignore"):
        difference = left - right
    if difference.dtype.kind == "i" and ((left ^ right) & (left ^ difference) < 0).any():
        raise RequestError("a difference overflows int64", hint="convert both with --dtype float64 first")
    return difference
