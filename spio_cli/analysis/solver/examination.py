"""What is known of a square system: its class, the verdict of its factors, and how b stands to its null vectors."""

from dataclasses import dataclass
from functools import cached_property

from spio_cli.analysis.solver.factorisation import Verdict
from spio_cli.analysis.solver.nature import Kind, Nature
from spio_cli.analysis.solver.system import System
from spio_cli.core.arrays import Array


@dataclass(frozen=True)
class Examination:
    system: System
    nature: Nature | None  # None for a matrix that is empty, or not finite
    verdict: Verdict
    b: Array | None  # a column for each right-hand side
    rtol: float = 1e-8
    is_reached: bool = False  # some x is known to give b

    @property
    def kind(self) -> Kind | None:
        """Where a diagonal only suggests that the matrix is definite, its factors settle it."""
        verdict = self.verdict
        if verdict.positive_definite:
            return Kind.POSITIVE_DEFINITE
        if verdict.negative_definite:
            return Kind.NEGATIVE_DEFINITE
        if self.nature is None:
            return None
        if not self.nature.may_be_definite:
            return self.nature.kind
        if verdict.singular:
            return Kind.SINGULAR
        # Identity rows of the other sign hinder no solver, but they count here.
        has_both_signs = (self.nature.sign * self.system.survey.diagonal.real < 0).any()
        return Kind.INDEFINITE if verdict.is_indefinite or has_both_signs else self.nature.kind

    @property
    def null_vectors(self) -> int | None:
        if self.verdict.null_space:
            return self.verdict.null_space.vectors
        return 0 if self.verdict.singular is False else None

    @cached_property
    def is_consistent(self) -> bool | None:
        if self.b is None:
            return None
        is_triangle = self.nature is not None and self.nature.kind is Kind.TRIANGULAR
        if self.is_reached or (is_triangle and self.system.survey.diagonal.all()):  # however ill its condition
            return True
        if self.verdict.null_space:
            return self.verdict.null_space.admits(self.b, self.system, self.rtol)
        return True if self.verdict.singular is False else None
