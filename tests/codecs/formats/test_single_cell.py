"""10x's folders and HDF5, and AnnData, against anndata, SciPy and h5py."""

import gzip
import shutil
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.features import indexed_by_name
from spio_cli.matrix.labels import Labels
from tests.support import assert_same, mtx_text, random_matrix, read_quietly

pytestmark = pytest.mark.usefixtures("spio")
COUNTS = abs(random_matrix(4, 6, 0.5, "int64"))
IDS = ["007", "12", "ENSG3", "ENSG4"]
NAMES = ["MT-1", "NA", "twin", "twin"]
BARCODES = [f"ACGT{cell}-1" for cell in range(6)]


def save_folder(folder, prefix="", matrix=COUNTS):
    Path(folder).mkdir(parents=True, exist_ok=True)
    features = "".join(f"{id_}\t{name}\tGene Expression\n" for id_, name in zip(IDS, NAMES, strict=True))
    texts = {"matrix.mtx": mtx_text(matrix, seed=1), "features.tsv": features, "barcodes.tsv": "\n".join(BARCODES)}
    for name, text in texts.items():
        Path(folder, f"{prefix}{name}.gz").write_bytes(gzip.compress(text.encode()))
    return folder


def assert_is_the_sample(path):
    cells = anndata.read_h5ad(path)
    assert_same(cells.X, COUNTS.T)
    assert list(cells.obs_names) == BARCODES
    assert list(cells.var_names) == list(anndata.utils.make_index_unique(pd.Index(NAMES)))
    assert list(cells.var["gene_ids"]) == IDS
    assert list(cells.var["gene_symbols"]) == NAMES


@pytest.mark.parametrize("form", ["folder", "prefix", "file", "gztar", "zip", "turned", "10x", "10x-h5"])
def test_every_form_of_10x_becomes_cells_by_genes(spio, form):
    source = save_folder("in", "GSM1_" if form in ("prefix", "file") else "", COUNTS.T if form == "turned" else COUNTS)
    if form == "file":
        source = "in/GSM1_matrix.mtx.gz"
    elif form in ("gztar", "zip"):
        source = shutil.make_archive("packed", form, ".", "in")
    elif form.startswith("10x"):
        spio("convert", source, "first.h5ad")
        source = "second"
        spio("convert", "first.h5ad", source, "--to", form, "--verify")
    assert "swapped" in spio("convert", source, "cells.h5ad", "--verify").err
    assert_is_the_sample("cells.h5ad")
    spio("verify", source, "--against", "cells.h5ad")
    spio("verify", "cells.h5ad", "--against", source)


def test_axes_are_swapped_only_between_codecs_that_know_theirs_and_after_the_changes(spio):
    assert "swapped" not in spio("convert", save_folder("in"), "a.npz").err
    assert_same(sp.load_npz("a.npz"), COUNTS)
    spio("convert", "in", "lower.h5ad", "--triangle", "lower")
    assert_same(anndata.read_h5ad("lower.h5ad").X, sp.tril(COUNTS).T)


def test_walking_finds_each_sample_and_no_table(spio):
    save_folder("all/one")
    save_folder("all/geo", "a_")
    save_folder("all/geo", "b_")
    Path("all/geo/a_features.tsv.gz").unlink()
    Path("all/geo/b_features.tsv.gz").rename("all/geo/GSE1_features.tsv.gz")
    spio("convert", "all", "--out-dir", "out", "--to", "h5ad", "--jobs", 1)
    outputs = sorted(map(str, Path("out").rglob("*.*")))
    assert outputs == ["out/geo/a_matrix.h5ad", "out/geo/b_matrix.h5ad", "out/one.h5ad"]
    for output in outputs:
        assert_is_the_sample(output)
    assert "2 10x matrices" in spio("convert", "all/geo", "a.h5ad", code=2).err


def test_tables_that_do_not_fit_the_matrix_are_refused(spio):
    save_folder("in", matrix=COUNTS[:, :5])
    assert "6 barcodes" in spio("convert", "in", "a.h5ad", code=3).err
    assert_same(read_quietly("in", from_codec="mtx"), COUNTS[:, :5])


def test_written_folder_is_cell_rangers_and_replaces_only_spios_own(spio):
    save_folder("in")
    for _ in range(2):
        spio("convert", "in", "-o", "out", "--to", "10x")
    matrix = scipy.io.mmread("out/matrix.mtx.gz")
    assert_same(matrix, COUNTS)
    assert list(matrix.col) == sorted(matrix.col)
    written, given = (gzip.decompress(Path(folder, "features.tsv.gz").read_bytes()) for folder in ("out", "in"))
    assert written == given
    spio("convert", "out", "-o", "in", "--to", "10x", code=5)


def annotated():
    obs = pd.DataFrame({"kind": pd.Categorical(list("ababab")), "depth": range(6)}, index=BARCODES)
    cells = anndata.AnnData(sp.csr_matrix(COUNTS.T), obs=obs, var=pd.DataFrame({"gene_ids": IDS}, index=list("wxyz")))
    cells.raw = cells
    cells = cells[:, :3].copy()
    cells.layers["dense"] = cells.X.toarray() / 2
    cells.layers["columns"] = sp.csc_matrix(cells.X * 3)
    cells.obsm["X_pca"] = np.ones((6, 2))
    cells.write_h5ad("in.h5ad", compression="gzip")
    return cells


def test_layers_and_raw_come_along_and_the_dropped_annotations_are_named(spio):
    cells = annotated()
    said = spio("convert", "in.h5ad", "-o", "out.h5ad", "--verify").err
    assert "obsm/X_pca" in said and "depth" in said
    found = anndata.read_h5ad("out.h5ad")
    for pick in (lambda a: a.X, lambda a: a.raw.X, lambda a: a.layers["dense"], lambda a: a.layers["columns"]):
        assert_same(pick(found), pick(cells))
    assert list(found.obs["kind"]) == list("ababab") and list(found.raw.var_names) == list("wxyz")
    assert "--object X" in spio("convert", "in.h5ad", "-o", "b.h5ad", "--transpose", code=2).err


def test_a_column_that_gets_scanpys_name_is_announced(spio):
    genes = pd.DataFrame({"type": list("abcd")}, index=IDS)
    anndata.AnnData(sp.csr_matrix(COUNTS.T), var=genes).write_h5ad("in.h5ad")
    assert "calls feature_types" in spio("convert", "in.h5ad", "-o", "out.h5ad").err
    assert list(anndata.read_h5ad("out.h5ad").var["feature_types"]) == list("abcd")
    assert "feature_types" not in spio("convert", "out.h5ad", "-o", "again.h5ad").err


def test_scanpys_names_and_ids_take_their_places_in_10x(spio):
    annotated()
    assert "'kind'" in spio("convert", "in.h5ad", "out.h5", "--to", "10x-h5", "--object", "raw").err
    with h5py.File("out.h5") as file:
        assert list(file["matrix/features/id"].asstr()) == IDS
        assert list(file["matrix/features/name"].asstr()) == list("wxyz")


def test_labels_that_a_header_only_claims_are_refused(spio):
    spio_cli.convert(save_folder("in"), "a.h5ad")
    with h5py.File("a.h5ad", "a") as file:
        del file["obs/_index"]
        file["obs"].create_dataset("_index", (6,), "S1000000000", chunks=(1,))
    assert "claims more" in spio("info", "a.h5ad", code=3).err


def test_heap_that_the_hdf5_library_would_walk_for_ever_is_refused(spio):
    spio_cli.convert(save_folder("in"), "a.h5ad")
    data = bytearray(Path("a.h5ad").read_bytes())
    first_object = data.index(b"GCOL") + 16
    data[first_object : first_object + 16] = bytes(16)
    Path("a.h5ad").write_bytes(data)
    assert "heap" in spio("info", "a.h5ad", code=3).err


@pytest.mark.filterwarnings("ignore:Suffix used")
@given(st.lists(st.sampled_from(["a", "a-1", "a-2", "a-1-1", "b"]), max_size=8))
def test_gene_names_are_made_unique_as_anndata_does(names):
    features = Labels(map(str, range(len(names))), {"name": names})
    assert list(indexed_by_name(features)) == list(anndata.utils.make_index_unique(pd.Index(names, dtype=object)))
