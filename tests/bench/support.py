"""Awkward matrices, and running a backend on them without timing."""

import numpy as np
import scipy.sparse as sp

from spio_cli.bench import discovery
from spio_cli.bench.options import Operation
from spio_cli.bench.protocol import Problem, Skip
from spio_cli.bench.workloads import workload_for
from spio_cli.compute.narrowing import MOST_CODES
from spio_cli.core.context import Context
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.plan import plan_layout
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from tests.support import random_matrix

FLOATS = ("float32", "float64", "complex64", "complex128")
VARIANTS = {
    "ell": [{}, {"pitch_align": 32}],
    "hell": [{}, {"hack_size": 64, "reorder_rows": True}, {"sort_window": 96}],
    "sell": [{}, {"slice_size": 13}],
    "dense": [{}, {"order": "column"}],
    "hyb": [{}, {"partition": "max"}, {"ell_width": 0}],
    "bsr": [
        {"block": (3, 3)},
        {"block": (2, 5), "order": "column"},
        {"block": (6, 6)},
        {"block": (9, 8)},
        {"block": (17, 16)},
    ],
}


def as_matrix(matrix):
    csr = sp.csr_array(matrix).sorted_indices()
    band = Band(0, csr.indptr.astype(np.int64), csr.indices.astype(np.int32), csr.data)
    return Matrix.of([band], shape=csr.shape, dtype=csr.dtype, context=Context(), in_memory=True)


def revalued(pattern, dtype):
    csr = sp.csr_array(pattern)
    csr.sum_duplicates()
    return sp.csr_array((random_matrix(1, csr.nnz, 1, dtype).data, csr.indices, csr.indptr), csr.shape)


def awkward(dtype):
    """By name. No side is a multiple of 32."""
    gaps = random_matrix(1301, 203, 0.04).toarray()
    gaps[:3] = gaps[40:700] = gaps[-300:] = 0
    huge = random_matrix(75, 9001, 0.001).toarray()
    huge[33], huge[74, ::20] = 1, 1
    patterns = {
        "one entry": np.ones((1, 1)),
        "empty rows, tall": gaps,
        "one huge row, wide": huge,
        "banded": sp.diags_array([1.0] * 6, offsets=[-70, -1, 0, 1, 2, 70], shape=(4999, 4999)),
        "dense": np.ones((67, 45)),
    }
    return {name: revalued(pattern, dtype) for name, pattern in patterns.items()}


def far_apart(dtype):
    """Columns too far apart for 16-bit offsets, a few of them popular."""
    random = np.random.default_rng(0)
    rows = (2501 * random.random(30000) ** 3).astype(int)
    return revalued(sp.coo_array((np.ones(30000), (rows, (200003 * random.random(30000) ** 4).astype(int)))), dtype)


def narrow_cases(pattern, dtype):
    """The pattern with values for each narrow form that the type has, by the form's name."""
    csr, random = revalued(pattern, dtype), np.random.default_rng(0)
    assert csr.nnz > 2 * MOST_CODES
    values = {
        "constant": np.full(csr.nnz, csr.data[0]),
        "8-bit codes": random.choice(csr.data[:100], csr.nnz),
        "16-bit codes": random.choice(csr.data[:1000], csr.nnz),
    }
    if single := {"float64": "float32", "complex128": "complex64"}.get(dtype):
        values[single] = csr.data.astype(single).astype(dtype)
    return {form: sp.csr_array((data, csr.indices, csr.indptr), csr.shape) for form, data in values.items()}


def repacked_products(name, matrix, x):
    """The form of the values and the product, for each algorithm that repacks. The matrix may hold NaN."""
    backend, one = discovery.load(name).backend, matrix.dtype.type(1)
    csr = plan_layout(as_matrix(matrix), LayoutOptions()).build()
    found = {}
    for method in backend.methods("spmv", False):
        if method.repacks:
            operands = {"alpha": one, "beta": one - one, "x": x, "y": np.full(matrix.shape[0], 77, matrix.dtype)}
            problem = Problem(op="spmv", algorithm=method.algorithm, matrix=csr, nnz=matrix.nnz, threads=3, **operands)
            job = backend.prepare(backend.upload(problem))
            job.run()
            found[method.algorithm] = job.narrowed, job.result()
            job.close and job.close()
    return found


def check_narrow_products(name, pattern, dtype, forms=None):
    x = random_matrix(1, pattern.shape[1], 1, dtype).data
    for form, matrix in narrow_cases(pattern, dtype).items():
        if forms and form not in forms:
            continue
        wide = matrix.astype(np.result_type(dtype, np.float64))
        bound = 200 * np.finfo(dtype).eps * (abs(wide) @ abs(x))
        products = repacked_products(name, matrix, x)
        assert {"packed", "swept"} <= set(products)
        for algorithm, (found_form, y) in products.items():
            assert found_form == form
            assert (abs(y - wide @ x) <= bound).all(), (algorithm, form)


def check_special_values(name):
    """Every other row is empty, so padding lies beside each value."""
    specials = [np.nan, np.inf, -np.inf, -0.0, 1.5]
    cases = [("constant", [special] * 40) for special in specials]
    cases += [("8-bit codes", [*specials, *range(1, 255 - len(specials) + 1)])]
    cases += [("16-bit codes", [*specials, *range(1, 256 - len(specials) + 1)])]
    # Without NaN, whose bits a GPU changes on the way to float32.
    cases += [("float32", [*specials[1:], *range(1, MOST_CODES - len(specials) + 2)])]
    for form, values in cases:
        places = np.arange(len(values))
        matrix = sp.csr_array((np.array(values), (2 * places, places)))
        for found_form, y in repacked_products(name, matrix, np.full(len(values), 2.0)).values():
            assert found_form == form
            np.testing.assert_array_equal(y[::2], 2 * np.array(values))
            assert not y[1::2].any()


def scattered(rows=70001, cols=300007):
    """Several panels and stripes of the algorithm "swept", with empty rows, long rows and popular columns."""
    random, count = np.random.default_rng(0), 150000
    places = (rows * random.random(count) ** 3).astype(int), (cols * random.random(count) ** 4).astype(int)
    return sp.coo_array((np.ones(count), places), (rows, cols))


def definite(dtype, size=203):
    """Hermitian and dominant, with a full row and rows that hold only their diagonal."""
    dense = random_matrix(size, size, 0.02, dtype).toarray() / 16
    dense[size // 2] = 0.01
    dense[5:9] = dense[:, 5:9] = 0
    dense = dense + dense.conj().T
    np.fill_diagonal(dense, abs(dense).sum(1) + 1)
    return sp.csr_array(dense)


def run_all(name, matrix, second=None, types=None, layouts=None, **operation):
    """Every method of a backend, twice. A wrong result raises. Returns those that ran, and the others' reasons."""
    backend, ran, skipped = discovery.load(name).backend, set(), {}
    workload = workload_for(
        as_matrix(matrix), Operation.checked(operation), None if second is None else as_matrix(second)
    )
    op = workload.operation.op
    for method in backend.methods(op, workload.transpose):
        for variant in VARIANTS.get(method.layout, [{}]) if method.layout in (layouts or [method.layout]) else []:
            dialect = "cusparse" if method.layout == "bell" else None
            options = LayoutOptions(layout=method.layout, dialect=dialect, **variant, **types or {})
            source = LayoutOptions(layout="dense") if method.algorithm == "from-dense" else LayoutOptions(**types or {})
            layout = plan_layout(workload.matrix, source if op == "convert" else options).build()
            problem = workload.problem(layout, method.algorithm, options.given if op == "convert" else {})
            try:
                job = backend.prepare(backend.upload(problem))
                for _ in range(1 if workload.beta else 2):
                    job.reset and job.reset()
                    job.run()
                    assert workload.worst(job.result()).error <= 1
                job.close and job.close()
                ran.add((method.layout, method.algorithm))
            except Skip as skip:
                skipped[method.layout, method.algorithm] = str(skip)
            except Exception as error:
                error.add_note(f"{method} {variant} on {matrix.shape} with {operation}")
                raise
    return ran, skipped


def run_other_operations(name, op, dtype):
    """The operations besides SpMV, with each of their options. Returns the methods that ran."""
    alpha = "0.5-2j" if "complex" in dtype else "-1.5"
    if op in ("spsv", "spsm"):
        cases = [{}, {"triangle": "upper", "alpha": alpha}, {"assume_unit_diagonal": True}, {"transpose": True}]
    else:
        cases = {
            "spmm": [{"columns": 5}, {"alpha": alpha, "beta": "2"}, {"transpose": True}, {"x_order": "column"}],
            "sddmm": [{"columns": 5}, {"alpha": alpha, "beta": "2"}],
            "spgemm": [{"alpha": alpha}],
            "spgeam": [{"alpha": alpha, "beta": "2"}],
            "ic0": [{}, {"triangle": "upper"}],
        }.get(op, [{}])
    is_square = op in ("spsv", "spsm", "ilu0", "ic0")
    ran = set()
    for matrix in [definite(dtype), definite(dtype, 1)] if is_square else awkward(dtype).values():
        second = revalued(matrix[::-1], dtype) if op == "spgeam" else None
        for base, case in enumerate(cases):
            ran |= run_all(name, matrix, second, {"base": base % 2}, op=op, **case)[0]
    return ran


SCRIPTED_PLUGIN = """
from spio_cli.bench.protocol import Backend, Device, Job, Method, Skip

# Milliseconds, by the rows of the matrix.
TIMES = {
    ("csr", "default"): {2: 8, 3: 8, 4: 8},
    ("csr", "packed"): {2: 1, 3: 2, 4: 32},
    ("coo", "default"): {2: 16, 3: 2, 4: 4},
    ("ell", "default"): {2: 2},
}

class Scripted(Backend):
    def device(self):
        return Device("Z80", cache_bytes=1 << 16)

    def bandwidth(self):
        return 1e9

    def methods(self, op, transpose):
        return [Method(layout, algorithm, repacks=algorithm == "packed") for layout, algorithm in TIMES]

    def prepare(self, problem):
        self.time = TIMES[problem.matrix.name, problem.algorithm].get(problem.matrix.shape[0])
        if not self.time:
            raise Skip("too large")
        return Job(lambda: None, lambda: problem.matrix.to_scipy() @ problem.x)

    def clock(self, run, count):
        return count and count * self.time / 1000

backend = Scripted()
"""
