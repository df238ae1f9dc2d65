import numpy as np
import pytest

import spio_cli
from spio_cli.codecs.binary.half_floats import from_float16

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_signalling_nan_of_float16_is_widened_in_silence():
    bits = np.array([0x7C01, 0x3C00], np.uint16)
    np.save("a.npy", bits.view(np.float16))
    for widened in (spio_cli.read("a.npy").values, from_float16(bits)):
        assert np.isnan(widened[0]) and widened[1] == 1


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "u2", "f2", "c8", "?"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy_of_any_type_and_order_comes_back(spio, dtype, order):
    array = np.array(np.arange(6).reshape(2, 3), dtype, order=order)
    np.save("in.npy", array)
    spio("convert", "in.npy", "-o", "out.npy", "--order", "column")
    np.testing.assert_array_equal(np.load("out.npy"), array)


@pytest.mark.parametrize(("array", "cause"), [(np.array([{}]), "pickled"), (np.ones((2, 2, 2)), "3 dimensions")])
def test_npy_that_is_no_matrix_is_refused(spio, array, cause):
    np.save("in.npy", array)
    assert cause in spio("info", "in.npy", code=3).err
