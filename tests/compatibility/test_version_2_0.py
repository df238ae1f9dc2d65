"""The stored forms that version 2.0 added. Its files hold the same matrix as those of version 1.0."""

import csv
import json
import shutil
from pathlib import Path

import anndata
import numpy as np
import pytest

import spio_cli
from tests.support import assert_same, read_quietly

HERE = Path(__file__).parent
FILES = HERE / "files-2.0"
MATRIX = np.array(json.loads((HERE / "stored.json").read_text())["matrix"])
IDS = ["a", "b", "007", "d"]
PADDED = ["id", " b", "c ", "Total"]


@pytest.mark.parametrize("name", ["headed.csv", "headed.tsv", "from-1.csv", "exact.edges", "fixture.raw", "spmm.raw"])
def test_file_opens_whole(name):
    assert_same(read_quietly(FILES / name), MATRIX)
    assert spio_cli.verify(FILES / name, strict=True).ok


def test_last_zero_of_a_list_fixes_its_shape():
    assert np.array_equal(read_quietly(FILES / "padded.csv").to_scipy().toarray(), np.pad(MATRIX, ((0, 2), (0, 1))))


@pytest.mark.parametrize(
    ("name", "row_ids", "col_ids"),
    [
        ("odd-names.csv", ["1", "2.5", "(0,1)", "d"], None),
        ("odd-table.csv", ["2019", "2020", "7", "2.5"], None),
        ("total-as-label.csv", PADDED, None),
        ("two-sided.csv", IDS, "wxyz"),
        ("two-sided.parquet", IDS, "wxyz"),
        ("graph.csr", IDS, None),
    ],
)
def test_each_value_is_under_its_labels(name, row_ids, col_ids):
    matrix = read_quietly(FILES / name)
    rows = [matrix.row_labels.index(label) for label in row_ids]
    cols = [matrix.col_labels.index(label) for label in col_ids or row_ids]
    assert np.array_equal(matrix.to_scipy().toarray()[np.ix_(rows, cols)], MATRIX)


def test_label_columns_keep_their_names_types_and_gaps(tmp_path):
    labels = {"row_labels": FILES / "typed.rows.tsv", "col_labels": FILES / "typed.cols.tsv"}
    spio_cli.convert(FILES / "typed.mtx", tmp_path / "a.h5ad", **labels)
    cells = anndata.read_h5ad(tmp_path / "a.h5ad").obs
    assert (cells.index.name, list(cells.index)) == ("cell", IDS)
    assert list(map(str, cells.dtypes)) == ["category", "int32", "float64", "bool"]
    assert (list(cells["cluster"].cat.categories), list(cells["cluster"].cat.codes)) == (["y", "x"], [1, 0, -1, 1])
    np.testing.assert_array_equal(cells["share"], [0.5, np.nan, 2, 3])


def test_blanks_in_saved_labels_stay():
    assert read_quietly(FILES / "typed.mtx", row_labels=FILES / "blanks.rows.tsv").row_labels == PADDED


def test_old_indices_attach_as_labels():
    picked = read_quietly(FILES / "picked.mtx", row_labels=FILES / "picked.rows.tsv")
    assert_same(picked, MATRIX[list(map(int, picked.row_labels))])


@pytest.mark.parametrize(("name", "columns"), [("fixture.raw", 1), ("spmm.raw", 2)])
def test_fixture_has_x_and_y_and_is_known_as_spios_own(tmp_path, name, columns):
    x, y = (read_quietly(FILES / name, object=vector).to_scipy().toarray() for vector in "xy")
    assert x.shape == (4, columns)
    np.testing.assert_allclose(y, MATRIX @ x)
    folder = shutil.copytree(FILES / name, tmp_path / name)
    spio_cli.write(np.eye(2), folder)
    assert_same(read_quietly(folder), np.eye(2))


@pytest.mark.parametrize("name", ["system.rsio", "system.00000"])
def test_right_hand_side_is_found(name):
    np.testing.assert_allclose(MATRIX @ spio_cli.solve(FILES / name).x, [1, 2, 3, 4])


def test_manifest_still_holds_and_needs_no_update(spio):
    shutil.copytree(FILES, FILES.name)
    manifest = shutil.copy(HERE / "manifest-2.0.jsonl", ".")
    assert "5 ok" in spio("verify", "--manifest", manifest, "--strict").out
    assert "up to date" in spio("verify", "--manifest", manifest, "--update").out


def test_saved_run_of_several_widths_replays_with_its_times(spio):
    path = HERE / "bench-run-2.0.jsonl"
    saved = [row["seconds"] for line in path.read_text().splitlines() for row in json.loads(line)["results"]]
    rows = csv.DictReader(spio("bench", "--replay", path, "--csv").out.splitlines())
    assert [float(row["seconds"]) for row in rows] == saved
