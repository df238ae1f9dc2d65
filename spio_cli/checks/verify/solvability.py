"""The requirements that look at the matrix as a linear system. They need it in memory."""

from collections.abc import Iterator

import numpy as np

from spio_cli.analysis.solver.factorisation import judge
from spio_cli.analysis.solver.system import System
from spio_cli.checks.verify.faults import Fault, square_faults
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import PLACES_KEPT
from spio_cli.matrix.matrix import Matrix


def solvability_faults(name: str, matrix: Matrix, *, factor_time: float) -> Iterator[Fault]:
    """A question that cannot be decided is a RequestError."""
    if matrix.shape[0] != matrix.shape[1]:
        return square_faults(matrix)
    system = System(matrix, f"--require {name}")
    if name == "connected":
        return _connected(system)
    if name == "structurally-nonsingular":
        return _structurally_nonsingular(system)
    verdict = judge(system, factor_time, only_definiteness=name == "positive-definite")
    if name == "positive-definite":
        holds = verdict.positive_definite
        message = "the matrix is not symmetric or Hermitian positive definite; `spio info --solver` says more"
    else:
        holds = None if verdict.singular is None else not verdict.singular
        message = "the matrix is singular to working precision; `spio info --solver` says more"
    if holds is None:
        assert verdict.obstacle
        raise RequestError(
            f"--require {name} cannot be decided: {verdict.obstacle.message}", hint=verdict.obstacle.hint
        )
    return iter([Fault(message, found=not holds, positions=[])])


def _connected(system: System) -> Iterator[Fault]:
    _, first_rows = np.unique(system.component_of_rows, return_index=True)
    yield _at_rows(f"the matrix falls into {len(first_rows):,} pieces; a row starts a further one", first_rows[1:])


def _structurally_nonsingular(system: System) -> Iterator[Fault]:
    yield _at_rows("the matrix is singular whatever its values: a row has no column of its own", system.unmatched_rows)


def _at_rows(message: str, rows: Array) -> Fault:
    return Fault(message, found=len(rows), positions=[(row,) for row in rows[:PLACES_KEPT].tolist()])
