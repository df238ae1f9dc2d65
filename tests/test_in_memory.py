"""The Python functions on matrices that no file holds, and how their results show themselves."""

import gzip
import io
import pydoc
from dataclasses import replace

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.layouts.registry import LAYOUTS
from tests.support import assert_same, matrices, random_matrix, save_mtx


@given(matrices(), st.sampled_from(["csr", "csc", "coo", "lil", "dense"]))
def test_info_of_an_array_is_that_of_its_file(tmp_path, matrix, form):
    found = spio_cli.info(matrix.toarray() if form == "dense" else matrix.asformat(form))
    expected = spio_cli.info(save_mtx(tmp_path / "a.mtx", matrix))
    assert (found.structure, found.fingerprint) == (expected.structure, expected.fingerprint)


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_is_built_in_memory_and_knows_its_entries(name):
    matrix = (random_matrix(12, 12, dtype="float32") + 9 * sp.eye_array(12, dtype="float32")).tocsr()
    block = {"block": 2} if name in ("bsr", "bsc", "bell") else {}
    layout = spio_cli.as_layout(matrix, layout=name, transpose=True, **block)
    assert (layout.to_scipy().toarray() == matrix.T.toarray()).all()
    assert (layout.nnz, layout.dtype) == (matrix.nnz, np.float32)
    assert repr(layout).startswith(f"<{type(layout).__name__} 12 × 12, {matrix.nnz} entries, float32")
    assert spio_cli.diff(layout, matrix.T).same


def test_as_layout_leaves_the_callers_arrays_alone():
    matrix = sp.csr_array(([1.0, 2, 3], [2, 0, 2], [0, 3, 3, 3]), shape=(3, 3))
    with pytest.warns(spio_cli.SpioWarning):
        layout = spio_cli.as_layout(matrix, scale=2)
    assert (layout.indices.tolist(), layout.values.tolist()) == ([0, 2], [4, 8])
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([2, 0, 2], [1, 2, 3])
    assert matrix.data.flags.writeable


def test_verify_finds_the_fault_in_a_layout_of_ones_own():
    sound = spio_cli.as_layout(np.eye(3))
    broken = replace(sound, indices=np.array([0, 1, 3], np.int32))
    assert spio_cli.verify(sound, require=["symmetric"], against=np.eye(3)).ok
    assert [finding.rule for finding in spio_cli.verify(broken).findings] == ["invalid_index"]


def test_verify_takes_a_solution_and_a_right_hand_side_as_arrays():
    matrix = random_matrix(8, 8, 0.8)
    rhs = np.arange(8.0)
    solution = np.linalg.solve(matrix.toarray(), rhs)
    assert spio_cli.verify(matrix, solution=solution, rhs=rhs).ok
    assert not spio_cli.verify(matrix, solution=solution + 1, rhs=rhs).ok


def test_a_notebook_gets_the_commands_screen_and_a_picture(spio):
    save_mtx("<b>.mtx", random_matrix(30, 30))
    bundle = spio_cli.info("<b>.mtx")._repr_mimebundle_(include=None, exclude=None)
    assert bundle["text/plain"] + "\n" == spio("info", "<b>.mtx").out
    assert 'src="data:image/png;base64,iVBOR' in bundle["text/html"]
    assert "<b>" not in bundle["text/html"]
    assert str(spio_cli.verify("<b>.mtx")) == "<b>.mtx: ok"
    assert str(spio_cli.convert("<b>.mtx", "a.csr")).startswith("a.csr: 30 × 30")
    assert "different" in str(spio_cli.diff("a.csr", np.eye(30)))


@pytest.mark.parametrize("codec", ["mtx", "mtx.gz", "npz", "h5ad", "rsio"])
def test_binary_file_objects_stand_for_paths(codec):
    matrix = random_matrix(7, 5)
    file = io.BytesIO()
    spio_cli.write(matrix, file, to_codec=codec)
    file.seek(0)
    assert_same(spio_cli.read(file), matrix)
    assert not file.closed


def test_open_file_goes_by_its_name_but_is_never_compressed_twice(tmp_path):
    with open(tmp_path / "a.mtx", "wb") as file:
        spio_cli.write(np.eye(2), file)
    assert scipy.io.mmread(tmp_path / "a.mtx").shape == (2, 2)
    with gzip.open(str(tmp_path / "a.mtx.gz"), "wb") as file:
        with pytest.raises(spio_cli.UsageError, match="compresses"):
            spio_cli.write(np.eye(2), file)
        spio_cli.write(np.eye(2), file, to_codec="mtx")
    assert scipy.io.mmread(tmp_path / "a.mtx.gz").shape == (2, 2)
    with open(tmp_path / "a.mtx") as text, pytest.raises(spio_cli.UsageError, match="open as text"):
        spio_cli.read(text)


def test_matrix_that_is_read_and_written_keeps_its_symmetry_and_comments(tmp_path):
    text = "%%MatrixMarket matrix coordinate real symmetric\n% heat\n2 2 2\n1 1 4\n2 1 -1\n"
    layout = spio_cli.read(io.BytesIO(text.encode()))
    spio_cli.write(layout, tmp_path / "a.mtx")
    assert scipy.io.mminfo(tmp_path / "a.mtx")[2:] == (2, "coordinate", "real", "symmetric")
    assert "% heat" in (tmp_path / "a.mtx").read_text()
    layout.values[1] = 7
    spio_cli.write(layout, tmp_path / "a.mtx")
    assert scipy.io.mmread(tmp_path / "a.mtx").toarray().tolist() == [[4, 7], [-1, 0]]


def test_help_lists_the_keywords():
    shown = pydoc.render_doc(spio_cli.read, renderer=pydoc.plaintext)
    assert "hack_size=32" in shown and "reorder (--reorder): Permute rows" in shown
