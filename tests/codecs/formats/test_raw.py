"""`convert --fixture`, judged by dense NumPy and by compilers."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from spio_cli.layouts.registry import LAYOUTS
from tests.support import ROOT, assert_same, random_matrix, read_quietly, save_mtx

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Werror"]
C99 = ["cc", "-std=c99", *STRICT]
CPP = ["c++", "-x", "c++", "-std=c++11", *STRICT]
EXAMPLE = (ROOT / "examples/csr_test.c").read_text()
MATRIX = random_matrix(37, 37, 0.1)
# Exits with the number of wrong rows, after the last part of the expected y has been changed a little.
SPOILING = """
#include "matrix.h"
int main(void) {
    matrix_fixture a;
    matrix_scalar_t y[MATRIX_ROWS];
    matrix_real_t parts[MATRIX_ROWS * (1 + MATRIX_IS_COMPLEX)];
    if (matrix_load(&a, "a.raw") || matrix_check(&a, a.y)) return 99;
    memcpy(parts, a.y, sizeof parts);
    parts[sizeof parts / sizeof *parts - 1] += 0.125f;
    memcpy(y, parts, sizeof y);
    fputs(MATRIX_NAME, stdout);
    return (int)matrix_check(&a, y);
}
"""


def needs(compiler):
    return pytest.mark.skipif(not shutil.which(compiler), reason=f"{compiler} is not installed")


def compiled_and_run(source, compiler=C99, folder="a.raw"):
    Path("test.c").write_text(source)
    subprocess.run([*compiler, "-I", "a.raw", "test.c", "-o", "test"], check=True)
    return subprocess.run(["./test", folder], capture_output=True, text=True)


@pytest.fixture(autouse=True)
def a_mtx(tmp_path):
    save_mtx(tmp_path / "a.mtx", MATRIX)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128", "int8", "bool"])
def test_y_is_the_product_with_x_also_where_blocks_pad_the_shape(spio, dtype):
    dense = random_matrix(10, 7, 0.3, "int8" if dtype == "bool" else dtype).toarray().astype(dtype)
    dense[[0, 4, 9]] = 0
    sp.save_npz("a.npz", sp.csr_array(dense))
    spio("convert", "a.npz", "a.raw", "--fixture", "--format", "bsr", "--block", "4x4", "--pad")
    scalar = dtype if np.dtype(dtype).kind in "fc" else "float64"
    x, y = (np.fromfile(f"a.raw/{name}.bin", scalar) for name in "xy")
    exact = np.pad(dense, ((0, 2), (0, 1))).astype(complex) @ x
    tolerance = np.fromfile("a.raw/tolerance.bin")
    assert abs(x).min() >= 0.5 and (abs(y - exact) <= tolerance).all()
    assert tolerance.max() < 1000 * np.finfo(scalar).eps * abs(exact).max()


@needs("cc")
@pytest.mark.parametrize("options", ["", "--base 1 --index-type u16 --dtype float32", "--pattern --index-type i64"])
def test_the_c_example_passes(spio, options):
    spio("convert", "a.mtx", "a.raw", "--fixture", *options.split())
    result = compiled_and_run(EXAMPLE)
    assert (result.returncode, result.stderr) == (0, "")


@needs("cc")
@pytest.mark.parametrize(
    ("right", "wrong"),
    [("row < MATRIX_ROWS", "row < MATRIX_ROWS - 1"), ("+= a->values[k]", "+= (float)a->values[k]")],
)
def test_a_wrong_kernel_fails_and_its_row_is_named(spio, right, wrong):
    spio("convert", "a.mtx", "a.raw", "--fixture")
    result = compiled_and_run(EXAMPLE.replace(right, wrong))
    row = int(result.stderr.removeprefix("y[").partition("]")[0])
    assert result.returncode == 1 and f"expected {np.fromfile('a.raw/y.bin')[row]:.17g}, found" in result.stderr


@needs("cc")
def test_the_loader_refuses_another_matrix(spio):
    spio("convert", "a.mtx", "a.raw", "--fixture")
    spio("convert", "a.mtx", "b.raw", "--fixture", "--index-type", "i64")
    result = compiled_and_run(EXAMPLE, folder="b.raw")
    assert result.returncode == 2 and "compile with the matrix.h of this folder" in result.stderr


@needs("cc")
@needs("c++")
@pytest.mark.parametrize(("number", "layout"), list(enumerate(LAYOUTS)))
def test_every_layouts_header_compiles_loads_and_checks(spio, number, layout):
    dtypes = ["complex64", "float32", "complex128", "int8", "float64", "int32", "int64"]
    name = '"*/ \\ ??/ $real %s é7\n#error'
    matrix = random_matrix(37, 37, 0.1, dtypes[number % len(dtypes)])
    sp.save_npz("a.npz", matrix)
    spio("convert", "a.npz", "a.raw", "--fixture", "--format", layout, "--pad", "--output-name", name, "--verify")
    result = compiled_and_run(SPOILING, CPP if number % 2 else C99)
    assert (result.returncode, result.stdout) == (1, name)


@needs("nvcc")
def test_the_cuda_example_compiles(spio):
    spio("convert", "a.mtx", "a.raw", "--fixture", "--format", "hell")
    example = ROOT / "examples/hell_test.cu"
    subprocess.run(["nvcc", "--Werror", "all-warnings", "-I", "a.raw", "--ptx", example], check=True)


def test_a_fixture_opens_as_a_matrix_and_leaves_with_the_next_conversion(spio):
    spio_cli.convert("a.mtx", "a.raw", fixture=True)
    assert_same(read_quietly("a.raw"), MATRIX)
    spio("convert", "a.raw", "-o", "a.raw", "--fixture", "--format", "ell")
    spio("convert", "a.mtx", "-o", "a.raw")
    assert sorted(os.listdir("a.raw")) == ["indices.bin", "pointers.bin", "spio.json", "values.bin"]


def test_a_users_own_header_is_never_replaced(spio):
    spio("convert", "a.mtx", "a.raw")
    Path("a.raw/matrix.h").write_text("mine")
    assert "matrix.h" in spio("convert", "a.mtx", "a.raw", "--fixture", code=5).err
    assert Path("a.raw/matrix.h").read_text() == "mine"


@pytest.mark.parametrize(("value", "words"), [(np.nan, "NaN"), (np.inf, "infinity"), (3e38, "overflow float32")])
def test_a_product_that_cannot_be_checked_is_refused(spio, value, words):
    save_mtx("a.mtx", np.array([[value, value]]))
    assert words in spio("convert", "a.mtx", "a.raw", "--fixture", "--dtype", "float32", code=4).err
    assert os.listdir() == ["a.mtx"]


TABLE_TEST = """
#include "matrix.h"
#define AT(row, column, rows) (MATRIX_X_BY_ROWS ? (row) * MATRIX_X_COLUMNS + (column) : (column) * (rows) + (row))
int main(void) {
    matrix_fixture a;
    matrix_scalar_t y[MATRIX_Y_COUNT] = {0};
    if (matrix_load(&a, "a.raw")) return 99;
    for (int row = 0; row < MATRIX_ROWS; row++)
        for (int entry = a.pointers[row]; entry < a.pointers[row + 1]; entry++)
            for (int k = 0; k < MATRIX_X_COLUMNS; k++)
                y[AT(row, k, MATRIX_ROWS)] += a.values[entry] * a.x[AT(a.indices[entry], k, MATRIX_COLS)];
    if (matrix_check(&a, y)) return 98;
    y[MATRIX_Y_COUNT - 1] += 0.125;
    return (int)matrix_check(&a, y);
}
"""


@needs("cc")
@pytest.mark.parametrize("order", ["row", "column"])
def test_a_table_x_checks_every_element_of_a_product_in_c(spio, order):
    matrix = random_matrix(11, 7, 0.4)
    spio("convert", save_mtx("b.mtx", matrix), "a.raw", "--fixture", "--fixture-columns", 3, "--x-order", order)
    x, y = (read_quietly("a.raw", object=name).to_scipy().toarray() for name in "xy")
    assert x.shape == (7, 3)
    np.testing.assert_allclose(y, matrix @ x, atol=1e-12)
    result = compiled_and_run(TABLE_TEST)
    assert result.returncode == 1 and "wrong elements: 1 of 33" in result.stderr


def test_the_options_of_a_table_need_a_fixture(spio):
    assert "goes with --fixture" in spio("convert", "a.mtx", "a.raw", "--fixture-columns", 3, code=2).err
    assert not os.path.exists("a.raw")


@needs("cc")
@pytest.mark.parametrize("options", ["--format csc", "--fixture-columns 3", "--dtype complex128"])
def test_the_c_example_does_not_compile_with_a_fixture_of_another_kind(spio, options):
    spio("convert", "a.mtx", "a.raw", "--fixture", *options.split())
    result = subprocess.run([*C99, "-I", "a.raw", ROOT / "examples/csr_test.c"], capture_output=True, text=True)
    assert result.returncode and "needs a real CSR fixture" in result.stderr
