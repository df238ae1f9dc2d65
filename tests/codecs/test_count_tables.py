"""Tables beside a Matrix Market file, as its labels."""

import anndata
import pandas as pd
import pytest
import scipy.io

from tests.codecs.support import saved
from tests.support import assert_same, random_matrix, read_quietly

pytestmark = pytest.mark.usefixtures("spio")

COUNTS = random_matrix(5, 3, 0.7)
SQUARE = random_matrix(3, 3, 0.7)
GENES = [f"ENSG{k}" for k in range(5)]
CELLS = [f"AAC{k}-1" for k in range(3)]


def lines(labels, form="{1}", header=None):
    return "".join(f"{line}\n" for line in [header, *(form.format(*each) for each in enumerate(labels, 1))] if line)


def save(matrix=COUNTS, name="counts.mtx", **tables):
    scipy.io.mmwrite(name, matrix)
    for stem, labels in tables.items():
        saved(f"{stem}.txt", lines(labels))


def assert_is_cells_by_genes(spio, *arguments, counts=COUNTS):
    spio("convert", *arguments, "out.h5ad")
    found = anndata.read_h5ad("out.h5ad")
    assert (list(found.obs_names), list(found.var_names)) == (CELLS, GENES[: counts.shape[0]])
    assert_same(found.X, counts.T)
    return found


WRITERS = {
    "write.csv": (".csv", lambda labels: lines(labels, '"{0}","{1}"', '"","x"')),
    "write.table": (".txt", lambda labels: lines(labels, '"{0}" "{1}"', '"x"')),
    "write.table without quotes": (".txt", lambda labels: lines(labels, "{0} {1}", "x")),
    "write.table with tabs": (".tsv", lambda labels: lines(labels, "{0}\t{1}", "labels")),
    "series": (".csv", lambda labels: pd.Series(labels).to_csv()),
    "filtered series": (".csv", lambda labels: pd.Series(labels, range(4, 4 + 2 * len(labels), 2)).to_csv()),
    "series without index": (".csv", lambda labels: pd.Series(labels).to_csv(index=False)),
    "series without header": (".csv", lambda labels: pd.Series(labels).to_csv(header=False)),
    "frame": (".csv", lambda labels: pd.DataFrame({"a": labels, "b": 1}).to_csv()),
    "frame with ids as index": (".csv", lambda labels: pd.DataFrame({"b": 1}, labels).to_csv()),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_headers_and_row_numbers_are_no_labels(spio, writer):
    ending, text_of = WRITERS[writer]
    save()
    saved("genes" + ending, text_of(GENES))
    saved("barcodes" + ending, text_of(CELLS))
    assert_is_cells_by_genes(spio, "counts.mtx")


@pytest.mark.parametrize("names", [("counts.mtx_rows", "counts.mtx_cols"), ("geneNames.txt", "cellNames.txt")])
def test_tables_are_known_by_their_names(spio, names):
    save()
    saved(names[0], lines(GENES))
    saved(names[1], lines(CELLS))
    assert_is_cells_by_genes(spio, "counts.mtx")


def test_second_table_of_genes_gives_their_names(spio):
    save(SQUARE.T, "cells_x_genes.mtx")
    for subject, labels in {"genes": GENES[:3], "genes.names": "abc", "barcodes": CELLS}.items():
        saved(f"cells_x_genes.{subject}.txt", lines(labels))
    assert list(assert_is_cells_by_genes(spio, "cells_x_genes.mtx", counts=SQUARE).var["gene_symbols"]) == list("abc")


@pytest.mark.parametrize(("genes", "cells"), [(["gene_id", *GENES[1:]], ["barcode", *CELLS]), (GENES, CELLS[1:])])
def test_table_that_is_one_short_is_refused_with_a_way_out(spio, genes, cells):
    save(genes=genes, barcodes=cells)
    said = spio("convert", "counts.mtx", "out.h5ad", "-q", code=3).err
    assert "the matrix is 5 × 3, but genes.txt has" in said and "--from mtx" in said
    assert_same(read_quietly("counts.mtx", from_codec="mtx"), COUNTS)


def test_numbered_cells_keep_their_numbers_beside_a_measure():
    save(genes=GENES)
    pd.DataFrame({"depth": [3.5, 1.5, 2.5]}).to_csv("cells.csv")
    assert list(read_quietly("counts.mtx").col_labels) == ["0", "1", "2"]


def test_tables_of_another_matrix_are_left_and_named(spio):
    save(genes=GENES * 3, barcodes=CELLS * 3)
    assert read_quietly("counts.mtx").row_labels is None
    assert "genes.txt has" in spio("convert", "counts.mtx", "out.npz").err


@pytest.mark.parametrize(("matrix", "table"), [("s1_matrix.mtx", "s1_genes.txt"), ("counts.mtx", "counts.mtx_rows")])
def test_table_that_bears_the_name_of_the_matrix_must_fit_it(spio, matrix, table):
    save(name=matrix)
    saved(table, lines(GENES[:1]))
    assert f"{table} has 1 " in spio("convert", matrix, "out.h5ad", "-q", code=3).err
    assert_same(read_quietly(matrix, from_codec="mtx"), COUNTS)


def test_lone_table_labels_the_axis_that_it_fits(spio):
    save(genes=GENES)
    spio("convert", "counts.mtx", "out.h5ad")
    assert list(anndata.read_h5ad("out.h5ad").var_names) == GENES


def test_numbers_beside_a_graph_are_no_labels():
    save(SQUARE, "graph.mtx", features=["1e-3 2", "0 1", "0.5 1"])
    assert read_quietly("graph.mtx").row_labels is None


@pytest.mark.parametrize(("order", "stored"), [("genes-by-cells", SQUARE), ("cells-by-genes", SQUARE.T)])
def test_square_matrix_needs_its_order(spio, order, stored):
    save(stored, genes=GENES[:3], barcodes=CELLS)
    assert f"--input-dialect {order} gives" in spio("convert", "counts.mtx", "out.h5ad", "-q", code=3).err
    assert_is_cells_by_genes(spio, "--input-dialect", order, "counts.mtx", counts=SQUARE)
    assert "ignored" not in spio("info", "--input-dialect", order, "counts.mtx").err
