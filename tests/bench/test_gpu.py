"""Needs an NVIDIA GPU. benchmarks/gpu_check.py runs these, also under compute-sanitizer."""

import os
from contextlib import closing

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from spio_cli.bench import discovery
from spio_cli.bench.backends.cusparse import dense_results
from spio_cli.bench.backends.cusparse.library import Descriptors
from spio_cli.bench.options import OPERATIONS
from spio_cli.bench.protocol import Problem
from spio_cli.checks.verify.pivots import check_pivots
from spio_cli.compute.cuda.device import cupy
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.plan import plan_layout
from tests.bench.support import (
    FLOATS,
    as_matrix,
    awkward,
    check_narrow_products,
    check_special_values,
    definite,
    far_apart,
    revalued,
    run_all,
    run_other_operations,
    scattered,
)
from tests.compute import support
from tests.support import random_matrix, read_quietly, save_mtx

OWN = {("csr", name) for name in ("stream", "adaptive", "packed", "staged", "swept")}
OWN |= {(layout, "default") for layout in ("csc", "coo", "ell", "hell", "hyb", "dia", "bsr")}


@pytest.fixture(autouse=True, scope="module")
def cusparse():
    try:
        backend = discovery.load("cusparse").backend
    except RequestError as error:
        if os.environ.get("SPIO_REQUIRE_GPU"):
            raise
        pytest.skip(error.message)
    cupy().cuda.set_allocator(None)  # a pool would hide an overrun from the sanitizer
    return backend


@pytest.mark.parametrize("name", awkward("float32"))
@pytest.mark.parametrize("dtype", FLOATS)
def test_own_kernels_match_the_reference(dtype, name):
    matrix, alpha = awkward(dtype)[name], "0.5-2j" if "complex" in dtype else "-1.5"
    assert run_all("cuda", matrix) == (OWN, {})
    assert run_all("cuda", matrix, alpha=alpha, beta="0.25") == (OWN, {})
    assert len(run_all("cuda", matrix, transpose=True, alpha=alpha, beta="2")[0]) == 8
    assert len(run_all("cuda", matrix, transpose=True)[0]) == 8


@pytest.mark.parametrize("dtype", FLOATS)
def test_own_kernels_repack_columns_that_are_far_apart(dtype):
    assert len(run_all("cuda", far_apart(dtype), types={"base": 1}, layouts=["csr", "coo"])[0]) == 6


@pytest.mark.parametrize("dtype", FLOATS)
def test_own_kernels_sweep_several_panels(dtype):
    with_gaps = revalued(scattered(), dtype)
    one_sum_a_row = revalued(sp.eye_array(70001, 300007, k=150000) + sp.eye_array(70001, 300007), dtype)
    for matrix in (with_gaps, one_sum_a_row):
        ran, _ = run_all("cuda", matrix, types={"base": 1}, layouts=["csr", "csc"], beta="2")
        assert {("csr", "swept"), ("csc", "default")} <= ran


@pytest.mark.parametrize("name", ["banded", "scattered"])
@pytest.mark.parametrize("dtype", FLOATS)
def test_own_kernels_narrow_the_values(dtype, name):
    check_narrow_products("cuda", scattered() if name == "scattered" else awkward(dtype)[name], dtype)


def test_narrow_values_keep_nan_and_infinities():
    check_special_values("cuda")


@pytest.mark.parametrize("dtype", FLOATS)
def test_cusparse_converts_to_and_from_dense(dtype):
    ran, _ = run_all("cusparse", awkward(dtype)["empty rows, tall"], op="convert")
    assert {("dense", "default"), ("csr", "from-dense")} <= ran


@pytest.mark.parametrize("name", ["one huge row, wide", "banded"])
@pytest.mark.parametrize("types", [{"base": 1}, {"index_type": "i64"}, {"index_type": "u16", "base": 1}], ids=str)
def test_every_index_type_and_base_works(types, name):
    layouts = ["csr", "coo", "bsr"] if "u16" in types.values() else None
    for transpose in (False, True):
        ran, skipped = run_all("cuda", awkward("float64")[name], None, types, layouts, transpose=transpose)
        assert ran and not skipped


@pytest.mark.parametrize("dtype", FLOATS)
def test_cusparse_spmv_matches_the_reference(dtype):
    for matrix in awkward(dtype).values():
        assert len(run_all("cusparse", matrix)[0]) == 8
        assert len(run_all("cusparse", matrix, types={"base": 1}, alpha="-2", beta="3")[0]) == 8
        assert ("csr", "alg1") in run_all("cusparse", matrix, transpose=True)[0]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", OPERATIONS[1:])
def test_cusparse_runs_every_other_operation(op, dtype):
    assert {layout for layout, _ in run_other_operations("cusparse", op, dtype)} & {"csr", "csc"}


def product(backend, layout, nnz, x, algorithm="default"):
    y, one = np.full((layout.shape[0], *x.shape[1:]), np.nan, x.dtype), x.dtype.type(1)
    op = "spmv" if x.ndim == 1 else "spmm"
    problem = Problem(op=op, algorithm=algorithm, matrix=layout, nnz=nnz, alpha=one, beta=one - one, x=x, y=y)
    with closing(Descriptors()) as made:
        job = dense_results.product(backend.upload(problem), made)
        job.run()
        return job.result()


@pytest.mark.parametrize("base", [0, 1])
def test_cusparse_takes_sliced_ell_as_it_is_read(cusparse, tmp_path, base):
    matrix, x = random_matrix(101, 77), np.arange(1.0, 78)
    sell = read_quietly(save_mtx(tmp_path / "a.mtx", matrix), layout="sell", base=base)
    assert sell.slice_offsets[0] == base
    np.testing.assert_allclose(product(cusparse, sell, matrix.nnz, x), matrix.toarray() @ x, atol=1e-10)


@pytest.mark.parametrize("side", [2, 4, 16])
def test_cusparse_takes_blocked_ell_in_its_dialect(cusparse, tmp_path, side):
    blocks = sp.kron(random_matrix(6, 9, 0.45), np.ones((side, side))).toarray()
    dense = np.sign(abs(blocks)) * np.random.default_rng(0).integers(1, 9, blocks.shape)
    options = {"layout": "bell", "dialect": "cusparse", "block": (side, side), "dtype": "float32"}
    bell = read_quietly(save_mtx(tmp_path / "a.mtx", dense), **options)
    x = np.random.default_rng(1).integers(-4, 5, (9 * side, 16)).astype(np.float32)
    assert bell.width > 2 and (bell.indices == -1).any()
    np.testing.assert_array_equal(product(cusparse, bell, np.count_nonzero(dense), x), dense @ x)


def broken(fault, dtype):
    """A definite matrix with one fault at row 70, and a later one that must not be the one named."""
    matrix = definite(dtype).tolil()
    for row in (70, 150) if fault != "none" else ():
        matrix[row - 1 : row + 1, :] = 0
        matrix[:, row - 1 : row + 1] = 0
        corner = {"missing": 0, "eliminated": 1, "negative": 0.5, "stored zero": 77}[fault]
        matrix[row - 1 : row + 1, row - 1 : row + 1] = [[4, 2 * (corner != 77)], [2 * (corner != 77), corner]]
    matrix = sp.csr_array(matrix)
    matrix.eliminate_zeros()
    matrix.data[matrix.data == 77] = 0
    return matrix


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("fault", ["none", "missing", "stored zero", "eliminated", "negative"])
@pytest.mark.parametrize("op", ["ilu0", "ic0"])
def test_verify_names_the_pivots_that_cusparse_names(cusparse, op, fault, dtype):
    matrix, one = as_matrix(broken(fault, dtype)), np.dtype(dtype).type(1)
    for base in (0, 1):
        options = {"triangle": None, "unit_diagonal": False, "pivot_tol": None, "dtype": None}
        ours = check_pivots(matrix, op, Findings(), base=base, **options)
        csr = plan_layout(matrix, LayoutOptions(base=base)).build()
        problem = Problem(op=op, algorithm="default", matrix=csr, nnz=matrix.nnz, alpha=one, beta=one, y=csr.values)
        with closing(Descriptors()) as made:
            theirs = dense_results.Factorisation(cusparse.upload(problem), made)
            assert theirs.zero_pivot() == ours.structural_zero_pivot
            theirs.run()
            found = {ours.structural_zero_pivot, ours.numerical_zero_pivot, ours.nonpositive_pivot} - {None}
            assert theirs.zero_pivot() == min(found, default=None)
        assert found == (set() if fault == "none" or (op, fault) == ("ilu0", "negative") else {70 + base})


@pytest.mark.parametrize("dtype", FLOATS)
def test_operator_solves_with_cupys_cg(dtype):
    from cupyx.scipy.sparse import csr_matrix, linalg

    matrix = definite(dtype)
    right_side = np.arange(203).astype(dtype)
    operator = spio_cli.operator(csr_matrix(sp.csr_matrix(matrix)), "cuda")
    solution, status = linalg.cg(operator, cupy().asarray(right_side), rtol=1e-6)
    assert status == 0
    np.testing.assert_allclose(solution.get(), np.linalg.solve(matrix.toarray(), right_side), atol=1e-2)


def test_operator_keeps_vectors_on_the_device_with_every_kernel():
    matrix = awkward("float64")["one huge row, wide"]
    vectors = np.random.default_rng(1).random((matrix.shape[1], 2))
    for layout, algorithm in sorted(OWN):
        product = spio_cli.operator(matrix, "cuda", layout=layout, algorithm=algorithm) @ cupy().asarray(vectors)
        assert isinstance(product, cupy().ndarray)
        np.testing.assert_allclose(product.get(), matrix @ vectors, atol=1e-9)
    adjoint = spio_cli.operator(matrix, "cuda").H @ cupy().ones(matrix.shape[0])
    np.testing.assert_allclose(adjoint.get(), matrix.sum(0), atol=1e-9)


@pytest.mark.parametrize("dtype", FLOATS)
def test_own_kernels_multiply_tables(dtype):
    both = ({("csr", "stream"), ("csr", "adaptive")}, {})
    scalars = {"alpha": "0.5-2j" if "complex" in dtype else "-1.5", "beta": "0.25"}
    for matrix in awkward(dtype).values():
        for order in ("row", "column"):
            assert run_all("cuda", matrix, op="spmm", columns=8, x_order=order) == both
            assert run_all("cuda", matrix, types={"base": 1}, op="spmm", columns=37, x_order=order, **scalars) == both
    assert run_all("cuda", awkward(dtype)["one huge row, wide"], types={"index_type": "i64"}, op="spmm") == both


@pytest.mark.parametrize("dtype", FLOATS)
def test_own_kernels_multiply_tables_of_any_width_for_an_operator(dtype):
    support.check_tables("cuda", dtype, widths=[2, 3, 6, 32, 128, 131])


@pytest.mark.parametrize("dtype", ["float64", "complex64"])
@pytest.mark.parametrize(("layout", "algorithm"), sorted(OWN))
def test_nan_and_infinities_in_x_reach_only_the_rows_that_they_reach_in_csr(layout, algorithm, dtype):
    support.check_special_values_in_x("cuda", layout, algorithm, dtype)


def test_nan_and_infinities_in_a_table_stay_in_their_columns():
    support.check_special_values_in_a_table("cuda")


@pytest.mark.parametrize("other", [*FLOATS, "int64"])
def test_operator_promotes_types_as_numpy_does(other):
    support.check_promotion("cuda", "float32", other)


def in_cupy(matrix):
    from cupyx.scipy.sparse import csr_matrix

    arrays = (matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32))
    return csr_matrix(tuple(map(cupy().asarray, arrays)), matrix.shape)


@pytest.mark.parametrize("dtype", FLOATS)
def test_own_kernels_lay_out_a_cupy_matrix_without_the_host(dtype, monkeypatch):
    monkeypatch.setattr("spio_cli.matrix.matrix.Matrix.of", None)
    monkeypatch.setattr("spio_cli.compute.cuda.home._CACHED_ENTRIES", 0)
    for label, matrix in support.predictable(dtype).items():
        operator = spio_cli.operator(in_cupy(matrix), "cuda")
        assert repr(operator).endswith(f"operator: {label}>")
        for applied, expected in ((operator, matrix), (operator.H, matrix.conj().T)):
            x = support.dense(expected.shape[1:], dtype)
            support.assert_close(support.times(applied, x, "cuda"), expected, x)


def test_own_kernels_notice_a_structure_that_only_the_sample_has(monkeypatch):
    monkeypatch.setattr("spio_cli.compute.cuda.home._CACHED_ENTRIES", 0)
    for matrix in support.almost_predictable():
        operator = spio_cli.operator(in_cupy(matrix), "cuda")
        x = support.dense(matrix.shape[1:], "float64")
        assert operator.choice["layout"] == "csr"
        support.assert_close(support.times(operator, x, "cuda"), matrix, x)


@pytest.mark.filterwarnings("ignore:.*duplicate entries")
def test_cupy_matrices_may_be_dense_empty_unsorted_or_searched_but_not_broken():
    unsorted = sp.csr_array(([1.0, 2, 4, 8], [2, 0, 2, 1], [0, 3, 4]), (2, 3))
    given = in_cupy(unsorted)
    x = np.array([1.0, 10, 100])
    for matrix, options in ((given, {}), (given, {"tune": True}), (given.tocoo(), {}), (given.copy().toarray(), {})):
        assert support.times(spio_cli.operator(matrix, "cuda", **options), x, "cuda").tolist() == [502, 80]
    assert support.times(spio_cli.operator(cupy().zeros((2, 3)), "cuda"), x, "cuda").tolist() == [0, 0]
    for name, place, value in (("indices", 1, 3), ("indices", 0, -1), ("indptr", 1, 99)):
        broken = in_cupy(unsorted)
        getattr(broken, name)[place] = value
        with pytest.raises(spio_cli.InputError, match="out of range"):
            spio_cli.operator(broken, "cuda")


def test_the_command_times_the_gpu_by_default(spio, tmp_path):
    record = spio("bench", save_mtx(tmp_path / "a.mtx", random_matrix(99, 70)), "--json", "--max-time", 0.01).record
    assert {row["backend"] for row in record["results"] if row["status"] == "ok"} == {"cpu", "cuda"}
    assert [device["convert_command"].split()[1] for device in record["devices"]] == ["convert"] * 2
