import struct
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from tests.rocsparseio_bytes import MAGIC, record
from tests.support import assert_same, save_mtx

A = sp.csr_array(np.array([[1.0, 0, 2], [0, 0, 0], [3, 4, 5]]))

POINTERS, INDICES, VALUES = np.int32([0, 2, 2, 5]), np.int32([0, 2, 0, 1, 2]), np.arange(1.0, 6)


@pytest.fixture(autouse=True)
def source(spio):
    save_mtx("a.mtx", A, seed=1)


def test_rocalution_bytes(spio):
    spio("convert", "a.mtx", "a.csr")
    arrays = POINTERS.tobytes() + INDICES.tobytes() + VALUES.tobytes()
    assert Path("a.csr").read_bytes() == b"#rocALUTION binary csr file\n" + struct.pack("<4i", 10602, 3, 3, 5) + arrays
    Path("wide.csr").write_bytes(b"#rocALUTION binary csr file\n" + struct.pack("<i3q", 30200, 3, 3, 5) + arrays)
    assert_same(spio_cli.read("wide.csr"), A)


def test_hyb_under_a_csr_name_is_a_container_and_the_summary_says_so(spio):
    result = spio("convert", "a.mtx", "a.csr", "--format", "hyb")
    assert ("load with ReadFileRSIO" in result.out, result.err) == (True, "")
    halves = (
        np.int32([2]),
        np.int32([2]),
        np.array([5.0]),
        np.int32([0, -1, 0, 2, -1, 1]),
        np.array([1.0, 0, 3, 2, 0, 4]),
    )
    assert Path("a.csr").read_bytes() == MAGIC + record(7, [3, 3, 1, 0, 0, 3, 0, 2, 0, 3, 0], *halves)
    spio("convert", "a.mtx", "b.csr", "--format", "hyb", "--to", "rocalution", code=4)
