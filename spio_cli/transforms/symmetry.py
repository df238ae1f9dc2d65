"""The same matrix, known to have a symmetry, so that a writer may store one triangle.

Positions must mirror each other as well as values, or storing one triangle would change the stored zeros.
"""

from typing import NamedTuple

import numpy as np

from spio_cli.core.errors import Place, RequestError, entry_place
from spio_cli.matrix import derive
from spio_cli.matrix.matching import Match, matched, mirror_mismatches
from spio_cli.matrix.matrix import Matrix

_TRIED = ("symmetric", "hermitian", "skew")


class _Fault(NamedTuple):
    place: Place
    values_differ: bool  # if not, it is a stored zero whose mirror is not stored


def with_checked_symmetry(matrix: Matrix, symmetry: str) -> Matrix:
    """`symmetry` may be "auto", for the first that holds."""
    if symmetry == "auto":
        return matrix if matrix.symmetry != "general" else derive.with_symmetry(matrix, _found(matrix))
    if symmetry not in ("general", matrix.symmetry):
        _require(matrix, symmetry)
    return derive.with_symmetry(matrix, symmetry)


def with_symmetry_if_it_holds(matrix: Matrix, symmetry: str) -> Matrix:
    return matrix if matrix.has_duplicates else derive.with_symmetry(matrix, _found(matrix, among=(symmetry,)))


def _found(matrix: Matrix, among: tuple[str, ...] = _TRIED) -> str:
    if matrix.shape[0] != matrix.shape[1]:
        return "general"
    transpose = derive.transpose_of(matrix)
    for symmetry in among:
        if _first_fault(matrix, transpose, symmetry) is None:
            return symmetry
    return "general"


def _require(matrix: Matrix, symmetry: str) -> None:
    if symmetry == "skew" and matrix.dtype.kind == "b":
        raise RequestError("a pattern cannot be skew-symmetric", hint="leave out --symmetry, or add --dtype float64")
    if matrix.shape[0] != matrix.shape[1]:
        raise RequestError(f"the matrix is not square, so it is not {symmetry}", hint="leave out --symmetry")
    transpose = derive.transpose_of(matrix)
    if fault := _first_fault(matrix, transpose, symmetry):
        cause = "does not match its mirror" if fault.values_differ else "is a stored zero whose mirror is not stored"
        hint = "--symmetry auto takes what holds" if fault.values_differ else "add --drop-zeros"
        raise RequestError(f"the matrix is not {symmetry}: this entry {cause}", place=fault.place, hint=hint)
    if pairs := zero_sign_changes(matrix, transpose, symmetry):
        message = f"stored as one {symmetry} triangle, a mirrored zero changes its sign"
        matrix.context.findings.caution("zero_sign", message, count=pairs)


def _first_fault(matrix: Matrix, transpose: Matrix, symmetry: str) -> _Fault | None:
    def first_in(match: Match) -> _Fault | None:
        differs = mirror_mismatches(match, symmetry)
        faults = np.flatnonzero(differs | (match.partners < 0))
        if not len(faults):
            return None
        return _Fault(entry_place(*match.left.position_of(faults[0])), bool(differs[faults[0]]))

    return next(filter(None, matched(matrix, transpose, first_in)), None)


def zero_sign_changes(matrix: Matrix, transpose: Matrix, symmetry: str) -> int:
    """How many pairs mirror each other only because 0 == -0."""

    def count_in(match: Match) -> int:
        own = match.left.values.real
        if own.dtype.kind != "f":
            return 0
        signs_differ = np.signbit(own) != np.signbit(match.partner_values().real)
        changes = ~signs_differ if symmetry == "skew" else signs_differ
        return int(np.count_nonzero((own == 0) & changes & ~match.left.on_diagonal()))

    return sum(matched(matrix, transpose, count_in)) // 2
