import numpy as np
import pytest
from hypothesis import given

import spio_cli
from spio_cli.layouts.registry import LAYOUTS
from tests.support import assert_same, matrices, read_quietly, save_mtx


@pytest.mark.parametrize("layout", LAYOUTS)
@given(matrix=matrices(("float64", "complex128", "int32")))
def test_layout_survives_a_file(tmp_path, layout, matrix):
    if layout in ("mcsr", "dia"):
        matrix = matrix[: min(matrix.shape), : min(matrix.shape)]
    report = spio_cli.write(
        matrix, tmp_path / "a.rsio", layout=layout, dtype=matrix.dtype, base=matrix.nnz % 2, verify=True, pad=True
    )
    matrix.resize(report.rows, report.cols)
    found = read_quietly(tmp_path / "a.rsio")
    assert found.values.dtype == np.dtype(matrix.dtype)
    assert_same(found, matrix)


@pytest.mark.parametrize("output", ["a.npz --format csc", "a.rsio --format hell", "a.mat", "cells --to 10x"])
def test_complex_values_without_imaginary_parts_become_real_in_any_layout(spio, output):
    real = np.array([[1.0, 0], [3, 4]])
    spio("convert", save_mtx("c.mtx", real.astype(complex)), *output.split(), "--dtype", "float64")
    assert_same(read_quietly(output.split()[0]), real)


def test_no_columns_become_an_empty_csc(spio):
    spio("convert", save_mtx("a.mtx", np.eye(2)), "a.npz", "--cols", "0:0", "--format", "csc")
    assert read_quietly("a.npz").shape == (2, 0)
