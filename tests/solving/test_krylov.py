"""Each loop and preconditioner against SciPy's iteration counts and a dense solve, on both devices."""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as peers
from hypothesis import given, settings
from hypothesis import strategies as st

import spio_cli
from spio_cli.compute.resident import home_on
from tests.solving import systems
from tests.support import random_matrix


@pytest.fixture(scope="module", params=["cpu", "cuda"])
def device(request):
    try:
        home_on(request.param)
    except spio_cli.RequestError as error:
        pytest.skip(str(error))
    return request.param


def twisted(matrix):
    """Complex, with the same eigenvalues."""
    phases = np.exp(1j * np.arange(matrix.shape[0]))
    return (sp.diags_array(phases) @ matrix @ sp.diags_array(phases.conj())).tocsr()


def scipys_iterations(method, matrix, b, inverse_diagonal):
    counted = []
    if method == "gmres":  # SciPy's preconditions on the left
        options = {"restart": 20, "callback": counted.append, "callback_type": "pr_norm"}
        peers.gmres(matrix @ inverse_diagonal, b, rtol=1e-8, **options)
        return len(counted)
    # SciPy's MINRES stops by another norm, so its true residuals are watched.
    getattr(peers, method)(matrix, b, rtol=1e-14, M=inverse_diagonal, callback=lambda x: counted.append(b - matrix @ x))
    return next(at for at, r in enumerate(counted, 1) if np.linalg.norm(r) <= 1e-8 * np.linalg.norm(b))


@pytest.mark.parametrize("preconditioner", ["none", "jacobi"])
@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize("method", ["cg", "minres", "gmres", "bicgstab"])
def test_loop_takes_scipys_iterations_to_the_dense_solution(device, method, is_complex, preconditioner):
    real = systems.poisson(16, 2) if method in ("cg", "minres") else systems.convection(16, 0.5)
    real = (real - 0.2 * sp.eye_array(256)).tocsr() if method == "minres" else real
    matrix = twisted(real) if is_complex else real
    phases = np.exp(1j * np.arange(256)) if is_complex else 1
    b = systems.load(real)
    found = spio_cli.solve(matrix, phases * b, method=method, preconditioner=preconditioner, restart=20, device=device)
    inverse_diagonal = sp.diags_array(1 / real.diagonal() if preconditioner == "jacobi" else np.ones(256))
    assert found.tries[0].iterations == pytest.approx(
        scipys_iterations(method, real, b, inverse_diagonal), abs=3, rel=0.08
    )
    np.testing.assert_allclose(found.x, np.linalg.solve(matrix.toarray(), phases * b), rtol=0, atol=1e-5)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("size", [1, 1025, 300_001])
def test_vector_operations_give_what_numpy_gives(device, size, dtype):
    random = np.random.default_rng(size)
    unit = 1j if dtype == "complex128" else 0
    x, y, p, q = random.normal(size=(4, size)) + unit * random.normal(size=(4, size))
    a, b = 0.5 + unit, -2 - unit
    space = home_on(device).space(size, np.dtype(dtype), 3)
    own_x, own_y, own_p, own_q = map(space.vector, (x, y, p, q))
    assert space.dot(own_x, own_y) == pytest.approx(np.vdot(x, y))
    y = a * x + b * y
    assert space.combine(own_y, a, own_x, b)() == pytest.approx(np.vdot(y, y))
    y = a * p * x + b * y
    assert space.scale(own_y, a, own_p, own_x, b)() == pytest.approx(np.vdot(x, y))
    x, y = x + a * p, y - a * q
    assert space.advance(own_x, own_y, a, own_p, own_q)() == pytest.approx(np.vdot(y, y))
    own_q.fill(np.nan)
    space.combine(own_q, a, own_x)
    assert space.xp.allclose(own_q, space.vector(a * x)) and space.xp.allclose(own_y, space.vector(y))
    with pytest.raises(ValueError, match="contiguous vectors"):
        space.dot(own_x, own_y[:-1])


def test_multigrid_needs_few_iterations_and_fewer_with_the_rigid_motions(device):
    matrix, points = systems.clamped_beam(24, 3)
    b = systems.load(matrix)
    plain, told = (
        spio_cli.solve(matrix, b, preconditioner="amg", device=device, coordinates=each) for each in (None, points)
    )
    assert told.tries[0].iterations <= min(25, plain.tries[0].iterations / 2)
    np.testing.assert_allclose(told.x, peers.spsolve(matrix.tocsc(), b), rtol=1e-5)


def test_multigrid_takes_a_complex_hermitian_matrix(device):
    matrix = twisted(systems.poisson(20, 2))
    phases = np.exp(1j * np.arange(400))
    found = spio_cli.solve(matrix, phases, preconditioner="amg", near_null=phases, device=device)
    assert found.tries[0].iterations <= 15
    np.testing.assert_allclose(found.x, np.linalg.solve(matrix.toarray(), phases), rtol=1e-6)


def test_schur_finds_the_blocks_of_a_shuffled_saddle_point(device):
    matrix = systems.stokes(12)
    b = systems.load(matrix)
    found = spio_cli.solve(matrix, b, device=device)
    assert (found.kind, found.tries[0].recipe) == ("saddle point", ("minres", "schur"))
    assert found.tries[0].iterations <= 60
    np.testing.assert_allclose(found.x, np.linalg.solve(matrix.toarray(), b), atol=1e-4)


@settings(max_examples=15)
@given(size=st.integers(1, 30), dtype=st.sampled_from(["float32", "complex128", "int32"]), seed=st.integers(0, 99))
def test_any_small_regular_system_is_solved(device, size, dtype, seed):
    matrix = random_matrix(size, size, 0.2, dtype, seed) + sp.eye_array(size, dtype=dtype) * 3
    b = np.random.default_rng(seed).normal(size=(size, 2))
    found = spio_cli.solve(matrix, b, device=device)
    np.testing.assert_allclose(matrix.toarray() @ found.x, b, atol=1e-6)


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
@pytest.mark.parametrize("is_complex", [False, True])
def test_cupy_system_stays_on_the_gpu_unless_it_needs_examining(device, is_complex):
    import cupy
    from cupyx.scipy.sparse import csr_matrix

    matrix = systems.with_penalty(systems.poisson(8), np.arange(512) < 64)
    matrix = twisted(matrix) if is_complex else matrix
    b = systems.load(matrix) * np.where(np.arange(512) < 64, 1e30, 1)
    for sign, kind in ((1, None), (-1, "negative definite")):
        options = {"method": "cg", "preconditioner": "jacobi", "device": device}
        found = spio_cli.solve(csr_matrix(sp.csr_matrix(sign * matrix)), cupy.asarray(sign * b), **options)
        assert found.kind == kind
        np.testing.assert_allclose(found.x.get(), peers.spsolve(matrix.tocsc(), b), atol=1e-6)
