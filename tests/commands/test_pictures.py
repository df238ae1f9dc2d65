from pathlib import Path

import matplotlib.image
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.analysis.spy import NEGATIVE, POSITIVE
from tests.support import random_matrix, save_mtx

ALARM_RED = np.array([0xE4, 0x00, 0x2B]) / 255


def has_marks(path):
    return bool((np.abs(matplotlib.image.imread(path)[..., :3] - ALARM_RED).max(axis=2) < 0.02).any())


def plot_lines(screen):
    return [line[1 : line.replace("<", "│").index("│", 1)] for line in screen.splitlines() if line.startswith("│")]


@given(st.integers(1, 1500), st.integers(1, 1500), st.integers(0, 99))
def test_cells_hold_what_dense_numpy_finds_there(rows, cols, seed):
    matrix = sp.random_array((rows, cols), density=0.002, rng=seed).tocoo()
    matrix.data -= 0.5
    spy = spio_cli.info(matrix, shade="magnitude")._spy
    height, width = spy.counts.shape
    row_cells = ((np.arange(rows) + 0.5) * (height / rows)).astype(int)
    col_cells = ((np.arange(cols) + 0.5) * (width / cols)).astype(int)
    cells = (row_cells[matrix.row], col_cells[matrix.col])
    largest = np.zeros((height, width))
    np.maximum.at(largest, cells, abs(matrix.data))
    kinds = np.zeros((height, width), int)
    np.bitwise_or.at(kinds, cells, np.where(matrix.data > 0, POSITIVE, NEGATIVE))
    empty_rows = np.setdiff1d(np.arange(rows), matrix.row) if cols > 1 else []
    assert (spy.largest == largest).all()
    assert (spy.kinds == kinds).all()
    assert set(np.flatnonzero(spy.has_empty_row)) == set(row_cells[empty_rows])


@pytest.mark.parametrize("shade", ["density", "magnitude", "sign"])
def test_one_nan_infinity_or_empty_row_stands_out(spio, shade):
    matrix = sp.eye_array(5000).tolil()
    save_mtx("sound.mtx", matrix)
    matrix[10, 10] = np.nan
    matrix[2500, 2500] = 0
    matrix[4990, 4990] = -np.inf
    save_mtx("a.mtx", matrix)
    screen = spio("info", "a.mtx", "--shade", shade, "--plot", "a.png").out
    lines = plot_lines(screen)
    assert (lines[0][0], lines[-1][-1]) == ("N", "I")
    assert "< empty row" in screen
    assert has_marks("a.png")
    assert "empty row" not in spio("info", "sound.mtx", "--shade", shade, "--plot", "sound.png").out
    assert not has_marks("sound.png")


def test_a_huge_value_stands_out_by_magnitude(spio):
    save_mtx("a.mtx", sp.diags_array(np.where(np.arange(5000) == 3000, 1e30, 1)))
    assert "".join(plot_lines(spio("info", "a.mtx", "--shade", "magnitude", "--plot", "a.png").out)).count("█") == 1
    assert has_marks("a.png")


def test_zoom_goes_down_to_single_entries(spio):
    matrix = random_matrix(900, 900, 0.01)
    save_mtx("a.mtx", matrix)
    spy = spio_cli.info("a.mtx", entries="400:600,350:420", shade="density")._spy
    assert (spy.counts == (matrix[400:600, 350:420].toarray() != 0)).all()
    spio("info", "a.mtx", "--entries", "400:600,350:420", "--plot", "z.svg")
    assert "<!-- 440 -->" in Path("z.svg").read_text()
    spio("info", "a.mtx", "--entries", "5:5,:", "--plot", "nothing.png")


def test_a_zoom_may_hold_more_entries_than_a_list():
    ones = np.ones((1100, 1000), np.int8)
    assert spio_cli.info(ones, entries=":,:", shade="sign").slice.entries is None
    with pytest.raises(spio_cli.RequestError):
        spio_cli.info(ones, entries=":,:")


def test_dots_are_set_where_the_entries_are(spio):
    save_mtx("a.mtx", sp.coo_array(([1.0, 1.0], ([0, 55], [0, 54])), shape=(56, 56)))
    lines = plot_lines(spio("info", "a.mtx").out)
    assert (lines[0][0], lines[-1][-1]) == ("⠁", "⡀")
    assert len("".join(lines).replace(" ", "")) == 2


def test_several_files_share_a_sheet(spio):
    for name, shape in {"first": (30, 30), "two": (600, 90), "none": (0, 0)}.items():
        save_mtx(f"{name}.mtx", random_matrix(*shape))
    spio("info", ".", "--plot", "sheet.svg", "--where", "rows!=30")
    sheet = Path("sheet.svg").read_text()
    assert [name for name in ("first", "two", "none") if f"{name}.mtx" in sheet] == ["two", "none"]
