"""Inputs and options that invite a silent mistake."""

import gzip
import os
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import spio_cli
from tests.support import entries_of, save_mtx


@pytest.mark.parametrize("comment", ["source -> target", "i -> j", "row x column", "row by column"])
def test_prose_above_an_edge_list_reorders_nothing(spio, comment):
    Path("a.txt").write_text(f"# {comment}\n0 1 7\n1 2 9\n")
    assert entries_of("a.txt", input_shape="fit") == [(0, 1, 7), (1, 2, 9)]


def test_comment_that_is_nothing_but_names_is_a_header(spio):
    spio("convert", "-", "a.mtx", stdin=b"# col row value\n0 1 7\n")
    assert entries_of("a.mtx") == [(1, 0, 7)]


@pytest.mark.parametrize(("text", "value"), [('"i","j"\n"1",2,3\n', 1), ('"i" "j" "x"\n"1" 2 3 0.5\n', 0.5)])
def test_row_labels_of_r_are_no_indices(spio, text, value):
    Path("a.txt").write_text(text)
    assert entries_of("a.txt", input_base=1) == [(1, 2, value)]


def test_cut_text_file_is_not_taken_for_an_edge_list(spio):
    Path("a.smtx").write_text("4, 4, 7\n")
    spio_cli.write(np.eye(3), "a.rb")
    Path("a.rb").write_bytes(Path("a.rb").read_bytes()[:124])
    for name in ("a.smtx", "a.rb"):
        spio("convert", name, "a.npz", code=3)


def test_single_precision_petsc_is_a_detail(spio):
    spio_cli.write(np.float32([[1.5]]), "a.petsc", dtype="float32")
    assert "float32" in spio("convert", "a.petsc", "a.mtx", "-v").err


@pytest.mark.parametrize(
    ("symmetry", "mirror", "flips"), [("skew", 0.0, 1), ("skew", -0.0, 0), ("symmetric", -0.0, 1), ("auto", 0.0, 0)]
)
def test_storing_one_triangle_warns_if_a_zero_changes_its_sign(spio, symmetry, mirror, flips):
    save_mtx("a.mtx", sp.coo_array(([0.0, mirror], ([0, 1], [1, 0]))))
    assert ("sign" in spio("convert", "a.mtx", "b.mtx", "--symmetry", symmetry).err) == flips
    spio("verify", "a.mtx", "--against", "b.mtx", code=flips)


def test_junit_never_replaces_a_matrix(spio):
    before = Path(save_mtx("a.mtx", np.eye(2))).read_bytes()
    spio("verify", "--junit", "a.mtx", save_mtx("b.mtx", np.eye(2)), code=2)
    assert Path("a.mtx").read_bytes() == before


def test_compression_in_to_applies_to_a_pipe(spio):
    save_mtx("a.mtx", np.eye(2))
    assert gzip.decompress(spio("convert", "a.mtx", "-", "--to", "mtx.gz").raw) == Path("a.mtx").read_bytes()


def test_verify_of_an_output_that_cannot_be_read_is_refused_up_front(spio):
    spio("convert", "missing.mtx", "a.txt", "--verify", code=4)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="long double is a double here")
def test_tolerance_sees_the_last_digit_of_a_long_integer(spio):
    save_mtx("a.mtx", np.array([[2**53 + 1]]))
    spio("verify", "a.mtx", "--against", save_mtx("b.mtx", np.array([[2.0**53]])), "--atol", "0.5", code=1)


def test_reading_options_reach_an_edge_list_that_is_compared_with(spio):
    Path("b.txt").write_text("1 1 1\n2 2 1\n")
    spio("verify", save_mtx("a.mtx", np.eye(2)), "--against", "b.txt", "--input-base", "1")


def test_manifest_with_an_unreadable_file_still_pins_the_others(spio):
    os.mkdir("set")
    save_mtx("set/a.mtx", np.eye(2))
    Path("set/bad.mtx").write_text("words")
    Path("pins").write_bytes(spio("info", "set", "--json", code=3).raw)
    assert spio("verify", "set", "--manifest", "pins", "--exclude", "bad.mtx", "--json").record["ok"]


def test_right_hand_side_is_left_with_a_notice_when_the_matrix_becomes_a_pattern(spio):
    spio_cli.write(sp.eye_array(2), "a.rsio")
    spio_cli.write(np.array([1.5, 2.5]), "a.rsio", append=True, output_name="b")
    assert "b is left out" in spio("convert", "a.rsio", "a.rb", "--pattern").err


def test_layout_made_of_lists_is_written(spio):
    spio_cli.write(spio_cli.Csr(shape=(1, 2), pointers=[0, 1], indices=[1], values=[2.5]), "a.mtx")
    assert entries_of("a.mtx") == [(0, 1, 2.5)]


def _save_sample(folder, barcodes):
    spio_cli.write(np.ones((3, 2), int), folder, to_codec="10x", row_labels=["g1", "g2", "g3"], col_labels=barcodes)


def test_note_on_swapped_axes_tells_what_the_rows_are(spio):
    _save_sample("liver", ["A", "C"])
    assert "the rows are still genes" in spio("convert", "liver", "a.h5ad", "--transpose").err
    assert list(anndata.read_h5ad("a.h5ad").var_names) == ["A", "C"]
    assert "swapped; --rows has selected genes" in spio("convert", "liver", "b.h5ad", "--rows", "nnz>0").err


def test_samples_are_not_joined_along_their_genes(spio):
    _save_sample("liver", ["A", "C"])
    _save_sample("lung", ["G", "T"])
    joining = ("join", "liver", "lung", "-o", "a.h5ad", "--align", "union", "--along")
    assert "--along cols joins the cells" in spio(*joining, "rows", code=4).err
    spio(*joining, "cols")
    assert anndata.read_h5ad("a.h5ad").shape == (4, 3)


def test_folder_above_a_sample_is_refused_with_a_way_on(spio):
    os.mkdir("run")
    _save_sample("run/counts", ["A", "C"])
    assert "`spio info run` lists them" in spio("convert", "run", "a.h5ad", code=3).err
    assert "counts" in spio("info", "run").out


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("kind=T,B", "kind in ['T', 'B']"),
        ("kind!=T, B", "kind.notna() and kind not in ['T', 'B']"),
        ("kind=NK,dim", "kind == 'NK,dim'"),
        ("batch=1,3", "batch in [1, 3]"),
        ("id=c0,c4", "index in ['c0', 'c4']"),
    ],
)
def test_condition_takes_several_values(spio, condition, query):
    kinds = pd.Categorical(["T", "B", "NK,dim", None, "T"])
    obs = pd.DataFrame({"kind": kinds, "batch": [1, 2, 3, 1, 2]}, index=[f"c{at}" for at in range(5)])
    anndata.AnnData(sp.csr_matrix(np.eye(5)), obs=obs).write_h5ad("a.h5ad")
    assert spio("convert", "a.h5ad", "-o", "b.h5ad", "--rows", condition).err == ""
    assert list(anndata.read_h5ad("b.h5ad").obs_names) == list(obs.query(query).index)


def test_misspelt_value_among_several_is_named(spio):
    _save_sample("liver", ["A", "C"])
    assert "no row has the id 'g9'" in spio("info", "liver", "--rows", "id=g1,g9").err


def test_missing_manifest_says_what_makes_one(spio):
    save_mtx("a.mtx", sp.eye_array(2))
    assert "--update makes it" in spio("verify", "a.mtx", "--manifest", "pins.jsonl", code=3).err


def test_flag_given_as_a_keyword_is_answered_with_the_keyword():
    with pytest.raises(TypeError, match="did you mean 'layout'"):
        spio_cli.as_layout(sp.eye_array(2), format="ell")
