"""Input in many parts, in every order, gives SciPy's matrix on any number of threads."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import spio_cli
from spio_cli.analysis import columns, describe, early_hash
from spio_cli.codecs.text.lines import chunks
from spio_cli.core.budget import Budget
from spio_cli.core.context import Context
from spio_cli.matrix.sorting import bucketing, transposing
from spio_cli.native import threads
from tests.support import assert_same, mtx_text, random_matrix, read_quietly, save_mtx

ORDERS = {
    "rows": lambda rows, cols, noise: np.lexsort((cols, rows)),
    "columns": lambda rows, cols, noise: np.lexsort((rows, cols)),
    "rows, unsorted inside": lambda rows, cols, noise: np.lexsort((noise, rows)),
    "columns, unsorted inside": lambda rows, cols, noise: np.lexsort((noise, cols)),
    "rows, then none": lambda rows, cols, noise: np.lexsort((cols, np.where(rows < 20, rows, 20 + noise))),
    "none": lambda rows, cols, noise: np.argsort(noise),
}
orders = st.sampled_from(sorted(ORDERS))
seeds = st.integers(0, 999)
densities = st.sampled_from([0.01, 0.1, 0.6])
thread_counts = st.sampled_from([1, 2, 5])


@pytest.fixture(autouse=True)
def small_parts(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 300)
    monkeypatch.setattr(threads, "_LEAST_WORK_TO_START", 1)
    for module in (threads, transposing, columns):
        monkeypatch.setattr(module, "GRAIN", 16)


def ordered(matrix, order, seed):
    coo = sp.coo_array(matrix)
    at = ORDERS[order](coo.row, coo.col, np.random.default_rng(seed).random(coo.nnz))
    return sp.coo_array((coo.data[at], (coo.row[at], coo.col[at])), coo.shape)


@settings(max_examples=120)
@given(orders, seeds, densities, thread_counts, st.sampled_from([(60, 45), (1, 300), (300, 1)]))
def test_general_matrix(order, seed, density, count, shape):
    matrix = random_matrix(*shape, density, seed=seed)
    save_mtx("a.mtx", ordered(matrix, order, seed))
    assert_same(read_quietly("a.mtx", threads=count), matrix)
    assert_same(read_quietly("a.mtx", threads=count, transpose=True), matrix.T)


@settings(max_examples=200)
@given(orders, seeds, densities, thread_counts, st.sampled_from([sp.tril, sp.triu]), st.booleans())
def test_symmetric_matrix_from_either_triangle(order, seed, density, count, triangle, is_pattern):
    half = random_matrix(60, 60, density, seed=seed)
    full = sp.csr_array(half + half.T)
    text = mtx_text(ordered(triangle(full), order, seed)).replace("general", "symmetric")
    if is_pattern:
        banner, sizes, *lines = text.replace("real", "pattern").splitlines()
        text = "\n".join([banner, sizes, *(line.rpartition(" ")[0] for line in lines), ""])
        full = full != 0
    Path("a.mtx").write_text(text)
    assert_same(read_quietly("a.mtx", threads=count), full)


@given(orders, seeds, thread_counts)
def test_duplicates_in_a_triangle_are_summed_and_counted_once(order, seed, count):
    random = np.random.default_rng(seed)
    rows, cols = np.sort(random.integers(0, 25, (2, 300)), axis=0)[::-1]
    lower = sp.coo_array((random.integers(1, 9, 300), (rows, cols)), shape=(25, 25))
    Path("a.mtx").write_text(mtx_text(ordered(lower, order, seed)).replace("general", "symmetric"))
    report = spio_cli.convert("a.mtx", "a.npz", threads=count)
    assert_same(sp.load_npz("a.npz"), lower.tocsr() + sp.tril(lower, -1).T.tocsr())
    assert [notice.count for notice in report.notices if notice.rule == "duplicate_entry"] == [300 - lower.tocsr().nnz]


@given(orders, seeds, st.sampled_from(["float64", "complex128", "int64"]))
def test_info_of_input_in_many_parts_is_that_of_dense_numpy(order, seed, dtype):
    near = random_matrix(50, 50, 0.2, dtype, seed)
    matrix = sp.csr_array(near + sp.triu(near).conj().T + sp.tril(near, -9).T)
    dense = matrix.toarray()
    info = spio_cli.info(save_mtx("a.mtx", ordered(matrix, order, seed)), threads=3)
    off_diagonal = (dense != 0) & ~np.eye(50, dtype=bool)
    assert info.structure.pattern_symmetry == pytest.approx((dense.T != 0)[off_diagonal].mean())
    assert info.structure.numerical_symmetry == pytest.approx((dense == dense.T)[off_diagonal].mean())
    if dtype == "complex128":
        assert info.structure.hermitian_symmetry == pytest.approx((dense == dense.conj().T)[off_diagonal].mean())
    assert info.structure.col_lengths.max == (dense != 0).sum(axis=0).max()
    assert info.values.norm_1 == pytest.approx(abs(dense).sum(axis=0).max())
    assert info.fingerprint == spio_cli.info("a.mtx", threads=1).fingerprint


def test_info_hashes_input_by_rows_while_it_is_read(monkeypatch):
    streams = []
    fingerprint = describe.fingerprint
    for module in (describe, early_hash):
        monkeypatch.setattr(
            module, "fingerprint", lambda matrix: streams.append(matrix.rows.is_streaming) or fingerprint(matrix)
        )
    spio_cli.info(save_mtx("a.mtx", random_matrix(20, 20)), threads=3)
    assert streams == [True]


@given(seeds, st.sampled_from([None, 200_000]))
def test_costs_of_a_matrix_with_few_filled_rows_are_the_sizes_of_its_layouts(seed, limit):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 300, 1500) * 331 + random.integers(0, 3, 1500)
    save_mtx("a.mtx", sp.coo_array((np.ones(1500), (rows, random.permutation(1500))), shape=(10**5, 1500)))
    costs = {cost.name: cost.bytes for cost in spio_cli.info("a.mtx", memory_limit=limit).costs}
    lengths = np.bincount(rows, minlength=10**5)
    assert costs["hell-32"] == 12 * 32 * lengths.reshape(-1, 32).max(axis=1).sum() + 4 * (10**5 + 10**5 // 32)
    blocks = len(scipy.io.mmread("a.mtx").tobsr((2, 2)).indices)
    assert costs["bsr"] == blocks * (4 + 32) + 4 * (10**5 // 2 + 1)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_info_on_a_billion_rows_costs_what_its_one_entry_costs():
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n1000000000 1000000000 1\n7 9 1\n")
    script = "import spio_cli; info = spio_cli.info('a.mtx', memory_limit='8G')\n"
    script += "print(info.costs[3].bytes, open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    for _ in range(2):  # the first run may compile
        output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    hell_bytes, peak_kilobytes = map(int, output.split())
    assert hell_bytes == 32 * 12 + 4 * (10**9 + 10**9 // 32)
    assert peak_kilobytes < 150_000


@pytest.mark.parametrize("megabytes", [1, 120, 130, 500])
def test_no_memory_limit_leaves_the_chunks_in_flight_unbounded(megabytes):
    started = []
    context = Context(budget=Budget(megabytes << 20), threads=threads.Threads(32))
    next(context.in_order(lambda task: task, (started.append(task) for task in range(1000))))
    assert len(started) <= max(megabytes // 32, 2)


@settings(max_examples=100)
@given(seeds, thread_counts, st.sampled_from([1, 7, 64, 333]), st.sampled_from(["real", "pattern", "complex"]))
def test_buckets_sort_like_scipy_and_sum_duplicates_in_the_order_of_the_file(monkeypatch, seed, count, height, field):
    sizes = {"LEAST_ENTRIES": 1, "LEAST_ROWS": 1, "_STRETCH_ENTRIES": 90, "_BUCKET_ENTRIES": 40, "_TASK_ENTRIES": 100}
    for name, size in sizes.items():
        monkeypatch.setattr(bucketing, name, size)
    random = np.random.default_rng(seed)
    rows = (height * random.random(700) ** 3).astype(int)
    cols = random.integers(0, 150, 700)
    numbers = random.normal(size=(700, {"pattern": 0, "real": 1, "complex": 2}[field]))
    lines = [" ".join(map(str, [row + 1, col + 1, *own])) for row, col, own in zip(rows, cols, numbers, strict=True)]
    Path("a.mtx").write_text(
        "\n".join([f"%%MatrixMarket matrix coordinate {field} general", f"{height} 150 700", *lines, ""])
    )
    expected = np.zeros((height, 150), {"pattern": int, "real": float, "complex": complex}[field])
    np.add.at(expected, (rows, cols), 1 if field == "pattern" else numbers.view(expected.dtype)[:, 0])
    assert_same(read_quietly("a.mtx", threads=count), expected)


@pytest.mark.parametrize("line", range(2, 40))
@pytest.mark.parametrize("fault", ["swapped", "repeated", "fraction"])
def test_one_odd_line_anywhere_leaves_the_early_hash_right(line, fault):
    entries = [[1 + at // 25, 1 + at % 25, 2**60 + 1 + at] for at in range(50)]
    if fault == "swapped":
        entries[line - 1], entries[line] = entries[line], entries[line - 1]
    elif fault == "repeated":
        entries[line][:2] = entries[line - 1][:2]
    else:
        entries[line][2] = 0.5
    body = "".join(f"{row} {col} {value}\n" for row, col, value in entries)
    Path("a.mtx").write_text(f"%%MatrixMarket matrix coordinate integer general\n2 25 50\n{body}")
    assert spio_cli.info("a.mtx", threads=3).fingerprint == spio_cli.info("a.mtx", threads=1).fingerprint
