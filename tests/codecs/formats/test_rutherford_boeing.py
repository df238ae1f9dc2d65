"""Harwell- and Rutherford-Boeing against SciPy, and against files spelt out as Fortran would print them."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import spio_cli
from spio_cli.codecs.formats.rutherford_boeing import fortran
from tests.support import assert_same, entries_of, random_matrix, read_quietly


def save(kind, sizes, formats, *lines, rhs_lines=0):
    counts = "".join(f"{count:14}" for count in (0, 0, 0, 0, rhs_lines))
    head = [
        "A title",
        counts,
        f"{kind:14}" + "".join(f"{size:14}" for size in sizes),
        "".join(f"{f:16}" for f in formats),
    ]
    Path("in").write_text("\n".join([*head, *lines]) + "\n")
    return "in"


def column(form, count, *lines):
    """A file whose matrix is one column of `count` values."""
    indices = "".join(f"{row + 1:2}" for row in range(count))
    return save("RRA", (count, 1, count, 0), ("(2I2)", "(9I2)", form), f" 1{count + 1:2}", indices, *lines)


FIELDS = [
    ("(2D22.16)", "0.1597157490519900D-01-.2577484145293042D-02", [0.1597157490519900e-01, -0.2577484145293042e-02]),
    ("(2E10.4)", "0.1500E+010.2500E+02", [1.5, 25]),
    ("(1P,2D16.9)", " 1.000000000D 00-2.500000000D 01", [1, -25]),
    ("(2e11.4)", " 0.1234-105 0.1234+105", [0.1234e-105, 0.1234e105]),
    ("(2P2F8.2)", "  150.00  1.5E+2", [1.5, 150]),
    ("(2F6.2)", "  1234123456", [12.34, 1234.56]),
    ("(2F4.1)", "-1.5-2.5", [-1.5, -2.5]),
    ("(2(1X,ES10.3E2))", "  1.500E+00 -2.000E-01", [1.5, -0.2]),
    ("(2G32.25)", "  0.1000000000000000055511151231  9007199254740993.000000000001", [0.1, 9007199254740994]),
    ("(8e)", "1.5 -2e-3", [1.5, -0.002]),
    ("(2E10.3)", "       Inf -Infinity", [np.inf, -np.inf]),
]


@pytest.mark.parametrize(("form", "line", "values"), FIELDS)
def test_field_is_read_as_fortran_does_on_both_paths(spio, form, line, values):
    assert read_quietly(column(form, 2, line)).values.tolist() == values
    assert fortran.parse_line(line, fortran.parse_format(form), 2, False) == (values, False)


def test_blank_field_is_zero_with_a_warning(spio):
    column("(2E8.1)", 3, "         2.0E+00", " 3.0E+00")
    assert "in:7" in spio("convert", "in", "out.mtx").err
    assert read_quietly("out.mtx").values.tolist() == [0, 2, 3]


def test_touching_integers_and_card_numbers_are_cut_by_width(spio):
    save("PUA", (12, 1, 3, 0), ("(2I1)", "(3I2)"), "14", "101112".ljust(72) + "00000002")
    assert entries_of("in") == [(9, 0, 1), (10, 0, 1), (11, 0, 1)]


@pytest.mark.parametrize("dtype", ["float64", "int64"])
def test_scipy_and_spio_read_each_other_across_chunks(spio, dtype):
    matrix = random_matrix(600, 600, 0.3, dtype)
    if dtype == "float64":
        matrix.data *= 10.0 ** np.random.default_rng(0).integers(-30, 30, matrix.nnz)
    scipy.io.hb_write("theirs", sp.csc_array(abs(matrix)))
    assert_same(read_quietly("theirs"), abs(matrix))
    spio_cli.write(matrix, "ours.rb")
    assert_same(scipy.io.hb_read("ours.rb"), matrix)
    assert max(map(len, Path("ours.rb").read_text().splitlines())) == 80


def test_complex_pairs_may_span_lines_and_chunks(spio):
    matrix = random_matrix(400, 500, 0.5, "complex128")
    spio_cli.write(matrix, "out.rb.gz")
    assert_same(read_quietly("out.rb.gz"), matrix)


def test_written_file_has_the_standard_columns(spio):
    spio_cli.write(np.array([[-1.5e-300, 120], [120, 0.00125]]), "out.rsa", symmetry="symmetric", output_name="K")
    assert Path("out.rsa").read_text().splitlines() == [
        "K".ljust(72) + "K".ljust(8),
        "".join(f"{count:14}" for count in (3, 1, 1, 1, 0)).ljust(80),
        "RSA".ljust(14) + "".join(f"{size:14}" for size in (2, 2, 3, 0)).ljust(66),
        "(40I2)          (40I2)          (3E25.16)".ljust(80),
        " 1 3 4",
        " 1 2 2",
        " -1.5000000000000000E-300   1.2000000000000000E+02   1.2500000000000000E-03",
    ]


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("RUE", "1. 2. 3. 4. 5. 6. 7. 8.", [[1, 3, 0], [2, 12, 6], [0, 7, 5]]),
        ("RSE", "1. 2. 3. 4. 5. 6.", [[1, 2, 0], [2, 9, 5], [0, 5, 4]]),
        ("RZE", "1. 2.", [[0, -1, 0], [1, 0, 2], [0, -2, 0]]),
    ],
)
def test_elements_are_summed_whatever_the_order_of_their_variables(spio, kind, values, expected):
    save(kind, (3, 2, 4, len(values.split())), ("(3I2)", "(4I2)", "(8F3.0)"), " 1 3 5", " 1 2 3 2", values)
    assert "warning" not in spio("convert", "in", "out.mtx").err
    assert_same(read_quietly("out.mtx"), np.array(expected))


def test_right_hand_sides_are_objects_and_are_written_again(spio):
    lines = ["F X" + f"{2:25}{0:14}", " 1 2 3", " 1 2", " 1. 2.", " 3. 4. 5.", " 6.", " 7. 8. 9.", "10."]
    save("RUA", (2, 2, 2, 0), ("(3I2)", "(2I2)", "(2F3.0)", "(3F3.0)"), *lines, rhs_lines=4)
    spio("convert", "-", "out.rb", "--verify", stdin=Path("in").read_bytes())
    for path in ("in", "out.rb"):
        assert entries_of(path) == [(0, 0, 1), (1, 1, 2)]
        assert_same(read_quietly(path, object="rhs"), np.array([[3, 5], [4, 6]]))
        assert_same(read_quietly(path, object="solution"), np.array([[7, 9], [8, 10]]))


def test_miscounted_lines_lose_a_right_hand_side_only_if_its_place_is_in_doubt(spio):
    head, formats = ("RUA", (1, 1, 1, 0)), ("(2I2)", "(2I2)", "(2F3.0)", "(2F3.0)")
    save(*head, formats, "F" + f"{1:27}{0:14}", " 1 2", " 1", " 1.", " 4.", rhs_lines=2)
    assert entries_of("in", object="rhs") == [(0, 0, 4)]
    save(*head, formats, "F" + f"{2:27}{0:14}", " 1 2", " 1", " 1.", " 4.", " 5.", rhs_lines=2)
    assert "right-hand sides are left out" in spio("convert", "in", "out.rsio").err


def test_sparse_right_hand_side_is_read(spio):
    lines = ["M" + f"{1:27}{1:14}", " 1 2 3", " 1 2", " 1. 2.", " 1 2", " 2", " 9."]
    save("RUA", (2, 2, 2, 0), ("(3I2)", "(2I2)", "(2F3.0)", "(3F3.0)"), *lines, rhs_lines=3)
    assert entries_of("in", object="rhs") == [(1, 0, 9)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2.5E+01\n", "2.5E+0", "ends inside its last field"),
        (" 2.5E+01\n", "\n", "1 of its 2 numbers"),
        ("1.5E+00", "1.5X+00", "in:7: '1.5X+00' is not a number"),
        ("2.5E+01", "2.5E+01 3.0E+00", "does not hold the 2 numbers"),
        (" 1 3\n", " 1 4\n", "must end at 3"),
        (" 1 2\n", " 1 3\n", "index 3"),
        ("(2E8.1)", "(2A8)", "in:4:"),
        ("     2             0", "99999999999        0", "cut short"),
    ],
)
def test_damage_is_refused_with_its_cause(spio, old, new, cause):
    path = Path(column("(2E8.1)", 2, " 1.5E+00 2.5E+01"))
    path.write_text(path.read_text().replace(old, new))
    assert cause in spio("convert", "in", "out.mtx", code=3).err
