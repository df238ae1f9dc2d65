import struct
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from tests.codecs.support import dense, saved
from tests.rocsparseio_bytes import MAGIC, csr_record, record, vector
from tests.support import assert_same, entries_of, read_quietly, save_mtx

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def test_rocm_vectors_and_bfloat16_are_read():
    saved("v.bin", b"#rocALUTION binary vector file\n" + struct.pack("<ii2d", 10602, 2, 1.5, -2))
    record = b"v".ljust(512, b"\0") + struct.pack("<3Q", 0, 8, 2) + b"\xc0\x3f\x00\xc0"
    saved("v.rsio", b"ROCSPARSEIO.1".ljust(16, b"\0") + record)
    assert dense("v.bin").tolist() == dense("v.rsio").tolist() == [[1.5], [-2]]


A = sp.csr_array(np.array([[1.0, 0, 2], [0, 0, 0], [3, 4, 5]]))

POINTERS, INDICES, VALUES = np.int32([0, 2, 2, 5]), np.int32([0, 2, 0, 1, 2]), np.arange(1.0, 6)


@pytest.fixture(autouse=True)
def source(spio):
    save_mtx("a.mtx", A, seed=1)


def test_mixed_widths_and_base_1(spio):
    spio("convert", "a.mtx", "a.rsio", "--pointer-type", "i64", "--base", "1", "--dtype", "int8", "--output-name", "A")
    expected = csr_record(POINTERS.astype(np.int64) + 1, INDICES + 1, np.int8(VALUES), cols=3, base=1, name="A")
    assert Path("a.rsio").read_bytes() == MAGIC + expected


def test_hell_is_a_group_of_vectors(spio):
    spio("convert", "a.mtx", "a.rsio", "--format", "hell", "--reorder-rows", "--output-name", "A")
    indices, values = np.full((3, 32), -1, np.int32), np.zeros((3, 32))
    indices[:, 0], indices[:2, 1], values[:, 0], values[:2, 1] = [0, 1, 2], [0, 2], [3, 4, 5], [1, 2]
    vectors = {
        "hell": np.int64([1, 3, 3, 5, 32, 3, 0, 1]),
        "hack_offsets": np.int32([0]),
        "row_lengths": np.int32([3, 2, 0]),
        "indices": indices.ravel(),
        "values": values.ravel(),
        "row_order": np.int32([2, 0, 1]),
    }
    expected = MAGIC + b"".join(vector(f"A/{name}", array) for name, array in vectors.items())
    assert Path("a.rsio").read_bytes() == expected
    Path("new.rsio").write_bytes(
        expected.replace(vectors["hell"].tobytes(), np.int64([2, 3, 3, 5, 32, 3, 0, 1]).tobytes())
    )
    assert "version 2" in spio("info", "new.rsio", code=3).err


def test_hyb_halves_may_differ_in_base_and_type():
    halves = (np.int64([2]), np.int32([2]), np.float32([0.5]), np.int32([0, 0]), np.array([1.0, 0.1]))
    Path("a.rsio").write_bytes(MAGIC + record(7, [2, 2, 1, 1, 0, 2, 1, 1, 0, 3, 0], *halves))
    assert entries_of("a.rsio") == [(0, 0, 1.0), (1, 0, 0.1), (1, 1, 0.5)]


def test_modified_csc_is_read_by_columns():
    arrays = (np.int32([2, 3, 3]), np.int32([0, 0, 1]), np.array([1.0, 2.0, 7.0]))
    Path("a.rsio").write_bytes(MAGIC + record(8, [1, 2, 2, 3, 0, 0, 3, 0], *arrays))
    assert entries_of("a.rsio") == [(0, 0, 1.0), (1, 0, 7.0), (1, 1, 2.0)]


def test_vector_is_read_with_its_name_first_or_last():
    data = np.array([1.5, 2.5])
    name_last = struct.pack("<3Q", 0, 3, 2) + b"b".ljust(512, b"\0") + data.tobytes()
    Path("a.rsio").write_bytes(MAGIC + vector("a", data) + name_last + vector("", data))
    assert [entries_of("a.rsio", object=name) for name in ("a", "b", 2)] == [[(0, 0, 1.5), (1, 0, 2.5)]] * 3


def test_rocalutions_mislabelled_dense_record_is_known_by_its_name(spio):
    spio("convert", "a.mtx", "a.rsio", "--format", "dense", "--dialect", "rocalution")
    assert Path("a.rsio").read_bytes() == MAGIC + record(1, [0, 3, 3, 3], name="a.rsio") + A.toarray().tobytes("F")
    with pytest.warns(spio_cli.SpioWarning, match="rocALUTION"):
        assert_same(spio_cli.read("a.rsio"), A)
    assert_same(spio_cli.read("a.rsio", input_dialect="rocsparse"), A.T)


@pytest.mark.parametrize("layout", ["dense", "bsr"])
def test_record_that_would_be_taken_for_rocalutions_is_renamed(spio, layout):
    block = ["--block", "3x3"] if layout == "bsr" else []
    assert (
        "named 'm_bin'" in spio("convert", "a.mtx", "a.rsio", "--format", layout, *block, "--output-name", "m.bin").err
    )
    assert_same(spio_cli.read("a.rsio"), A)


def test_append_keeps_what_is_there_and_refuses_a_name_in_use(spio):
    spio("convert", "a.mtx", "a.rsio", "--output-name", "A", "--append")
    before = Path("a.rsio").read_bytes()
    spio("convert", "a.mtx", "a.rsio", "--output-name", "A", "--append", code=4)
    spio("convert", "a.mtx", "a.rsio", "--output-name", "T", "--append", "--transpose", "--format", "hell", "--verify")
    assert Path("a.rsio").read_bytes().startswith(before)
    assert_same(read_quietly("a.rsio", object="T"), A.T)
    assert "no room for T" in spio("convert", "a.rsio", "b.mtx").err
    assert "[1] T" in spio("convert", "a.rsio", "c.mtx", "--object", "B", code=2).err


def test_integers_become_float64_only_where_that_is_exact(spio):
    for value, dtype in ((2**53, "float64"), (2**53 + 1, "int64")):
        save_mtx("a.mtx", np.array([[value]]))
        assert spio("convert", "a.mtx", "a.rsio", "--json").record["dtype"] == dtype
    spio("convert", "a.mtx", "a.csr", code=4)


def test_tall_dia_is_refused(spio):
    spio("convert", save_mtx("tall.mtx", np.ones((3, 2))), "a.rsio", "--format", "dia", code=4)


@pytest.mark.parametrize("name", ["a.csr", "a.rsio"])
def test_file_cut_anywhere_or_with_bytes_added_is_refused(spio, name):
    spio("convert", "a.mtx", name)
    whole = Path(name).read_bytes()
    for damaged in (*(whole[:size] for size in range(0, len(whole), 7)), whole + b"extra"):
        spio("convert", "-", "b.mtx", stdin=damaged, code=3)
