"""Small linear systems of each class, built with SciPy alone. The benchmarks use them too."""

from functools import reduce
from itertools import product

import numpy as np
import scipy.sparse as sp


def _differences(side, dimensions, *, is_fixed):
    """The gradient on a grid, with edges to the boundary if that is fixed."""
    along = sp.eye_array(side + 1, side) - sp.eye_array(side + 1, side, k=-1)
    along = along if is_fixed else along.tocsr()[1:-1]
    factors = [
        [along if axis == each else sp.eye_array(side) for each in range(dimensions)] for axis in range(dimensions)
    ]
    return [reduce(sp.kron, each).tocsr() for each in factors]


def poisson(side, dimensions=3, *, is_fixed=True, jump=1.0):
    """With a random coefficient on each edge, so that the values have all their digits."""
    gradient = sp.vstack(_differences(side, dimensions, is_fixed=is_fixed)).tocsr()
    random = np.random.default_rng(1)
    is_stiff = abs(gradient) @ (np.arange(side**dimensions) < side**dimensions // 2) > 0
    coefficients = random.uniform(1, 2, gradient.shape[0]) * np.where(is_stiff, jump, 1)
    return (gradient.T @ sp.diags_array(coefficients) @ gradient).tocsr().sorted_indices()


def helmholtz(side, damping=0.0):
    matrix = poisson(side, 2) - 0.3 * sp.eye_array(side**2)
    return (matrix + 1j * damping * sp.eye_array(side**2) if damping else matrix).tocsr()


def convection(side, peclet):
    """Central differences in a rotating flow."""
    along = sp.eye_array(side, k=1) - sp.eye_array(side, k=-1)
    speed = sp.diags_array(np.linspace(-1, 1, side))
    return (poisson(side, 2) + peclet * (sp.kron(along, speed) - sp.kron(speed, along))).tocsr()


def stokes(side):
    """On a staggered grid with open sides, with its unknowns shuffled."""
    gradients = _differences(side, 2, is_fixed=True)

    def second(size):
        return sp.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(size, size))

    viscous = sp.block_diag([sp.kronsum(second(side), second(side + 1)), sp.kronsum(second(side + 1), second(side))])
    gradient = sp.vstack(gradients) / side
    matrix = sp.block_array([[viscous, gradient], [gradient.T, None]]).tocsr()
    order = np.random.default_rng(0).permutation(matrix.shape[0])
    return matrix[order][:, order].sorted_indices()


def beam(length, width, moduli=(1e9, 2e9)):
    """A free elastic beam of cubic elements, and its nodes. x runs along it."""
    corners = np.array(list(product((0, 1), repeat=3)))
    element = np.zeros((8, 3, 8, 3))
    for point in product(0.5 + np.array([-0.5, 0.5]) / np.sqrt(3), repeat=3):
        shapes = np.where(corners, point, 1 - np.array(point))
        gradients = (2 * corners - 1) * shapes.prod(axis=1, keepdims=True) / shapes
        outer = np.einsum("ai,bj->aibj", gradients, gradients)
        element += 1.5 * outer + outer.transpose(0, 3, 2, 1) + np.einsum("akbk,ij->aibj", outer, np.eye(3))
    shape = (length + 1, width + 1, width + 1)
    cells = np.indices((length, width, width)).reshape(3, -1).T
    nodes = np.ravel_multi_index((cells[:, None] + corners).transpose(2, 0, 1), shape)
    unknowns = (3 * nodes[:, :, None] + np.arange(3)).reshape(len(cells), 24).astype(np.int32)
    values = np.random.default_rng(2).uniform(*moduli, (len(cells), 1)) * element.ravel()
    matrix = sp.coo_array((values.ravel(), (np.repeat(unknowns, 24), np.tile(unknowns, 24).ravel()))).tocsr()
    return matrix, np.indices(shape).reshape(3, -1).T.astype(float)


def without(matrix, is_fixed):
    kept = np.flatnonzero(~is_fixed)
    return matrix[kept][:, kept]


def clamped_beam(length, width):
    matrix, points = beam(length, width)
    return without(matrix, np.repeat(points[:, 0] == 0, 3)), points[points[:, 0] > 0]


def with_identity_rows(matrix, is_fixed):
    return (sp.diags_array(1.0 - is_fixed) @ matrix + sp.diags_array(1.0 * is_fixed)).tocsr()


def with_penalty(matrix, is_fixed):
    return (matrix + sp.diags_array(1e30 * is_fixed)).tocsr()


def printed(matrix, digits):
    values = np.array([float(f"{value:.{digits}g}") for value in matrix.data.tolist()])
    return sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def load(matrix, seed=0):
    return np.random.default_rng(seed).uniform(0, 1, matrix.shape[0])
