import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse import linalg

import spio_cli
from spio_cli.bench import choosing, discovery
from spio_cli.bench.backends import cpu
from spio_cli.native import threads
from tests.bench.support import awkward, definite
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
    tuned = spio_cli.operator(ones)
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


def test_a_wrong_kernel_is_never_returned(monkeypatch):
    monkeypatch.setattr(cpu.ReusableProduct, "__call__", lambda _, x: 2 * x)
    with pytest.raises(spio_cli.CheckError, match="the kernel csr gave"):
        spio_cli.operator(np.eye(5))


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
