import struct
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from tests.support import assert_same, read_quietly

MATRIX = sp.csr_array(np.array([[0, 1.5, 0, 2], [0, 0, 0, 0], [-3, 0, 0, 0]]))

HIPSPARSE = struct.pack("<10i3d", 3, 4, 3, 0, 2, 2, 3, 1, 3, 0, 1.5, 2, -3)


def test_hipsparse_is_three_sizes_and_a_csr(spio):
    spio_cli.write(MATRIX, "out.bin")
    assert Path("out.bin").read_bytes() == HIPSPARSE
    assert_same(read_quietly("out.bin"), MATRIX)


@pytest.mark.parametrize(("data", "cause"), [(HIPSPARSE[:-3], "ends inside the values"), (HIPSPARSE + b"x", "1 byte")])
def test_hipsparse_of_the_wrong_length_is_known_by_its_pointers(spio, data, cause):
    assert cause in spio("convert", "-", "out.mtx", stdin=data, code=3).err
