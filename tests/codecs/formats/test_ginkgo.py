import struct

import pytest

from tests.codecs.support import dense, saved

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


@pytest.mark.parametrize(
    ("letters", "value", "expected"),
    [
        (b"SI", struct.pack("<f", 1.5), 1.5),
        (b"ZL", struct.pack("<2d", 1.5, -2), 1.5 - 2j),
        (b"HI", struct.pack("<e", 6e-8), 2**-24),
        (b"BL", b"\xc0\xbf", -1.5),
        (b"YI", b"\x80\x3f\x00\x40", 1 + 2j),
    ],
)
def test_ginkgo_values_are_widened_exactly(letters, value, expected, spio):
    indices = struct.pack("<2i" if letters.endswith(b"I") else "<2q", 1, 0)
    data = b"GINKGO" + letters + struct.pack("<3Q", 2, 1, 1) + indices + value
    assert dense(saved("a.bin", data)).tolist() == [[0], [expected]]
    assert "cut short" in spio("info", saved("a.bin", data[:-1]), code=3).err
