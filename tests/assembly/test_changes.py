from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given

import spio_cli
from tests.support import assert_same, entries_of, matrices, read_quietly, save_mtx


@given(matrices(("float64", "complex128"), most=25))
def test_changes_agree_with_numpy_and_apply_in_order(tmp_path, matrix):
    path, dense = save_mtx(tmp_path / "a.mtx", matrix, seed=0), matrix.toarray()
    assert_same(read_quietly(path, transpose=True, conjugate=True, triangle="lower"), np.tril(dense.conj().T))
    assert_same(read_quietly(path, triangle="upper", diagonal="drop"), np.triu(dense, 1))
    assert_same(read_quietly(path, pattern=True, dtype="int8"), dense != 0)
    completed = read_quietly(path, diagonal="add", drop_zeros=True).to_scipy()
    assert (completed.toarray() == dense).all()
    assert completed.has_canonical_format
    assert completed.nnz == np.count_nonzero((dense != 0) | np.eye(*dense.shape, dtype=bool))


def triplets(values, rows=None, cols=None):
    zeros = [0] * len(values)
    return save_mtx("a.mtx", sp.coo_array((values, (rows or zeros, cols or zeros)), shape=(2, 2)))


def test_duplicates_are_summed_in_file_order_kept_or_refused(spio):
    triplets([1e16, 1.0, 5.0, -1e16, 2.0], cols=[1, 1, 0, 1, 1])
    assert "summed (3 in all)" in spio("convert", "a.mtx", "a.csr").err
    assert entries_of("a.csr") == [(0, 0, 5.0), (0, 1, 2.0)]
    assert [value for *_, value in entries_of("a.mtx", duplicates="keep")] == [5.0, 1e16, 1.0, -1e16, 2.0]
    assert "entry (1, 2) counting from 1" in spio("convert", "a.mtx", "a.csr", "--duplicates", "error", code=3).err
    spio("convert", "a.mtx", "a.rsio", "--duplicates", "keep", "--format", "dense", code=4)


@pytest.mark.parametrize("value", [2**62, 1e308])
def test_sum_that_overflows_is_refused(spio, value):
    assert "overflows" in spio("convert", triplets([value, value]), "a.rsio", code=4).err


def test_repeated_pattern_entries_become_counts(spio):
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 3\n2 1\n2 1\n1 1\n")
    assert entries_of("a.mtx") == [(0, 0, 1), (0, 1, 2), (1, 0, 2)]


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(1 + 1j, "float64"), (1e39, "float32"), (1e39j, "complex64"), (0.5, "int64"), (128, "int8"), (2.0**63, "int64"),
     (2**31, "int32"), (np.nan, "int32"), (np.inf, "int64")],
)  # fmt: skip
def test_cast_that_would_break_a_value_is_refused(spio, value, dtype):
    assert dtype in spio("convert", triplets([value]), "a.rsio", "--dtype", dtype, code=4).err


@pytest.mark.parametrize(
    ("value", "dtype", "expected", "notice"),
    [(0.1, "float32", float(np.float32(0.1)), "rounded"), (1e-60, "float32", 0, "become zero"), (2 + 0j, "int8", 2, ""),
     (2**53 + 1, "float64", 2**53, "rounded"), (-128.0, "int8", -128, ""), (np.inf, "float32", np.inf, "")],
)  # fmt: skip
def test_cast_that_was_asked_for_says_what_it_rounds(spio, value, dtype, expected, notice):
    said = spio("convert", triplets([value]), "a.npz", "--dtype", dtype).err
    assert notice in said if notice else said == ""
    assert entries_of("a.npz") == [(0, 0, expected)]


def test_symmetry_is_checked_not_assumed(spio):
    triplets([1.0, 2.0], [0, 1], [1, 0])
    assert "entry (1, 2) counting from 1" in spio("convert", "a.mtx", "b.mtx", "--symmetry", "symmetric", code=4).err
    assert spio("convert", "a.mtx", "b.mtx", "--symmetry", "auto", "--json").record["symmetry"] == "general"
    triplets([0.0], [0], [1])
    assert "--drop-zeros" in spio("convert", "a.mtx", "c.mtx", "--symmetry", "symmetric", code=4).err


def test_skew_mirror_of_the_smallest_integer_is_refused(spio):
    Path("a.mtx").write_text(f"%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 {-(2**63)}\n")
    spio("convert", "a.mtx", "a.rsio", code=4)


def test_writing_never_changes_the_callers_arrays(tmp_path):
    matrix = sp.csr_array((np.array([1.0, 2.0, 3.0]), np.int32([2, 0, 2]), np.int32([0, 3])), shape=(1, 3))
    for form in (matrix, sp.coo_array((matrix.data, (np.int32([0, 0, 0]), matrix.indices)))):
        spio_cli.write(form, tmp_path / "a.csr")
        assert (matrix.indices.tolist(), matrix.data.tolist()) == ([2, 0, 2], [1, 2, 3])
        assert entries_of(tmp_path / "a.csr") == [(0, 0, 2.0), (0, 2, 4.0)]
