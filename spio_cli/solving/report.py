"""What `solve` reports. The fields are the keys of its JSON."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from spio_cli.core.findings import Finding
from spio_cli.core.reports import Report
from spio_cli.solving.recipes import Recipe


class Status(StrEnum):
    SOLVED = "solved"
    STALLED = "stalled"
    DIVERGED = "diverged"
    INDEFINITE = "indefinite"
    SINGULAR = "singular"
    UNSUITED = "unsuited"
    ZERO_PIVOT = "zero pivot"
    UNSTABLE = "unstable factors"
    OUT_OF_ITERATIONS = "out of iterations"
    OUT_OF_TIME = "out of time"
    OUT_OF_MEMORY = "out of memory"
    CRASHED = "crashed"


class GivenUp(Exception):
    """It ends one try."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True, kw_only=True)
class Try:
    """With several right-hand sides, the iterations, the residual and the history are each the worst one's."""

    method: str
    preconditioner: str
    status: str
    reason: str | None = None
    iterations: int = 0
    residual: float | None = None  # the larger of the plain and the row-scaled one
    setup_seconds: float = 0
    solve_seconds: float = 0
    rank: int | None = None  # among those that solved it, from 1; times within a tenth share one
    history: list[float] = field(default_factory=list, repr=False)  # the loop's own estimates, from iteration 0

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.method, self.preconditioner)

    @property
    def seconds(self) -> float:
        return self.setup_seconds + self.solve_seconds


@dataclass(frozen=True, kw_only=True)
class Solution(Report):
    """What is not known is None, and so is `x` if nothing worked."""

    file: str | None
    rows: int
    nnz: int
    right_hand_sides: int  # 0 if spio made one up
    device: str
    rtol: float
    solved: bool
    kind: str | None = None
    null_vectors: int | None = None
    consistent: bool | None = None
    diagnosis: list[str] = field(default_factory=list)
    tries: list[Try]
    best: int | None = None  # a position in `tries`
    error: float | None = None  # ‖x − x*‖ / ‖x*‖, where spio made up b = Ax*
    petsc_options: str | None = None
    scipy_lines: list[str] = field(default_factory=list)
    output: str | None = None
    notices: list[Finding] = field(default_factory=list)
    x: Any = field(default=None, repr=False, compare=False)
