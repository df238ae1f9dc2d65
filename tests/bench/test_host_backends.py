from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from spio_cli.bench import discovery
from spio_cli.bench.options import OPERATIONS
from spio_cli.bench.protocol import Problem
from spio_cli.compute.cpu import caches
from spio_cli.compute.cpu.fetching import early_fetches
from spio_cli.compute.packing import plan_units
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.plan import plan_layout
from spio_cli.native import threads
from tests.bench.support import (
    as_matrix,
    awkward,
    check_narrow_products,
    check_special_values,
    far_apart,
    narrow_cases,
    repacked_products,
    revalued,
    run_all,
    run_other_operations,
    scattered,
)


@pytest.fixture(autouse=True)
def small_shares(monkeypatch):
    """Five threads even for small matrices, so that rows get cut between them."""
    monkeypatch.setattr(threads, "GRAIN", 64)
    monkeypatch.setattr(threads, "usable_cores", lambda: 5)
    monkeypatch.setattr(caches, "largest", lambda: None)  # or they would get no codes


@pytest.mark.parametrize("dtype", ["float64", "complex64"])
@pytest.mark.parametrize(("backend", "methods"), [("cpu", 10), ("scipy", 5)])
def test_spmv_matches_the_reference_in_every_layout(backend, methods, dtype):
    for matrix in awkward(dtype).values():
        assert len(run_all(backend, matrix)[0]) == methods
        scalars = {"alpha": "0.5-2j" if "complex" in dtype else "-1.5", "beta": "0.25"}
        assert len(run_all(backend, matrix, types={"base": 1}, **scalars)[0]) == methods


@pytest.mark.parametrize(("backend", "methods"), [("cpu", 7), ("scipy", 5)])
def test_spmv_with_the_transpose_matches_the_reference(backend, methods):
    for matrix in awkward("float64").values():
        assert len(run_all(backend, matrix, transpose=True)[0]) == methods
        assert len(run_all(backend, matrix, types={"base": 1}, transpose=True, alpha="2", beta="-1")[0]) == methods


def test_packing_handles_columns_that_are_far_apart():
    assert ("csr", "packed") in run_all("cpu", far_apart("float64"), types={"base": 1}, layouts=["csr"])[0]
    evenly_used = sp.random_array((9000, 70001), density=3e-4, random_state=np.random.default_rng(0))
    assert ("csr", "packed") in run_all("cpu", evenly_used, layouts=["csr"])[0]


def test_sweeping_handles_several_panels_and_stripes():
    matrix = revalued(scattered(), "float64")
    assert ("csr", "swept") in run_all("cpu", matrix, types={"base": 1}, layouts=["csr"], beta="2")[0]


def test_repacking_narrows_the_values():
    check_narrow_products("cpu", scattered(), "float64")
    check_narrow_products("cpu", awkward("float64")["banded"], "float64")


def test_a_matrix_that_stays_in_cache_gets_no_codes(monkeypatch):
    monkeypatch.setattr(caches, "largest", lambda: 1 << 20)
    matrix = narrow_cases(awkward("float64")["banded"], "float64")["8-bit codes"]
    assert {form for form, _ in repacked_products("cpu", matrix, np.ones(4999)).values()} == {None}


def test_sorted_rows_fetch_each_line_of_x_once_and_before_they_need_it():
    lengths = np.random.default_rng(0).integers(1, 9, 8000)
    columns = np.concatenate([row + np.arange(length) for row, length in enumerate(lengths)])
    matrix = revalued(sp.csr_array((np.ones(len(columns)), columns, np.append(0, np.cumsum(lengths)))), "float64")
    csr = plan_layout(as_matrix(matrix), LayoutOptions()).build()
    units = plan_units(np, csr, lanes=8, longest=256, windows=(1024,), tolerance=0.04)
    fetched = early_fetches(csr, units).reshape(len(units.lowest), -1) // 8
    unit_of_row = np.argsort(units.targets) // 8
    for line in (300, 555, 990):
        ((unit, _),) = np.argwhere(fetched == line)
        assert unit < unit_of_row[matrix[:, 8 * line : 8 * line + 8].nonzero()[0]].min()
    assert ("csr", "packed") in run_all("cpu", matrix, types={"base": 1}, layouts=["csr"])[0]


def test_repacking_narrows_complex_values():
    check_narrow_products("cpu", awkward("float64")["banded"], "complex128", forms=["constant", "complex64"])


def test_narrow_values_keep_nan_and_infinities():
    check_special_values("cpu")


@pytest.mark.parametrize("backend", ["cpu", "scipy"])
def test_conversions_go_to_and_from_dense(backend):
    ran, _ = run_all(backend, awkward("float64")["empty rows, tall"], layouts=["csr", "dense"], op="convert")
    assert ran == {("dense", "default"), ("csr", "from-dense")}


@pytest.mark.parametrize("index_type", ["u16", "i64"])
def test_other_index_types_work(index_type):
    matrix = awkward("float32")["one huge row, wide"]
    assert len(run_all("cpu", matrix, types={"index_type": index_type, "base": 1}, layouts=["csr", "coo"])[0]) == 4


def test_spmv_equals_the_dense_product():
    """Without the harness's own reference in between."""
    matrix, backend = awkward("float64")["empty rows, tall"], discovery.load("cpu").backend
    x, scalars = np.arange(203.0), {"alpha": np.float64(2), "beta": np.float64(3)}
    problem = Problem(op="spmv", algorithm="", matrix=None, nnz=matrix.nnz, x=x, threads=3, **scalars)
    for method in backend.methods("spmv", False):
        layout = plan_layout(as_matrix(matrix), LayoutOptions(layout=method.layout, block=(1, 1))).build()
        job = backend.prepare(replace(problem, algorithm=method.algorithm, matrix=layout, y=np.ones(1301)))
        job.run()
        job.close()
        np.testing.assert_allclose(job.result(), 2 * matrix.toarray() @ x + 3, atol=1e-9)


@pytest.mark.parametrize("op", OPERATIONS[1:])
def test_every_other_operation_runs_on_the_processor(op):
    assert run_other_operations("cpu", op, "complex128") | run_other_operations("scipy", op, "complex128")
    assert run_other_operations("scipy", op, "float32") or op in ("sddmm", "ilu0", "ic0")
