"""The loops, each written once for both devices.

Each adds to x an approximate solution of A x = r, and may overwrite r. One that breaks down just returns: its caller
then finds the true residual, and starts it again for as long as that helps.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import solve_triangular

from spio_cli.compute.vectors import Space, Total
from spio_cli.solving.monitor import Monitor
from spio_cli.solving.report import GivenUp, Status

Apply: TypeAlias = Callable[[Any, Any], Total | None]
"""Writes a linear map of its first argument into its second. It returns their inner product if that came for free."""

NOT_DEFINITE = "the matrix is not definite"

_CANCELLATION = 0.1  # of a vector's norm; when orthogonalising leaves less, it is done again
_EXHAUSTED = 1e-14  # likewise; the Krylov space then holds all that it ever will


def cg(space: Space, multiply: Apply, precondition: Apply | None, x: Any, r: Any, monitor: Monitor) -> None:
    p = space.zeros()
    q = space.zeros()
    z = q if precondition else r  # z is used up before q is written
    squared = space.dot(r, r).real
    previous = math.inf
    while energy := _energy(space, precondition, r, z) if precondition else squared:
        space.combine(p, 1, z, energy / previous)
        multiply(p, q)
        curvature = space.dot(p, q).real
        if curvature <= 0:
            raise GivenUp(Status.INDEFINITE, NOT_DEFINITE)
        squared = space.advance(x, r, energy / curvature, p, q)().real
        if monitor.is_done(monitor.norm(r, squared)):
            return
        previous = energy


def minres(space: Space, multiply: Apply, precondition: Apply | None, x: Any, r: Any, monitor: Monitor) -> None:
    """Paige and Saunders's, with the residual itself kept up, since theirs is in the preconditioner's norm."""
    precondition = precondition or _copying(space)
    earlier, current, z, v, older_w, w = (space.zeros() for _ in range(6))
    space.combine(current, 1, r)
    beta = math.sqrt(_energy(space, precondition, current, z))
    earlier_beta = math.inf
    remainder = beta
    cosine, sine, below, above = -1.0, 0.0, 0.0, 0.0
    while beta:
        # A step of Lanczos
        space.combine(v, 1 / beta, z)
        multiply(v, z)
        space.combine(earlier, 1, z, -beta / earlier_beta)
        alpha = space.dot(v, earlier).real
        space.combine(earlier, -alpha / beta, current, 1)
        earlier, current = current, earlier
        earlier_beta, beta = beta, math.sqrt(_energy(space, precondition, current, z))
        # The last two rotations on the new column, and a new one
        second = above
        first = cosine * below + sine * alpha
        unrotated = sine * below - cosine * alpha
        above = sine * beta
        below = -cosine * beta
        pivot = math.hypot(unrotated, beta)
        if not pivot:
            return
        cosine, sine = unrotated / pivot, beta / pivot
        space.combine(older_w, 1 / pivot, v, -second / pivot)
        space.combine(older_w, -first / pivot, w, 1)
        older_w, w = w, older_w
        space.combine(x, cosine * remainder, w, 1)
        squared = space.combine(r, -remainder * cosine / pivot, current, sine**2)()
        remainder *= sine
        if monitor.is_done(monitor.norm(r, squared)):
            return


def gmres(space: Space, multiply: Apply, precondition: Apply | None, x: Any, r: Any, monitor: Monitor) -> None:
    """Preconditioned on the right, so that it minimises the true residual."""
    precondition = precondition or _copying(space)
    width = monitor.restart
    basis = space.xp.empty((width + 1, space.size), space.dtype)
    z = space.zeros()
    is_over = False
    while not is_over and (norm := space.norm(r)):
        space.combine(basis[0], 1 / norm, r)
        fit = _LeastSquares(norm, width, space.dtype)
        try:
            for step in range(width):
                precondition(basis[step], z)
                multiply(z, basis[step + 1])
                column = _orthonormalised(space, basis[: step + 1], basis[step + 1])
                if is_over := monitor.is_done(fit.extended(column)) or not column[-1]:
                    break
        finally:  # a try that is given up still reports how far it got
            coefficients = fit.solution()
            precondition(space.xp.asarray(coefficients) @ basis[: len(coefficients)], z)
            space.combine(x, 1, z, 1)
        multiply(z, basis[0])
        space.combine(r, -1, basis[0], 1)


def bicgstab(space: Space, multiply: Apply, precondition: Apply | None, x: Any, r: Any, monitor: Monitor) -> None:
    precondition = precondition or _copying(space)
    shadow, p, v, z, t = (space.zeros() for _ in range(5))
    space.combine(shadow, 1, r)
    space.combine(p, 1, r)
    rho = space.dot(shadow, r)
    while rho:
        precondition(p, z)
        multiply(z, v)
        if not (projection := space.dot(shadow, v)):
            return
        alpha = rho / projection
        halfway = monitor.norm(r, space.advance(x, r, alpha, z, v)())
        if monitor.is_met_by(halfway) and monitor.is_done(halfway):
            return
        precondition(r, z)
        multiply(z, t)
        if not (squared := space.dot(t, t)):
            return
        omega = space.dot(t, r) / squared
        if monitor.is_done(monitor.norm(r, space.advance(x, r, omega, z, t)())) or not omega:
            return
        previous, rho = rho, space.dot(shadow, r)
        space.combine(p, -omega, v, 1)
        space.combine(p, 1, r, rho / previous * alpha / omega)


def lu(space: Space, multiply: Apply, precondition: Apply | None, x: Any, r: Any, monitor: Monitor) -> None:
    """The factors are the preconditioner. Being started again is iterative refinement."""
    assert precondition
    z = space.zeros()
    q = space.zeros()
    precondition(r, z)
    multiply(z, q)
    monitor.is_done(monitor.norm(r, space.advance(x, r, 1, z, q)()))


def _copying(space: Space) -> Apply:
    return lambda r, z: space.combine(z, 1, r)  # zᴴz is rᴴz


def _energy(space: Space, precondition: Apply, r: Any, z: Any) -> float:
    """z ← M⁻¹r, and rᴴz."""
    total = precondition(r, z)
    energy = (total() if total else space.dot(r, z)).real
    if energy < 0:
        raise GivenUp(Status.INDEFINITE, "the preconditioner is not positive definite")
    return energy


def _orthonormalised(space: Space, basis: Any, w: Any) -> list[Any]:
    """Classical Gram-Schmidt in place. Returns w's coordinates, of which the last is along its new self."""
    before = space.norm(w)
    coordinates: Any = 0
    norm = before
    for _ in range(2):
        along = (basis @ w.conj()).conj()
        previous, norm = norm, math.sqrt(space.combine(w, -1, along @ basis, 1)().real)
        coordinates = coordinates + along
        if norm > _CANCELLATION * previous:
            break
    if norm <= _EXHAUSTED * before:
        return [*coordinates.tolist(), 0.0]
    space.combine(w, 1 / norm, w)
    return [*coordinates.tolist(), norm]


class _LeastSquares:
    """GMRES's small problem, which rotations keep triangular as it grows."""

    def __init__(self, norm: float, width: int, dtype: Any) -> None:
        self._triangle = np.zeros((width, width), dtype)
        self._rotations: list[tuple[Any, float]] = []
        self._target: list[Any] = [norm]

    def extended(self, column: list[Any]) -> float:
        """Returns the norm of the residual."""
        *head, last = column
        for at, (cosine, sine) in enumerate(self._rotations):
            upper, lower = head[at : at + 2]
            head[at : at + 2] = cosine.conjugate() * upper + sine * lower, cosine * lower - sine * upper
        if pivot := math.hypot(abs(head[-1]), last):
            cosine, sine = head[-1] / pivot, last / pivot
            self._triangle[: len(head), len(self._rotations)] = [*head[:-1], pivot]
            self._rotations.append((cosine, sine))
            self._target[-1:] = cosine.conjugate() * self._target[-1], -sine * self._target[-1]
        return abs(self._target[-1])

    def solution(self) -> Any:
        size = len(self._rotations)
        target = np.array(self._target[:size], self._triangle.dtype)
        return solve_triangular(self._triangle[:size, :size], target, check_finite=False)
