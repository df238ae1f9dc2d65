"""npz files against SciPy and NumPy, and raw folders against plain reads."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from tests.support import assert_same, entries_of, random_matrix, read_quietly

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder

FORMATS = ["csr", "csc", "coo", "bsr", "dia"]


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("layout", FORMATS)
@pytest.mark.parametrize("shape", [(6, 9), (9, 6)])
def test_what_scipy_saves_is_read(spio, layout, shape, compressed):
    matrix = random_matrix(*shape, 0.3, "complex64")
    sp.save_npz("in.npz", matrix.tobsr((3, 3)) if layout == "bsr" else matrix.asformat(layout), compressed)
    assert_same(read_quietly("in.npz"), matrix)


@pytest.mark.parametrize("layout", FORMATS)
@pytest.mark.parametrize("shape", [(6, 10), (10, 6)])
def test_scipy_loads_what_is_written(spio, layout, shape):
    matrix = random_matrix(*shape, 0.3)
    spio_cli.write(matrix, "out.npz", layout=layout)
    loaded = sp.load_npz("out.npz")
    assert loaded.format == layout
    np.testing.assert_array_equal(loaded.toarray(), matrix.toarray())
    with zipfile.ZipFile("out.npz") as archive:
        assert archive.testzip() is None
        assert {(m.date_time[0], m.compress_type) for m in archive.infolist()} == {(1980, zipfile.ZIP_STORED)}


@pytest.mark.parametrize("layout", ["csr", "coo"])
def test_one_dimensional_array_is_a_column(spio, layout):
    sp.save_npz("in.npz", sp.coo_array(np.array([0, 2.5, 0, 4])).asformat(layout))
    assert entries_of("in.npz") == [(1, 0, 2.5), (3, 0, 4)]


def test_coords_fortran_order_and_big_endian_are_read(spio):
    coords = np.asfortranarray(np.array([[2, 0, 1], [0, 1, 1]], ">i8"))
    np.savez("in.npz", format="coo", shape=[3, 2], coords=coords, data=np.array([1, 2, 3], ">u2"))
    assert entries_of("in.npz") == [(0, 1, 2), (1, 1, 3), (2, 0, 1)]


def test_dia_padding_may_hold_anything(spio):
    matrix = sp.dia_array((np.arange(1.0, 16).reshape(3, 5), [-1, 2, 9]), shape=(3, 4))
    sp.save_npz("in.npz", matrix)
    assert_same(read_quietly("in.npz"), matrix.toarray())


def test_hell_is_named_arrays_with_a_version(spio):
    spio_cli.write(np.array([[1.0, 2], [0, 3]]), "out.npz", layout="hell")
    with np.load("out.npz") as arrays:
        assert [arrays[key].item() for key in ("spio_version", "layout", "hack_size", "nnz")] == [1, "hell", 32, 3]
        assert arrays["values"][[0, 1, 32]].tolist() == [1, 3, 2]
        np.savez("later.npz", **{**arrays, "spio_version": 2})
    assert "version 2" in spio("convert", "later.npz", "out.mtx", code=3).err


def test_scipy_cannot_mistake_base_one_for_its_own(spio):
    spio_cli.write(random_matrix(4, 4, 0.5), "out.npz", base=1)
    with pytest.raises(ValueError, match="does not contain a sparse"):
        sp.load_npz("out.npz")


def test_pickles_are_refused(spio):
    np.savez("in.npz", format="csr", shape=[1, 1], indptr=[0, 1], indices=[0], data=np.array([{}], object))
    assert "pickled" in spio("convert", "in.npz", "out.mtx", code=3).err


def test_changed_value_fails_the_checksum(spio):
    sp.save_npz("in.npz", sp.csr_array([[1.25]]), compressed=False)
    data = Path("in.npz").read_bytes().replace(np.float64(1.25).tobytes(), np.float64(1.5).tobytes())
    assert "checksum" in spio("convert", "-", "out.mtx", stdin=data, code=3).err


def test_scipy_is_not_imported(spio):
    sp.save_npz("in.npz", random_matrix(5, 5))
    spio_cli.convert("in.npz", "out.npz", layout="csc")  # numba imports SciPy, so the kernels must be cached
    script = "import sys, spio_cli; spio_cli.convert('in.npz', 'out.npz', layout='csc'); print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_raw_folder_needs_only_fread(spio):
    matrix = random_matrix(6, 5, 0.4, "float32")
    spio_cli.write(matrix, "out.raw", index_type="u16")
    description = json.loads(Path("out.raw/spio.json").read_text())
    assert [description[key] for key in ("version", "layout", "shape", "nnz")] == [1, "csr", [6, 5], matrix.nnz]
    for name, expected in {"pointers": matrix.indptr, "indices": matrix.indices, "values": matrix.data}.items():
        spec = description["arrays"][name]
        assert np.fromfile(f"out.raw/{spec['file']}", spec["dtype"]).tolist() == expected.tolist()
        assert spec["count"] == len(expected)


def test_raw_folder_is_replaced_only_if_it_holds_nothing_else(spio):
    spio_cli.write(random_matrix(4, 4), "out.raw")
    spio_cli.write(random_matrix(4, 4), "out.raw", layout="coo")
    assert sorted(os.listdir("out.raw")) == ["cols.bin", "rows.bin", "spio.json", "values.bin"]
    Path("out.raw/notes").write_text("mine")
    with pytest.raises(spio_cli.OutputError):
        spio_cli.write(random_matrix(4, 4), "out.raw")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"values.bin"', '"../values.bin"', "in the folder itself"),
        ('"values.bin"', '"gone.bin"', "is missing"),
        ('"count": 5', '"count": 50000000000', "ends inside"),
        ('"pointers"', '"other"', "lacks its pointers"),
        ('"version": 1', '"version": 2', "version 2"),
        ("}", "", "not valid JSON"),
    ],
)
def test_damaged_raw_description_is_refused(spio, old, new, cause):
    spio_cli.write(random_matrix(4, 4, 1), "in.raw")
    description = Path("in.raw/spio.json")
    description.write_text(description.read_text().replace(old, new))
    assert cause in spio("convert", "in.raw", "out.mtx", code=3).err


def test_checksums_of_large_arrays_are_pieced_together(spio):
    matrix = random_matrix(1000, 1000, 0.7)
    spio_cli.write(matrix, "out.npz", verify=True)
    assert_same(sp.load_npz("out.npz"), matrix)


def test_npz_without_a_shape_names_what_is_wrong_with_its_arrays(spio):
    np.savez("a.npz", data=[1.0], row=[-3], col=[0])
    assert "the shape is not saved" in spio("info", "a.npz", code=3).err
    np.savez("a.npz", data=[1.0], indices=[0], indptr=np.empty(0, int), shape=[1, 1])
    assert "indptr is empty" in spio("info", "a.npz", code=3).err


def test_npz_files_of_other_writers_are_read(spio):
    matrix = random_matrix(5, 7, 0.4)
    coo = matrix.tocoo()
    csc = matrix.tocsc()
    types = {"pointers_to_1": "int64", "indices_1": "int64", "values": "float64"}
    keys = {"version": "0.1", "format": "CSR", "shape": [5, 7], "number_of_stored_values": matrix.nnz}
    text = json.dumps({"binsparse": keys | {"data_types": types}, "name": "né"}, ensure_ascii=False)
    by_columns = {"data": csc.data, "indices": csc.indices, "indptr": csc.indptr, "shape": (5, 7)}
    for arrays in (
        by_columns,
        {f"adj_{name}": array for name, array in by_columns.items()},
        by_columns | {"compressed_axes": [1], "fill_value": 0.0, "format": "gcxs"},
        {"data": coo.data, "row": coo.row, "col": coo.col, "shape": (5, 7)},
        {"data": coo.data, "coords": coo.coords, "shape": (5, 7), "fill_value": 0.0, "format": "coo"},
        {"binsparse": text, "pointers_to_1": matrix.indptr, "indices_1": matrix.indices, "values": matrix.data},
        {"A": np.asfortranarray(matrix.toarray()), "b": np.ones(5)},
    ):
        np.savez_compressed("a.npz", **arrays)
        assert_same(read_quietly("a.npz"), matrix)
    np.savez("a.npz", data=coo.data, coords=coo.coords, shape=(5, 7), fill_value=np.nan, format="coo")
    assert "fill value is nan" in spio("info", "a.npz", code=3).err
