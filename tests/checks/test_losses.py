"""A gate fails on a lost object and on labels that differ, and says so where it could compare only the matrices."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import spio_cli

pytestmark = pytest.mark.usefixtures("spio")
A = sp.csc_array(np.array([[4.0, 1], [0, 3]]))
EDGES = ["ann,bob,1.5", "bob,cy,2.5", "cy,ann,3.5"]


def rules(result):
    return [(finding["rule"], finding["severity"]) for finding in result.record["findings"]]


def pin(spio, path):
    Path("pins.jsonl").write_text(spio("info", path, "--json").out)


def save_table(path, rows=("ann", "bob")):
    Path(path).write_text(f"name,p,q\n{rows[0]},4.5,1\n{rows[1]},0,3\n")


def save_graph(path, lines):
    Path(path).write_text("\n".join(["source,target,weight", *lines, ""]))


def test_pinned_object_that_is_lost_fails(spio):
    scipy.io.savemat("a.mat", {"A": A, "b": np.ones((2, 1))})
    pin(spio, "a.mat")
    scipy.io.savemat("a.mat", {"A": A})
    assert rules(spio("verify", "--manifest", "pins.jsonl", "--json", code=1)) == [("object_missing", "error")]
    spio("verify", "--manifest", "pins.jsonl", "--ignore", "object_missing")


def test_format_without_room_passes_as_matrix_only_unless_strict(spio):
    scipy.io.savemat("a.mat", {"A": A, "b": np.ones((2, 1))})
    pin(spio, "a.mat")
    spio("convert", "a.mat", "a.mtx")
    for gate in (["verify", "a.mtx", "--manifest", "pins.jsonl"], ["verify", "a.mtx", "--against", "a.mat"]):
        assert "ok, matrix only" in spio(*gate).out
        assert rules(spio(*gate, "--strict", "--json", code=1)) == [("matrix_only", "warning")]
    assert "the same, matrix only" in spio("diff", "a.mtx", "a.mat").out
    spio("diff", "a.mtx", "a.mat", "--strict", code=1)


def test_diff_fails_on_an_object_that_either_side_has_lost_and_against_only_on_its_own(spio):
    scipy.io.savemat("whole.mat", {"A": A, "b": np.ones((2, 1))})
    scipy.io.savemat("bare.mat", {"A": A})
    for pair in (["whole.mat", "bare.mat"], ["bare.mat", "whole.mat"]):
        assert "bare.mat lacks b" in spio("diff", *pair, code=1).out
        spio("diff", *pair, "--ignore", "object_missing")
    spio("verify", "bare.mat", "--against", "whole.mat", code=1)
    assert "matrix only" in spio("verify", "whole.mat", "--against", "bare.mat").out


@pytest.mark.parametrize("rows", [("bob", "ann"), ("ann", "cy")])
def test_labels_that_differ_fail_every_gate(spio, rows):
    save_table("a.csv")
    save_table("b.csv")
    pin(spio, "a.csv")
    gates = [
        ["diff", "a.csv", "b.csv"],
        ["verify", "a.csv", "--against", "b.csv"],
        ["verify", "--manifest", "pins.jsonl"],
    ]
    for gate in gates:
        assert rules(spio(*gate, "--json")) == []
    save_table("a.csv", rows)
    for gate in gates:
        assert rules(spio(*gate, "--json", code=1)) == [("labels_differ", "error")]
        spio(*gate, "--ignore", "labels_differ")


def test_labels_that_a_format_made_up_are_not_missed(spio):
    spio_cli.write(A, "a.mtx")
    spio("convert", "a.mtx", "a.h5ad")
    spio("diff", "a.mtx", "a.h5ad", "--strict")


def test_labels_lost_from_a_format_with_room_fail_and_without_room_are_matrix_only(spio):
    save_table("a.csv")
    pin(spio, "a.csv")
    spio("convert", "a.csv", "a.mtx")
    assert "matrix only" in spio("verify", "a.mtx", "--manifest", "pins.jsonl").out
    spio("convert", "a.mtx", "a.h5ad")
    assert rules(spio("verify", "a.h5ad", "--manifest", "pins.jsonl", "--json", code=1)) == [("labels_differ", "error")]


def test_pin_of_a_named_graph_does_not_depend_on_the_order_of_its_lines(spio):
    save_graph("g.csv", EDGES)
    pin(spio, "g.csv")
    graph_fingerprint = spio_cli.info("g.csv").graph_fingerprint
    save_graph("g.csv", EDGES[::-1])
    spio("verify", "--manifest", "pins.jsonl", "--strict")
    spio("verify", "g.csv", "--fingerprint", graph_fingerprint)
    spio("convert", "g.csv", "g.npz")
    spio("verify", "g.npz", "--manifest", "pins.jsonl", "--strict")
    save_graph("g.csv", [line.replace("cy", "di") for line in EDGES])
    spio("verify", "--manifest", "pins.jsonl", code=1)


def save_cells(path, change=None):
    anndata = pytest.importorskip("anndata")
    pd = pytest.importorskip("pandas")
    anndata.settings.allow_write_nullable_strings = True
    obs = pd.DataFrame({"leiden": pd.Categorical(["x", "y"]), "depth": [0.1, np.nan]}, index=["c1", "c2"])
    var = pd.DataFrame({"gene_ids": ["E1", "E2"], "start": [5, 9]}, index=["g1", "g2"])
    data = anndata.AnnData(A.tocsr(), obs=obs, var=var, layers={"twice": 2 * A.tocsr()})
    data.obsm["table"] = pd.DataFrame({"u": [1, 2]}, index=obs.index)
    ranks = np.rec.fromarrays([["g1", "g2"], [1.5, np.nan]], dtype=[("name", "O"), ("score", "f4")])
    data.uns = {"k": 1, "none": None, "pca": {"variance": np.array([1.0, np.nan]), "how": "svd", "ranks": ranks}}
    if change:
        change(data)
    data.write_h5ad(path)


@pytest.mark.parametrize(("table", "column"), [("obs", "leiden"), ("var", "start")])
def test_lost_label_column_fails_every_gate(spio, table, column):
    save_cells("a.h5ad")
    pin(spio, "a.h5ad")
    spio("convert", "a.h5ad", "whole.zarr")
    save_cells("a.h5ad", lambda data: getattr(data, table).pop(column))
    for gate in (
        ["diff", "a.h5ad", "whole.zarr"],
        ["diff", "whole.zarr", "a.h5ad"],
        ["verify", "a.h5ad", "--against", "whole.zarr"],
        ["verify", "--manifest", "pins.jsonl"],
    ):
        result = spio(*gate, "--json", code=1)
        assert rules(result) == [("labels_differ", "error")]
        assert column in result.record["findings"][0]["message"]
    assert "ok, matrix only" in spio("verify", "whole.zarr", "--against", "a.h5ad").out


@pytest.mark.parametrize("codec", ["10x", "10x-h5", "table", "mtx"])
def test_copy_without_room_for_a_label_column_passes(spio, codec):
    save_cells("a.h5ad")
    spio("convert", "a.h5ad", "copy", "--to", codec)
    for gate in (["diff", "a.h5ad", "copy"], ["diff", "copy", "a.h5ad"], ["verify", "copy", "--against", "a.h5ad"]):
        assert "matrix only" in spio(*gate).out


@pytest.mark.parametrize("features", ["E1\nE2\n", "E1\tg1\nE2\tg2\n", "E1\tg\tPeaks\nE2\tg\tOther\n"])
@pytest.mark.parametrize("codec", ["10x-h5", "h5ad"])
def test_columns_that_a_format_renames_or_fills_in_are_not_missed(spio, features, codec):
    save_tenx("counts", features)
    spio("convert", "counts", "copy", "--to", codec)
    spio("diff", "counts", "copy", "--strict")
    spio("diff", "copy", "counts", "--strict")


def save_tenx(folder, features):
    os.makedirs(folder, exist_ok=True)
    scipy.io.mmwrite(f"{folder}/matrix.mtx", A)
    Path(folder, "features.tsv").write_text(features)
    Path(folder, "barcodes.tsv").write_text("c1\nc2\n")


@pytest.mark.parametrize("codec", ["10x", "10x-h5", "h5ad"])
def test_features_that_have_lost_their_names_fail(spio, codec):
    save_tenx("counts", "E1\tg1\nE2\tg2\n")
    spio("convert", "counts", "whole", "--to", codec)
    save_tenx("counts", "E1\nE2\n")
    assert "counts lacks the row labels' 'name'" in spio("verify", "counts", "--against", "whole", code=1).out


def test_label_files_are_held_to_their_pin_and_compared_by_name(spio):
    save_cells("a.h5ad")
    for name in ("a.npz", "b.npz"):
        spio("convert", "a.h5ad", name, "--save-labels", name)
    spio("convert", "a.npz", "turned.npz", "--rows", "1,0")
    spio("diff", "a.npz", "turned.npz", "--strict")
    pin(spio, "a.npz")
    Path("a.npz.rows.tsv").write_text("c1\nc2\n")
    for gate in (["diff", "a.npz", "turned.npz"], ["verify", "--manifest", "pins.jsonl"]):
        assert "lacks the row labels' 'leiden'" in spio(*gate, code=1).out
    spio("verify", "--manifest", "pins.jsonl", "--update")
    spio("verify", "--manifest", "pins.jsonl")
    os.remove("a.npz.rows.tsv")
    assert "the row labels are gone" in spio("verify", "--manifest", "pins.jsonl", "-q", code=1).out


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("obsm/table", lambda data: data.obsm["table"].update({"u": {"c1": 7}})),
        ("uns/k", lambda data: data.uns.update(k=2)),
        ("uns/pca", lambda data: data.uns["pca"].update(how="eig")),
        ("uns/pca", lambda data: data.uns["pca"].pop("how")),
        ("uns/pca", lambda data: data.uns["pca"]["variance"].fill(1)),
        ("uns/pca", lambda data: data.uns["pca"]["ranks"]["score"].fill(1)),
    ],
)
def test_extra_with_other_contents_differs(spio, name, change):
    save_cells("a.h5ad")
    spio("convert", "a.h5ad", "a.zarr")
    assert spio("diff", "a.h5ad", "a.zarr", "--strict").out == "a.h5ad and a.zarr: the same\n"
    save_cells("a.h5ad", change)
    for gate in (["diff", "a.h5ad", "a.zarr"], ["verify", "a.h5ad", "--against", "a.zarr"]):
        assert f"other contents in {name}" in spio(*gate, code=1).out


def test_verdict_says_that_an_extra_was_compared_by_name_only(spio):
    for name in "ab":
        scipy.io.savemat(f"{name}.mat", {"A": A, "remark": name})
    for gate in (["diff", "a.mat", "b.mat"], ["verify", "a.mat", "--against", "b.mat"]):
        result = spio(*gate, "--strict")
        assert "some extras by name only" in result.out
        assert "remark" in result.err


def with_uns(value):
    return lambda data: data.uns.update(value=value)


def with_column(cells, dtype):
    def change(data):
        data.obs["more"] = pytest.importorskip("pandas").array(cells, dtype=dtype)

    return change


@pytest.mark.parametrize(
    ("left", "right", "code"),
    [
        (with_uns(A), with_uns(A.T), 1),
        (with_uns(A.tocsr()), with_uns(sp.hstack([A, sp.csc_array((2, 3))], format="csr")), 1),
        (with_uns(A), with_uns(A.tocsr()), 0),
        (with_uns("1"), with_uns(1), 1),
        (with_uns(np.array(["1"])), with_uns(np.array([1])), 1),
        (with_column(["x", None], "category"), with_column(["x", ""], "category"), 1),
        (with_column([0.1, 2], "f4"), with_column(np.float32([0.1, 2]), "f8"), 0),
        (with_column([1, None], "Int64"), with_column([1, np.nan], "f8"), 0),
        (with_column([1, 2**60 + 1], "i8"), with_column([1, 2**60], "f8"), 1),
    ],
)
def test_extras_and_label_columns_are_compared_by_value_and_not_by_form(spio, left, right, code):
    save_cells("a.h5ad", left)
    save_cells("b.h5ad", right)
    spio("convert", "b.h5ad", "b.zarr")
    spio("diff", "a.h5ad", "b.zarr", "--strict", code=code)


def test_tolerance_applies_to_real_labels_and_not_to_whole_ones(spio):
    for dtype, other, code in (("f8", 1000.001, 0), ("f8", 1100, 1), ("i8", 1001, 1)):
        save_cells("a.h5ad", with_column([1, 1000], dtype))
        save_cells("b.h5ad", with_column([1, other], dtype))
        spio("diff", "a.h5ad", "b.h5ad", code=1)
        spio("diff", "a.h5ad", "b.h5ad", "--rtol", "0.01", code=code)


def test_renamed_layer_fails_every_gate(spio):
    save_cells("a.h5ad")
    pin(spio, "a.h5ad")
    spio("convert", "a.h5ad", "a.zarr")
    save_cells("a.h5ad", lambda data: data.layers.update(spliced=data.layers.pop("twice")))
    for gate in (
        ["diff", "a.h5ad", "a.zarr"],
        ["verify", "a.h5ad", "--against", "a.zarr"],
        ["verify", "--manifest", "pins.jsonl"],
    ):
        assert "lacks layers/twice" in spio(*gate, code=1).out


def test_genes_of_the_raw_matrix_are_pinned(spio):
    def with_raw(genes):
        def change(data):
            raw = data.copy()
            raw.var_names = genes
            data.raw = raw

        return change

    save_cells("a.h5ad", with_raw(["g1", "g2"]))
    pin(spio, "a.h5ad")
    spio("verify", "--manifest", "pins.jsonl", "--strict")
    save_cells("a.h5ad", with_raw(["g1", "other"]))
    assert "labels_differ in raw/X" in spio("verify", "--manifest", "pins.jsonl", code=1).out
    assert "labels of raw/X changed" in spio("verify", "--manifest", "pins.jsonl", "--update").out
    spio("verify", "--manifest", "pins.jsonl", "--strict")


@pytest.mark.parametrize("features", ["E1\nE2\n", "E1\tg1\nE2\tg2\n", "E1\tg\tPeaks\nE2\tg\tOther\n"])
def test_manifest_follows_the_swap_of_genes_and_cells(spio, features):
    save_tenx("counts", features)
    spio("convert", "counts", "counts.h5ad")
    for pinned, copy in (("counts.h5ad", "counts"), ("counts", "counts.h5ad")):
        pin(spio, pinned)
        spio("verify", copy, "--manifest", "pins.jsonl", "--strict")
    for change in (["--transpose"], ["--rows", "1,0"]):
        spio("convert", "counts", "counts.h5ad", *change)
        spio("verify", "counts.h5ad", "--manifest", "pins.jsonl", code=1)


def test_pin_of_a_table_holds_its_own_order_and_not_that_of_a_list(spio):
    Path("a.csv").write_text("name,p,q\nann,0,1\nbob,2,3\n")
    pin(spio, "a.csv")
    spio("convert", "a.csv", "a.parquet")
    spio("verify", "a.parquet", "--manifest", "pins.jsonl", "--strict")
    Path("a.csv").write_text("name,q,p\nann,1,0\nbob,3,2\n")
    spio("verify", "a.csv", "--manifest", "pins.jsonl", code=1)
    Path("a.csv").write_text("name,q,p\nann,0,1\nbob,2,3\n")
    spio("convert", "a.csv", "a.parquet")
    spio("verify", "a.parquet", "--manifest", "pins.jsonl", code=1)


def test_archive_that_has_lost_a_10x_table_is_the_one_that_is_blamed(spio):
    save_tenx("counts", "E1\tg1\nE2\tg2\n")
    shutil.make_archive("whole", "tar", base_dir="counts")
    os.remove("counts/barcodes.tsv")
    shutil.make_archive("part", "tar", base_dir="counts")
    for pair in (["whole.tar", "part.tar"], ["part.tar", "whole.tar"]):
        assert "part.tar lacks counts/barcodes.tsv" in spio("diff", *pair, code=1).out


def pin_two_folders(spio):
    for folder in ("set/A", "set/B"):
        os.makedirs(folder)
        scipy.io.mmwrite(f"{folder}/x.mtx", A)
    spio("verify", "set", "--manifest", "pins.jsonl", "--update")


@pytest.mark.parametrize("glob", ["B", "B/*", "copy/B", "set/B", "set/B/*"])
def test_folder_that_is_excluded_need_not_be_in_a_copy(spio, glob):
    pin_two_folders(spio)
    shutil.copytree("set/A", "copy/A")
    assert "missing_file" in spio("verify", "copy", "--manifest", "pins.jsonl", "--exclude", "C", code=1).out
    spio("verify", "copy", "--manifest", "pins.jsonl", "--exclude", glob)


def test_file_that_fits_two_lines_is_told_both(spio):
    pin_two_folders(spio)
    shutil.copy("set/A/x.mtx", ".")
    assert "set/A/x.mtx, set/B/x.mtx" in spio("verify", "x.mtx", "--manifest", "pins.jsonl", code=1).out


def test_report_does_not_replace_the_manifest(spio):
    pin_two_folders(spio)
    assert "needs that file" in spio("verify", "--manifest", "pins.jsonl", "--junit", "pins.jsonl", code=2).err
