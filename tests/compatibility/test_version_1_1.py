"""The stored forms that version 1.1 added. Its files hold the same matrix as those of version 1.0."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import spio_cli
from tests.support import assert_same, read_quietly

HERE = Path(__file__).parent
FILES = HERE / "files-1.1"
MATRIX = np.array(json.loads((HERE / "stored.json").read_text())["matrix"])
IDS = ["a", "b", "007", "d"]
PADDED = ["id", " b", "c ", "Total"]


@pytest.mark.parametrize(
    "name", ["fixture.raw", "numbered.parquet", "a.svm", "A.00000", "system.rsio", "labelled.csv", "counts.10x"]
)
def test_file_opens_whole(name):
    assert_same(read_quietly(FILES / name), MATRIX)


@pytest.mark.parametrize("name", ["named.csv", "named.parquet", "labelled.csv", "labelled.h5ad"])
def test_each_value_is_under_its_labels(name):
    matrix = read_quietly(FILES / name)
    rows = [matrix.row_labels.index(label) for label in IDS]
    cols = [matrix.col_labels.index(label) for label in IDS]
    assert np.array_equal(matrix.to_scipy().toarray()[np.ix_(rows, cols)], MATRIX)


def test_saved_labels_attach():
    matrix = read_quietly(FILES / "a.svm", row_labels=FILES / "saved.rows.tsv", col_labels=FILES / "saved.cols.tsv")
    assert matrix.row_labels == matrix.col_labels == IDS


@pytest.mark.parametrize("name, codec", [("fixture.raw", "raw"), ("counts.10x", "10x")])
def test_folder_is_known_as_spios_own_and_so_is_replaced(tmp_path, name, codec):
    folder = shutil.copytree(FILES / name, tmp_path / name)
    spio_cli.write(np.eye(2), folder, to_codec=codec)
    assert_same(read_quietly(folder), np.eye(2))


def test_manifest_still_pins_every_object(spio):
    manifest = HERE / "manifest-1.1.jsonl"
    spio("verify", "--manifest", manifest, "--strict")
    spio("convert", FILES / "system.rsio", "system.rsio", "--object", "A")
    spio_cli.write(np.zeros(4), "system.rsio", output_name="b", append=True)
    assert "fingerprint_differs" in spio("verify", "system.rsio", "--manifest", manifest, code=1).out


def test_a_comma_in_a_saved_label_splits_nothing():
    people = read_quietly(FILES / "a.svm", row_labels=FILES / "people.rows.tsv").row_labels
    assert people == ["Smith, John", "Doe, Jane", "Roe, Ann", "Poe, Al"]


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("numbers-as-labels.csv", ["2019", "2020", "7", "2.5"]),
        ("grid-nodes.csv", ["(0,0)", "(0,1)", "(1,0)", "(1,1)"]),
        ("total-as-label.csv", PADDED),
    ],
)
def test_labels_that_look_like_data_need_no_option(name, ids):
    matrix = read_quietly(FILES / name)
    rows = [matrix.row_labels.index(label) for label in ids]
    cols = [matrix.col_labels.index(label) for label in ids]
    assert np.array_equal(matrix.to_scipy().toarray()[np.ix_(rows, cols)], MATRIX)


def test_blanks_in_saved_labels_stay():
    assert read_quietly(FILES / "a.svm", row_labels=FILES / "padded.rows.tsv").row_labels == PADDED
