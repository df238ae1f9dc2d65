"""A workspace's vectors keep their meaning and their types, and a file that holds more is not replaced unasked."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

from tests.support import random_matrix, read_quietly, save_mtx

A = sp.csc_array(random_matrix(8, 8) + 9 * sp.eye_array(8))
X = np.arange(1.0, 9).reshape(8, 1)
B = A @ X


@pytest.mark.parametrize("text", ["10 1:2 2:4\n20 2:5 3:1\n", "10 0:2 1:4\n20 1:5 2:1\n", "1 qid:7 1:2\n0 qid:8 2:1\n"])
def test_libsvm_stays_as_it_is_in_place(spio, text):
    Path("q.svm").write_text(text)
    spio("convert", "q.svm", "q.svm")
    assert Path("q.svm").read_text().replace(".0", "") == text


def test_targets_do_not_pass_to_the_features(spio):
    Path("q.svm").write_text("10 1:2 2:4\n20 2:5\n")
    assert "targets would be lost" in spio("convert", "q.svm", "q.svm", "--transpose", code=4).err


@pytest.mark.parametrize(
    "command", [["convert", "a.mtx", "--out-dir", ".", "--to", "mat"], ["generate", "poisson", "a.mat", "--size", "3"]]
)
def test_a_workspace_is_not_replaced_by_one_matrix(spio, command):
    save_mtx("a.mtx", A)
    for _ in range(2):
        spio(*command)
    scipy.io.savemat("a.mat", {"A": A, "note": "mine"})
    assert "note" in spio(*command, code=2).err
    assert scipy.io.loadmat("a.mat")["note"] == "mine"


def test_gates_pair_vectors_by_their_roles(spio):
    scipy.io.savemat("right.mat", {"x": X, "A": A, "b": B})
    scipy.io.savemat("wrong.mat", {"A": A, "b": X, "x": B})
    for name, code in (("right", 0), ("wrong", 1)):
        spio("convert", f"{name}.mat", f"{name}.petsc")
        spio("verify", f"{name}.petsc", "--against", "right.mat", code=code)


def test_gates_miss_what_is_no_matrix(spio):
    scipy.io.savemat("whole.mat", {"A": A, "note": "mine"})
    scipy.io.savemat("bare.mat", {"A": A})
    said = spio("diff", "whole.mat", "bare.mat", code=1)
    assert "lacks note" in said.out + said.err


def test_the_solution_beside_hypre_files_follows(spio):
    scipy.io.savemat("s.mat", {"A": A, "b": B, "x": X})
    spio("convert", "s.mat", "L", "--to", "hypre")
    spio("convert", "L.00000", "L.00000", "--reorder", "random")
    matrix, rhs, solution = (read_quietly(f"L.{name}00000").to_scipy() for name in ("", "b.", "x."))
    assert (matrix != A).nnz
    np.testing.assert_allclose((matrix @ solution).toarray(), rhs.toarray())


def test_label_files_do_not_displace_a_list_of_edges(spio):
    save_mtx("a.mtx", A)
    Path("u.rows.tsv").write_text("1\t2\t0.5\n")
    spio("convert", "a.mtx", "q.npz", "--save-labels", "u", code=2)
    assert Path("u.rows.tsv").exists()


def test_vectors_are_padded_with_their_matrix(spio):
    scipy.io.savemat("s.mat", {"A": A, "b": B, "x": X})
    spio("convert", "s.mat", "p.rsio", "--format", "bsr", "--block", "3", "--pad", "--verify")
    assert read_quietly("p.rsio", object="x").to_scipy().toarray().ravel().tolist() == [*X.ravel(), 0]


@pytest.mark.parametrize("output", ["z.npz", "z.mtx"])
def test_a_right_hand_side_that_was_asked_for_is_not_dropped(spio, output):
    save_mtx("a.mtx", A)
    np.save("b.npy", B)
    assert "leave out --rhs" in spio("convert", "a.mtx", output, "--rhs", "b.npy", code=4).err


def test_moved_vectors_keep_their_matlab_classes(spio):
    vectors = {"ids": X.astype(np.int32), "mask": X > 3, "small": X.astype(np.uint8), "wave": X.astype(np.complex64)}
    scipy.io.savemat("w.mat", {"A": A, **vectors})
    classes = scipy.io.whosmat("w.mat")
    spio("convert", "w.mat", "w.mat", "--reorder", "random", "--save-permutation", "p.txt", "--verify")
    assert scipy.io.whosmat("w.mat") == classes
    for name, vector in vectors.items():
        np.testing.assert_array_equal(scipy.io.loadmat("w.mat")[name], vector[np.loadtxt("p.txt", dtype=int)])
