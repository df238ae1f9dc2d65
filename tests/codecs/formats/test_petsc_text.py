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
