"""Every command finds a file's right-hand side, or says how to name it."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import spio_cli

A = sp.csr_array(np.array([[4.0, 1, 0], [0, 3, 1], [2, 0, 5]]))
B = np.array([1.0, 0, 2])
X = np.linalg.solve(A.toarray(), B)


@pytest.fixture
def system(spio):
    spio_cli.write(A, "a.petsc", rhs=B)
    np.save("x.npy", X)
    return "a.petsc"


def test_unnamed_right_hand_side_answers_to_b(spio, system):
    assert "3 × 1, 3 values, dense float64," in spio("convert", system, "v.npy", "--object", "b").out
    assert np.array_equal(np.load("v.npy"), B)


def test_file_called_b_comes_before_an_unnamed_vector(spio, system):
    Path("b").write_text("7.5\n8.5\n9.5\n")
    spio("convert", system, "a.mat", "--rhs", "b")
    assert scipy.io.loadmat("a.mat")["b"].ravel().tolist() == [7.5, 8.5, 9.5]


def test_name_of_neither_file_nor_object_is_refused_with_the_objects(spio, system):
    assert "[1] (dense, 3 × 1)" in spio("solve", system, "--rhs", "load", code=3).err


def test_solution_is_checked_against_the_files_own_right_hand_side(spio, system):
    spio("verify", system, "--solution", "x.npy")
    np.save("x.npy", X + 1)
    assert "residual" in spio("verify", system, "--solution", "x.npy", code=1).out


def test_vector_that_object_passed_over_is_offered(spio, system):
    scipy.io.savemat("two.mat", {"K": A, "M": A.T, "b": B})
    assert "--rhs b" in spio("solve", "two.mat", "--object", "K").err
    assert "--rhs b" in spio("verify", "two.mat", "--object", "K", "--solution", "x.npy", code=2).err
    spio("verify", "two.mat", "--object", "K", "--solution", "x.npy", "--rhs", "b")


@pytest.mark.parametrize(("name", "options"), [("load", ("--rhs", "load")), ("b", ())])
def test_array_beside_named_arrays_can_be_the_right_hand_side(spio, name, options):
    np.savez("own.npz", ia=A.indptr, ja=A.indices, a=A.data, **{name: B})
    spio("solve", "own.npz", "--input-arrays", "csr:ia,ja,a", *options, "-o", "x.npy")
    assert np.allclose(np.load("x.npy"), X)


def test_ordinary_petsc_file_is_compared_in_silence(spio, system):
    spio("convert", system, "a.rsio")
    assert spio("verify", "a.rsio", "--against", system).out == "a.rsio: ok\n"
    result = spio("diff", "a.rsio", system)
    assert "scalar type" not in result.out + result.err


def test_refusal_to_append_offers_rhs(system):
    with pytest.raises(spio_cli.RequestError) as refusal:
        spio_cli.write(B, system, append=True)
    assert "`rhs`" in refusal.value.hint


@pytest.mark.parametrize("name", ["x.txt", "x.csv"])
def test_solution_as_text_is_a_column_of_numbers(spio, system, name):
    spio("solve", system, "-o", name)
    assert np.allclose(np.loadtxt(name), X)
    spio("verify", system, "--solution", name)
