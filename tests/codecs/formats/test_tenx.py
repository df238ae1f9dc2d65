import gzip
import os
import shutil
from pathlib import Path

import anndata
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import spio_cli
from spio_cli.matrix.labels import Labels
from tests.codecs.support import COUNTS, assert_is_the_sample, save_folder
from tests.support import assert_same, read_quietly

pytestmark = pytest.mark.usefixtures("spio")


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


def test_a_folder_of_samples_is_not_listed_again_for_each(spio, monkeypatch):
    for sample in range(20):
        save_folder("samples", prefix=f"s{sample}_")
    listed = []
    monkeypatch.setattr(os, "listdir", lambda path, real=os.listdir: listed.append(path) or real(path))
    assert len(spio("info", "samples", "--json", "--jobs", "1").records) == 20
    assert listed.count("samples") < 10


def test_place_of_a_peak_is_written_without_its_chromosome(spio):
    peaks = Labels(["p", "q"], {"start": ["1", "5"], "end": ["4", "9"]})
    spio_cli.write(spio_cli.from_scipy(np.eye(2), row_labels=peaks), "out", to_codec="10x")
    assert list(spio_cli.read("out").row_labels.columns["end"]) == ["4", "9"]
