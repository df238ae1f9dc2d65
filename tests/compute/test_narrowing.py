import numpy as np
import pytest

from spio_cli.compute.narrowing import MOST_CODES, narrowed
from tests.bench.support import FLOATS

SPECIALS = [np.nan, np.inf, -np.inf, -0.0]


def form_of(values):
    """After a check that every bit comes back."""
    found = narrowed(np, values)
    if found.is_constant:
        restored = np.full(len(values), found.table[1])
    else:
        restored = found.table[found.stored] if found.has_table else found.stored.astype(values.dtype)
    assert restored.tobytes() == values.tobytes()
    return found.form


def thirds(count, dtype):
    """Distinct, and not exact in single precision."""
    values = np.arange(count) + 1 / 3
    return (values + 1j * values[::-1] if "complex" in dtype else values).astype(dtype)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("count", "form"),
    [(255, "8-bit codes"), (256, "16-bit codes"), (MOST_CODES - 1, "16-bit codes"), (MOST_CODES, None)],
)
def test_one_value_too_many_takes_the_next_form(count, form, dtype):
    values = np.concatenate([np.array(SPECIALS, dtype), thirds(count - len(SPECIALS), dtype)])
    assert form_of(np.tile(values, 3)) == form


@pytest.mark.parametrize("special", SPECIALS)
def test_a_special_value_can_be_the_constant(special):
    assert form_of(np.full(9, special)) == "constant"


def test_zeros_of_both_signs_and_nans_of_two_payloads_are_no_constant():
    assert form_of(np.array([0.0, -0.0])) == "8-bit codes"
    assert form_of(np.array([0x7FF8 << 48, (0x7FF8 << 48) + 1], np.uint64).view(np.float64)) == "8-bit codes"


@pytest.mark.parametrize("odd_one", [0.1, 1e300, 1e-300])
def test_one_value_outside_the_sample_rules_out_a_form(odd_one):
    whole_numbers = np.arange(100_000.0)
    ones = np.ones(100_000)
    assert (form_of(whole_numbers), form_of(ones)) == ("float32", "constant")
    whole_numbers[1] = ones[1] = odd_one
    assert (form_of(whole_numbers), form_of(ones)) == (None, "8-bit codes")
