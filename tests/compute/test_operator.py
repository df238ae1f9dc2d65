import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import linalg

import spio_cli
from spio_cli.bench import choosing, discovery
from spio_cli.compute.contract import Multiplication
from spio_cli.compute.cpu import products
from spio_cli.compute.cpu.team import Team
from spio_cli.native import threads
from tests.bench.support import FLOATS, awkward, definite
from tests.compute import support
from tests.support import random_matrix, save_mtx


@pytest.fixture(autouse=True)
def quick_and_threaded(monkeypatch):
    monkeypatch.setattr(choosing, "_SECONDS_A_KERNEL", 1e-4)
    monkeypatch.setattr(threads, "GRAIN", 64)
    monkeypatch.setattr(threads, "usable_cores", lambda: 3)


@pytest.mark.parametrize("method", discovery.load("cpu").backend.methods("spmv", False), ids=str)
def test_every_pinned_kernel_multiplies_new_vectors(method):
    matrix = awkward("float64")["one huge row, wide"]
    operator = spio_cli.operator(matrix, layout=method.layout, algorithm=method.algorithm)
    vectors = np.random.default_rng(1).random((2, matrix.shape[1]))
    products = [operator @ x for x in vectors]
    np.testing.assert_allclose(products, vectors @ matrix.toarray().T, atol=1e-9)
    assert (operator.choice["layout"], operator.choice["algorithm"]) == (method.layout, method.algorithm)


def test_scipys_solvers_take_it(tmp_path):
    matrix = definite("float64")
    right_side = np.arange(203.0)
    operator = spio_cli.operator(save_mtx(tmp_path / "a.mtx", matrix))
    solution, status = linalg.cg(operator, right_side, rtol=1e-12)
    assert status == 0
    np.testing.assert_allclose(solution, np.linalg.solve(matrix.toarray(), right_side), atol=1e-8)


def test_adjoint_is_the_conjugate_transpose():
    dense = random_matrix(30, 21, 0.3, "complex64").toarray()
    operator = spio_cli.operator(dense, layout="csr", algorithm="default")
    x = np.arange(30) * (1 + 2j)
    np.testing.assert_allclose(operator.rmatvec(x), dense.conj().T @ x, rtol=1e-4)
    np.testing.assert_allclose(operator.T @ x, dense.T @ x, rtol=1e-4)


def test_operands_may_be_strided_whole_complex_or_several():
    dense = random_matrix(30, 21, 0.3).toarray()
    operator = spio_cli.operator(dense, layout="bsr", block=(2, 2))
    for x in (np.arange(42.0)[::2], np.arange(21), np.arange(21) * (2 - 1j), np.arange(63.0).reshape(21, 3)):
        np.testing.assert_allclose(operator @ x, dense @ x, atol=1e-9)
    with pytest.raises(ValueError, match=r"(?i)dimension"):
        operator @ np.ones(20)


def test_it_says_what_it_chose_and_the_choice_pins_it():
    ones = sp.eye_array(50, dtype=np.int32)
    packed = spio_cli.operator(ones, algorithm="packed")
    assert repr(packed) == "<50 × 50 float64 operator: csr packed, values as constant>"
    tuned = spio_cli.operator(ones, tune=True)
    assert tuned.seconds > 0 and packed.seconds > 0
    assert repr(spio_cli.operator(ones, **tuned.choice)) == repr(tuned)


def test_later_changes_to_the_matrix_do_not_reach_it():
    matrix = sp.eye_array(9, format="csr")
    operator = spio_cli.operator(matrix, layout="csr", algorithm="default")
    matrix.data[:] = 5
    np.testing.assert_array_equal(operator @ np.ones(9), np.ones(9))


def test_threads_may_share_it_and_its_own_end_with_it():
    matrix = awkward("float64")["one huge row, wide"]
    before = set(threading.enumerate())
    operator = spio_cli.operator(matrix, algorithm="packed")
    own = {thread for thread in set(threading.enumerate()) - before if "_serve" in thread.name}
    vectors = np.random.default_rng(1).random((20, matrix.shape[1]))
    with ThreadPoolExecutor(4) as pool:
        products = list(pool.map(operator.matvec, vectors))
    np.testing.assert_allclose(products, vectors @ matrix.toarray().T, atol=1e-9)
    del operator
    gc.collect()
    for thread in own:
        thread.join(10)
    assert own and not any(thread.is_alive() for thread in own)


@pytest.mark.parametrize("tune", [False, True])
def test_a_wrong_kernel_is_never_returned(monkeypatch, tune):
    monkeypatch.setattr(products.CpuProduct, "_bound", lambda _, x, y: lambda: np.copyto(y, 2 * x))
    with pytest.raises(spio_cli.CheckError, match="the kernel csr gave"):
        spio_cli.operator(np.eye(5), tune=tune)


@pytest.mark.parametrize(("label", "matrix"), support.predictable().items())
def test_the_prediction_follows_the_structure(label, matrix):
    operator = spio_cli.operator(matrix)
    x = support.dense(matrix.shape[1:], "float64")
    assert repr(operator).endswith(f"operator: {label}>")
    support.assert_close(operator @ x, matrix, x)


def test_a_structure_that_only_the_sample_has_does_no_harm():
    for matrix in support.almost_predictable():
        x = support.dense(matrix.shape[1:], "float64")
        operator = spio_cli.operator(matrix)
        assert operator.choice["layout"] != "dia"
        support.assert_close(operator @ x, matrix, x)


def test_only_a_search_loads_bench():
    code = "import sys, spio_cli; spio_cli.operator([[2.0]], tune={}); sys.exit('spio_cli.bench' in sys.modules)"
    assert [subprocess.run([sys.executable, "-c", code.format(tune)]).returncode for tune in (False, True)] == [0, 1]


@pytest.mark.parametrize("dtype", ["float64", "complex64"])
@pytest.mark.parametrize(("layout", "algorithm"), products.VECTOR_KERNELS)
def test_nan_and_infinities_in_x_reach_only_the_rows_that_they_reach_in_csr(layout, algorithm, dtype):
    support.check_special_values_in_x("cpu", layout, algorithm, dtype)


def test_nan_and_infinities_in_a_table_stay_in_their_columns():
    support.check_special_values_in_a_table("cpu")


@pytest.mark.parametrize("dtype", FLOATS)
def test_tables_in_either_order_match_scipy(dtype):
    support.check_tables("cpu", dtype, widths=[3, 8, 16, 64, 131] if dtype == "float64" else [8, 11])


@given(st.integers(0, 40), st.integers(0, 40), st.floats(0, 0.5), st.integers(1, 4), st.integers(0, 99))
def test_any_small_matrix_and_its_adjoint_match_dense_products(rows, cols, density, width, seed):
    random = np.random.default_rng(seed)
    matrix = random.uniform(-1, 1, (rows, cols)) * (random.random((rows, cols)) < density)
    operator = spio_cli.operator(matrix)
    for applied, expected in ((operator, matrix), (operator.H, matrix.T)):
        x = random.random((expected.shape[1], width))
        np.testing.assert_allclose(applied @ x, expected @ x, atol=1e-12)


@pytest.mark.skipif(np.lib.NumpyVersion(scipy.__version__) < "1.18.0", reason="older SciPy takes no stacks")
def test_stacks_of_vectors_and_tables_are_multiplied_as_numpy_does():
    matrix = random_matrix(6, 5, 0.5).toarray()
    operator = spio_cli.operator(matrix)
    stack = support.dense((2, 4, 5, 3), "float64")
    np.testing.assert_allclose(operator @ stack, matrix @ stack, atol=1e-12)
    np.testing.assert_allclose(operator.matvec(stack[..., 0]), stack[..., 0] @ matrix.T, atol=1e-12)


def test_ctrl_c_in_a_product_leaves_the_operator_usable(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    matrix = awkward("float64")["banded"]
    operator = spio_cli.operator(matrix)
    x = support.dense((4999,), "float64")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        usual = Team.run
        patch.setattr(Team, "run", lambda team, calls: usual(team, [interrupt, *calls[1:]]))
        operator @ x
    support.assert_close(operator @ x, matrix, x)


def test_a_matrix_may_hold_nan_and_infinities():
    matrix = sp.csr_array(np.diag([1, np.inf, np.nan, 4]))
    np.testing.assert_array_equal(spio_cli.operator(matrix) @ np.ones(4), [1, np.inf, np.nan, 4])


@pytest.mark.parametrize("other", [*FLOATS, "int8", "int64", "float16"])
@pytest.mark.parametrize("own", ["float32", "complex64", "float64"])
def test_types_are_promoted_as_numpy_does(own, other):
    support.check_promotion("cpu", own, other)


def test_the_residual_that_cg_reports_on_a_float32_operator_is_true():
    matrix = definite("float32")
    right_side = np.arange(203.0) / 7
    solution, status = linalg.cg(spio_cli.operator(matrix), right_side, rtol=1e-12)
    assert status == 0
    assert np.linalg.norm(matrix @ solution - right_side) < 1e-11 * np.linalg.norm(right_side)


def test_gmres_and_lsqr_match_dense_solves():
    matrix = definite("complex128") + sp.eye_array(203, k=3) / 4
    right_side = np.arange(203) * (1 - 2j)
    solution, status = linalg.gmres(spio_cli.operator(matrix), right_side, rtol=1e-12)
    assert status == 0
    np.testing.assert_allclose(solution, np.linalg.solve(matrix.toarray(), right_side), atol=1e-7)
    tall = matrix[:, :150]
    solution = linalg.lsqr(spio_cli.operator(tall), right_side, atol=1e-13, btol=1e-13)[0]
    np.testing.assert_allclose(solution, np.linalg.lstsq(tall.toarray(), right_side)[0], atol=1e-7)


def test_eigsh_and_lobpcg_find_the_dense_eigenvalues():
    matrix = definite("float64")
    operator = spio_cli.operator(matrix)
    largest = np.linalg.eigvalsh(matrix.toarray())[-4:]
    start = support.dense((203, 4), "float64")
    np.testing.assert_allclose(np.sort(linalg.eigsh(operator, 4, which="LA", v0=start[:, 0])[0]), largest)
    np.testing.assert_allclose(np.sort(linalg.lobpcg(operator, start, tol=1e-6, maxiter=500)[0]), largest)


def test_a_product_writes_into_the_given_output_and_refuses_arrays_that_do_not_fit():
    csr = spio_cli.Csr(
        shape=(2, 2), pointers=np.array([0, 2, 3]), indices=np.array([0, 1, 1]), values=np.arange(1.0, 4)
    )
    product = products.product(Multiplication(matrix=csr, nnz=3, algorithm="default", alpha=2, beta=1))
    y = np.array([10.0, 20])
    product(np.ones(2), y)
    assert y.tolist() == [16, 26]
    for x in (np.ones(3), np.ones(2, np.float32), np.ones(4)[::2], y):
        with pytest.raises(ValueError, match=r"x must be|overlap"):
            product(x, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "tpu"}, "tpu"),
        ({"algorithm": "staged"}, "no kernel 'staged'"),
        ({"layout": "csr", "hack_size": 64}, "hack"),
        ({"duplicates": "keep"}, "one value"),
        ({"dtype": "int32"}, "int32|float"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(spio_cli.SpioError, match=message):
        spio_cli.operator(np.eye(5), **options)
