"""`--require`: properties of the full matrix. Each check yields its faults, band by band."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from spio_cli.analysis.rows import magnitudes, row_sums
from spio_cli.assembly.mirror import mirrored_values
from spio_cli.checks.verify.faults import Fault, square_faults
from spio_cli.checks.verify.options import VerifyOptions
from spio_cli.checks.verify.rules import requirement_rule
from spio_cli.core.arrays import Array
from spio_cli.core.errors import Place, entry_place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.limits import INT32_MAX
from spio_cli.core.names import SYMMETRIES
from spio_cli.matrix import derive, values
from spio_cli.matrix.band import Band
from spio_cli.matrix.matching import Match, matched, mirror_mismatches
from spio_cli.matrix.matrix import Matrix


def check_requirement(name: str, matrix: Matrix, wanted: VerifyOptions, base: int, findings: Findings) -> None:
    for fault in _faults(name, matrix, wanted):
        if fault.found:
            places = (_place(position, base) for position in fault.positions)
            findings.add("error", requirement_rule(name), fault.message, places, int(fault.found))


def _faults(name: str, matrix: Matrix, wanted: VerifyOptions) -> Iterator[Fault]:
    if name in _CHECKS:
        return _CHECKS[name](matrix)
    if name in SYMMETRIES:
        return _mirrors(name, matrix, wanted.symmetry_tol)
    from spio_cli.checks.verify.solvability import solvability_faults

    return solvability_faults(name, matrix, factor_time=wanted.factor_time)


def _place(position: tuple[int, ...], base: int) -> Place:
    if len(position) == 1:
        (row,) = position
        return Place(row=row + base, base=base)
    row, col = position
    return entry_place(row, col, base)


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
    return _every_row("a row is empty", Band.occupied_rows, matrix.shape[0], matrix)


def _no_zero_rows(matrix: Matrix) -> Iterator[Fault]:
    def good_rows(band: Band) -> Array:
        return band.row_ids()[band.select(band.values != 0).lengths() > 0]

    return _every_row("a row holds nothing but zeros", good_rows, matrix.shape[0], matrix)


def _mirrors(symmetry: str, matrix: Matrix, tolerance: float | None) -> Iterator[Fault]:
    def judge(match: Match) -> Fault:
        is_bad = mirror_mismatches(match, symmetry)
        if tolerance:
            is_bad = is_bad & ~_is_near_mirror(match, symmetry, tolerance)
        return _at_entries(f"the matrix is not {symmetry}: an entry does not match its mirror", match.left, is_bad)

    yield from square_faults(matrix)
    if matrix.shape[0] == matrix.shape[1] and matrix.symmetry != symmetry:
        yield from matched(matrix, derive.transpose_of(matrix), judge)


def _is_near_mirror(match: Match, symmetry: str, tolerance: float) -> Array:
    wide = np.result_type(match.left.values, np.float64)
    own = match.left.values.astype(wide)
    mirrors = mirrored_values(match.partner_values().astype(wide), symmetry)
    with np.errstate(all="ignore"):
        distance = np.abs(own - mirrors)
        return np.isfinite(distance) & (distance <= tolerance * np.maximum(np.abs(own), np.abs(mirrors)))


def _dominant(matrix: Matrix) -> Iterator[Fault]:
    yield from square_faults(matrix)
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
    "square": square_faults,
    "lower": partial(_no_entry, "an entry lies above the diagonal", lambda band: band.indices > band.entry_rows()),
    "upper": partial(_no_entry, "an entry lies below the diagonal", lambda band: band.indices < band.entry_rows()),
    "unit-diagonal": _unit_diagonal,
    "full-diagonal": _full_diagonal,
    "diagonally-dominant": _dominant,
    "finite": partial(_no_entry, "a value is NaN or infinite", lambda band: ~np.isfinite(band.values)),
    "no-empty-rows": _no_empty_rows,
    "no-zero-rows": _no_zero_rows,
    "fits-i32": _fits_i32,
    "fits-float32": partial(_no_entry, "float32 would turn a value into infinity or zero", _leaves_float32),
}
