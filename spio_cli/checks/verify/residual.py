"""`--solution X --rhs B`: how well a vector solves the system."""

import math
from dataclasses import dataclass, replace

import numpy as np

from spio_cli.analysis.rows import magnitudes, row_sums
from spio_cli.assembly.assemble import assemble
from spio_cli.checks.verify.options import VerifyOptions
from spio_cli.core.arrays import Array
from spio_cli.core.errors import Place, UsageError
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.dataset.loading import Input, name_of, operand
from spio_cli.dataset.model import Dataset
from spio_cli.matrix.matrix import Matrix

_VECTOR_COPIES = 4


@dataclass(frozen=True)
class Residual:
    """With several right-hand sides, the figures are those of the worst. Rows count from `base`."""

    relative_residual: float  # ‖b − Ax‖₂ / ‖b‖₂
    backward_error: float  # ‖b − Ax‖∞ / (‖A‖∞ ‖x‖∞ + ‖b‖∞)
    worst_rows: list[int]
    column: int
    base: int


def check_residual(matrix: Matrix, dataset: Dataset, wanted: VerifyOptions, base: int, findings: Findings) -> Residual:
    rows, cols = matrix.shape
    tolerance = wanted.residual_tol
    unknowns = _vectors(wanted.solution, dataset, length=cols, flag="--solution")
    targets = _vectors(wanted.rhs, dataset, length=rows, flag="--rhs")
    if len(unknowns) != len(targets):
        raise UsageError(f"--solution has {counted(len(unknowns), 'vector')}, and --rhs has {len(targets):,}")
    with np.errstate(all="ignore"):
        each = [
            _residual(matrix, *pair, column, base) for column, pair in enumerate(zip(unknowns, targets, strict=True))
        ]
    worst = max(each, key=lambda residual: (math.isnan(residual.relative_residual), residual.relative_residual))
    if not worst.relative_residual <= tolerance:
        message = f"the relative residual is {worst.relative_residual:.3g}, above the tolerance of {tolerance:g}"
        findings.error(Rule.RESIDUAL, message, [Place(row=row, base=base) for row in worst.worst_rows])
    return worst


def _residual(matrix: Matrix, solution: Array, rhs: Array, column: int, base: int) -> Residual:
    remainder = rhs.astype(np.result_type(rhs, solution, matrix.dtype))
    matrix_norm = 0.0
    for band in matrix.small_bands():
        filled = np.flatnonzero(band.lengths())
        if len(filled):
            remainder[band.row_ids()[filled]] -= np.add.reduceat(
                band.values * solution[band.indices], band.pointers[filled]
            )
            matrix_norm = max(matrix_norm, row_sums(band, magnitudes(band.values)).totals().max())
    sizes = np.abs(remainder)
    scale = matrix_norm * np.abs(solution).max(initial=0) + np.abs(rhs).max(initial=0)
    is_exact = not sizes.any()
    worst = np.argsort(-np.nan_to_num(sizes, nan=np.inf), kind="stable")[:PLACES_KEPT]
    return Residual(
        relative_residual=0.0 if is_exact else float(np.hypot.reduce(sizes) / np.hypot.reduce(np.abs(rhs))),
        backward_error=0.0 if is_exact else float(sizes.max() / scale),
        worst_rows=[row + base for row in worst.tolist() if sizes[row] != 0],
        column=column,
        base=base,
    )


def _vectors(source: Input, dataset: Dataset, *, length: int, flag: str) -> Array:
    """A line for each."""
    context = dataset.context.with_findings(Findings())
    with operand(source, replace(dataset, context=context)) as member:
        assert member.origin
        held = assemble(member.origin.stored, context)
    rows, cols = held.shape
    if length not in held.shape or not (rows and cols):
        raise UsageError(f"{flag} {name_of(source)} is {rows:,} × {cols:,}, and the matrix needs {length:,} values")
    dtype = np.result_type(held.dtype, np.float64)
    context.budget.require(_VECTOR_COPIES * rows * cols * dtype.itemsize, flag)
    dense = np.zeros(held.shape, dtype)
    for band in held.small_bands():
        dense[band.entry_rows(), band.indices] = band.values
    return dense.T if rows == length else dense
