import math
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from tests.support import DTYPES, random_matrix, save_mtx

TINY_BUDGET = 1


def disturbed(matrix, seed):
    """With some entries changed, some removed and some added."""
    random = np.random.default_rng(seed)
    dense = matrix.toarray()
    dense[random.random(dense.shape) < 0.05] += 3
    dense[random.random(dense.shape) < 0.05] = 0
    return sp.csr_array(dense)


def covers(ranges, positions):
    inside = [position for start, stop in ranges for position in range(start, stop)]
    ends = {end for start, stop in ranges for end in (start, stop - 1)}
    return set(positions) <= set(inside) and ends <= set(positions)


@given(
    st.integers(1, 70),
    st.integers(1, 70),
    st.sampled_from(DTYPES),
    st.sampled_from([None, TINY_BUDGET]),
    st.integers(0, 999),
)
def test_figures_are_those_of_dense_numpy(tmp_path, rows, cols, dtype, memory_limit, seed):
    left = random_matrix(rows, cols, 0.6, dtype, seed)
    right = disturbed(left, seed)
    found = spio_cli.diff(left, right, limit=4, output=tmp_path / "delta.mtx", memory_limit=memory_limit)
    one, other = (matrix.toarray().astype(np.result_type(dtype, np.float64)) for matrix in (left, right))
    delta = one - other
    assert found.same == (not delta.any())
    assert found.only_left == np.count_nonzero((one != 0) & (other == 0))
    assert found.only_right == np.count_nonzero((one == 0) & (other != 0))
    assert found.changed == np.count_nonzero((one != 0) & (other != 0) & (delta != 0))
    if other.any():
        assert found.relative_norm == pytest.approx(np.linalg.norm(delta) / np.linalg.norm(other))
    assert [each.distance for each in found.largest] == pytest.approx(sorted(abs(delta[delta != 0]))[::-1][:4])
    assert all(abs(delta[each.row, each.col]) == pytest.approx(each.distance) for each in found.largest)
    assert covers(found.row_ranges, np.nonzero(delta)[0].tolist())
    assert covers(found.col_ranges, np.nonzero(delta)[1].tolist())
    np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "delta.mtx", spmatrix=False).toarray(), delta)


def test_it_says_in_which_rows_the_differences_lie(spio):
    left = sp.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(3000, 3000)).tolil()
    right = left.copy()
    right[1000:1200] *= 2
    right[2900, 5] = 7
    save_mtx("a.mtx", left)
    save_mtx("b.mtx", right)
    record = spio("diff", "a.mtx", "b.mtx", "--json", code=1).record
    assert record["row_ranges"] == [[1000, 1200], [2900, 2901]]
    assert record["col_ranges"] == [[5, 6], [999, 1201]]
    assert spio("diff", "a.mtx", "b.mtx", "--json", "--memory-limit", "1", "--threads", "1", code=1).record == record
    screen = spio("diff", "a.mtx", "b.mtx", "--plot", "d.png", code=1).out
    assert "1001 to 1200, 2901, counting from 1" in screen
    assert "spio info a.mtx --entries 1000,:" in screen
    assert Path("d.png").read_bytes().startswith(b"\x89PNG")
    assert not spio("diff", "a.mtx", "b.mtx", "-q", code=1).out


def test_tolerance_decides_the_verdict_but_not_the_norm_or_the_output(spio):
    save_mtx("a.mtx", np.diag([1.0, 100.0]))
    save_mtx("b.mtx", np.diag([1.0, 101.0]))
    spio("diff", "a.mtx", "b.mtx", "--atol", "0.5", code=1)
    record = spio("diff", "a.mtx", "b.mtx", "--rtol", "0.01", "--json", "-o", "d.mtx").record
    assert (record["changed"], record["relative_norm"]) == (0, pytest.approx(1 / math.hypot(1, 101)))
    assert scipy.io.mmread("d.mtx", spmatrix=False).toarray().tolist() == [[0, 0], [0, -1]]
    assert spio("diff", "a.mtx", "b.mtx", "--ignore-values", "--json").record["relative_norm"] is None


@pytest.mark.parametrize(
    ("left", "right", "is_same"),
    [
        (np.nan, np.nan, True),
        (np.nan, 1.0, False),
        (np.inf, np.inf, True),
        (0.0, -0.0, False),
        (2**53 + 1, 2.0**53, False),
    ],
)
def test_it_judges_special_values_as_verify_does(left, right, is_same):
    one, other = (sp.coo_array(([value], ([0], [0])), shape=(2, 2)) for value in (left, right))
    assert spio_cli.diff(one, other).same == spio_cli.verify(one, against=other).ok == is_same


def test_a_nan_that_both_have_does_not_hide_the_norm():
    assert spio_cli.diff(np.diag([np.nan, 3]), np.diag([np.nan, 2])).relative_norm == 0.5


def test_a_right_hand_side_that_differs_is_found(spio):
    for name, last in (("a.rsio", 3.0), ("b.rsio", 4.0)):
        spio_cli.write(sp.eye_array(3), name, output_name="A")
        spio_cli.write(np.array([1, 2, last]), name, output_name="b", append=True)
    record = spio("diff", "a.rsio", "b.rsio", "--json", "-o", "d.mtx", code=1).record
    assert [(each["object"], each["same"]) for each in record["objects"]] == [("A", True), ("b", False)]
    assert (record["object"], record["changed"], record["row_ranges"]) == ("b", 1, [[2, 3]])
    assert sp.coo_array(scipy.io.mmread("d.mtx", spmatrix=False)).toarray().ravel().tolist() == [0, 0, -1]
    spio("diff", "a.rsio", "b.rsio", "--object", "A")


def test_a_complex_value_whose_magnitude_overflows_is_a_difference():
    found = spio_cli.diff(np.array([[1j]]), np.array([[1.7e308 + 1.7e308j]]))
    assert (found.changed, found.largest[0].distance) == (1, math.inf)


def test_shapes_and_mix_ups_are_named(spio):
    matrix = random_matrix(9, 6, 0.5)
    assert "transpose" in spio_cli.diff(matrix, matrix.T).hint
    assert "index base" in spio_cli.diff(matrix, sp.block_diag([[[0]], matrix])).hint
    save_mtx("a.mtx", matrix)
    save_mtx("wider.mtx", sp.hstack([matrix, sp.csr_array((9, 1))]))
    assert "9 × 6 and 9 × 7" in spio("diff", "a.mtx", "wider.mtx", "-o", "d.mtx", code=1).out
    assert scipy.io.mminfo("d.mtx")[:3] == (9, 7, 0)


def test_bad_input_is_not_a_difference(spio):
    save_mtx("a.mtx", np.eye(2))
    Path("cut.mtx").write_text("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n")
    assert spio("diff", "a.mtx", "cut.mtx", code=3).err.startswith("error: cut.mtx")
    assert spio("diff", "cut.mtx", "a.mtx", code=3).err.startswith("error: cut.mtx")
    spio("diff", "a.mtx", "missing.mtx", code=3)
    spio("diff", "-", "-", code=2)
    spio("diff", "a.mtx", "a.mtx", "-o", "./a.mtx", code=2)
    spio("diff", "a.mtx", "-", stdin=Path("a.mtx").read_bytes())


def test_a_difference_that_int64_cannot_hold_is_refused(tmp_path):
    with pytest.raises(spio_cli.RequestError, match="overflows"):
        spio_cli.diff(np.array([[2**63 - 1]]), np.array([[-1]]), output=tmp_path / "d.mtx")
