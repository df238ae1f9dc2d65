"""The objects beside a matrix through reshaping, --parts and join; against SciPy, anndata and scikit-learn."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import spio_cli
from tests.support import assert_same, random_matrix, read_quietly

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder
SIDE = 8
MATRIX = sp.csc_array(random_matrix(SIDE, SIDE, 0.4) + 9 * sp.eye_array(SIDE))
SOLUTION = np.arange(1.0, SIDE + 1)


def save_system(oned_as):
    scipy.io.savemat("in.mat", {"A": MATRIX, "b": MATRIX @ SOLUTION, "x": SOLUTION}, oned_as=oned_as)


def save_cells(genes=3):
    counts = sp.csr_matrix(abs(random_matrix(4, genes, 0.8)))
    obs = pd.DataFrame({"name": list("wxyz")}, index=list("abcd"))
    var = pd.DataFrame({"gene_ids": [f"ENSG{gene}" for gene in range(genes)]}, index=list("PQRS")[:genes])
    cells = anndata.AnnData(counts, obs=obs, var=var, layers={"counts": 10 * counts})
    cells.raw = cells
    cells.write_h5ad("in.h5ad")
    return cells


@pytest.mark.parametrize("rows", [3, 4])
def test_targets_and_query_ids_follow_their_rows_and_are_never_scaled(rows):
    features = sp.csr_matrix(np.arange(1.0, 3 * rows + 1).reshape(rows, 3))
    dump_svmlight_file(features, [1, 2, 3, -1][:rows], "in.svm", query_id=[5, 5, 6, 6][:rows])
    spio_cli.convert("in.svm", "out.svm", rows="2,0", scale="rows")
    _, targets, query_ids = load_svmlight_file("out.svm", query_id=True)
    assert (targets.tolist(), query_ids.tolist()) == ([3, 1], [6, 5])


def test_vertex_weights_follow_a_selection_and_keep_their_values():
    Path("in.graph").write_text("3 2 11\n7 2 1\n8 1 1 3 2\n9 2 2\n")
    spio_cli.convert("in.graph", "out.graph", rows="2,1", cols="2,1", scale=3)
    assert Path("out.graph").read_text().splitlines()[1:] == ["9 2 6", "8 1 6"]


@pytest.mark.parametrize("genes", [3, 4])
def test_layers_and_raw_follow_a_selection_and_are_never_scaled(genes):
    expected = save_cells(genes)[[2, 0], [2, 1]]
    spio_cli.convert("in.h5ad", "out.h5ad", rows="2,0", cols="2,1", scale="rows")
    found = anndata.read_h5ad("out.h5ad")
    assert_same(found.layers["counts"], expected.layers["counts"])
    assert_same(found.raw.X, expected.raw.X)


def test_a_second_matrix_is_no_right_hand_side():
    second = random_matrix(5, 3, 0.8, seed=1)
    scipy.io.savemat("in.mat", {"A": random_matrix(5, 3, 0.8), "B": second, "C": second})
    spio_cli.convert("in.mat", "in.petsc")
    spio_cli.convert("in.petsc", "out.rsio", scale="rows")
    assert_same(read_quietly("out.rsio", object=1), second)


def test_vectors_that_are_saved_as_rows_stay_in_the_system():
    save_system("row")
    spio_cli.convert("in.mat", "out.mat", scale="ruiz", reorder="random")
    found = scipy.io.loadmat("out.mat")
    assert found["b"].shape == (1, SIDE)
    np.testing.assert_allclose(found["A"] @ found["x"].T, found["b"].T)
    spio_cli.convert("in.mat", "A", to_codec="hypre")
    assert np.loadtxt("A.x.00000", skiprows=1)[:, 1].tolist() == SOLUTION.tolist()


@pytest.mark.parametrize("oned_as", ["row", "column"])
@pytest.mark.parametrize("extension", ["mat", "rsio"])
def test_join_undoes_parts_of_a_reshaped_system(oned_as, extension):
    save_system(oned_as)
    options = {"scale": 2, "reorder": "random", "save_permutation": "p.txt"}
    parts = spio_cli.convert("in.mat", f"cut.{extension}", parts=3, **options).parts
    spio_cli.join([part.output for part in parts], "out.mat", along="rows")
    order = np.loadtxt("p.txt", dtype=int)
    found = scipy.io.loadmat("out.mat")
    assert_same(found["A"], 2 * MATRIX[order][:, order])
    assert found["b"].ravel().tolist() == (2 * (MATRIX @ SOLUTION)[order]).tolist()
    assert found["x"].ravel().tolist() == SOLUTION[order].tolist()


def test_join_undoes_parts_of_cells():
    cells = save_cells()
    parts = spio_cli.convert("in.h5ad", "cut.h5ad", parts=2).parts
    spio_cli.join([part.output for part in parts], "out.h5ad", along="rows")
    found = anndata.read_h5ad("out.h5ad")
    assert list(found.obs_names) == list("abcd")
    assert_same(found.X, cells.X)
    assert_same(found.layers["counts"], cells.layers["counts"])
    assert_same(found.raw.X, cells.X)


@pytest.mark.parametrize("changes", [{}, {"rows": ":"}])
def test_cells_with_a_column_called_name_keep_their_barcodes(changes):
    save_cells()
    spio_cli.convert("in.h5ad", "sample", to_codec="10x", **changes)
    assert pd.read_csv("sample/barcodes.tsv.gz", header=None)[0].tolist() == list("abcd")


@pytest.mark.parametrize(
    ("inputs", "along"), [("sample sample", "cols"), ("sample in.h5ad", "cols"), ("in.h5ad sample", "rows")]
)
def test_joined_samples_are_cells_by_genes(spio, inputs, along):
    cells = save_cells()
    spio_cli.convert("in.h5ad", "sample", to_codec="10x")
    said = spio("join", *inputs.split(), "-o", "out.h5ad", "--along", along).err
    assert "swapped" in said and "as a suffix" in said
    found = anndata.read_h5ad("out.h5ad")
    assert found.obs_names.is_unique
    assert_same(found.X, sp.vstack([cells.X, cells.X]))
    assert list(found.var_names) == list(cells.var_names)
    assert list(found.var["gene_ids"]) == list(cells.var["gene_ids"])
