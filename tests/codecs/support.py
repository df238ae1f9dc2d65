"""Small files for the tests of the formats, and ways to look at them."""

import gzip
from contextlib import contextmanager
from pathlib import Path

import anndata
import pandas as pd

from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.core.context import Context
from tests.foreign_samples import SAMPLES
from tests.support import assert_same, mtx_text, random_matrix, read_quietly


def dense(path, **options):
    return read_quietly(path, **options).to_scipy().toarray()


def saved(name, data=None):
    data = SAMPLES[name] if data is None else data
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return name


def save_csv(text, name="in.csv"):
    Path(name).write_text(text)
    return name


def edges_of(path, **options):
    coo = read_quietly(path, layout="coo", **options)
    entries = zip(coo.rows, coo.cols, coo.values.tolist(), strict=True)
    return {(coo.row_labels[row], coo.col_labels[col]): value for row, col, value in entries}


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


@contextmanager
def contents_of(path, **options):
    with open_input(str(path), ReadOptions.checked(options), Context()) as contents:
        yield contents


def extras_of(path, **options):
    """The kind of each, by its name."""
    with contents_of(path, **options) as contents:
        return {extra.name: extra.kind for extra in contents.extras}


def roles_of(path):
    with contents_of(path) as contents:
        return [(stored.role, stored.axes[0]) for stored in contents.objects]
