"""AnnData comes through whole, and changes as anndata itself would change it."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spio_cli
from tests.dataset.cells import analysed, assert_equal, dense
from tests.support import SHARED

pytestmark = pytest.mark.filterwarnings("ignore")

FORMS = ("csr", "csc", "dense", None)
CONDITIONS = {
    "nnz>=3": lambda table, values: (values != 0).sum(axis=1) >= 3,
    "sum<2e1": lambda table, values: values.sum(axis=1) < 20,
    "leiden=1": lambda table, values: table["leiden"] == "1",
    "leiden > 0.5": lambda table, values: table["leiden"].isin(["1", "10"]),
    "stage>=mid": lambda table, values: table["stage"] >= "mid",
    "dose!=5": lambda table, values: table["dose"] != 5,
    "pct.mt<0.6": lambda table, values: table["pct.mt"] < 0.6,
    "is_doublet=false": lambda table, values: ~table["is_doublet"],
    "age>30": lambda table, values: (table["age"] > 30).fillna(False),
    "id!~1": lambda table, values: ~table.index.str.contains("1"),
}


def saved(data, path):
    write = data.write_zarr if str(path).endswith(".zarr") else data.write_h5ad
    write(path, convert_strings_to_categoricals=False)
    return opened(path)


def opened(path):
    return anndata.read_zarr(path) if str(path).endswith(".zarr") else anndata.read_h5ad(path)


@pytest.mark.parametrize(
    ("form", "source", "target"),
    [
        *((form, "a.h5ad", "b.h5ad") for form in FORMS),
        ("csc", "a.h5ad", "b.zarr"),
        ("dense", "a.zarr", "b.h5ad"),
        ("csr", "a.zarr", "b.zarr"),
    ],
)
def test_everything_is_kept(spio, form, source, target):
    data = saved(analysed(form=form), source)
    assert spio("convert", source, target, "--verify").err.count("\n") <= 1
    assert_equal(opened(target), data)
    spio("verify", target)
    spio("diff", source, target, "--strict")
    spio("info", target)


@settings(max_examples=20)
@given(
    seed=st.integers(0, 99),
    form=st.sampled_from(FORMS[:3]),
    conditions=st.tuples(*[st.lists(st.sampled_from(list(CONDITIONS)), max_size=2)] * 2),
    step=st.sampled_from([None, 2, -1]),
    is_transposed=st.booleans(),
    limit=st.sampled_from([None, "1M"]),
)
def test_chains_of_options_match_anndata(spio, seed, form, conditions, step, is_transposed, limit):
    data = saved(analysed(seed, form=form), "a.h5ad")
    words = ["--memory-limit", limit] if limit else []
    if is_transposed:
        del data.raw
        data = data.T
        words.append("--transpose")
    kept = []
    for flag, table, values, texts in zip(
        ("--rows", "--cols"), (data.obs, data.var), (dense(data.X), dense(data.X).T), conditions, strict=True
    ):
        places = np.arange(len(table))[::step]
        words += [flag, f"::{step or 1}"]
        for text in texts:
            places = places[np.asarray(CONDITIONS[text](table, values), bool)[places]]
            words += [flag, text]
        kept.append(places)
    spio("convert", "a.h5ad", "-o", "b.h5ad", *words)
    assert_equal(opened("b.h5ad"), data[kept[0]][:, kept[1]].copy(), forms=not is_transposed)


def test_a_new_order_moves_all_that_runs_along_the_axes(spio):
    data = saved(analysed(cells=7), "a.h5ad")
    spio("convert", "a.h5ad", "b.h5ad", "--reorder", "random", "--save-permutation", "order.txt")
    order = np.loadtxt("order.txt", dtype=int)
    assert_equal(opened("b.h5ad"), data[order][:, order].copy())


def test_a_layout_is_for_x_and_its_layers(spio):
    data = saved(analysed(form="csc"), "a.h5ad")
    spio("convert", "a.h5ad", "b.h5ad", "--format", "csc")
    found = opened("b.h5ad")
    assert [matrix.format for matrix in (found.X, *found.layers.values())] == ["csc"] * 3
    found.layers["scaled"] = found.layers["scaled"].toarray()
    assert_equal(found, data)


def test_a_file_without_x_is_cut_by_its_labels_alone(spio):
    data = saved(analysed(form=None), "a.h5ad")
    spio("convert", "a.h5ad", "b.h5ad", "--rows", "leiden=1")
    assert_equal(opened("b.h5ad"), data[data.obs["leiden"] == "1"].copy())
    assert "--object" in spio("convert", "a.h5ad", "c.h5ad", "--rows", "nnz>1", code=2).err


def test_the_graph_and_the_embeddings_are_objects(spio):
    data = saved(analysed(), "a.h5ad")
    assert (
        spio("info", "a.h5ad", "--object", "obsp/connectivities", "--json").record["nnz"]
        == data.obsp["connectivities"].nnz
    )
    pca = spio_cli.read("a.h5ad", object="obsm/X_pca")
    np.testing.assert_array_equal(pca.to_scipy().toarray(), data.obsm["X_pca"])
    assert pca.row_labels == list(data.obs_names)


def test_info_sums_labelled_data(spio):
    values = dense(saved(analysed(), "a.h5ad").X)
    record = spio("info", "a.h5ad", "--json").record
    for key, sums in (("row_sums", values.sum(axis=1)), ("col_sums", values.sum(axis=0))):
        assert record[key] == pytest.approx(
            {"min": sums.min(), "median": np.median(sums), "mean": sums.mean(), "max": sums.max()}
        )


@settings(max_examples=4)
@given(seed=st.integers(0, 99))
def test_typed_columns_come_back_from_label_files(spio, seed):
    data = saved(analysed(seed), "a.h5ad")
    spio("convert", "a.h5ad", "-o", "x.mtx", "--object", "X", "--save-labels", "l")
    spio("convert", "x.mtx", "-o", "b.h5ad", "--row-labels", "l.rows.tsv", "--col-labels", "l.cols.tsv")
    found = opened("b.h5ad")
    pd.testing.assert_frame_equal(found.obs, data.obs)
    pd.testing.assert_frame_equal(found.var, data.var)
    table = pd.read_csv("l.rows.tsv", sep="\t", skiprows=1, index_col=0)
    assert table["reads"].to_dict() == data.obs["reads"].to_dict()


def test_a_label_that_is_not_of_its_type_is_named(spio):
    spio_cli.write(np.eye(2), "a.mtx", row_labels=pd.DataFrame({"age": [30, 41]}, ["a", "b"]), save_labels="l")
    Path("l.rows.tsv").write_text(Path("l.rows.tsv").read_text().replace("41", "old"))
    error = spio("convert", "a.mtx", "b.h5ad", "--row-labels", "l.rows.tsv", code=3).err
    assert "l.rows.tsv:4" in error and "'old'" in error


def test_python_writes_tables_of_pandas(spio):
    data = analysed()
    spio_cli.write(data.X, "a.h5ad", row_labels=data.obs, col_labels=data.var_names)
    found = opened("a.h5ad")
    pd.testing.assert_frame_equal(found.obs, data.obs)
    assert list(found.var_names) == list(data.var_names)


@pytest.mark.parametrize("name", ["dense", "full", "greek", "no_x", "ordered", "same_ids", "softlink", "zstd"])
def test_the_samples_stay_equal(spio, name):
    path = SHARED / "samples" / "single-cell" / f"{name}.h5ad"
    if not path.exists():
        pytest.skip("the single-cell samples are absent")
    spio("convert", path, "b.h5ad", "--verify")
    assert_equal(opened("b.h5ad"), opened(path))
