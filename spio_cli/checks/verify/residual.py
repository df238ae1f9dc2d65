"""`--solution X`: how well a vector solves the system."""

import math
from dataclasses import dataclass

import numpy as np

from spio_cli.analysis.rows import magnitudes, row_sums
from spio_cli.checks.verify.options import VerifyOptions
from spio_cli.core.arrays import Array
from spio_cli.core.errors import Place, UsageError
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.dataset.model import Dataset
from spio_cli.dataset.vectors import named_vectors, rhs_hint, right_hand_sides
from spio_cli.matrix.matrix import Matrix

_HIDDEN = 100  # so much larger a scaled residual lies in rows that the plain one does not show


@dataclass(frozen=True)
class Residual:
    """With several right-hand sides, the figures are those of the worst. Rows count from `base`."""

    relative_residual: float  # ‖b − Ax‖₂ / ‖b‖₂
    scaled_residual: float  # the same with each row divided by its largest magnitude
    backward_error: float  # ‖b − Ax‖∞ / (‖A‖∞ ‖x‖∞ + ‖b‖∞)
    worst_rows: list[int]
    column: int
    base: int

    @property
    def larger(self) -> float:
        """Penalty rows can make the plain one tiny while the rest of x is wrong."""
        return float(np.maximum(self.relative_residual, self.scaled_residual))


def check_residual(matrix: Matrix, dataset: Dataset, wanted: VerifyOptions, base: int, findings: Findings) -> Residual:
    rows, cols = matrix.shape
    tolerance = wanted.residual_tol
    unknowns = named_vectors(wanted.solution, dataset, length=cols, flag="--solution").T
    targets = _right_hand_sides(dataset, wanted, rows).T
    if len(unknowns) != len(targets):
        raise UsageError(
            f"--solution has {counted(len(unknowns), 'vector')}, and the right-hand side has {len(targets):,}"
        )
    with np.errstate(all="ignore"):
        each = [
            _residual(matrix, *pair, column, base) for column, pair in enumerate(zip(unknowns, targets, strict=True))
        ]
    worst = max(each, key=lambda residual: (math.isnan(residual.larger), residual.larger))
    if not worst.larger <= tolerance:
        figure = f"{worst.relative_residual:.3g}"
        if worst.relative_residual <= tolerance:
            figure = f"{worst.scaled_residual:.3g} with each row divided by its largest entry"
        message = f"the relative residual is {figure}, above the tolerance of {tolerance:g}"
        findings.error(Rule.RESIDUAL, message, [Place(row=row, base=base) for row in worst.worst_rows])
    return worst


def _right_hand_sides(dataset: Dataset, wanted: VerifyOptions, rows: int) -> Array:
    if wanted.rhs is not None:
        return named_vectors(wanted.rhs, dataset, length=rows, flag="--rhs")
    own = right_hand_sides(dataset)
    if own is None:
        hint = rhs_hint(dataset) or "--rhs names a file that holds it"
        raise UsageError("--solution needs a right-hand side, and none is known", file=dataset.name, hint=hint)
    return own


def _residual(matrix: Matrix, solution: Array, rhs: Array, column: int, base: int) -> Residual:
    remainder = rhs.astype(np.result_type(rhs, solution, matrix.dtype))
    matrix_norm = 0.0
    largest = np.zeros(len(rhs))
    for band in matrix.small_bands():
        filled = np.flatnonzero(band.lengths())
        if len(filled):
            remainder[band.row_ids()[filled]] -= np.add.reduceat(
                band.values * solution[band.indices], band.pointers[filled]
            )
            largest[band.row_ids()[filled]] = np.maximum.reduceat(magnitudes(band.values), band.pointers[filled])
            matrix_norm = max(matrix_norm, row_sums(band, magnitudes(band.values)).totals().max())
    sizes = np.abs(remainder)
    scale = matrix_norm * np.abs(solution).max(initial=0) + np.abs(rhs).max(initial=0)
    is_exact = not sizes.any()
    largest[largest == 0] = 1
    plain = 0.0 if is_exact else _relative(sizes, np.abs(rhs))
    scaled = 0.0 if is_exact else _relative(sizes / largest, np.abs(rhs) / largest)
    blamed = sizes / largest if scaled > _HIDDEN * plain else sizes
    worst = np.argsort(-np.nan_to_num(blamed, nan=np.inf), kind="stable")[:PLACES_KEPT]
    return Residual(
        relative_residual=plain,
        scaled_residual=scaled,
        backward_error=0.0 if is_exact else float(sizes.max() / scale),
        worst_rows=[row + base for row in worst.tolist() if sizes[row] != 0],
        column=column,
        base=base,
    )


def _relative(sizes: Array, rhs_sizes: Array) -> float:
    return float(np.hypot.reduce(sizes) / np.hypot.reduce(rhs_sizes))
