from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from tests.support import assert_same, read_quietly

MATRIX = sp.csr_array(np.array([[0, 1.5, 0, 2], [0, 0, 0, 0], [-3, 0, 0, 0]]))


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
    [("1 3", "6 numbers follow"), ("1 3 0 2", "more than"), ("1 x 0", "in:3: the index 'x'"), ("1 4 0", "index 4")],
)
def test_damaged_smtx_is_refused(spio, last, cause):
    Path("in").write_text(f"3, 4, 3\n0 2 2 3\n{last}\n")
    assert cause in spio("convert", "in", "out.mtx", code=3).err
