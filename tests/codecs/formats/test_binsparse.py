"""Binsparse against its reference package, and against files built with h5py from the specification."""

import json

import binsparse
import h5py
import numpy as np
import pytest
import scipy.sparse as sp
from binsparse.conversions import from_scipy, to_scipy

import spio_cli
from tests.support import assert_same, entries_of, random_matrix, read_quietly

MATRIX = np.array([[0, 1, 2], [0, 0, 0], [3, 0, 0], [0, 0, 4]])
BY_ROWS, BY_COLUMNS = [1, 2, 3, 4], [3, 1, 2, 4]
FORMATS = {
    "CSR": {"pointers_to_1": [0, 2, 2, 3, 4], "indices_1": [1, 2, 0, 2], "values": BY_ROWS},
    "CSC": {"pointers_to_1": [0, 1, 2, 4], "indices_1": [2, 0, 0, 3], "values": BY_COLUMNS},
    "DCSR": {"indices_0": [0, 2, 3], "pointers_to_1": [0, 2, 3, 4], "indices_1": [1, 2, 0, 2], "values": BY_ROWS},
    "DCSC": {"indices_0": [0, 1, 2], "pointers_to_1": [0, 1, 2, 4], "indices_1": [2, 0, 0, 3], "values": BY_COLUMNS},
    "COO": {"indices_0": [0, 0, 2, 3], "indices_1": [1, 2, 0, 2], "values": BY_ROWS},
    "COOC": {"indices_0": [0, 1, 2, 2], "indices_1": [2, 0, 0, 3], "values": BY_COLUMNS},
    "DMATR": {"values": MATRIX.ravel()},
    "DMATC": {"values": MATRIX.T.ravel()},
}


def save(form, arrays, shape=(4, 3), group="/", types=None, **keys):
    arrays = {name: np.asarray(array, getattr(array, "dtype", np.uint8)) for name, array in arrays.items()}
    description = {
        "version": "0.1",
        "format": form,
        "shape": shape,
        "number_of_stored_values": len(arrays.get("indices_1", arrays["values"])),
        "data_types": {name: array.dtype.name for name, array in arrays.items()} | (types or {}),
    }
    with h5py.File("in.h5", "a") as file:
        target = file.require_group(group)
        target.attrs["binsparse"] = json.dumps({"binsparse": description | keys})
        for name, array in arrays.items():
            if len(array):
                target.create_dataset(name, data=array, compression="gzip")
    return "in.h5"


@pytest.mark.parametrize("form", FORMATS)
def test_each_predefined_format_is_read(spio, form):
    assert_same(read_quietly(save(form, FORMATS[form])), MATRIX)


def test_vectors_are_columns(spio):
    save("CVEC", {"indices_0": [1], "values": [5]}, [3], "sparse")
    save("DVEC", {"values": [0, 0, 6]}, [3], "nested/dense")
    assert entries_of("in.h5", object="sparse") == [(1, 0, 5)]
    assert entries_of("in.h5", object="/nested/dense") == [(2, 0, 6)]


def test_iso_complex_upper_triangle_is_mirrored(spio):
    arrays = {"indices_0": [0, 0], "indices_1": [1, 2], "values": np.float32([1, 2])}
    save("COOR", arrays, (3, 3), types={"values": "iso[complex[float32]]"}, structure="hermitian_upper")
    assert entries_of("in.h5") == [(0, 1, 1 + 2j), (0, 2, 1 + 2j), (1, 0, 1 - 2j), (2, 0, 1 - 2j)]


def test_empty_datasets_may_be_left_out(spio):
    assert_same(read_quietly(save("COO", {"indices_0": [], "indices_1": [], "values": []})), np.zeros((4, 3)))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"format": "custom"}, "not supported"),
        ({"version": "2.0"}, "version"),
        ({"fill": True}, "hold 9"),
        ({"number_of_stored_values": 5}, "implies 5"),
        ({"shape": [4, 2]}, "index 2"),
        ({"structure": "banded"}, "structure"),
    ],
)
def test_what_is_no_ordinary_matrix_is_refused(spio, keys, cause):
    save("CSR", FORMATS["CSR"] | {"fill_value": [9]}, **keys)
    assert cause in spio("convert", "in.h5", "out.mtx", code=3).err


@pytest.mark.parametrize("chunks", [None, (1024,)])
def test_dataset_that_was_never_written_costs_no_memory(spio, chunks):
    with h5py.File(save("DVEC", {"values": np.zeros(0)}, [2**36], number_of_stored_values=2**36), "a") as file:
        file.create_dataset("values", (2**36,), "f8", chunks=chunks)
    assert "claims more" in spio("convert", "in.h5", "out.mtx", code=3).err


def test_link_to_another_file_is_not_followed(spio):
    with h5py.File("other.h5", "w") as other, h5py.File(save("CSR", FORMATS["CSR"]), "a") as file:
        other["values"] = file.pop("values")[:]
        file["values"] = h5py.ExternalLink("other.h5", "values")
    assert "values is missing" in spio("convert", "in.h5", "out.mtx", code=3).err


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", ["float32", "complex128", "int64", "bool"])
def test_reference_package_and_spio_read_each_other(spio, layout, dtype):
    matrix = random_matrix(7, 5, 0.4, dtype.replace("bool", "int32")).astype(dtype)
    spio_cli.write(matrix, "ours.h5", layout=layout)
    loaded = to_scipy(binsparse.load_binsparse("ours.h5"))
    assert (loaded.format, loaded.dtype) == (layout, dtype)
    assert_same(loaded.copy(), matrix)
    binsparse.save_binsparse(from_scipy(matrix.asformat(layout)), "theirs.h5")
    assert_same(read_quietly("theirs.h5"), matrix)


def test_symmetric_pattern_is_an_iso_lower_triangle_in_a_fixed_length_attribute(spio):
    spio_cli.write(sp.csr_array([[1, 1], [1, 0]]), "out.h5", pattern=True, symmetry="symmetric")
    with h5py.File("out.h5") as file:
        assert file.attrs.get_id("binsparse").dtype.kind == "S"
        keys = json.loads(file.attrs["binsparse"])["binsparse"]
        assert (keys["structure"], keys["data_types"]["values"]) == ("symmetric_lower", "iso[bint8]")
        assert (file["indices_1"][:].tolist(), file["values"][:].tolist()) == ([0, 0], [1])


def test_several_objects_keep_their_names_and_order(spio):
    for name, matrix in (("A", MATRIX), ("z", np.ones(4)), ("b", np.arange(4.0))):
        spio_cli.write(matrix, "in.rsio", output_name=name, append=True)
    assert spio_cli.convert("in.rsio", "out.h5", verify=True).objects == 3
    assert entries_of("out.h5", object="b") == entries_of("out.h5", object=2) == [(k, 0, k) for k in (1, 2, 3)]
    assert_same(read_quietly("out.h5"), MATRIX)
