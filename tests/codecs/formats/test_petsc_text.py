import pytest

from tests.codecs.support import dense, saved

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def test_petsc_rows_take_their_width_from_the_option(spio):
    saved("log", "Mat Object: 1 MPI process\n type: seqaij\nrow 0: (0, 1.) \nrow 1: (0, 2.) \n")
    assert dense("log", input_shape=(2, 1)).tolist() == [[1], [2]]
    assert dense("log", input_shape=(2, 3)).tolist() == [[1, 0, 0], [2, 0, 0]]
    assert "this matrix has 2" in spio("info", "log", "--input-shape", "3x3", code=3).err


def test_petsc_vector_that_other_output_may_have_cut_is_refused(spio):
    saved("log", "Vec Object: 1 MPI process\n type: seq\n1.\nstep 7\n2.5\n")
    assert "line 5 looks like more of it" in spio("convert", "log", "b.npy", "-q", code=3).err


TITLE = "Mat Object: 1 MPI process\n  type: seqaij\n"
LISTED = TITLE + "row 0: (0, 2.) \nrow 1: (1, 3.) \n"


@pytest.mark.parametrize("last", ["ro", "row 2", "row 2: (", "row 2: (1, 3.2", "row 2: (1, 3.2\nrow 3: (0, 1.) \n"])
def test_petsc_row_that_is_cut_is_refused(spio, last):
    assert "cut short" in spio("convert", saved("log", LISTED + last), "b.mtx", "-q", code=3).err


def described(rows, cols, entries):
    return f"{TITLE}  rows={rows}, cols={cols}\n  total: nonzeros={entries}, allocated nonzeros=10\n"


@pytest.mark.parametrize("log", [described(2, 4, 2) + LISTED, LISTED + described(2, 3, 5) + described(2, 4, 2)])
def test_petsc_rows_take_their_width_from_their_description(log):
    assert dense(saved("log", log)).tolist() == [[2, 0, 0, 0], [0, 3, 0, 0]]


def test_petsc_description_of_another_matrix_gives_no_width(spio):
    assert dense(saved("log", described(3, 4, 2) + LISTED)).shape == (2, 2)
    said = spio("info", saved("log", described(2, 4, 3) + LISTED), code=3).err
    assert "--input-shape 2x2" in said and "--input-shape 2x4" in said
