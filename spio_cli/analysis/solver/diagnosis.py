"""The figures in plain sentences: what is wrong, where, and which option of `spio convert` may help."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from spio_cli.analysis.solver.report import Solver
from spio_cli.analysis.solver.system import System
from spio_cli.core.findings import PLACES_KEPT
from spio_cli.core.units import counted

_BAD_SCALE = 1e6
_BAD_CONDITION_DIGITS = 0.6  # of those that the value type has
_NEARLY_SYMMETRIC = 0.1  # the share of entries that may differ from their mirrors
_ROUNDINGS = 16


def diagnose(solver: Solver, system: System, *, base: int) -> Iterator[str]:
    sentences = _Sentences(solver, system, base)
    yield from sentences.of_values()
    yield from sentences.of_structure()
    yield from sentences.of_components()
    yield from sentences.of_scale()
    yield from sentences.of_symmetry()
    yield from sentences.of_factors()
    if sentences.blamed_row is not None:
        row = sentences.blamed_row
        yield f"These rows and columns count from {base}. `--entries {row}:{row + 1},:` shows row {row + base}."


class _Sentences:
    def __init__(self, solver: Solver, system: System, base: int) -> None:
        self._solver = solver
        self._system = system
        self._base = base
        self.blamed_row: int | None = None  # the first that a sentence has named

    def _numbers(self, noun: str, first: Sequence[int], count: int | None = None) -> str:
        """Such as "rows 3, 7 and 12 more"."""
        count = len(first) if count is None else count
        if noun == "row" and self.blamed_row is None:
            self.blamed_row = first[0]
        words = [str(number + self._base) for number in first]
        if count > len(first):
            words.append(f"{count - len(first):,} more")
        return f"{noun} {words[0]}" if count == 1 else f"{noun}s {', '.join(words[:-1])} and {words[-1]}"

    def of_values(self) -> Iterator[str]:
        if self._system.is_finite:
            return
        stored = self._system.stored
        rows = np.unique(np.searchsorted(stored.indptr, np.flatnonzero(~np.isfinite(stored.data)), "right") - 1)
        yield f"There are NaNs or infinities in {self._numbers('row', rows[:PLACES_KEPT].tolist(), len(rows))}."

    def of_structure(self) -> Iterator[str]:
        solver = self._solver
        if solver.zero_rows:
            rows = self._numbers("row", solver.first_zero_rows, solver.zero_rows)
            remedy = "`spio convert --drop-empty both`"
            if self._system.nonzeros.nnz < self._system.stored.nnz:  # a row of stored zeros is not empty
                remedy += " on the output of `spio convert --drop-zeros`"
            yield (
                f"There is nothing but zeros in {rows}. An equation may be missing. If its unknown is not used "
                f"either, {remedy} removes the two."
            )
        if solver.zero_cols:
            cols = self._numbers("column", solver.first_zero_cols, solver.zero_cols)
            yield f"No equation has the unknowns of {cols}."
        height, width = self._system.shape
        most = min(height - solver.zero_rows, width - solver.zero_cols)
        if solver.structural_rank < most:
            rows = self._numbers("row", solver.unmatched_rows, height - solver.structural_rank)
            yield (
                f"Whatever the values, the rank is at most {solver.structural_rank:,}, because too many equations "
                f"share too few unknowns. The best pairing of the two leaves over {rows}."
            )

    def of_components(self) -> Iterator[str]:
        solver = self._solver
        if solver.floating_components:
            pieces = counted(solver.floating_components, "piece")
            rows = self._numbers("row", solver.floating_rows, solver.floating_components)
            yield (
                f"In {pieces}, with {rows}, every row sums to zero, so any constant can be added to the solution "
                "there. A boundary condition may be missing. Fix one unknown in each, or try `spio convert --shift`."
            )
        if solver.components and solver.components > 1:
            rows = self._numbers("row", solver.component_rows)
            sizes = ", ".join(f"{size:,}" for size in solver.component_sizes)
            yield (
                f"The system falls into {solver.components:,} separate pieces. The largest have the sizes {sizes}, "
                f"and start at {rows}."
            )

    def of_scale(self) -> Iterator[str]:
        solver = self._solver
        if solver.row_scale and solver.row_scale >= _BAD_SCALE:
            largest = self._numbers("row", solver.largest_rows)
            smallest = self._numbers("row", solver.smallest_rows)
            yield (
                f"The rows differ in scale by a factor of {solver.row_scale:.1e}. The largest are {largest}, and the "
                f"smallest {smallest}. `spio convert --scale ruiz` evens that out."
            )

    def of_symmetry(self) -> Iterator[str]:
        solver = self._solver
        if not (solver.most_asymmetric and solver.asymmetry and solver.asymmetric_entries):
            return
        if solver.zero_rows or solver.zero_cols:  # that is the cause, and has been said
            return
        remedy = "`spio convert --symmetrize mean` makes it symmetric."
        if solver.asymmetry <= _ROUNDINGS * self._system.rounding and (solver.row_scale or 1) < _BAD_SCALE:
            yield f"The matrix is symmetric only up to rounding. {remedy}"
        elif solver.asymmetric_entries <= max(_NEARLY_SYMMETRIC * self._system.nonzeros.nnz, 2):
            if self._system.is_hermitian:  # that is no fault, and the mean would drop the imaginary parts
                return
            row, col = solver.most_asymmetric
            yield (
                f"The matrix is symmetric apart from {counted(solver.asymmetric_entries // 2, 'pair')} of entries. The "
                f"worst is in {self._numbers('row', [row])}, {self._numbers('column', [col])}. If one was lost, "
                f"look at the assembly; otherwise {remedy}"
            )

    def of_factors(self) -> Iterator[str]:
        solver = self._solver
        if solver.singular:
            yield "The matrix is singular to working precision."
        elif solver.condition is None:
            yield f"Whether the matrix is singular is not known: {solver.not_factorised}."
        else:
            kind = (
                "positive definite" if solver.positive_definite else "nonsingular, and not symmetric positive definite"
            )
            yield f"The matrix is {kind}."
            digits = -math.log10(self._system.rounding)
            lost = math.log10(solver.condition)
            if lost > _BAD_CONDITION_DIGITS * digits:
                loss = f"{min(lost, digits):.0f} of its {digits:.0f} digits"
                yield f"Its condition number is {solver.condition:.1e}, so a solution may lose {loss}."
