"""Labels stay with their rows and columns, and stay text."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.layouts.shared.base import arrays_of, parameter_names
from spio_cli.matrix import derive
from tests.support import assert_same, matrix_in, random_matrix, read_quietly, save_mtx

TABLE = ",007,b,c\nx,1,0,2\n=1+1,0,3,0\n"
CHANGES = {
    "transpose": True,
    "conjugate": True,
    "triangle": "lower",
    "drop_zeros": True,
    "diagonal": "add",
    "pattern": True,
    "dtype": "float32",
    "symmetry": "auto",
}


@pytest.fixture(autouse=True)
def table(spio):
    Path("t.csv").write_text(TABLE)


@given(names=st.sets(st.sampled_from(sorted(CHANGES))), layout=st.sampled_from(["csr", "csc", "hell", "dense"]))
def test_labels_follow_every_change(names, layout):
    found = read_quietly("t.csv", layout=layout, **{name: CHANGES[name] for name in names})
    expected = [["x", "=1+1"], ["007", "b", "c"]]
    assert [found.row_labels, found.col_labels] == (expected[::-1] if "transpose" in names else expected)


def test_entries_that_move_lose_their_labels_unless_the_caller_says_otherwise():
    matrix = matrix_in("t.csv")

    def upside_down(entries):
        return entries._replace(rows=1 - entries.rows)

    assert derive.moved(matrix, upside_down, matrix.shape).notes.labels == (None, None)
    labels = (matrix.notes.row_labels.taken([1, 0]), matrix.notes.col_labels)
    assert derive.moved(matrix, upside_down, matrix.shape, labels=labels).notes.row_labels == ["=1+1", "x"]


def test_labels_are_neither_arrays_nor_parameters_nor_in_the_fingerprint():
    labelled = replace(spio_cli.from_scipy(random_matrix(2, 3, 1)), row_labels=np.array(["a", "b"]))
    assert set(arrays_of(labelled)) == {"pointers", "indices", "values"}
    assert parameter_names(spio_cli.Csr) == ()
    spio_cli.write(labelled, "a.h5ad")
    spio_cli.write(labelled, "a.npz")
    assert read_quietly("a.h5ad").row_labels == ["a", "b"]
    assert spio_cli.info("a.h5ad").fingerprint == spio_cli.info("a.npz").fingerprint
    with pytest.raises(spio_cli.UsageError, match="1 labels"):
        spio_cli.write(replace(labelled, row_labels=["a"]), "b.h5ad")


def test_target_without_room_names_what_is_left_and_saved_labels_come_back(spio):
    assert "--save-labels" in spio("convert", "t.csv", "a.npz").err
    said = spio("convert", "t.csv", "a.npz", "--save-labels", "a").err
    assert "no room" not in said and "formula" in said
    assert Path("a.cols.tsv").read_text() == "007\nb\nc\n"
    spio("convert", "a.npz", "b.csv", "--to", "table", "--row-labels", "a.rows.tsv", "--col-labels", "a.cols.tsv")
    pd.testing.assert_frame_equal(pd.read_csv("b.csv", index_col=0), pd.read_csv("t.csv", index_col=0).astype(float))


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff\0")), min_size=1, max_size=4))
def test_any_text_survives_a_file_of_labels(names):
    matrix = replace(spio_cli.from_scipy(random_matrix(len(names), 2)), row_labels=names)
    spio_cli.write(matrix, "a.npz", save_labels="a")
    assert read_quietly("a.npz", row_labels="a.rows.tsv").row_labels == names


def test_wrong_number_of_labels_is_refused_and_a_failure_leaves_no_file(spio):
    Path("rows.tsv").write_text("a\nb\nc\n")
    assert "3 labels for 2 rows" in spio("convert", "t.csv", "a.npz", "--row-labels", "rows.tsv", code=3).err
    spio("convert", "t.csv", "missing/a.npz", "--save-labels", "a", code=5)
    spio("convert", "t.csv", "a.npz", "--save-labels", "missing/a", code=5)
    assert sorted(path.name for path in Path().iterdir()) == ["rows.tsv", "t.csv"]


def test_info_shows_labels_as_text(spio):
    Path("rows.tsv").write_text("=A1\tone\n\x1b[2J[bold]\ttwo\n")
    options = ["t.csv", "--row-labels", "rows.tsv"]
    summary = {"count": 2, "first": "=A1", "last": "\x1b[2J[bold]", "columns": ["name"]}
    assert spio("info", *options, "--json").record["row_labels"].items() >= summary.items()
    assert "'=A1" in spio("info", *options, "--csv").out
    for shown in (spio("info", *options).out, spio("info", *options, "--entries", ":,:").out):
        assert "\\x1b[2J[bold]" in shown and "007" in shown and "\x1b" not in shown


@pytest.mark.parametrize("symmetry", ["symmetric", "skew", "hermitian"])
@pytest.mark.parametrize("triangle", [np.tril, np.triu])
@pytest.mark.parametrize("name", ["half.mtx", "half.petsc", "half.npy", "half.edges"])
def test_input_symmetry_mirrors_either_triangle_in_any_codec(symmetry, triangle, name):
    half = triangle(random_matrix(7, 7, 0.6, "complex128").toarray())
    np.fill_diagonal(half, 0)
    spio_cli.write(half, name)
    mirror = {"symmetric": half.T, "skew": -half.T, "hermitian": half.conj().T}[symmetry]
    assert_same(read_quietly(name, input_symmetry=symmetry), half + mirror)
    assert spio_cli.verify(name, input_symmetry=symmetry, strict=True).ok


def test_input_symmetry_needs_a_square_matrix(spio):
    for name in ("t.csv", save_mtx("a.mtx", random_matrix(2, 3))):
        assert "2 × 3" in spio("convert", name, "a.npz", "--input-symmetry", "symmetric", code=2).err


@pytest.mark.parametrize(
    "edges, code",
    [("bob,cy,2\nann,bob,1\n", 0), ("bob,ann,1\nann,cy,2\n", 1), ("ann,bob,1\nbob,dee,2\n", 1)],
    ids=["in another order", "names exchanged", "another name"],
)
def test_lists_of_named_edges_are_compared_by_name(spio, edges, code):
    Path("a.csv").write_text("source,target,weight\nann,bob,1\nbob,cy,2\n")
    Path("b.csv").write_text(f"source,target,weight\n{edges}")
    spio("verify", "a.csv", "--against", "b.csv", code=code)
    spio("convert", "a.csv", "a.h5ad")
    spio("verify", "b.csv", "--against", "a.h5ad", code=code)
