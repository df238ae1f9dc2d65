"""PETSc files, built byte by byte from the description of the format."""

import struct
from pathlib import Path

import numpy as np
import pytest

import spio_cli
from tests.support import assert_same, random_matrix, read_quietly

MATRIX, VECTOR = 1211216, 1211214


def big_endian(values, dtype):
    return np.asarray(values).astype(np.dtype(dtype).newbyteorder(">")).tobytes()


def sparse(matrix, integer="i4"):
    structure = [MATRIX, *matrix.shape, matrix.nnz, *np.diff(matrix.indptr), *matrix.indices]
    return big_endian(structure, integer) + big_endian(matrix.data, matrix.dtype)


def vector(values, integer="i4", dtype="f8"):
    return big_endian([VECTOR, len(values)], integer) + big_endian(values, dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize(("integer", "width"), [("i4", "i32"), ("i8", "i64")])
def test_each_build_is_read_and_written(spio, dtype, integer, width):
    matrix = random_matrix(7, 5, 0.4, dtype)
    data = sparse(matrix, integer) + vector([1, 2, 3, 4, 5], integer, dtype)
    Path("in").write_bytes(data)
    told = {"input_dtype": dtype} if dtype == "complex64" else {}
    assert_same(read_quietly("in", **told), matrix)
    spio_cli.convert("in", "out.petsc", index_type=width, dtype=dtype, **told)
    assert Path("out.petsc").read_bytes() == data


def test_scalar_type_that_had_to_be_assumed_is_a_detail(spio):
    Path("in").write_bytes(sparse(random_matrix(4, 4, 0.5)))
    assert not spio("convert", "in", "a.mtx").err
    assert "--input-dtype complex64" in spio("convert", "in", "a.mtx", "-v").err
    assert "--input-dtype" not in spio("convert", "in", "b.mtx", "--input-dtype", "float64").err
    assert "taken as complex128" in spio("convert", "in", "c.mtx", "--input-dtype", "complex128", code=3).err


def test_vectors_of_the_same_length_as_wider_values_do_not_mislead(spio):
    matrix = random_matrix(2, 2, 1)
    Path("in").write_bytes(sparse(matrix) + vector([7, 8, 9]))
    assert_same(read_quietly("in"), matrix)
    assert read_quietly("in", object=1).values.tolist() == [7, 8, 9]


def test_real_vector_may_follow_a_complex_matrix(spio):
    Path("in").write_bytes(sparse(random_matrix(3, 3, 1, "complex128")) + vector([1.5, 2, 3]))
    assert read_quietly("in", object=1).values.tolist() == [1.5, 2, 3]


@pytest.mark.parametrize("order", ["row", "column"])
def test_dense_matrix_goes_by_rows(spio, order):
    dense = np.arange(1.0, 7).reshape(2, 3)
    spio_cli.write(dense, "out.petsc", layout="dense", order=order)
    assert Path("out.petsc").read_bytes() == big_endian([MATRIX, 2, 3, -1], "i4") + big_endian(dense, "f8")
    assert_same(read_quietly("out.petsc"), dense)


def test_quad_precision_is_rounded_to_nearest_even(spio):
    one, half_step = 0x3FFF << 112, 1 << 59
    quads = [one + half_step, one + half_step + 1, 1 << 127 | 0x4000 << 112 | 1 << 111, 0x7FFF << 112, 0]
    Path("in").write_bytes(big_endian([VECTOR, 5], "i4") + b"".join(quad.to_bytes(16, "big") for quad in quads))
    found = read_quietly("in", input_dtype="float128", layout="dense").values
    assert found.tolist() == [1, 1 + 2**-52, -3, np.inf, 0]


def test_count_that_overflowed_comes_from_the_row_lengths(spio):
    matrix = random_matrix(5, 5, 0.5)
    Path("in").write_bytes(sparse(matrix)[:12] + struct.pack(">i", 2**31 - 1) + sparse(matrix)[16:])
    assert_same(read_quietly("in"), matrix)


def test_row_lengths_add_up_across_a_million_rows(spio):
    rows, lengths = (1 << 20) + 5, np.zeros((1 << 20) + 5, int)
    lengths[[3, -2]] = 1
    Path("in").write_bytes(big_endian(np.r_[MATRIX, rows, 2, 2, lengths, 1, 0], "i4") + big_endian([5, 6], "f8"))
    found = read_quietly("in", layout="coo", memory_limit="20M")
    assert (found.rows.tolist(), found.values.tolist()) == ([3, rows - 2], [5, 6])


def test_row_lengths_must_add_up_to_the_count(spio):
    Path("in").write_bytes(big_endian([MATRIX, 2, 2, 2, 1, 2, 0, 1], "i4") + big_endian([1, 2], "f8"))
    assert "must end at 2" in spio("convert", "in", "out.mtx", code=3).err
