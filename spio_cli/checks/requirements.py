"""`--require`: properties of the full matrix. Each check yields its faults, band by band."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.analysis.rows import magnitudes, row_sums
from spio_cli.checks.rules import requirement_rule
from spio_cli.core.arrays import Array
from spio_cli.core.errors import Place, entry_place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.limits import INT32_MAX
from spio_cli.matrix import derive, values
from spio_cli.matrix.band import Band
from spio_cli.matrix.matching import Match, matched, mirror_mismatches
from spio_cli.matrix.matrix import Matrix


class Fault(NamedTuple):
    message: str
    found: int
    positions: list[tuple[int, ...]]  # (row, col) or (row,), from 0


def check_requirement(name: str, matrix: Matrix, base: int, findings: Findings) -> None:
    for fault in _CHECKS[name](matrix):
        if fault.found:
            places = (_place(position, base) for position in fault.positions)
            findings.add("error", requirement_rule(name), fault.message, places, fault.found)


def _place(position: tuple[int, ...], base: int) -> Place:
    if len(position) == 1:
        (row,) = position
        return Place(row=row + base, base=base)
    row, col = position
    return entry_place(row, col, base)


def _square(matrix: Matrix) -> Iterator[Fault]:
    rows, cols = matrix.shape
    yield Fault(f"the matrix is {rows:,} × {cols:,}, not square", found=rows != cols, positions=[])


def _fits_i32(matrix: Matrix) -> Iterator[Fault]:
    rows, cols = matrix.shape
    for what, count in {"rows": rows, "columns": cols, "entries": matrix.nnz}.items():
        yield Fault(f"{count:,} {what} need more than 32 bits", found=count > INT32_MAX, positions=[])


def _at_entries(message: str, band: Band, is_bad: Array) -> Fault:
    bad = np.flatnonzero(is_bad)
    return Fault(message, found=len(bad), positions=[band.position_of(entry) for entry in bad[:PLACES_KEPT]])


def _no_entry(message: str, is_bad: Callable[[Band], Array], matrix: Matrix) -> Iterator[Fault]:
    return (_at_entries(message, band, is_bad(band)) for band in matrix.small_bands())


def _every_row(message: str, good_rows: Callable[[Band], Array], rows: int, matrix: Matrix) -> Iterator[Fault]:
    """The first `rows` rows must all be good. Bands may skip rows, so the faults are the gaps between good ones."""

    def gaps(before: int, good: Array) -> Fault:
        starts = np.append(before, good[:-1]) + 1
        wide = np.flatnonzero(good > starts)[:PLACES_KEPT]
        positions: list[tuple[int, ...]] = []
        for gap in wide:
            stop = min(good[gap], starts[gap] + PLACES_KEPT)
            positions += [(row,) for row in range(starts[gap], stop)]
        return Fault(message, found=int((good - starts).sum()), positions=positions)

    last = -1
    for band in matrix.small_bands():
        good = good_rows(band).astype(np.int64)
        if len(good):
            yield gaps(last, good)
            last = int(good[-1])
    yield gaps(last, np.array([rows]))


def _full_diagonal(matrix: Matrix) -> Iterator[Fault]:
    def good_rows(band: Band) -> Array:
        return band.indices[band.indices == band.entry_rows()]

    return _every_row("a diagonal entry is missing", good_rows, min(matrix.shape), matrix)


def _unit_diagonal(matrix: Matrix) -> Iterator[Fault]:
    def good_rows(band: Band) -> Array:
        return band.indices[(band.indices == band.entry_rows()) & (band.values == 1)]

    return _every_row("a diagonal entry is missing or is not 1", good_rows, min(matrix.shape), matrix)


def _no_empty_rows(matrix: Matrix) -> Iterator[Fault]:
    def good_rows(band: Band) -> Array:
        return band.row_ids()[band.lengths() > 0]

    return _every_row("a row is empty", good_rows, matrix.shape[0], matrix)


def _mirrors(symmetry: str, matrix: Matrix) -> Iterator[Fault]:
    def judge(match: Match) -> Fault:
        return _at_entries(
            f"the matrix is not {symmetry}: an entry does not match its mirror",
            match.left,
            mirror_mismatches(match, symmetry),
        )

    yield from _square(matrix)
    if matrix.shape[0] == matrix.shape[1] and matrix.symmetry != symmetry:
        yield from matched(matrix, derive.transpose_of(matrix), judge)


def _dominant(matrix: Matrix) -> Iterator[Fault]:
    yield from _square(matrix)
    rows, cols = matrix.shape
    if rows != cols:
        return
    for band in matrix.small_bands():
        sums = row_sums(band, magnitudes(band.values))
        outweighed = band.row_ids()[~sums.is_dominant()]
        yield Fault(
            "a row's diagonal is outweighed by its other entries",
            found=len(outweighed),
            positions=[(row,) for row in outweighed[:PLACES_KEPT].tolist()],
        )


def _leaves_float32(band: Band) -> Array:
    def is_lost(part: Array) -> Array:
        single = values.cast(part, np.dtype(np.float32))
        return (np.isfinite(part) & np.isinf(single)) | ((part != 0) & (single == 0))

    return is_lost(band.values.real) | is_lost(band.values.imag)


_CHECKS: dict[str, Callable[[Matrix], Iterator[Fault]]] = {
    "square": _square,
    "symmetric": partial(_mirrors, "symmetric"),
    "hermitian": partial(_mirrors, "hermitian"),
    "skew": partial(_mirrors, "skew"),
    "lower": partial(_no_entry, "an entry lies above the diagonal", lambda band: band.indices > band.entry_rows()),
    "upper": partial(_no_entry, "an entry lies below the diagonal", lambda band: band.indices < band.entry_rows()),
    "unit-diagonal": _unit_diagonal,
    "full-diagonal": _full_diagonal,
    "diagonally-dominant": _dominant,
    "finite": partial(_no_entry, "a value is NaN or infinite", lambda band: ~np.isfinite(band.values)),
    "no-empty-rows": _no_empty_rows,
    "fits-i32": _fits_i32,
    "fits-float32": partial(_no_entry, "float32 would turn a value into infinity or zero", _leaves_float32),
}
