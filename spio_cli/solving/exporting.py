"""A recipe for the user's own solver: as options of PETSc, and as lines of SciPy."""

import math
from typing import Any, NamedTuple

import numpy as np

from spio_cli.solving.options import MultigridOptions, SolveOptions
from spio_cli.solving.recipes import METHODS, PRECONDITIONERS, Recipe
from spio_cli.solving.setting import are_even

_MINRES_MARGIN = 1e-4  # both libraries test another norm, which is met earlier
_PETSC_ITERATIONS = 10_000  # its default
_HEAVY_ROWS = 100


class Export(NamedTuple):
    recipe: Recipe
    wanted: SolveOptions
    b: Any
    largest: Any  # magnitude of each row
    is_complex: bool
    is_negative: bool = False
    is_singular: bool = False
    block: int = 1

    def petsc_options(self, iterations: int) -> str:
        method, preconditioner = self.recipe
        words = [METHODS[method].petsc]
        if method == "lu":
            return f"{words[0]} -pc_factor_shift_type nonzero" if self.is_singular else words[0]
        if method == "gmres":
            words.append(f"-ksp_gmres_restart {self.wanted.restart}")
        if not METHODS[method].needs_symmetry:
            # On the left, a preconditioner evens out the rows.
            words.append(f"-ksp_pc_side {'right' if self._light_share() == 1 else 'left'}")
        words.append(f"-ksp_rtol {self._tolerance(method):g}")
        if 2 * iterations > _PETSC_ITERATIONS:
            words.append(f"-ksp_max_it {2 * iterations}")
        words.append(PRECONDITIONERS[preconditioner].petsc)
        if preconditioner == "ic0":  # a shift would spoil a negative matrix
            words.append(f"-pc_factor_shift_type {'none' if self.is_negative else 'positive_definite'}")
        if preconditioner == "amg":  # its LU would break on a singular matrix, which may not be known as one
            words.append("-mg_coarse_pc_type svd")
        if preconditioner == "amg" and self.block > 1:
            words.append(f"-mat_block_size {self.block}")
        return " ".join(words)

    def scipy_lines(self) -> list[str]:
        """They take A, b and any tables by their options' names, and leave x."""
        method, preconditioner = self.recipe
        if method == "lu" and self.is_singular:  # spsolve would give NaN
            call = self._for_each_column(
                f"lsqr(A, b, atol={self.wanted.rtol**2:g}, btol={self.wanted.rtol:g}, conlim=0)"
            )
            return ["from scipy.sparse.linalg import lsqr", *call]
        if method == "lu":
            return ["from scipy.sparse.linalg import spsolve", "x = spsolve(A.tocsc(), b)"]
        method = "gmres" if method == "minres" and self.is_complex else method  # SciPy's is real
        is_multigrid = PRECONDITIONERS[preconditioner].needs_pyamg
        imports = [f"from scipy.sparse.linalg import {method}"]
        lines = ["A, b = -A, -b"] if self.is_negative else []
        if not (METHODS[method].needs_symmetry or are_even(self.largest) or is_multigrid or preconditioner == "ic0"):
            imports.insert(0, "from scipy.sparse import diags_array")
            lines += ["W = diags_array(1 / abs(A).max(axis=1).toarray().ravel())", "A, b = W @ A, W @ b"]
        arguments = ["A", "b", f"rtol={self._tolerance(method):g}"]
        if method == "gmres":
            arguments.append(f"restart={self.wanted.restart}")
        if preconditioner != "none":
            imports.insert(0, "import spio_cli")
            told = MultigridOptions.checked(self.wanted.given).given if is_multigrid else {}
            keywords = "".join(f", {name}={value if name == 'block' else name}" for name, value in told.items())
            lines.append(f'M = spio_cli.preconditioner(A, "{preconditioner}"{keywords})')
            arguments.append("M=M")
        return [*imports, *lines, *self._for_each_column(f"{method}({', '.join(arguments)})")]

    def _for_each_column(self, call: str) -> list[str]:
        if self.b.shape[1] == 1:
            return [f"x, info{', *_' if call.startswith('lsqr') else ''} = {call}"]
        return ["import numpy as np", f"x = np.column_stack([{call}[0] for b in b.T])"]

    def _tolerance(self, method: str) -> float:
        return self.wanted.rtol * (
            _MINRES_MARGIN if method == "minres" else self._light_share() if method == "cg" else 1
        )

    def _light_share(self) -> float:
        """Of b, as a power of ten, where a few heavy rows make up its norm and hide the other rows' residual; or 1."""
        if are_even(self.largest) or not self.b.any():
            return 1
        usual = np.median(self.largest[self.largest > 0])
        share = float(abs(self.b.T * (usual / np.maximum(self.largest, usual))).max() / abs(self.b).max())
        return 10.0 ** math.floor(math.log10(share)) if 0 < share < 1 / _HEAVY_ROWS else 1
