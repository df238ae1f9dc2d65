"""Every figure of `info --solver` against dense NumPy, and the requirements that use them."""

import math
import signal
import subprocess
import time

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import structural_rank

import spio_cli
from spio_cli.core.context import Context
from spio_cli.numerics.elimination_tree import pivoting_counts
from spio_cli.numerics.matching import matched_cols
from spio_cli.numerics.scipy_arrays import as_matrix
from tests.support import SPIO, random_matrix

pytestmark = pytest.mark.usefixtures("spio")
seeds = st.integers(0, 9999)
sides = st.integers(1, 30)
densities = st.sampled_from([0.03, 0.1, 0.3])
dtypes = st.sampled_from(["float64", "complex128"])


def solver_of(matrix, **options):
    spio_cli.write(sp.csr_array(matrix), "a.npz")
    return spio_cli.info("a.npz", solver=True, **options).solver


def laplacian(side, anchored=True):
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    matrix = sp.kronsum(line, line).toarray()
    return matrix if anchored else matrix - np.diag(matrix.sum(axis=1))


def stored_places(matrix):
    return sp.csr_array((np.ones(matrix.nnz, bool), matrix.indices, matrix.indptr), matrix.shape).toarray()


def reach(links):
    reached = links | np.eye(len(links), dtype=bool)
    for _ in range(len(links).bit_length()):
        reached = reached @ reached
    return reached


def class_sizes(is_same):
    return sorted(np.unique(is_same, axis=0).sum(axis=1).tolist(), reverse=True)


def eliminated(pattern):
    """The pattern of the Cholesky factor, by doing the elimination."""
    filled = pattern | pattern.T | np.eye(len(pattern), dtype=bool)
    for pivot in range(len(filled)):
        rest = slice(pivot + 1, None)
        filled[rest, rest] |= np.outer(filled[rest, pivot], filled[rest, pivot])
    return np.tril(filled)


@settings(max_examples=100)
@given(sides, densities, dtypes, seeds)
def test_the_figures_of_the_structure(side, density, dtype, seed):
    matrix = random_matrix(side, side, density, dtype, seed)
    matrix.data[::7] = 0
    dense = matrix.toarray()
    links = dense != 0
    solver = solver_of(matrix)
    weak = class_sizes(reach(links | links.T))
    strong = class_sizes(reach(links) & reach(links).T)
    assert (solver.components, solver.component_sizes) == (len(weak), weak[:5])
    assert (solver.strong_components, solver.strong_component_sizes) == (len(strong), strong[:5])
    assert solver.structural_rank == np.linalg.matrix_rank(links * np.random.default_rng(0).uniform(1, 2, links.shape))
    assert (solver.zero_rows, solver.zero_cols) == ((~links.any(axis=1)).sum(), (~links.any(axis=0)).sum())
    assert solver.first_zero_cols == np.flatnonzero(~links.any(axis=0))[:5].tolist()
    stored = stored_places(matrix)
    assert solver.fill == eliminated(stored).sum()
    if links.any():
        sizes = abs(dense).max(axis=1)
        assert solver.row_scale == pytest.approx(sizes.max() / sizes[sizes > 0].min())
        assert sizes[solver.largest_rows[0]] == sizes.max()
        assert solver.asymmetry == pytest.approx(np.linalg.norm(dense - dense.T) / np.linalg.norm(dense))


@given(sides, densities, seeds)
def test_the_bound_for_pivoting_is_the_factor_of_the_normal_equations(side, density, seed):
    pattern = (random_matrix(side, side, density, seed=seed).toarray() != 0) | np.eye(side, dtype=bool)[::-1]
    counts = pivoting_counts(as_matrix(sp.csr_array(pattern), Context()))
    assert counts.tolist() == eliminated(pattern.T @ pattern).sum(axis=0).tolist()


@settings(max_examples=200)
@given(sides, densities, dtypes, seeds, st.booleans(), st.sampled_from([1, 1e-4, 1e-9, 0, -1e-9, -1]))
def test_singularity_definiteness_and_condition(side, density, dtype, seed, is_hermitian, margin):
    """The matrix is shifted so that its least eigenvalue is the margin."""
    dense = random_matrix(side, side, density, dtype, seed).toarray()
    dense /= max(abs(dense).max(), 1)
    hermitian = dense + dense.conj().T + np.eye(side, k=1) + np.eye(side, k=-1)
    dense = hermitian + (margin - np.linalg.eigvalsh(hermitian)[0]) * np.eye(side)
    if not is_hermitian:
        dense = np.roll(dense, 1, axis=0) * np.linspace(1, 2, side)
    solver = solver_of(dense)
    condition = np.linalg.cond(dense, 1)
    if condition < 1e13:
        assert solver.singular is False
        assert condition / 10 <= solver.condition <= condition * 1.01
        is_definite = np.allclose(dense, dense.conj().T, rtol=0, atol=1e-14) and np.linalg.eigvalsh(dense)[0] > 0
        assert solver.positive_definite == is_definite
    elif condition > 1e16 and abs(dense.diagonal()).min() > 1e-3:
        assert (solver.singular, solver.positive_definite, solver.condition) == (True, False, math.inf)


@settings(max_examples=100)
@given(st.integers(3, 25), seeds)
def test_a_row_that_is_a_sum_of_others_is_singular(side, seed):
    dense = np.round(random_matrix(side, side, 0.3, seed=seed).toarray()) % 5 + np.eye(side)
    dense[seed % side] = dense[seed % side - 1] + dense[seed % side - 2]
    assert solver_of(dense).singular is True


def test_a_penalty_is_ill_conditioned_and_not_singular():
    dense = laplacian(6, anchored=False)
    dense[3, 3] = 1e30
    solver = solver_of(dense)
    assert (solver.singular, solver.positive_definite, solver.largest_rows[0]) == (False, True, 3)
    assert solver.condition > 1e30


def lost_mirror():
    dense = laplacian(6)
    dense[8, 7] = 0
    return dense


def zero_row():
    dense = laplacian(6)
    dense[12] = 0
    return dense


BROKEN = {
    "floating piece": (sp.block_diag([laplacian(4), laplacian(3, anchored=False) / 3]), "1 piece, with row 17,"),
    "zero row": (zero_row(), "nothing but zeros in row 13."),
    "scaled block": (np.diag(np.where(np.arange(36) >= 30, 1e9, 1)) @ laplacian(6), "largest are rows 31, 32"),
    "lost mirror": (lost_mirror(), "row 8, column 9"),
    "too few unknowns": (np.array([[1, 0, 0], [2, 0, 0], [1, 1, 1.0]]), "the rank is at most 2"),
    "nan": (np.array([[1, 0], [np.nan, 1]]), "NaNs or infinities in row 2."),
    "rectangle": (np.ones((2, 3)), "not square"),
    "empty": (np.zeros((3, 3)), "rows 1, 2 and 3"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_the_screen_names_the_fault_in_the_files_own_base(spio, name):
    matrix, words = BROKEN[name]
    spio_cli.write(sp.csr_array(matrix), "a.mtx")
    screen = " ".join(spio("info", "a.mtx", "--solver").out.split())
    assert words in screen
    assert "hell-32" not in screen


@pytest.mark.parametrize("side, entries", [(0, 0), (100_000, 0), (100_000, 1)])
def test_a_matrix_with_next_to_no_entries_has_its_figures(side, entries):
    matrix = sp.coo_array(([2.0] * entries, ([7] * entries, [3] * entries)), shape=(side, side))
    solver = solver_of(matrix)
    assert (solver.structural_rank, solver.asymmetric_entries) == (entries, 2 * entries)
    assert (solver.components, solver.fill) == (side - entries, side + entries)


def test_a_hermitian_matrix_is_not_told_to_become_symmetric():
    matrix = laplacian(6).astype(complex)
    matrix[8, 7] += 0.5j
    assert "--symmetrize" in " ".join(solver_of(matrix).diagnosis)
    matrix[7, 8] -= 0.5j
    assert solver_of(matrix).diagnosis == ["The matrix is positive definite."]


def test_the_hint_removes_a_row_of_stored_zeros(spio):
    matrix = sp.csr_array(([1.0, 0.0, 1.0], [0, 1, 2], [0, 1, 2, 3]))
    hint = "`spio convert --drop-empty both` on the output of `spio convert --drop-zeros`"
    assert hint in solver_of(matrix).diagnosis[0]
    spio("convert", "a.npz", "-o", "b.npz", "--drop-zeros")
    spio("convert", "b.npz", "-o", "c.npz", "--drop-empty", "both")
    assert sp.load_npz("c.npz").toarray().tolist() == [[1, 0], [0, 1]]


def test_a_factorisation_that_is_too_large_leaves_its_figures_unknown(spio):
    spio("generate", "poisson", "a.npz", "--size", "25x25x25")
    for limit, words in (("--factor-time=0.1", "could take"), ("--memory-limit=64M", "of memory")):
        solver = spio("info", "a.npz", "--solver", "--json", limit).record["solver"]
        assert [solver[key] for key in ("positive_definite", "singular", "condition")] == [None, None, None]
        assert words in solver["not_factorised"]
        assert solver["components"] == 1
        for requirement in ("nonsingular", "positive-definite"):
            assert "cannot be decided" in spio("verify", "a.npz", "--require", requirement, limit, code=4).err


def test_ctrl_c_is_heard_during_a_factorisation(spio):
    spio("generate", "poisson", "a.npz", "--size", "55x55x55")
    spio("info", "a.npz", "--solver", "--factor-time", 0)  # its kernels are then compiled
    with subprocess.Popen([*SPIO, "info", "a.npz", "--solver", "--factor-time", "inf"]) as run:
        time.sleep(3)
        run.send_signal(signal.SIGINT)
        try:
            assert run.wait(20) == 130  # the factorisation would take minutes
        finally:
            run.kill()


@pytest.mark.parametrize(
    "matrix, failing",
    [
        (laplacian(4), ""),
        (-laplacian(4), "positive-definite"),
        (lost_mirror(), "positive-definite"),
        (laplacian(4, anchored=False), "nonsingular positive-definite"),
        (sp.block_diag([laplacian(2)] * 2), "connected"),
        (zero_row(), "no-zero-rows structurally-nonsingular nonsingular positive-definite"),
        (np.ones((2, 3)), "connected structurally-nonsingular nonsingular positive-definite"),
    ],
)
def test_requirements(spio, matrix, failing):
    spio_cli.write(sp.csr_array(matrix), "a.npz")
    asked = "connected,no-zero-rows,structurally-nonsingular,nonsingular,positive-definite"
    report = spio("verify", "a.npz", "--require", asked, "--json", code=bool(failing)).record
    assert [finding["rule"] for finding in report["findings"]] == [
        f"require_{name.replace('-', '_')}" for name in failing.split()
    ]


@pytest.mark.parametrize("symmetry, mirror", [("symmetric", 1 + 2j), ("hermitian", 1 - 2j), ("skew", -1 - 2j)])
def test_a_tolerance_loosens_symmetry_by_just_that_much(spio, symmetry, mirror):
    spio_cli.write(sp.csr_array([[0, 1 + 2j], [mirror * (1 + 1e-12), 0]]), "a.npz")
    spio("verify", "a.npz", "--require", symmetry, code=1)
    spio("verify", "a.npz", "--require", symmetry, "--symmetry-tol", 5e-13, code=1)
    spio("verify", "a.npz", "--require", symmetry, "--symmetry-tol", 2e-12)


@given(sides, sides, dtypes, seeds)
def test_residual_against_numpy(rows, cols, dtype, seed):
    matrix = random_matrix(rows, cols, 0.3, dtype, seed)
    random = np.random.default_rng(seed)
    solution, rhs = random.normal(size=cols), random.normal(size=rows)
    for name, held in (("a.npz", matrix), ("x.npy", solution), ("b.mtx", rhs)):
        spio_cli.write(held, name)
    report = spio_cli.verify("a.npz", solution="x.npy", rhs="b.mtx")
    remainder = abs(rhs - matrix @ solution)
    scale = np.linalg.norm(matrix.toarray(), np.inf) * abs(solution).max() + abs(rhs).max()
    assert not report.ok
    assert report.residual.relative_residual == pytest.approx(np.linalg.norm(remainder) / np.linalg.norm(rhs))
    assert report.residual.backward_error == pytest.approx(remainder.max() / scale)
    assert report.residual.worst_rows == np.argsort(-remainder)[:5].tolist()


def test_residual_of_objects_beside_the_matrix(spio):
    matrix = laplacian(5)
    rhs = np.arange(25.0)
    spio_cli.write(sp.csr_array(matrix), "s.rsio", output_name="A")
    vectors = {"b": rhs, "x": np.linalg.solve(matrix, rhs), "wrong": rhs + (rhs == 7), "nan": rhs * np.nan}
    for name, vector in vectors.items():
        spio_cli.write(vector, "s.rsio", output_name=name, append=True)
    checking = ("verify", "s.rsio", "--ignore", "nan", "--solution")
    assert "relative residual" in spio(*checking, "x", "--rhs", "b").out
    assert spio(*checking, "x", "--rhs", "wrong", "--json", code=1).record["residual"]["worst_rows"][0] == 7
    spio(*checking, "x", "--rhs", "wrong", "--residual-tol", 0.1)
    spio(*checking, "nan", "--rhs", "b", code=1)
    spio(*checking, "x")
    spio(*checking, "x", "--rhs", "absent", code=3)


def test_the_pivot_summary_counts_the_rows_that_were_never_reached(spio):
    dense = laplacian(3)
    dense[4, 4] = np.nan
    spio_cli.write(sp.csr_array(dense), "a.npz")
    assert "3 rows never reached" in spio("verify", "a.npz", "--for", "ilu0", code=1).out


@given(st.integers(1, 400), st.integers(1, 400), st.sampled_from([0.002, 0.006, 0.02]), seeds)
def test_the_pairing_is_as_large_as_scipys(rows, cols, density, seed):
    matrix = random_matrix(rows, cols, density, seed=seed)
    paired = matched_cols(as_matrix(matrix, Context()))
    used = np.flatnonzero(paired >= 0)
    assert len(set(paired[used])) == len(used) == structural_rank(matrix)
    assert stored_places(matrix)[used, paired[used]].all()


def test_the_asymmetry_of_a_matrix_of_many_bands():
    matrix = sp.random_array((3000, 3000), density=0.05, rng=np.random.default_rng(0)).tolil()
    matrix[2900, 2950] = 9
    difference = (matrix - matrix.T).toarray()
    solver = solver_of(matrix, factor_time=0)
    assert solver.asymmetry == pytest.approx(np.linalg.norm(difference) / np.linalg.norm(matrix.toarray()))
    assert (solver.asymmetric_entries, solver.most_asymmetric) == (np.count_nonzero(difference), (2900, 2950))


def test_rounding_explains_no_more_than_its_worst_case():
    """Half a unit in the last digit of each 1.0001 leaves the least eigenvalue at 0.00005."""
    assert solver_of(np.array([[1.0001, 1], [1, 1.0001]])).singular is False
