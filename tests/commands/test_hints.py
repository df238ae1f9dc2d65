"""A hint is a promise, so these tests follow it."""

import shlex
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import spio_cli
from tests.support import save_mtx


def shown_by(spio, hint):
    command = shlex.split(hint[hint.index("spio info") :].splitlines()[0])
    return spio(*command[1:], "--json").record["slice"]["entries"]


@pytest.mark.parametrize(
    ("changes", "place", "shown"),
    [
        ([], "(2, 3)", [[1, 2, 0.5]]),
        (["--transpose"], "(3, 2)", [[2, 1, 0.5]]),
        (["--rows", "1:"], "(1, 3)", [[0, 2, 0.5]]),
    ],
)
def test_convert_blames_a_row_in_the_files_base_and_shows_how_to_see_it(spio, changes, place, shown):
    save_mtx("a b.mtx", sp.coo_array(([1, 0.5], ([0, 1], [0, 2])), shape=(3, 3)))
    message = spio("convert", "a b.mtx", "b.npz", "--dtype", "int32", *changes, code=4).err
    assert f"entry {place} counting from 1" in message
    assert shown_by(spio, message) == shown


def test_json_keeps_counting_such_a_row_from_0(spio):
    save_mtx("a.mtx", np.diag([1, 0.5]))
    error = spio("convert", "a.mtx", "b.npz", "--dtype", "int32", "--json", code=4).record["error"]
    assert error["place"] == {"row": 1, "col": 1, "base": 0}


def test_verify_shows_how_to_see_the_row(spio):
    save_mtx("a.mtx", np.array([[1.0, 0], [7, 0]]))
    (finding,) = spio("verify", "a.mtx", "--require", "full-diagonal", "--json", code=1).record["findings"]
    assert shown_by(spio, finding["hint"]) == [[1, 0, 7.0]]


def test_a_file_that_wrongly_says_symmetric_can_be_read_as_it_stands(spio):
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n2 1 5\n1 2 6\n")
    hint = spio("convert", "a.mtx", "b.mtx", code=3).err.splitlines()[-1]
    spio("convert", "a.mtx", "b.mtx", *hint[hint.index("--") :].split())
    assert scipy.io.mmread("b.mtx", spmatrix=False).toarray().tolist() == [[0, 6], [5, 0]]


@pytest.mark.parametrize("shape", [(3,), (1, 3)])
def test_a_vector_is_described_as_one(spio, shape):
    spio_cli.write(np.array([3.0, 0, -4]).reshape(shape), "b.mtx")
    screen = spio("info", "b.mtx").out
    assert screen.splitlines()[1].startswith("vector")
    assert "1: 7 · 2: 5 · infinity: 4" in screen
    assert not any(word in screen for word in ("triangular", "advice"))
