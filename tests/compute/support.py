"""What an operator must do on every device. SciPy's CSR product is the reference."""

import numpy as np
import scipy.sparse as sp

import spio_cli
from spio_cli.compute.resident import home_on
from spio_cli.compute.sampling import on_host
from tests.bench.support import awkward, far_apart, revalued
from tests.support import random_matrix


def times(operator, x, device):
    return on_host(operator @ home_on(device).xp.asarray(x))


def dense(shape, dtype, seed=0):
    random = np.random.default_rng(seed)
    parts = random.uniform(-1, 1, (2, *shape))
    return (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)


def assert_close(found, matrix, x):
    wide = matrix.astype(np.result_type(matrix.dtype, np.float64))
    assert found.dtype == np.result_type(matrix.dtype, x.dtype) and found.shape == (matrix.shape[0], *x.shape[1:])
    assert (abs(found - wide @ x) <= 200 * np.finfo(found.dtype).eps * (abs(wide) @ abs(x))).all()


def check_special_values_in_x(device, layout, algorithm, dtype):
    """Padding reads the first column, its unit's first, or one beside an entry. Some entries are stored zeros."""
    gaps = awkward(dtype)["banded"]
    gaps.data[::5] = 0
    gaps.eliminate_zeros()
    gaps.data[::7] = 0
    constant = sp.csr_array((np.full(gaps.nnz, 2, dtype), gaps.indices, gaps.indptr))
    matrices = [gaps, constant] if layout == "dia" else [gaps, constant, awkward(dtype)["one huge row, wide"]]
    for matrix in matrices:
        for block in [{"block": (3, 3)}, {"block": (6, 6)}] if layout == "bsr" else [{}]:
            operator = spio_cli.operator(matrix, device, layout=layout, algorithm=algorithm, **block)
            for special in (np.inf, -np.inf, np.nan):
                x = dense(matrix.shape[1:], dtype)
                x[::97] = special
                expected = matrix @ x
                found = times(operator, x, device)
                assert 0 < np.isfinite(expected).sum() < len(expected)
                for part in (np.real, np.imag):
                    np.testing.assert_allclose(part(found), part(expected), rtol=1e-3, atol=1e-2)


def check_tables(device, dtype, widths):
    for matrix in awkward(dtype).values():
        operator = spio_cli.operator(matrix, device)
        for width in widths:
            x = dense((matrix.shape[1], width), dtype)
            for stored in (np.ascontiguousarray, np.asfortranarray):
                assert_close(times(operator, stored(x), device), matrix, x)


def check_special_values_in_a_table(device):
    matrix = awkward("float64")["one huge row, wide"]
    matrix.data[::7] = 0
    x = dense((matrix.shape[1], 5), "float64")
    x[::97, 0] = np.inf
    x[::89, 4] = np.nan
    np.testing.assert_allclose(times(spio_cli.operator(matrix, device), x, device), matrix @ x, atol=1e-9)


def check_promotion(device, own, other):
    matrix = random_matrix(30, 21, 0.3, own)
    operator = spio_cli.operator(matrix, device)
    for shape in ((21,), (21, 3)):
        x = dense(shape, other) if np.dtype(other).kind in "fc" else (9 * dense(shape, "float64")).astype(other)
        assert_close(times(operator, x, device), matrix, x)


def predictable(dtype="float64"):
    """A matrix for each kind of kernel that is predicted, large enough to be worth one."""
    random = np.random.default_rng(0)
    size = 60000

    def with_columns(lengths, columns, cols):
        return sp.csr_array((np.ones(len(columns)), columns, np.append(0, np.cumsum(lengths))), (len(lengths), cols))

    def near(rows):
        lengths = random.integers(4, 12, rows)
        columns = np.repeat(np.arange(rows), lengths) + random.integers(-40, 40, lengths.sum())
        return with_columns(lengths, columns.clip(0, rows - 1), rows)

    patterns = {
        "dia": sp.diags_array([1.0] * 7, offsets=[-900, -30, -1, 0, 1, 30, 900], shape=(size, size)),
        "bsr 3×3": sp.kron(near(size // 10), np.ones((3, 3))),
        "csr packed": near(size),
        "csr swept": with_columns(np.full(size, 8), random.integers(0, 10**6, 8 * size), 10**6),
    }
    return {label: revalued(pattern, dtype) for label, pattern in patterns.items()}


def almost_predictable():
    """Each breaks its pattern in a few rows, which a sample does not see."""
    matrices = predictable()
    blocks = matrices["bsr 3×3"]
    blocks.indices[blocks.indptr[1202] - 1] += 500
    strays = far_apart("float64")[:2000, :60000]
    strays = sp.vstack([sp.csr_array((1000, 60000)), strays, sp.csr_array((57000, 60000))])
    return [blocks, sp.csr_array(matrices["dia"] + strays)]
