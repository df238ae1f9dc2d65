from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from tests.support import entries_of

MATRIX = sp.csr_array(np.array([[0, 1.5, 0, 2], [0, 0, 0, 0], [-3, 0, 0, 0]]))


def test_bsmtx_counts_scalars_and_fills_its_blocks(spio):
    text = "2 6 4\n1 2\n0 1 2 \n2 0 \n"
    Path("in").write_text(text)
    assert entries_of("in") == [(0, 4, 1), (0, 5, 1), (1, 0, 1), (1, 1, 1)]
    assert spio("convert", "in", "-", "--to", "bsmtx").out == text


def test_bsmtx_refuses_blocks_that_gain_entries(spio):
    with pytest.raises(spio_cli.RequestError, match="gain 3 entries"):
        spio_cli.write(MATRIX, "out.bsmtx", pattern=True, block=(1, 2))
    assert spio_cli.write(MATRIX, "out.bsmtx", pattern=True, block=(1, 2), pad=True).padding == 3
