"""The changes that options ask for, applied to an assembled matrix."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from spio_cli.assembly.matrix import Matrix
from spio_cli.core.arrays import DType
from spio_cli.core.errors import RequestError, entry_place
from spio_cli.core.findings import Findings
from spio_cli.core.options import Changes
from spio_cli.matrix import values
from spio_cli.matrix.band import Band, prefix_sums
from spio_cli.matrix.matching import Match, matched, mirror_mismatches


def apply(matrix: Matrix, changes: Changes, dtype: str | None, findings: Findings) -> Matrix:
    """In this order: transpose, conjugate, triangle, drop zeros, diagonal, pattern, value type, symmetry."""
    if changes.transpose:
        matrix = matrix.rearranged(lambda entries: entries.transposed(), matrix.shape[::-1])
    if changes.conjugate and matrix.dtype.kind == "c":
        matrix = matrix.mapped(lambda band: band._replace(values=band.values.conj()))
    if changes.triangle:
        matrix = triangle(matrix, changes.triangle)
    if changes.drop_zeros:
        matrix = matrix.mapped(lambda band: band.select(band.values != 0))
    if changes.diagonal == "drop":
        matrix = matrix.mapped(lambda band: band.select(band.indices != band.entry_rows()))
    elif changes.diagonal == "add":
        matrix = _with_full_diagonal(matrix)
    if changes.pattern:
        matrix = matrix.mapped(lambda band: band._replace(values=np.ones(band.nnz, bool))).with_dtype(np.dtype(bool))
        matrix = matrix.with_symmetry("general" if matrix.symmetry == "general" else "symmetric")
    if dtype:
        matrix = retyped(matrix, dtype, findings, may_round=True)
    if changes.symmetry:
        matrix = matrix.with_symmetry(_checked_symmetry(matrix, changes.symmetry, findings))
    if matrix.symmetry == "hermitian" and matrix.dtype.kind != "c":
        matrix = matrix.with_symmetry("symmetric")
    return matrix


def triangle(matrix: Matrix, which: str) -> Matrix:
    keeps = np.less_equal if which == "lower" else np.greater_equal
    return matrix.mapped(lambda band: band.select(keeps(band.indices, band.entry_rows()))).with_symmetry("general")


def is_exact_in(matrix: Matrix, dtype: DType) -> bool:
    return values.is_widening(matrix.dtype, dtype) or not any(
        mask.any() for band in matrix.small_bands() for mask in values.losses(band.values, dtype)
    )


def retyped(matrix: Matrix, name: str, findings: Findings, may_round: bool, hint: str | None = None) -> Matrix:
    """Asking for a floating-point type is asking to round; nothing asks for an overflow or a lost part."""
    dtype = np.dtype(name)
    for band in () if values.is_widening(matrix.dtype, dtype) else matrix.small_bands():
        rounded, broken = values.losses(band.values, dtype)
        refused = broken if may_round else broken | rounded
        if refused.any():
            entry = int(np.argmax(refused))
            value, place = band.values[entry].item(), entry_place(*band.position_of(entry))
            cause = "has an imaginary part, which" if value.imag and dtype.kind != "c" else "is a value that"
            rounding = (
                f"--dtype {dtype} rounds it; another codec may keep it"
                if rounded[entry] and not broken[entry]
                else None
            )
            raise RequestError(
                f"{value} {cause} {'a pattern' if dtype.kind == 'b' else dtype} cannot hold",
                place=place,
                hint=hint or rounding or f"keep the type {matrix.dtype}",
            )
        if count := int(np.count_nonzero(rounded)):
            findings.warn("rounded", f"values are rounded to {dtype}", count=count)
            if vanished := int(np.count_nonzero((band.values != 0) & (values.cast(band.values, dtype) == 0))):
                findings.warn("underflow", f"values too small for {dtype} become zero", count=vanished)
    return matrix.with_dtype(dtype)


def _with_full_diagonal(matrix: Matrix) -> Matrix:
    size = min(matrix.shape)

    def completed(band: Band) -> Band:
        rows, missing = band.entry_rows(), band.row_ids() < size
        missing[rows[band.indices == rows] - band.first_row] = False
        if not missing.any():
            return band
        left = np.bincount(rows[band.indices < rows] - band.first_row, minlength=band.height)
        at = (band.pointers[:-1] + left)[missing]
        stored = band.values.astype(np.int64) if band.values.dtype == bool else band.values  # a pattern has no zeros
        indices = np.insert(band.indices, at, band.row_ids()[missing])
        return Band(band.first_row, band.pointers + prefix_sums(missing), indices, np.insert(stored, at, 0))

    def bands() -> Iterator[Band]:
        return map(
            completed,
            matrix.blocks(most_rows=matrix.shape[0] if in_memory else matrix.budget.band_entries(matrix.entry_bytes)),
        )

    in_memory = matrix.in_memory and matrix.shape[0] <= matrix.budget.capacity(matrix.entry_bytes)
    result = Matrix(matrix.shape, matrix.dtype, bands(), matrix.budget, in_memory)
    result.symmetry, result.has_duplicates = matrix.symmetry, matrix.has_duplicates
    return result


def _checked_symmetry(matrix: Matrix, asked: str, findings: Findings) -> str:
    """Positions must mirror each other as well as values, or storing one triangle would change the stored zeros."""
    if asked in ("general", matrix.symmetry) or (asked == "auto" and matrix.symmetry != "general"):
        return matrix.symmetry if asked == "auto" else asked
    if matrix.shape[0] != matrix.shape[1]:
        if asked == "auto":
            return "general"
        raise RequestError(f"the matrix is not square, so it is not {asked}", hint="leave out --symmetry")
    transpose = matrix.transposed()
    for symmetry in ("symmetric", "hermitian", "skew") if asked == "auto" else (asked,):

        def first_fault(match: Match, symmetry: str = symmetry) -> tuple[int, int, bool] | None:
            differs = mirror_mismatches(match, symmetry)
            faults = np.flatnonzero(differs | (match.partners < 0))
            return (*match.left.position_of(faults[0]), bool(differs[faults[0]])) if len(faults) else None

        fault = next(filter(None, matched(matrix, transpose, first_fault)), None)
        if fault is None:
            if flips := sum(matched(matrix, transpose, partial(_zeros_of_other_sign, symmetry))) // 2:
                findings.warn(
                    "zero_sign", f"stored as one {symmetry} triangle, a mirrored zero changes its sign", count=flips
                )
            return symmetry
        if asked != "auto":
            cause = "does not match its mirror" if fault[2] else "is a stored zero whose mirror is not stored"
            hint = "--symmetry auto takes what holds" if fault[2] else "add --drop-zeros"
            raise RequestError(
                f"the matrix is not {asked}: this entry {cause}", place=entry_place(*fault[:2]), hint=hint
            )
    return "general"


def _zeros_of_other_sign(symmetry: str, match: Match) -> int:
    """Entries that equal their mirror only because 0 == -0. Both of a pair are counted."""
    own, mirrors = match.left.values.real, match.partner_values().real
    if own.dtype.kind != "f":
        return 0
    differs = (np.signbit(own) != np.signbit(mirrors)) != (symmetry == "skew")
    return int(np.count_nonzero((own == 0) & differs & (match.left.indices != match.left.entry_rows())))
