"""A named recipe on a system that CuPy holds. Examining that on the host would take longer than solving it."""

from typing import Any

import numpy as np

from spio_cli.compute.cuda.converting import copy_as_csr, diagonal_and_largest
from spio_cli.compute.resident import Resident, home_on
from spio_cli.core.context import Context
from spio_cli.solving.exporting import Export
from spio_cli.solving.krylov import Apply
from spio_cli.solving.options import SolveOptions
from spio_cli.solving.preconditioners import by_diagonal
from spio_cli.solving.recipes import METHODS, Recipe
from spio_cli.solving.report import Solution
from spio_cli.solving.setting import Equations
from spio_cli.solving.trying import attempt, ranked

_OPTIONS = {"device", "method", "preconditioner", "rtol", "max_time", "max_iterations", "restart"}


def solved_on_gpu(matrix: Any, b: Any, wanted: SolveOptions, context: Context) -> Solution | None:
    """None leaves the job to the usual way, which also explains a refusal or a failure."""
    size = matrix.shape[0]
    is_named = wanted.method and wanted.preconditioner in ("none", "jacobi") and wanted.given.keys() <= _OPTIONS
    if not (
        is_named and wanted.device == "cuda" and matrix.shape == (size, size) and b.shape[:1] == (size,) and b.size
    ):
        return None
    assert wanted.method and wanted.preconditioner
    recipe = Recipe(wanted.method, wanted.preconditioner)
    home = home_on("cuda")
    csr = copy_as_csr(matrix, np.result_type(matrix.dtype, b.dtype, np.float64))
    if b.ndim > 2 or not len(csr.values):
        return None
    diagonal, largest = diagonal_and_largest(csr)

    def set_up() -> tuple[Equations, Apply | None]:
        product = Resident(csr, home, context).chosen.product
        equations = Equations.of(home.space(size, csr.dtype, 1), product, diagonal=diagonal, largest=largest)
        if recipe.preconditioner == "none":
            return equations, None
        return equations, by_diagonal(equations, is_positive=METHODS[recipe.method].needs_symmetry)

    b = b.reshape(size, -1)
    outcome, x, _ = attempt(recipe, set_up, b, None, wanted)
    if x is None:
        return None
    export = Export(recipe, wanted, b=b, largest=largest, is_complex=csr.dtype.kind == "c")
    return Solution(
        file=None,
        rows=size,
        nnz=len(csr.values),
        right_hand_sides=b.shape[1],
        device="cuda",
        rtol=wanted.rtol,
        solved=True,
        consistent=True,
        tries=ranked([outcome]),
        best=0,
        petsc_options=export.petsc_options(outcome.iterations),
        scipy_lines=export.scipy_lines(),
        x=x[:, 0] if x.shape[1] == 1 else x,
    )
