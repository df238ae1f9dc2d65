"""Matching by id gives what pandas and anndata give."""

from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spio_cli
from tests.dataset.cells import analysed, dense
from tests.support import read_quietly

pytestmark = pytest.mark.filterwarnings("ignore")

IDS = st.lists(st.sampled_from("abcdefg"), min_size=1, unique=True)


def frame_of(rows, cols, seed):
    random = np.random.default_rng(seed)
    shape = (len(rows), len(cols))
    return pd.DataFrame(random.integers(0, 3, shape) * 1.5, rows, cols)


def layout_of(frame):
    return spio_cli.from_scipy(frame.to_numpy(), row_labels=frame.index, col_labels=frame.columns)


def as_frame(layout):
    return pd.DataFrame(layout.to_scipy().toarray(), list(layout.row_labels), list(layout.col_labels))


@settings(max_examples=15)
@given(own=st.tuples(IDS, IDS), wanted=st.tuples(IDS, IDS), seed=st.integers(0, 9))
def test_like_is_a_reindex(spio, own, wanted, seed):
    frame = frame_of(*own, seed)
    spio_cli.write(layout_of(frame), "a.h5ad")
    spio_cli.write(layout_of(frame_of(*wanted, seed)), "model.h5ad")
    Path("cols.txt").write_text("\n".join(wanted[1]))
    said = spio("convert", "a.h5ad", "-o", "b.h5ad", "--rows-like", "model.h5ad", "--cols-like", "cols.txt")
    pd.testing.assert_frame_equal(
        as_frame(read_quietly("b.h5ad")), frame.reindex(wanted[0], columns=wanted[1], fill_value=0.0)
    )
    added, left = len(set(wanted[0]) - set(own[0])), len(set(own[0]) - set(wanted[0]))
    assert f"{added} empty row{'s' * (added != 1)} added and {left} left out" in said.out + said.err


@settings(max_examples=15)
@given(axes=st.lists(st.tuples(IDS, IDS), min_size=2, max_size=3), align=st.sampled_from(["union", "intersection"]))
def test_a_sum_is_aligned_on_both_axes(spio, axes, align):
    frames = [frame_of(["z", *rows], [*cols, "z"], seed) for seed, (rows, cols) in enumerate(axes)]
    spio_cli.join(list(map(layout_of, frames)), "sum.h5ad", along="sum", align=align)
    expected = frames[0]
    for frame in frames[1:]:
        left, right = expected.align(frame, join="outer" if align == "union" else "inner", fill_value=0)
        expected = left + right
    pd.testing.assert_frame_equal(as_frame(read_quietly("sum.h5ad")), expected, check_like=True)


@settings(max_examples=6)
@given(genes=st.lists(IDS, min_size=2, max_size=3), align=st.sampled_from(["union", "intersection"]))
def test_samples_are_joined_as_anndata_joins_them(spio, genes, align):
    samples = {f"s{at}": analysed(at, cells=3 + at, genes=["z", *names]) for at, names in enumerate(genes)}
    for name, sample in samples.items():
        sample.write_h5ad(f"{name}.h5ad", convert_strings_to_categoricals=False)
    said = spio("join", *(f"{name}.h5ad" for name in samples), "-o", "all.h5ad", "--along", "rows", "--align", align)
    found = anndata.read_h5ad("all.h5ad")
    how = "outer" if align == "union" else "inner"
    expected = anndata.concat(samples, join=how, label="source", index_unique="-", pairwise=True, fill_value=0)
    assert set(found.var_names) == set(expected.var_names)
    expected = expected[:, found.var_names]
    is_alone = found.obs_names != expected.obs_names
    assert list(found.obs_names[is_alone]) == [f"c{len(genes) + 1}"]
    for name in ("source", "leiden", "stage", "age", "pct.mt", "is_doublet", "remark"):
        assert found.obs[name].astype(str).tolist() == expected.obs[name].astype(str).tolist()
        assert found.obs[name].dtype.name == expected.obs[name].dtype.name
    for pick in (
        lambda data: data.X,
        lambda data: data.layers["counts"],
        lambda data: data.obsm["X_pca"],
        lambda data: data.obsp["connectivities"],
        lambda data: data.raw[:, sorted(data.raw.var_names)].X,
    ):
        np.testing.assert_array_equal(dense(pick(found)), dense(pick(expected)))
    assert found.obsm["scores"]["reads"].tolist() == expected.obsm["scores"]["reads"].tolist()
    assert "varm/PCs" in said.err + said.out


def test_ids_that_differ_are_refused_with_the_way_out(spio):
    for name, genes in (("a", "xy"), ("b", "xyz")):
        spio_cli.write(layout_of(frame_of([name], list(genes), 0)), f"{name}.h5ad")
    assert "--align union" in spio("join", "a.h5ad", "b.h5ad", "-o", "c.h5ad", "--along", "rows", code=4).err


def test_10x_samples_are_matched_by_gene_id(spio):
    for name, ids in (("one", ["E1", "E2"]), ("two", ["E3", "E1"])):
        folder = Path(name, "outs")
        folder.mkdir(parents=True)
        (folder / "matrix.mtx").write_text("%%MatrixMarket matrix coordinate integer general\n2 1 2\n1 1 3\n2 1 4\n")
        (folder / "features.tsv").write_text("".join(f"{each}\t{each.lower()}\tGene Expression\n" for each in ids))
        (folder / "barcodes.tsv").write_text("AAC-1\n")
    spio("join", "one/outs", "two/outs", "-o", "all.h5ad", "--along", "cols", "--align", "union")
    found = anndata.read_h5ad("all.h5ad")
    assert found.to_df().to_dict("index") == {
        "AAC-1-one": {"e1": 3, "e2": 4, "e3": 0},
        "AAC-1-two": {"e1": 4, "e2": 0, "e3": 3},
    }
    assert list(found.var["gene_ids"]) == ["E1", "E2", "E3"]
    spio("convert", "two/outs", "two.h5ad", "--rows-like", "all.h5ad")
    assert anndata.read_h5ad("two.h5ad").to_df().to_dict("index") == {"AAC-1": {"e1": 4, "e2": 0, "e3": 3}}


def test_an_id_that_repeats_cannot_be_matched():
    with pytest.raises(spio_cli.RequestError, match="several rows have the id 'a'"):
        spio_cli.as_layout(layout_of(frame_of(["a", "a"], ["x"], 0)), rows_like=["a"])


def test_a_later_input_replaces_an_earlier_one(spio):
    Path("may.csv").write_text("user,item,rating\nann,tea,1\nbob,tea,2\n")
    Path("june.csv").write_text("user,item,rating\nbob,jam,4\nann,tea,5\n")
    spio(
        "join",
        "may.csv",
        "june.csv",
        "-o",
        "all.npz",
        "--along",
        "sum",
        "--align",
        "union",
        "--duplicates",
        "last",
    )
    assert as_frame(read_quietly("all.npz")).to_dict("index") == {
        "ann": {"tea": 5, "jam": 0},
        "bob": {"tea": 2, "jam": 4},
    }


def test_old_indices_lead_back_and_line_up_another_matrix(spio):
    matrix = np.zeros((6, 5))
    matrix[[1, 3, 5], [4, 0, 4]] = [7, 8, 9]
    spio_cli.write(matrix, "a.npz", layout="csr")
    spio("convert", "a.npz", "b.edges", "--rows", "2:", "--drop-empty", "both", "--save-labels", "old")
    rows, cols = (np.loadtxt(f"old.{axis}.tsv", dtype=int) for axis in ("rows", "cols"))
    np.testing.assert_array_equal(read_quietly("b.edges").to_scipy().toarray(), matrix[rows][:, cols])
    spio("convert", "a.npz", "c.npz", "--rows-like", "old.rows.tsv", "--cols-like", "old.cols.tsv")
    assert read_quietly("c.npz").to_scipy().toarray().tolist() == [[8, 0], [0, 9]]


@pytest.mark.parametrize("name", ["r.csv", "r.tsv", "r.parquet"])
@pytest.mark.parametrize("users", [["ann", "b,ob"], ["007", "12"]])
def test_users_and_items_keep_their_ids_in_a_table(spio, name, users):
    frame = pd.DataFrame([[0.0, 4.5, 1.0], [2.0, 0.0, 0.0]], users, ["tea", "12", "jam"])
    spio_cli.write(layout_of(frame), name, layout="coo", verify=True)
    separator = {"r.csv": ",", "r.tsv": "\t"}.get(name)
    table = pd.read_csv(name, sep=separator, dtype={"row_name": str}) if separator else pd.read_parquet(name)
    assert table.set_index(["row_name", "col_name"])["value"].to_dict() == frame.stack()[lambda all: all != 0].to_dict()
    pd.testing.assert_frame_equal(as_frame(read_quietly(name)), frame, check_like=True)
    Path("pin.jsonl").write_text(spio("info", name, "--json").out)
    spio("convert", name, name, "--cols", "::-1", "--rows", "::-1")
    spio("verify", name, "--manifest", "pin.jsonl")


def test_a_user_without_ratings_is_not_lost_from_a_table(spio):
    frame = pd.DataFrame([[0.0, 4.5], [0.0, 0.0]], ["ann", "bob"], ["tea", "jam"])
    spio_cli.write(layout_of(frame), "r.parquet", layout="coo")
    pd.testing.assert_frame_equal(as_frame(read_quietly("r.parquet")), frame)


def test_genes_that_share_a_name_are_told_apart_by_their_ids(spio):
    for name, ids, values in (("a", ["E1", "E2"], [1, 100]), ("b", ["E2"], [200])):
        genes = pd.DataFrame({"name": "TBCE"}, ids)
        spio_cli.write(np.array([values]).T, name, to_codec="10x", row_labels=genes, col_labels=[name])
        spio("convert", name, f"{name}.h5ad")
    for second in ("b.h5ad", "b"):
        spio("join", "a.h5ad", second, "-o", "ab.h5ad", "--along", "rows", "--align", "union")
        found = anndata.read_h5ad("ab.h5ad")
        assert found.X.toarray().tolist() == [[1, 100], [0, 200]]
        assert list(found.var["gene_ids"]) == ["E1", "E2"] and "type" not in found.var
    for model in ("a.h5ad", "a/features.tsv.gz"):
        spio("convert", "b.h5ad", "-o", "k.h5ad", "--cols-like", model)
        assert anndata.read_h5ad("k.h5ad").X.toarray().tolist() == [[0, 200]]


def test_numbers_that_are_ids_are_not_matched_as_indices(spio):
    Path("train.csv").write_text("user,item,rating\n1,1,5\n2,2,4\n")
    assert "--input-dialect named" in spio("convert", "train.csv", "train.npz", code=3).err
    spio("convert", "train.csv", "train.npz", "--input-dialect", "named")
    assert "named" in spio("info", "train.csv", "--input-base", "1", "--rows-like", "train.npz", code=4).err


def test_a_folder_of_months_is_one_table(spio):
    Path("ratings").mkdir()
    for month, user in (("may", "ann"), ("june", "bob")):
        pd.DataFrame({"user": [user], "item": ["tea"], "rating": [2.5]}).to_parquet(f"ratings/{month}.parquet")
    spio("convert", "ratings", "all.npz")
    assert as_frame(read_quietly("all.npz")).to_dict() == {"tea": {"ann": 2.5, "bob": 2.5}}


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (pd.DataFrame({"a": [1, 3, 7], "b": [2, 4, 8]}, ["x", "% mito", "# genes"]), {}),
        (pd.DataFrame({"10": [1.0, 3.0], "20": [2.0, 0.0]}, pd.Index(["a", "b"], name="user")), {}),
        (pd.DataFrame({"2019": [1, 3], "2020": [2, 5]}, pd.Index(["a", "b"], name="who")), {"input_header": True}),
    ],
)
def test_tables_of_pandas_keep_their_labels(spio, frame, options):
    frame.to_csv("t.csv")
    pd.testing.assert_frame_equal(
        as_frame(read_quietly("t.csv", **options)), frame, check_dtype=False, check_names=False
    )


def test_attributes_of_10x_come_back_from_anndata(spio):
    spio_cli.write(np.eye(2), "a.h5", to_codec="10x-h5")
    with h5py.File("a.h5", "a") as file:
        file.attrs["protein_scaling_factor"] = 10.0
    spio("convert", "a.h5", "b.h5ad", "--verify")
    spio("convert", "b.h5ad", "c.h5", "--to", "10x-h5", "--verify")
    with h5py.File("c.h5") as file:
        assert file.attrs["protein_scaling_factor"] == 10


def test_genes_are_matched_by_name_unless_every_input_has_ids(spio):
    tables = [pd.DataFrame({"gene_ids": [gene]}, ["TP53"]) for gene in ("E1.4", "E1.5")] + [["TP53"]]
    for at, genes in enumerate(tables):
        spio_cli.write([[at + 1.0]], f"{at}.h5ad", row_labels=[f"cell{at}"], col_labels=genes)
    spio("join", "0.h5ad", "1.h5ad", "2.h5ad", "-o", "all.h5ad", "--along", "rows", "--align", "union")
    assert dense(anndata.read_h5ad("all.h5ad").X).tolist() == [[1], [2], [3]]


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_more_than_memory_holds_is_cut_aligned_and_joined_alike(spio, layout):
    genes = np.random.default_rng(0).permutation(700).astype(str)
    frames = [
        frame_of([f"{name}{at}" for at in range(500)], ids, 0) for name, ids in (("a", genes[:600]), ("b", genes[100:]))
    ]
    for name, frame in zip("ab", frames, strict=True):
        spio_cli.write(layout_of(frame), f"{name}.h5ad", layout=layout)
    spio("join", "a.h5ad", "b.h5ad", "-o", "ab.h5ad", "--along", "rows", "--align", "union", "--memory-limit", "8M")
    pd.testing.assert_frame_equal(as_frame(read_quietly("ab.h5ad")), pd.concat(frames).fillna(0.0))
    for words, expected in (
        (["--rows", "id~7", "--cols", "::-2"], frames[0].filter(like="7", axis=0).iloc[:, ::-2]),
        (["--rows", "::-1"], frames[0].iloc[::-1]),
        (["--rows", ":", "--verify"], frames[0]),
        (["--cols-like", "b.h5ad"], frames[0].reindex(columns=frames[1].columns, fill_value=0.0)),
    ):
        spio("convert", "a.h5ad", "-o", "c.h5ad", *words, "--memory-limit", "8M")
        pd.testing.assert_frame_equal(as_frame(read_quietly("c.h5ad")), expected)


def test_an_analysis_gets_gaps_for_the_cells_that_it_lacks(spio):
    data = analysed()
    data.write_h5ad("a.h5ad")
    spio_cli.convert("a.h5ad", "b.h5ad", rows_like=["c3", "new", "c1"], verify=True)
    found = anndata.read_h5ad("b.h5ad")
    assert found.obs["leiden"].isna().tolist() == found.obsm["scores"]["reads"].isna().tolist() == [False, True, False]
    np.testing.assert_array_equal(found.obsm["cube"], [data.obsm["cube"][3], np.zeros((2, 2)), data.obsm["cube"][1]])


def test_input_without_labels_is_numbered_and_the_others_keep_theirs(spio):
    labelled = spio_cli.from_scipy(np.eye(2), row_labels=["a", "b"])
    spio_cli.join({"x": labelled, "y": np.ones((2, 2))}, "a.h5ad", along="rows")
    labels = spio_cli.read("a.h5ad").row_labels
    assert (list(labels), list(labels.columns["source"])) == (["a", "b", "0", "1"], ["x", "x", "y", "y"])
