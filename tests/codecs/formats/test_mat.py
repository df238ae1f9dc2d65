"""MAT files against SciPy, and version 7.3 built with h5py."""

import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import spio_cli
from tests.support import assert_same, entries_of, random_matrix, read_quietly

A, ZEROS = sp.csc_array([[1.0, 0], [2, 0], [0, 3]]), sp.csc_array([[0, 1.0], [0, 0], [0, 0]])
WITH_ZEROS = [(0, 0, 1), (0, 1, 0), (1, 0, 2), (2, 1, 3)]


@pytest.mark.parametrize("options", [{"format": "4"}, {}, {"do_compression": True}])
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_what_scipy_saves_is_read(spio, options, dtype):
    matrix = random_matrix(7, 5, 0.4, dtype)
    scipy.io.savemat("in.mat", {"note": "text", "full": matrix.toarray(), "S": matrix}, **options)
    assert_same(read_quietly("in.mat"), matrix)
    assert_same(read_quietly("in.mat", object="full"), matrix)


@pytest.mark.parametrize("dtype", ["float64", "complex128", "bool"])
def test_scipy_loads_what_is_written(spio, dtype):
    matrix = random_matrix(7, 5, 0.4, dtype.replace("bool", "int32")).astype(dtype)
    spio_cli.write(matrix, "sparse.mat")
    spio_cli.write(matrix, "dense.mat", layout="dense")
    assert_same(scipy.io.loadmat("sparse.mat")["A"], matrix)
    np.testing.assert_array_equal(scipy.io.loadmat("dense.mat")["A"], matrix.toarray())
    assert read_quietly("sparse.mat").values.dtype == dtype


def test_problem_struct_gives_its_matrix_with_the_zeros(spio):
    aux = {"series": np.array([A, 2 * A, "text"], object)}
    problem = {"id": 7, "Zeros": ZEROS, "b": np.ones((3, 1)), "aux": aux, "A": A}
    scipy.io.savemat("in.mat", {"Problem": problem}, do_compression=True)
    assert entries_of("in.mat") == WITH_ZEROS
    assert_same(read_quietly("in.mat", object="Problem.aux.series{2}"), 2 * A)
    spio("convert", "in.mat", "-o", "out.mat", "--verify")
    assert scipy.io.loadmat("out.mat", simplify_cells=True)["Problem"]["id"] == 7
    spio("convert", "in.mat", "out.rsio")
    spio("convert", "out.rsio", "-o", "out.mat", "--verify")
    names = ["Problem_A", "Problem_b", "Problem_aux_series_1_", "Problem_aux_series_2_"]
    assert [name for name, *_ in scipy.io.whosmat("out.mat")] == names


def test_problem_struct_is_read_in_version_73(spio):
    with h5py.File("in.mat", "w", userblock_size=512) as file:
        for name, matrix in (("A", A), ("Zeros", ZEROS)):
            group = file.create_group(f"Problem/{name}")
            group.attrs.update(MATLAB_class=np.bytes_("double"), MATLAB_sparse=np.uint64(3))
            group.update(jc=matrix.indptr.astype("u8"), ir=matrix.indices.astype("u8"), data=matrix.data)
        file["Problem/b"] = np.array([[(1, 2), (3, 4), (5, 6)]], [("real", "f8"), ("imag", "f8")])
        file["Problem/b"].attrs["MATLAB_class"] = np.bytes_("double")
    with open("in.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert entries_of("in.mat") == WITH_ZEROS
    assert entries_of("in.mat", object="Problem.b") == [(0, 0, 1 + 2j), (1, 0, 3 + 4j), (2, 0, 5 + 6j)]


def test_several_sparse_variables_are_listed_and_not_guessed_among(spio):
    scipy.io.savemat("in.mat", {"K": A, "M": ZEROS})
    assert "[1] M" in spio("convert", "in.mat", "out.mtx", code=2).err


def test_name_becomes_an_identifier(spio):
    spio_cli.write(A, "out.mat", output_name="1138 bus")
    assert scipy.io.whosmat("out.mat")[0][0] == "A_1138_bus"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [((0, 2, 3), (0, 2, 2**30), "room for 3"), ((0, 2, 3), (0, 9, 3), "offset"), ((0, 1, 2), (0, 1, 77), "index 77")],
)
def test_wild_pointer_or_index_is_refused(spio, old, new, cause):
    scipy.io.savemat("in.mat", {"A": A})
    data = Path("in.mat").read_bytes().replace(struct.pack("<3i", *old), struct.pack("<3i", *new))
    assert cause in spio("convert", "-", "out.mtx", stdin=data, code=3).err


def test_compressed_variable_is_held_to_its_checksum(spio):
    scipy.io.savemat("in.mat", {"A": A}, do_compression=True)
    data = bytearray(Path("in.mat").read_bytes())
    data[-1] ^= 1
    assert "damaged" in spio("convert", "-", "out.mtx", stdin=bytes(data), code=3).err
