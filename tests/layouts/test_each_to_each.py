import numpy as np
import pytest
from hypothesis import given

import spio_cli
from spio_cli.layouts.registry import LAYOUTS
from tests.support import assert_same, matrices, read_quietly


@pytest.mark.parametrize("layout", LAYOUTS)
@given(matrix=matrices(("float64", "complex128", "int32")))
def test_layout_survives_a_file(tmp_path, layout, matrix):
    if layout in ("mcsr", "dia"):
        matrix = matrix[: min(matrix.shape), : min(matrix.shape)]
    report = spio_cli.write(
        matrix, tmp_path / "a.rsio", layout=layout, dtype=matrix.dtype, base=matrix.nnz % 2, verify=True
    )
    matrix.resize(report.rows, report.cols)
    found = read_quietly(tmp_path / "a.rsio")
    assert found.values.dtype == np.dtype(matrix.dtype)
    assert_same(found, matrix)
