"""The figures in plain sentences: what is wrong, where, and which option of `spio convert` may help."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from spio_cli.analysis.solver.examination import Examination
from spio_cli.analysis.solver.nature import Kind, is_triangle
from spio_cli.analysis.solver.report import Solver
from spio_cli.analysis.solver.system import System
from spio_cli.core.arrays import Array
from spio_cli.core.findings import PLACES_KEPT
from spio_cli.core.units import counted

_BAD_SCALE = 1e6
_BAD_CONDITION_DIGITS = 0.6  # of those that the value type has
_NEARLY_SYMMETRIC = 0.1  # the share of entries that may differ from their mirrors
_ROUNDINGS = 16


def diagnose(solver: Solver, system: System, examination: Examination | None, *, base: int) -> Iterator[str]:
    sentences = _Sentences(system, base)
    yield from sentences.of_values()
    yield from sentences.of_structure(solver)
    if examination:
        yield from sentences.of_kind(examination)
    yield from sentences.of_components(solver)
    yield from sentences.of_scale(solver)
    yield from sentences.of_symmetry(solver)
    if solver.singular is None:
        yield f"Whether the matrix is singular is not known: {solver.not_factorised}."
    elif examination:
        yield from sentences.of_factors(examination)
    yield from sentences.of_counting()


def diagnose_briefly(examination: Examination, *, base: int) -> Iterator[str]:
    """For a system that was solved, which is not worth the other figures."""
    sentences = _Sentences(examination.system, base)
    yield from sentences.of_kind(examination)
    yield from sentences.of_factors(examination)
    yield from sentences.of_counting()


class _Sentences:
    def __init__(self, system: System, base: int) -> None:
        self._system = system
        self._base = base
        self.blamed_row: int | None = None  # the first that a sentence has named

    def _rows(self, rows: Array) -> str:
        return self._numbers("row", rows[:PLACES_KEPT].tolist(), len(rows))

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
        yield f"There are NaNs or infinities in {self._rows(rows)}."

    def of_structure(self, solver: Solver) -> Iterator[str]:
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

    def of_components(self, solver: Solver) -> Iterator[str]:
        if solver.floating_components:
            pieces = counted(solver.floating_components, "piece")
            rows = self._numbers("row", solver.floating_rows, solver.floating_components)
            yield (
                f"In {pieces}, with {rows}, every row sums to zero, so any constant can be added to the solution "
                "there. A boundary condition may be missing."
            )
        if solver.components and solver.components > 1:
            rows = self._numbers("row", solver.component_rows)
            sizes = ", ".join(f"{size:,}" for size in solver.component_sizes)
            yield (
                f"The system falls into {solver.components:,} separate pieces. The largest have the sizes {sizes}, "
                f"and start at {rows}."
            )

    def of_scale(self, solver: Solver) -> Iterator[str]:
        if solver.row_scale and solver.row_scale >= _BAD_SCALE:
            largest = self._numbers("row", solver.largest_rows)
            smallest = self._numbers("row", solver.smallest_rows)
            yield (
                f"The rows differ in scale by a factor of {solver.row_scale:.1e}. The largest are {largest}, and the "
                f"smallest {smallest}. `spio convert --scale ruiz` evens that out."
            )

    def of_symmetry(self, solver: Solver) -> Iterator[str]:
        if not (solver.most_asymmetric and solver.asymmetry and solver.asymmetric_entries):
            return
        if (
            solver.zero_rows or solver.zero_cols or solver.kind == Kind.IDENTITY_ROWS
        ):  # that is the cause, and has been said
            return
        remedy = "`spio convert --symmetrize mean` makes it symmetric."
        if solver.asymmetry <= _ROUNDINGS * self._system.rounding and (solver.row_scale or 1) < _BAD_SCALE:
            return  # no solver minds that
        if solver.asymmetric_entries <= max(_NEARLY_SYMMETRIC * self._system.nonzeros.nnz, 2):
            if self._system.is_hermitian:  # that is no fault, and the mean would drop the imaginary parts
                return
            row, col = solver.most_asymmetric
            yield (
                f"The matrix is symmetric apart from {counted(solver.asymmetric_entries // 2, 'pair')} of entries. The "
                f"worst is in {self._numbers('row', [row])}, {self._numbers('column', [col])}. If one was lost, "
                f"look at the assembly; otherwise {remedy}"
            )

    def of_kind(self, examination: Examination) -> Iterator[str]:
        nature = examination.nature
        if nature is None:
            return
        if nature.kind is Kind.TRIANGULAR:
            side = "above" if is_triangle(self._system.nonzeros, lower=True) else "below"
            yield (
                f"There is nothing {side} the diagonal. If the file holds one triangle of a symmetric matrix, read it "
                "with `--input-symmetry symmetric`; otherwise all that follows is about another matrix."
            )
        elif nature.kind is Kind.SADDLE_POINT:
            yield (
                f"The matrix is a saddle point: the diagonal is zero or of the other sign in "
                f"{self._rows(nature.constraint_rows)}. Jacobi, ILU and multigrid seldom work on the whole of one."
            )
        elif nature.kind is Kind.COMPLEX_SYMMETRIC:
            yield "The matrix is complex symmetric and not Hermitian, so CG and MINRES do not apply."
        elif nature.kind is Kind.IDENTITY_ROWS:
            yield (
                f"The matrix is symmetric apart from identity {self._rows(nature.identity_rows)}, whose columns were "
                "kept. Use GMRES, or move those columns to the right-hand side and use CG."
            )
        elif examination.kind in (Kind.NEGATIVE, Kind.NEGATIVE_DEFINITE):
            yield "The diagonal is negative. Negate A and b for a solver that wants a positive definite matrix."
        if len(nature.wrong_sign_rows):
            rows = self._rows(nature.wrong_sign_rows)
            yield f"The diagonal has the wrong sign in {rows}. Look at the assembly there."

    def of_factors(self, examination: Examination) -> Iterator[str]:
        verdict = examination.verdict
        if verdict.singular:
            yield from self._of_null_space(examination)
        elif verdict.scaled_condition is not None:
            if verdict.positive_definite or verdict.negative_definite:
                yield f"The matrix is {examination.kind}."
            elif examination.kind in (Kind.INDEFINITE, Kind.GENERAL):  # the other classes have had their sentence
                yield f"The matrix is nonsingular and {examination.kind}."
            else:
                yield "The matrix is nonsingular."
            digits = -math.log10(self._system.rounding)
            lost = math.log10(verdict.scaled_condition)
            if lost > _BAD_CONDITION_DIGITS * digits:
                loss = f"{min(lost, digits):.0f} of its {digits:.0f} digits"
                condition = f"{verdict.scaled_condition:.1e}"
                yield f"Its condition number is {condition} after scaling, so a solution may lose {loss}."

    def _of_null_space(self, examination: Examination) -> Iterator[str]:
        null_space = examination.verdict.null_space
        if null_space and null_space.is_within_rounding:
            yield f"The matrix is singular within rounding: its values have {self._system.precision.words}."
        else:
            yield "The matrix is singular to working precision."
        if null_space is None:
            return
        count = ("" if null_space.is_complete else "at least ") + counted(null_space.vectors, "null vector")
        is_everywhere = len(null_space.rows) == self._system.shape[0]
        yield f"It has {count}, on {'all rows' if is_everywhere else self._rows(null_space.rows)}."
        if examination.is_consistent:
            yield "b is consistent with that, so there are many solutions."
        elif examination.is_consistent is not None and examination.b is not None:
            share = null_space.unreachable_share(examination.b)
            part = f"{share:.2g} of its norm" if share and share > examination.rtol else "its part beside the penalties"
            yield (
                f"b is not consistent with that: {part} is out of the matrix's reach, "
                "so there is no solution. Add the missing supports or conditions, or balance b."
            )

    def of_counting(self) -> Iterator[str]:
        if (row := self.blamed_row) is not None:
            base = self._base
            yield f"These rows and columns count from {base}. `--entries {row}:{row + 1},:` shows row {row + base}."
