"""Steps that the entries decide, against dense NumPy and SciPy, in memory and on disk."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph

import spio_cli
from spio_cli.matrix.labels import Labels
from tests.support import assert_same, matrices, random_matrix, read_quietly

pytestmark = pytest.mark.filterwarnings("ignore::spio_cli.SpioWarning")


@given(matrices(("float64", "int32")), st.sampled_from(["row-sum", "col-sum", "row-l2", "col-l2"]))
def test_scalings_by_sums_and_lengths(matrix, scale):
    dense = matrix.toarray().astype(float)
    axis = int(scale.startswith("row"))
    sizes = dense.sum(axis, keepdims=True) if "sum" in scale else np.linalg.norm(dense, axis=axis, keepdims=True)
    found = spio_cli.as_layout(matrix, scale=scale).to_scipy().toarray()
    np.testing.assert_allclose(found, dense / np.where(sizes == 0, 1, sizes), rtol=1e-9)


def test_a_length_does_not_overflow():
    assert spio_cli.as_layout([[3e200, 4e200j]], scale="row-l2").values.tolist() == pytest.approx([0.6, 0.8j])


@given(st.integers(1, 60), st.integers(0, 99))
def test_the_largest_component(side, seed):
    matrix = random_matrix(side, side, 0.02, seed=seed)
    _, pieces = csgraph.connected_components(matrix, directed=False)
    kept = np.flatnonzero(pieces == np.bincount(pieces).argmax())
    assert_same(spio_cli.as_layout(matrix, largest_component=True), matrix[kept][:, kept])


@pytest.mark.parametrize("limit", [None, "8M"])
def test_the_last_duplicate_stays(limit):
    rows, cols = np.random.default_rng(0).integers(0, 300, (2, 200_000))
    values = np.arange(1.0, len(rows) + 1)
    expected = np.zeros((300, 300))
    np.maximum.at(expected, (rows, cols), values)
    found = spio_cli.as_layout(sp.coo_array((values, (rows, cols))), duplicates="last", memory_limit=limit)
    np.testing.assert_array_equal(found.to_scipy().toarray(), expected)


@pytest.mark.parametrize("limit", ["1G", "1M"])
def test_conditions_are_judged_before_any_selection(spio, limit):
    matrix = random_matrix(900, 400, 0.3)
    sp.save_npz("a.npz", matrix, compressed=False)
    words = ["--rows", "nnz>=120", "--rows", "sum<5", "--rows", "100:", "--cols", "nnz>270", "--memory-limit", limit]
    spio("convert", "a.npz", "b.npz", *words)
    dense = matrix.toarray()
    rows = ((dense != 0).sum(axis=1) >= 120) & (dense.sum(axis=1) < 5) & (np.arange(900) >= 100)
    assert_same(read_quietly("b.npz"), dense[rows][:, (dense != 0).sum(axis=0) > 270])


def test_a_list_in_python_holds_ids_or_conditions():
    matrix = spio_cli.from_scipy(np.diag([1, 2, 3]), row_labels=["sum>1", "b", "c"])
    assert spio_cli.as_layout(matrix, rows=["sum>1", "c"]).row_labels == ["sum>1", "c"]
    assert spio_cli.as_layout(matrix, rows=["sum>=2", "id!=c"]).row_labels == ["b"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--rows", "__import__('os')>1"], "key of the rows"),
        (["--rows", "nnz>many"], "compared with a number"),
        (["--rows", "0:2", "--rows", "1"], "twice"),
        (["--rows-like", "a.npz", "--drop-empty", "both"], "two steps"),
    ],
)
def test_refusals(spio, words, cause):
    sp.save_npz("a.npz", random_matrix(3, 3))
    assert cause in spio("convert", "a.npz", "b.npz", *words, code=2).err


def test_key_that_is_also_a_label_column_must_be_told_apart():
    labels = Labels(["a", "b", "c"], {"sum": ["3", "2", "1"]})
    matrix = spio_cli.from_scipy(np.diag([1, 2, 3]), row_labels=labels)
    with pytest.raises(spio_cli.UsageError, match="could be the row's own"):
        spio_cli.as_layout(matrix, rows="sum>2")
    assert spio_cli.as_layout(matrix, rows="own:sum>2").row_labels == ["c"]
    assert spio_cli.as_layout(matrix, rows="label:sum>2").row_labels == ["a"]
