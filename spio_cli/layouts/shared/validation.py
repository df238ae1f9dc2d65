"""The checks that the scans share. Kernels check no bounds, so whatever came from a file passes through here first."""

from typing import Any

import numpy as np

from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.scanning import Locate, first_places, in_array
from spio_cli.matrix.band import Shape, index_dtype, owners

INVALID = -1
"""Stands for a bad index once a thorough reading has reported it."""


def require_shape(shape: Shape) -> None:
    if not all(0 <= side <= limits.DIMENSION for side in shape):
        raise InputError(f"the shape {shape[0]} × {shape[1]} is impossible", rule=Rule.INVALID_HEADER)


def require_size(name: str, array: Array, size: int) -> None:
    if len(array) != size:
        message = f"{name} has {len(array):,} elements, where the header implies {size:,}"
        raise InputError(message, rule=Rule.COUNT_MISMATCH, place=Place(array=name))


def require_parameter(name: str, value: int, least: int) -> None:
    if not least <= value <= limits.DIMENSION:
        raise InputError(f"{name.replace('_', ' ')} {value} is impossible", rule=Rule.INVALID_HEADER)


def require_order(order: str) -> None:
    if order not in ("row", "column"):
        raise InputError(f"the order is {order!r}, not row or column", rule=Rule.INVALID_HEADER)


def checked_indices(indices: Array, base: int, extent: int, shape: Shape, findings: Findings, locate: Locate) -> Array:
    """Stored indices below `extent`, counted from 0, in the type of this shape's bands. Others become INVALID."""
    if len(indices) and not (base <= int(indices.min()) and int(indices.max()) < extent + base):
        is_outside = (indices < base) | (indices >= extent + base)
        bad = np.flatnonzero(is_outside)
        allowed = f"outside {base} to {extent - 1 + base}" if extent else "in a matrix with no room for entries"
        findings.fail(Rule.INVALID_INDEX, f"index {indices[bad[0]]} is {allowed}", first_places(bad, locate), len(bad))
        indices = np.where(is_outside, base + INVALID, indices.astype(np.int64))
    if base:
        return np.subtract(indices, base, dtype=index_dtype(*shape), casting="unsafe")
    return np.ascontiguousarray(indices, index_dtype(*shape))


def checked_offsets(
    name: str, stored: Array, first: int, base: int, least: int, most: int, findings: Findings
) -> Array:
    """Offsets as int64 from 0, ascending from `least` to at most `most`: made so, if a thorough reading goes on."""
    offsets = np.subtract(stored, base, dtype=np.int64, casting="unsafe")
    descends = offsets[1:] < offsets[:-1]
    if len(offsets) and (offsets[0] < least or offsets[-1] > most or descends.any()):
        bad = np.flatnonzero((offsets < least) | (offsets > most) | np.append(False, descends))
        message = f"offset {stored[bad[0]]:,} is below the one before it, or beyond the {most:,} stored elements"
        findings.fail(Rule.INVALID_OFFSET_PTR, message, first_places(bad, in_array(name, first)), len(bad))
        offsets = np.maximum.accumulate(np.clip(offsets, least, most))
    return offsets


def check_order(pointers: Array, indices: Array, findings: Findings, locate: Locate, blocks: bool = False) -> None:
    """Report indices that descend within a row. Assembly finds duplicate entries, but not duplicate `blocks`."""
    if not findings.thorough or len(indices) < 2:
        return
    row_starts = pointers[(pointers > 0) & (pointers < len(indices))]
    descends = indices[1:] < indices[:-1]
    descends[row_starts - 1] = False
    if findings.damaged:
        descends &= indices[1:] != INVALID
    report_unsorted(np.flatnonzero(descends) + 1, findings, locate)
    if blocks and not findings.damaged:
        _check_repeated_blocks(pointers, indices, findings, locate)


def _check_repeated_blocks(pointers: Array, indices: Array, findings: Findings, locate: Locate) -> None:
    rows = owners(np.diff(pointers))
    order = np.lexsort((indices, rows))
    repeats = order[1:][(np.diff(rows[order]) == 0) & (np.diff(indices[order]) == 0)]
    if len(repeats):
        message = "a block or diagonal is stored twice"
        findings.fail(Rule.DUPLICATE_ENTRY, message, first_places(repeats, locate), len(repeats))


def report_unsorted(positions: Array, findings: Findings, locate: Locate) -> None:
    if len(positions) and not findings.scrambled:
        message = "an index is smaller than the one before it"
        findings.error(Rule.INVALID_SORTING, message, first_places(positions, locate), len(positions))


def report_padding(positions: Array, message: str, findings: Findings, locate: Locate) -> None:
    if len(positions):
        findings.error(Rule.INVALID_PADDING, message, first_places(positions, locate), len(positions))


def shape_from(sides: Any, what: str) -> Shape:
    sides = np.asarray(sides)
    if sides.shape != (2,) or sides.dtype.kind not in "iu":
        raise InputError(f"the shape of {what} must be two whole numbers", rule=Rule.INVALID_HEADER)
    shape = (int(sides[0]), int(sides[1]))
    require_shape(shape)
    return shape
