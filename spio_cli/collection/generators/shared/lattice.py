"""The points of a box, numbered along its first side fastest, and the steps from a point to its neighbours."""

import math
from itertools import product

import numpy as np

from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError


class Lattice:
    def __init__(self, sides: tuple[int, ...], *, has_diagonals: bool) -> None:
        self.sides = sides
        self.points = math.prod(sides)
        if self.points > limits.DIMENSION:
            raise RequestError(f"a grid of {self.points:,} points is too large", hint="pass a smaller --size")
        strides = [math.prod(sides[:axis]) for axis in range(len(sides))]
        # In this order the neighbours' numbers rise. The step to the point itself is among them.
        steps = np.array([step[::-1] for step in product((-1, 0, 1), repeat=len(sides))])
        self.steps = steps if has_diagonals else steps[np.abs(steps).sum(axis=1) <= 1]
        self.offsets = self.steps @ strides

    def has_neighbours(self, points: Array) -> Array:
        """For each point and each step, whether it stays inside."""
        is_inside = np.ones((len(points), len(self.steps)), bool)
        for axis, side in enumerate(self.sides):
            lines = points // side
            coordinates = points - lines * side  # NumPy's % is several times slower
            is_inside[np.flatnonzero(coordinates == 0)] &= self.steps[:, axis] >= 0
            is_inside[np.flatnonzero(coordinates == side - 1)] &= self.steps[:, axis] <= 0
            points = lines
        return is_inside

    def count_neighbours(self) -> int:
        """Over all points, the steps that stay inside."""
        return sum(
            math.prod(side - abs(move) for side, move in zip(self.sides, step, strict=True))
            for step in self.steps.tolist()
        )
