"""What a `scan` works with and yields, and the checks that the layouts share."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import Layout, arrays_of
from spio_cli.matrix.band import Band, Triplets, index_dtype

INVALID = -1
"""Stands for a bad index once a thorough reading has reported it."""

Locate: TypeAlias = Callable[[int], Place]


class Reading(NamedTuple):
    findings: Findings
    limit: int = limits.INT64_MAX  # about the most slots to hold at a time


class Entries(NamedTuple):
    """Entries in stored order, their indices within the shape. `locate(k)` says where the k-th is stored."""

    data: Band | Triplets
    locate: Locate
    whole: Layout | None = None  # the layout in memory, if these are all of its entries and no padding comes between


def scan(layout: Layout, reading: Reading) -> Iterator[Entries]:
    """Validate a layout whose arrays came from outside, and yield its entries."""
    if layout.base not in (0, 1):
        raise InputError(f"the index base is {layout.base}, not 0 or 1", rule="invalid_header")
    require_shape(layout.shape)
    for name, array in arrays_of(layout).items():
        if not name.endswith("values") and array.dtype.kind not in "iu":
            raise InputError(f"{name} holds {array.dtype}, not integers", rule="invalid_header")
    return LAYOUTS[layout.name].module.scan(layout, reading)


def require_shape(shape: tuple[int, int]) -> None:
    if not all(0 <= side <= limits.DIMENSION for side in shape):
        raise InputError(f"the shape {shape[0]} × {shape[1]} is impossible", rule="invalid_header")


def require_size(name: str, array: Array, size: int) -> None:
    if len(array) != size:
        message = f"{name} has {len(array):,} elements, where the header implies {size:,}"
        raise InputError(message, rule="count_mismatch", place=Place(array=name))


def require_parameter(name: str, value: int, least: int) -> None:
    if not least <= value <= limits.DIMENSION:
        raise InputError(f"{name.replace('_', ' ')} {value} is impossible", rule="invalid_header")


def in_array(name: str, start: int = 0) -> Locate:
    return lambda position: Place(array=name, position=start + int(position))


def through(positions: Array, locate: Locate) -> Locate:
    return lambda entry: locate(int(positions[entry]))


def first_places(positions: Array, locate: Locate) -> Iterable[Place]:
    return map(locate, positions[:PLACES_KEPT].tolist())


def windows(size: int, step: int) -> Iterator[tuple[int, int]]:
    step = max(step, 1)
    return ((start, min(start + step, size)) for start in range(0, size, step))


def checked_indices(
    indices: Array, base: int, extent: int, shape: tuple[int, int], findings: Findings, locate: Locate
) -> Array:
    """Stored indices below `extent`, counted from 0, in the type of this shape's bands. Others become INVALID."""
    dtype = index_dtype(*shape)
    if len(indices) and not (base <= int(indices.min()) and int(indices.max()) < extent + base):
        outside = (indices < base) | (indices >= extent + base)
        bad = np.flatnonzero(outside)
        allowed = f"outside {base} to {extent - 1 + base}" if extent else "in a matrix with no room for entries"
        findings.fail("invalid_index", f"index {indices[bad[0]]} is {allowed}", first_places(bad, locate), len(bad))
        indices = np.where(outside, base + INVALID, indices.astype(np.int64))
    return np.ascontiguousarray(indices - base if base else indices, dtype)


def check_order(pointers: Array, indices: Array, findings: Findings, locate: Locate, blocks: bool = False) -> None:
    """Report indices that descend within a row. Assembly finds duplicate entries, but not duplicate blocks."""
    if not findings.thorough or len(indices) < 2:
        return
    starts = pointers[(pointers > 0) & (pointers < len(indices))] - 1
    descends = indices[1:] < indices[:-1]
    descends[starts] = False
    if findings.damaged:
        descends &= indices[1:] != INVALID
    report_unsorted(np.flatnonzero(descends) + 1, findings, locate)
    if blocks and not findings.damaged:
        rows = np.repeat(np.arange(len(pointers) - 1), np.diff(pointers))
        order = np.lexsort((indices, rows))
        again = order[1:][(np.diff(rows[order]) == 0) & (np.diff(indices[order]) == 0)]
        if len(again):
            findings.fail(
                "duplicate_entry", "a block or diagonal is stored twice", first_places(again, locate), len(again)
            )


def report_unsorted(positions: Array, findings: Findings, locate: Locate) -> None:
    if len(positions) and not findings.scrambled:
        message = "an index is smaller than the one before it"
        findings.add("error", "invalid_sorting", message, first_places(positions, locate), len(positions))


def report_padding(positions: Array, message: str, findings: Findings, locate: Locate) -> None:
    if len(positions):
        findings.add("error", "invalid_padding", message, first_places(positions, locate), len(positions))


def transposed(parts: Iterable[Entries]) -> Iterator[Entries]:
    return (Entries(part.data.triplets().transposed(), part.locate) for part in parts)


def require_order(order: str) -> None:
    if order not in ("row", "column"):
        raise InputError(f"the order is {order!r}, not row or column", rule="invalid_header")


def with_declared_count(
    scan_parts: Callable[[Reading], Iterator[Entries]], declared: int
) -> Callable[[Reading], Iterator[Entries]]:
    """A scan that ends by checking its entries against the number in a header."""

    def scan_and_count(reading: Reading) -> Iterator[Entries]:
        found = 0
        for part in scan_parts(reading):
            found += part.data.nnz
            yield part
        if found != declared and not reading.findings.damaged:
            reading.findings.fail(
                "count_mismatch", f"the header declares {declared:,} entries, and there are {found:,}"
            )

    return scan_and_count
