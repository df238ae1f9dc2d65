"""The small formats of ROCm's tools and test clients: hipsparse, smtx, bsmtx and the text dump."""

import struct
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from tests.support import SHARED, assert_same, entries_of, manifest, read_quietly

MATRIX = sp.csr_array(np.array([[0, 1.5, 0, 2], [0, 0, 0, 0], [-3, 0, 0, 0]]))
HIPSPARSE = struct.pack("<10i3d", 3, 4, 3, 0, 2, 2, 3, 1, 3, 0, 1.5, 2, -3)


def test_hipsparse_is_three_sizes_and_a_csr(spio):
    spio_cli.write(MATRIX, "out.bin")
    assert Path("out.bin").read_bytes() == HIPSPARSE
    assert_same(read_quietly("out.bin"), MATRIX)


@pytest.mark.parametrize(("data", "cause"), [(HIPSPARSE[:-3], "ends inside the values"), (HIPSPARSE + b"x", "1 byte")])
def test_hipsparse_of_the_wrong_length_is_known_by_its_pointers(spio, data, cause):
    assert cause in spio("convert", "-", "out.mtx", stdin=data, code=3).err


def test_smtx_is_written_as_dlmc_has_it(spio):
    spio_cli.write(MATRIX, "out.smtx", pattern=True)
    assert Path("out.smtx").read_text() == "3, 4, 3\n0 2 2 3 \n1 3 0 \n"


def test_smtx_does_not_drop_values_unasked(spio):
    with pytest.raises(spio_cli.RequestError, match="no values"):
        spio_cli.write(MATRIX, "out.smtx")


@pytest.mark.parametrize("text", ["3, 4, 3\n0 2 2 3 \n1 3 0 \n", "% note\r\n3 4 3\r\n0 2 2 3\r\n1 3 0"])
def test_smtx_is_read_with_or_without_commas(spio, text):
    Path("in").write_text(text)
    assert_same(read_quietly("in"), MATRIX != 0)


@pytest.mark.parametrize(
    ("last", "cause"),
    [("1 3", "6 numbers follow"), ("1 3 0 2", "more than"), ("1 x 0", "in:3: 'x'"), ("1 4 0", "index 4")],
)
def test_damaged_smtx_is_refused(spio, last, cause):
    Path("in").write_text(f"3, 4, 3\n0 2 2 3\n{last}\n")
    assert cause in spio("convert", "in", "out.mtx", code=3).err


def test_bsmtx_counts_scalars_and_fills_its_blocks(spio):
    text = "2 6 4\n1 2\n0 1 2 \n2 0 \n"
    Path("in").write_text(text)
    assert entries_of("in") == [(0, 4, 1), (0, 5, 1), (1, 0, 1), (1, 1, 1)]
    assert spio("convert", "in", "-", "--to", "bsmtx").out == text


def test_bsmtx_warns_when_blocks_gain_entries(spio):
    notices = spio_cli.write(MATRIX, "out.bsmtx", pattern=True, block=(1, 2)).notices
    assert [notice.count for notice in notices if notice.rule == "blocks_filled"] == [3]


@pytest.mark.parametrize("entry", manifest("golden", lambda entry: entry["file"].endswith(".txt")))
def test_dump_is_that_of_rocsparseio_convert(spio, entry):
    spio("convert", SHARED / "golden" / entry["matrix"], "-o", "out.txt")
    assert Path("out.txt").read_bytes() == entry["path"].read_bytes()


@pytest.mark.parametrize(("value", "text"), [(1 / 3, repr(1 / 3)), (2**60 + 1, str(2**60 + 1)), (2 - 0.5j, "(2,-0.5)")])
def test_dump_lists_empty_rows_and_loses_no_digit(spio, value, text):
    spio_cli.write(np.array([[0, 0], [0, value]]), "out.txt")
    assert Path("out.txt").read_text() == f"m: 2\nn: 2\nnnz: 1\nbase: 0\nline: 0\nline: 1\n col = 1, val =  {text}\n"
