import pytest

from tests.codecs.support import saved

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


@pytest.mark.parametrize(("weight", "is_rounded"), [(2**53 + 1, True), (2**53 + 2, False)])
def test_long_integer_among_real_weights_is_not_rounded_in_silence(spio, weight, is_rounded):
    said = spio("convert", saved("a.gr", f"p sp 2 2\na 1 2 0.5\na 2 1 {weight}\n"), "a.npz").err
    assert ("a.gr:3: an integer is too long for float64" in said) == is_rounded
