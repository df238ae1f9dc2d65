import gzip
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from tests.codecs.support import dense, saved
from tests.support import matrices, save_mtx

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def test_libsvm_without_entries_is_known_by_its_name():
    assert dense(saved("a.svm", "1\n-1\n"), input_shape=(2, 3)).tolist() == [[0] * 3] * 2


@pytest.mark.parametrize(("line", "width"), [("1 0:5", 11), ("1\t0:5", 11), ("1 10:5", 10), ("1 2:5 # 0:5", 10)])
def test_libsvm_counts_from_0_wherever_its_only_index_0_stands(line, width):
    for lines_before in range(40):
        lines = ["1 10:2.25"] * 39
        lines.insert(lines_before, line)
        assert dense(saved("a.svm", "\n".join(lines) + "\n")).shape == (40, width)


@given(matrices(["float64"], 30), st.sampled_from([0, 1]))
def test_scikit_learn_and_spio_read_each_others_files(matrix, base):
    datasets = pytest.importorskip("sklearn.datasets")
    if not matrix.nnz:
        return
    rows, cols = matrix.shape
    matrix = sp.csr_matrix(matrix.toarray().round(6))  # scikit-learn prints sixteen digits
    targets = np.arange(rows) / 4 - 1
    datasets.dump_svmlight_file(matrix, targets, "theirs", zero_based=not base, query_id=np.arange(rows) // 3)
    options = {"input_base": base, "input_shape": (rows, cols), "base": base}
    spio_cli.convert("theirs", "ours.svm", verify=True, **options)
    found = datasets.load_svmlight_file("ours.svm", n_features=cols, zero_based=not base, query_id=True)
    np.testing.assert_array_equal(found[0].toarray(), matrix.toarray())
    assert found[1].tolist() == targets.tolist()
    assert found[2].tolist() == (np.arange(rows) // 3).tolist()


def test_lists_of_labels_and_vertex_weights_are_written_back(spio):
    spio("convert", saved("libsvm-labels.txt"), "out.svm", "--base", "0", "--verify")
    assert Path("out.svm").read_text() == "0,3 0:4 1:-1.5\n 2:2\n1 0:0.25 2:3\n"
    spio("convert", saved("metis-weights.graph"), "out.graph", "--verify")
    assert Path("out.graph").read_text() == "% c\n4 2 111 2\n1 7 8 2 3 3 5\n1 0 1 1 3\n2 2 2 1 5\n1 1 1\n"


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("rows", [[[0, 2, 0], [0, 0, 0]], [[0, 0, 0]], [[0]], [[1, 0], [2, 0]], [[0, 1]]])
def test_empty_outer_columns_come_back_with_no_option(spio, rows, base):
    datasets = pytest.importorskip("sklearn.datasets")
    assert not spio("convert", save_mtx("a.mtx", np.array(rows, float)), "a.svm", "--base", base, "--verify").err
    assert datasets.load_svmlight_file("a.svm")[0].toarray().tolist() == dense("a.svm").tolist() == rows


def test_a_row_longer_than_any_other_line_comes_back():
    values = np.random.default_rng(0).standard_normal((1, 800_000))
    spio_cli.write(sp.csr_array(values), "a.svm")
    assert Path("a.svm").stat().st_size > 20 * 2**20
    saved("a.svm.gz", gzip.compress(Path("a.svm").read_bytes(), 0))
    for name in ("a.svm", "a.svm.gz"):
        np.testing.assert_array_equal(dense(name), values)


def test_joined_files_share_the_base_that_one_of_them_shows(spio):
    spio("join", saved("a.svm", "1 1:5\n"), saved("b.svm", "1 0:7 1:8\n"), "-o", "c.mtx", "--along", "rows")
    assert dense("c.mtx").tolist() == [[0, 5], [7, 8]]
