import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from tests.foreign_samples import GRAPH
from tests.support import assert_same, random_matrix, read_quietly, save_mtx

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def test_metis_refusal_names_the_options_that_make_a_graph(spio):
    save_mtx("a.mtx", (GRAPH + np.eye(4)) / 2)
    assert "pass --diagonal drop --pattern" in spio("convert", "a.mtx", "a.graph", code=4).err
    spio("convert", "a.mtx", "a.graph", "--diagonal", "drop", "--pattern")
    assert Path("a.graph").read_text() == "4 2\n2 3\n1\n1\n\n"
    assert "--symmetrize" in spio("convert", save_mtx("b.mtx", np.triu(GRAPH)), "b.graph", code=4).err


def test_metis_graph_is_the_same_beyond_memory_and_passes_graphchk():
    half = sp.triu(abs(random_matrix(400, 400, 0.2, "int64")), 1)
    save_mtx("a.mtx", half + half.T)
    spio_cli.convert("a.mtx", "whole.graph")
    assert spio_cli.convert("a.mtx", "banded.graph", memory_limit="600K").in_bands
    assert Path("whole.graph").read_bytes() == Path("banded.graph").read_bytes()
    assert_same(read_quietly(shutil.copy("whole.graph", "unnamed")), half + half.T)
    if shutil.which("graphchk"):
        assert b"format of the graph is correct" in subprocess.check_output(["graphchk", "whole.graph"])
