"""Smoothed aggregation. PyAMG builds the hierarchy, and spio's products run its cycle on either device."""

import math
import warnings
from typing import Any

import numpy as np
import pyamg
from scipy import sparse
from scipy.linalg import eigvalsh_tridiagonal

from spio_cli.analysis.solver.nature import block_side
from spio_cli.compute.vectors import Space
from spio_cli.solving.krylov import Apply
from spio_cli.solving.report import GivenUp, Status
from spio_cli.solving.setting import Modes, Setting

_COARSEST_NODES = 60
_MOST_LEVELS = 25
_MOST_INVERTED = 1000  # rows; a larger level that does not coarsen is only smoothed
_NULL = 1e-12  # of the coarsest level's largest singular value, after scaling
_DEGREE = 2
_LANCZOS_STEPS = 10
_MARGIN = 1.1  # since those steps find too low a bound


def cycle(setting: Setting, matrix: Any, modes: Modes) -> Apply:
    """One V-cycle, which is symmetric and positive definite if the matrix is."""
    levels = _hierarchy(matrix, modes, is_symmetric=setting.nature.is_symmetric or matrix is not setting.matrix)
    if not all(np.isfinite(level.A.data).all() for level in levels):
        raise GivenUp(Status.UNSTABLE, "the coarse levels are not finite")

    def from_level(depth: int, space: Space) -> Apply:
        own = levels[depth].A if depth else matrix
        is_last = depth == len(levels) - 1
        if is_last and space.size <= _MOST_INVERTED:
            return setting.product(_pseudo_inverse(own.toarray()))
        multiply = setting.equations.multiply if own is setting.matrix else setting.product(own)
        smoother = _Chebyshev(space, multiply, own.diagonal())
        if is_last:
            return smoother.around(None)
        coarse = setting.space(levels[depth].P.shape[1])
        restrict, prolong = map(setting.product, (levels[depth].R, levels[depth].P))
        return smoother.around(_chained(restrict, from_level(depth + 1, coarse), prolong, coarse))

    return from_level(0, setting.space(matrix.shape[0]))


def _hierarchy(matrix: Any, modes: Modes, *, is_symmetric: bool) -> list[Any]:
    side = modes.block or block_side(matrix)
    indices, pointers = (each.astype(np.int32) for each in (matrix.indices, matrix.indptr))
    own = sparse.csr_array((matrix.data.copy(), indices, pointers), matrix.shape)
    state = np.random.get_state()  # PyAMG draws from NumPy's global generator
    np.random.seed(0)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            solver = pyamg.smoothed_aggregation_solver(
                own.tobsr((side, side)) if side > 1 else own,
                B=None if modes.near_null is None else modes.near_null.astype(own.dtype),
                symmetry="hermitian" if is_symmetric else "nonsymmetric",
                presmoother=None,
                postsmoother=None,
                max_coarse=_COARSEST_NODES,
                max_levels=_MOST_LEVELS,
            )
    except (ValueError, np.linalg.LinAlgError) as error:
        raise GivenUp(Status.UNSTABLE, f"PyAMG found no hierarchy: {error}") from error
    finally:
        np.random.set_state(state)
    return list(solver.levels)


def _pseudo_inverse(dense: Any) -> Any:
    sizes = np.sqrt(np.abs(dense.diagonal()))
    sizes[sizes == 0] = 1
    scales = np.outer(sizes, sizes)
    return np.linalg.pinv(dense / scales, rtol=_NULL) / scales


def _chained(restrict: Apply, solve: Apply, prolong: Apply, coarse: Space) -> Apply:
    coarse_r = coarse.zeros()
    coarse_z = coarse.zeros()

    def correct(r: Any, z: Any) -> None:
        restrict(r, coarse_r)
        solve(coarse_r, coarse_z)
        prolong(coarse_z, z)

    return correct


class _Chebyshev:
    """A polynomial in D⁻¹A of the fourth kind, which needs only a bound on the largest eigenvalue (Lottes, 2023)."""

    def __init__(self, space: Space, multiply: Apply, diagonal: Any) -> None:
        self._space = space
        self._multiply = multiply
        self._inverse = space.vector(np.divide(1, diagonal, out=np.zeros_like(diagonal), where=diagonal != 0))
        self._r, self._step, self._image = (space.zeros() for _ in range(3))
        self._bound = _MARGIN * self._largest_eigenvalue()

    def around(self, correct: Apply | None) -> Apply:
        """Smoothing before and after a coarse correction."""

        def apply(b: Any, x: Any) -> None:
            x.fill(0)
            self._space.combine(self._r, 1, b)
            self._smooth(x)
            self._take_step(x)
            if correct:
                correct(self._r, self._step)
                self._take_step(x)
            self._smooth(x)
            self._space.combine(x, 1, self._step, 1)

        return apply

    def _smooth(self, x: Any) -> None:
        """The last step is left to be taken, since its residual may not be needed."""
        self._space.scale(self._step, 4 / 3 / self._bound, self._inverse, self._r)
        for k in range(1, _DEGREE):
            self._take_step(x)
            weight = (8 * k + 4) / (2 * k + 3) / self._bound
            self._space.scale(self._step, weight, self._inverse, self._r, (2 * k - 1) / (2 * k + 3))

    def _take_step(self, x: Any) -> None:
        self._multiply(self._step, self._image)
        self._space.advance(x, self._r, 1, self._step, self._image)

    def _largest_eigenvalue(self) -> float:
        """In magnitude, by Lanczos on the matrix scaled to a unit diagonal."""
        space = self._space
        roots = space.vector(space.xp.sqrt(abs(self._inverse)))
        v = space.vector(np.random.default_rng(0).uniform(-1, 1, space.size))
        earlier = space.zeros()
        alphas: list[float] = []
        betas = [space.norm(v)]
        while len(alphas) < _LANCZOS_STEPS and betas[-1] > _NULL:
            space.combine(v, 1 / betas[-1], v)
            space.scale(self._step, 1, roots, v)
            self._multiply(self._step, self._image)
            space.scale(earlier, 1, roots, self._image, -betas[-1])
            alphas.append(space.dot(v, earlier).real)
            betas.append(math.sqrt(space.combine(earlier, -alphas[-1], v, 1)().real))
            earlier, v = v, earlier
        if not np.isfinite([*alphas, *betas]).all():
            raise GivenUp(Status.UNSTABLE, "the smoother overflows")
        return float(np.abs(eigvalsh_tridiagonal(alphas, betas[1:-1])).max()) or 1.0
