"""The fastest kernel against `int()` and `float()`. It may leave a line to the slower paths, but never misread one."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spio_cli.codecs.text.lines.chunks import Chunk
from spio_cli.codecs.text.lines.entry_lines import Form, plain_entries
from spio_cli.codecs.text.lines.word_kinds import PADDING
from spio_cli.codecs.text.lines.words import Syntax

INTEGER, REAL = np.int64, np.float64


def parsed(text, **form):
    found = parsed_with_order(text, **form)
    return found and found[0]


def parsed_with_order(text, kind=REAL, value_fields=1, around=b"7"):
    """A reused buffer holds other text on either side of the chunk."""
    padded = bytearray(around * PADDING + text.encode() + around * PADDING)
    chunk = Chunk(padded, start=PADDING, end=len(padded) - PADDING, is_last=True)
    form = Form.of(Syntax(), shape=(10**17, 10**17), dtype=np.dtype(kind if value_fields else bool), base=0)
    return plain_entries(chunk, form)


@pytest.mark.parametrize("line", ["{} {}\n", "{}\t{}\n", "{} {}\r\n", "{} {} \n", " {} {}\n", "{:18} {:18}\n"])
def test_indices_of_every_pair_of_lengths_are_taken(line):
    numbers = [int("9876543210123456"[:length]) for length in range(1, 17)]
    pairs = list(itertools.product(numbers, numbers))
    entries = parsed("".join(line.format(*pair) for pair in pairs), value_fields=0)
    assert list(zip(entries.rows.tolist(), entries.cols.tolist(), strict=True)) == pairs


def test_the_point_may_stand_after_any_digit():
    digits = "9876543210123456789"
    texts = [
        f"{sign}{digits[:whole]}.{digits[whole:length]}{exponent}"
        for whole in range(1, 16)
        for length in range(whole, len(digits) + 1)
        for sign in ("", "-")
        for exponent in ("", "e5", "E-07", "e+123")
    ]
    entries = parsed("".join(f"1 2 {text}\n" for text in texts))
    assert entries.values.tolist() == [float(text) for text in texts]


@pytest.mark.parametrize("around", [b" ", b"7", b"\n"])
@pytest.mark.parametrize("line", ["1\n", " 1\n", "1 \n", "1 2\n", "1 2 \n", "1 2 -\n", "1 2 3e\n", "1 2 3e-\n", "\n"])
def test_a_line_that_ends_early_is_not_finished_from_beyond_the_chunk(line, around):
    assert parsed(line, around=around) is None


RUNS = st.text("0123456789", max_size=26) | st.text("09", max_size=4)
NUMBERS = st.tuples(
    st.sampled_from(["", "", "-", "+", " "]),
    RUNS,
    st.sampled_from(["", ".", ".", ".", "..", ","]),
    RUNS,
    st.sampled_from(["", "", "", "e", "E-", "e+", "e-3", "-"]),
    st.text("0123456789", max_size=3),
).map("".join)


@settings(max_examples=600)
@given(text=NUMBERS, is_integer=st.booleans())
def test_a_value_that_is_taken_is_pythons(text, is_integer):
    if entries := parsed(f"1 2 {text}\n", kind=INTEGER if is_integer else REAL):
        expected = int(text) if is_integer else float(text)
        assert entries.values.tobytes() == np.array([expected]).tobytes()


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1), st.sampled_from([0, 1, None]), st.booleans()
)
def test_the_order_is_known_exactly_when_the_positions_rise_by_rows_or_by_columns(pairs, axis, is_unique):
    pairs = list(dict.fromkeys(pairs)) if is_unique else pairs
    pairs = pairs if axis is None else sorted(pairs, key=lambda pair: (pair[axis], pair))
    turned = [pair[::-1] for pair in pairs]
    _, order = parsed_with_order("".join(f"{row} {col}\n" for row, col in pairs), value_fields=0)
    by_rows, by_columns = (listed == sorted(set(listed)) for listed in (pairs, turned))
    assert (order is not None) == (by_rows or by_columns)
    if order:
        assert order.by_columns == (not by_rows)
        assert order.outline.expanded().tolist() == [pair[order.by_columns] for pair in pairs]
        assert order.below == sum(row > col for row, col in pairs)
        assert order.above == sum(row < col for row, col in pairs)
