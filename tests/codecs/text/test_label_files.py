"""Files of labels, and the encoding of text."""

from pathlib import Path

import numpy as np
import pytest

import spio_cli
from tests.codecs.support import save_folder, saved
from tests.support import read_quietly, save_mtx

pytestmark = pytest.mark.usefixtures("spio")


def labels_in(name, data, **options):
    return read_quietly(save_mtx("a.mtx", np.eye(2)), row_labels=saved(name, data), **options).row_labels


def test_commas_split_only_a_file_named_csv():
    assert list(labels_in("ids.txt", "a,x\nb,y\n")) == ["a,x", "b,y"]
    labels = labels_in("ids.csv", 'a,x\n"b,c",y\n')
    assert (list(labels), list(labels.columns["name"])) == (["a", "b,c"], ["x", "y"])


@pytest.mark.parametrize("text", ["a\n\nb\n\n", "a\r\n\t\r\nb", "a\rb\r", "\ufeffa\nb\n\x1a"])
def test_empty_rows_and_line_ends_change_no_label(text):
    assert list(labels_in("ids", text)) == ["a", "b"]


def test_a_quoted_label_may_span_the_blocks_of_a_file():
    long = "x\n" * 40_000
    assert list(labels_in("ids", f'a\n"{long}"\n')) == ["a", long]


@pytest.mark.parametrize(("encoding", "label"), [("cp1252", "l’eau €"), ("cp1251", "кот"), ("shift_jis", "行列")])
def test_a_label_that_does_not_decode_asks_for_its_encoding(spio, encoding, label):
    data = f"a\n{label}\n".encode(encoding)
    assert list(labels_in("ids", data, input_encoding=encoding)) == ["a", label]
    said = spio("info", "a.mtx", "--row-labels", "ids", code=3).err
    assert "ids:2:" in said and "--input-encoding" in said


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_wins_over_the_option(encoding):
    assert list(labels_in("ids", "é\nж\n".encode(encoding), input_encoding="cp1252")) == ["é", "ж"]


def test_an_unknown_encoding_is_a_usage_error(spio):
    assert "unknown encoding" in spio("info", save_mtx("a.mtx", np.eye(2)), "--input-encoding", "base64", code=2).err


def test_features_with_commas_for_tabs_are_refused(spio):
    saved(f"{save_folder('cells')}/features.tsv.gz", "".join(f"id{k},name{k}\n" for k in range(4)))
    assert "no tab" in spio("info", "cells", code=3).err


@pytest.mark.parametrize("name", ["ids.txt", "ids.csv", "ids"])
def test_blanks_around_labels_are_padding_unless_quoted(name):
    assert list(labels_in(name, ' a b  \n   \n" c " \n')) == ["a b", " c "]


def test_tsv_keeps_the_blanks_that_version_1_1_wrote_and_says_so(spio):
    matrix = save_mtx("a.mtx", np.eye(2))
    said = spio("convert", matrix, "a.h5ad", "--row-labels", saved("a.rows.tsv", "a\nb \n")).err
    assert "'b ' in line 2 of a.rows.tsv keeps its blanks" in said
    assert list(read_quietly("a.h5ad").row_labels) == ["a", "b "]


@pytest.mark.parametrize("name", ["saved.rows.tsv", "renamed.txt"])
def test_saved_labels_keep_their_blanks_under_any_name(spio, name):
    spio_cli.write(spio_cli.from_scipy(np.eye(2), row_labels=[" ", "b "]), "a.npz", save_labels="saved")
    Path("saved.rows.tsv").rename(name)
    assert "blanks" not in spio("convert", "a.npz", "a.h5ad", "--row-labels", name).err
    assert list(read_quietly("a.h5ad").row_labels) == [" ", "b "]


def test_selection_passes_over_blank_lines_and_finds_padded_labels():
    matrix = spio_cli.from_scipy(np.eye(3), row_labels=["a", "b ", "c"])
    saved("pick.txt", "c  \n  \nb ")
    assert list(spio_cli.as_layout(matrix, rows="@pick.txt").row_labels) == ["c", "b "]


@pytest.mark.parametrize(
    ("name", "text", "picked"), [("s.csv", "2,0\n", "ca"), ("s.txt", "c\ta\n", "ca"), ("s.tsv", "c\tits name\n", "c")]
)
def test_single_line_of_a_selection_may_be_the_list(name, text, picked):
    matrix = spio_cli.from_scipy(np.eye(3), row_labels=list("abc"))
    assert list(spio_cli.as_layout(matrix, rows=f"@{saved(name, text)}").row_labels) == list(picked)


def test_columns_with_another_separator_never_pass_for_ids_in_silence(spio):
    words = ["convert", save_mtx("a.mtx", np.eye(2)), "a.h5ad", "--row-labels"]
    assert "ids.csv:1: these semicolons could" in spio(*words, saved("ids.csv", "a;1,5\nb;2\n"), code=3).err
    assert "one label, such as 'a,x'" in spio(*words, saved("ids.tsv", "a,x\nb,y\n")).err
    assert "one label" not in spio(*words, saved("ids.tsv", "Smith, John\n(0,1)\n")).err


def test_line_of_blanks_is_a_label_only_if_one_is_needed():
    assert list(labels_in("ids.tsv", "a\n  \nb\n")) == ["a", "b"]
    assert list(labels_in("ids.tsv", "a\n  \n")) == ["a", "  "]
