from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.features import indexed_by_name
from spio_cli.matrix.labels import Labels
from tests.codecs.support import BARCODES, COUNTS, IDS, contents_of, extras_of, save_folder
from tests.support import assert_same

pytestmark = pytest.mark.usefixtures("spio")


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


def test_annotations_are_objects_along_their_axes():
    cells = annotated()
    cells.obs["gappy"] = pd.Categorical(["a", None] * 3)
    cells.obs.index.name = "barcode"
    cells.varp["links"] = sp.csr_matrix(np.eye(3))
    cells.uns["method"] = {"k": 3}
    cells.write_h5ad("in.h5ad")
    with contents_of("in.h5ad") as contents:
        assert [extra.name for extra in contents.extras] == ["uns/method"]
        companions = {stored.name: (stored.role, stored.axes) for stored in contents.objects[1:]}
    assert companions["layers/dense"] == ("annotation", ("rows", "cols"))
    assert companions["varp/links"] == ("annotation", ("cols", "cols"))
    assert companions["raw/X"] == ("annotation", ("rows", None))


def test_a_layer_does_not_stand_in_for_a_missing_x(spio):
    anndata.AnnData(layers={"counts": sp.csr_matrix(COUNTS)}).write_h5ad("in.h5ad")
    assert "--object" in spio("convert", "in.h5ad", "out.mtx", code=2).err


def test_layers_and_raw_come_along(spio):
    cells = annotated()
    del cells.obsm["X_pca"], cells.obs["depth"]
    cells.obs["kind"] = list("abcdef")
    cells.write_h5ad("in.h5ad")
    spio("convert", "in.h5ad", "-o", "out.h5ad", "--verify")
    assert not extras_of("out.h5ad")
    found = anndata.read_h5ad("out.h5ad")
    for pick in (lambda a: a.X, lambda a: a.raw.X, lambda a: a.layers["dense"], lambda a: a.layers["columns"]):
        assert_same(pick(found), pick(cells))
    assert list(found.obs["kind"]) == list("abcdef") and list(found.raw.var_names) == list("wxyz")
    assert "raw/X would be lost" in spio("convert", "in.h5ad", "in.h5ad", "--transpose", code=4).err


def test_a_column_of_anndata_keeps_a_name_that_10x_has_too(spio):
    genes = pd.DataFrame({"type": list("abcd")}, index=IDS)
    anndata.AnnData(sp.csr_matrix(COUNTS.T), var=genes).write_h5ad("in.h5ad")
    spio("convert", "in.h5ad", "out.h5ad")
    assert list(anndata.read_h5ad("out.h5ad").var) == ["type"]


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
