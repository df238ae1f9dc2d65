import gzip
import subprocess
import sys

import numpy as np
import pytest

import spio_cli
from spio_cli.codecs.text.lines import chunks
from tests.codecs.support import dense, saved
from tests.foreign_samples import SAMPLES, SQUARE, TEXTS
from tests.support import read_quietly, save_mtx

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


SAVINGS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "unended": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TEXTS)
def test_text_gives_its_matrix_however_it_was_saved(name, saving):
    text, expected = TEXTS[name]
    saved(name, SAVINGS[saving](text))
    np.testing.assert_array_equal(dense(name), expected)
    assert name.startswith(spio_cli.info(name).codec)
    assert spio_cli.verify(name).ok


@pytest.mark.parametrize("name", TEXTS)
def test_chunks_and_pipes_change_nothing(name, spio, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 16)
    codec = spio_cli.info(saved(name)).codec
    np.testing.assert_array_equal(dense(name), TEXTS[name][1])
    spio("convert", "-", "out.rsio", "--from", codec, stdin=gzip.compress(SAMPLES[name]))
    np.testing.assert_array_equal(dense("out.rsio", object=0), TEXTS[name][1])


@pytest.mark.parametrize(
    ("name", "wanted", "expected"),
    [
        ("octave-variables.txt", "s.c{1}", [[1 + 2j, -0.5j]]),
        ("octave-variables.txt", "counts", [[1, 3], [2, 4]]),
        ("petsc-text-log.txt", "b", [[1], [0], [-2.5]]),
        ("amgx-system.mtx", "rhs", [[1], [2], [3]]),
        ("amgx-system.mtx", "solution", [[7], [8], [9]]),
        ("metis-weights.graph", "vertex_sizes", [[1], [1], [2], [1]]),
        ("metis-weights.graph", "vertex_weights", [[7, 8], [0, 1], [2, 2], [1, 1]]),
        ("libsvm-queries.txt", "targets", [[1], [-1], [0.5]]),
        ("libsvm-queries.txt", "query_ids", [[3], [3], [4]]),
        ("libsvm-labels.txt", "targets", [[1, 0, 0, 1], [0, 0, 0, 0], [0, 1, 0, 0]]),
    ],
)
def test_further_objects_are_read_by_name(name, wanted, expected):
    np.testing.assert_array_equal(dense(saved(name), object=wanted), expected)


def test_nodes_and_vertices_become_labels():
    assert list(read_quietly(saved("abaqus-job.mtx")).row_labels) == ["-1:1", "7:2", "7:6"]
    assert list(read_quietly(saved("pajek-mixed.net")).col_labels) == ["Old Town", "2", "harbour", "4"]


_HANDLE = """\
# name: f
# type: function handle
@<anonymous>
@() x
# length: 1
# name: x
# type: matrix
# rows: 1
# columns: 2
 1 2
"""

_CRLF_STRING = "# name: s\n# type: string\n# elements: 1\n# length: 40\n" + "\r\n" * 20 + "\n\n\n"

_BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Mat Object: 1 MPI process\n type: seqaij\nrow 0: (0, 1. - 2. i) (2, 3.)\nrow 1:\n",
            [[1 - 2j, 0, 3], [0] * 3],
        ),
        ("Mat Object: 1 MPI process\n type: seqsbaij\nrow 0: (0, 1.) (1, 2.)\nrow 1: (0, 9.)\n", [[1, 2], [2, 0]]),
        ("Mat Object: 1 MPI process\n type: seqaij\nrow 0: (1) \nrow 1: (0)  (1) \n", [[0, 1], [1, 1]]),
        ("Mat Object: 1 MPI process\n type: seqdense\n1.0e+00 2.0e+00 \n0.0e+00 -4.0e+00 \nend\n", [[1, 2], [0, -4]]),
        ("Mat Object: 1 MPI process\n type: seqaij\n 1.00000e+00  0.00000e+00 \n", [[1, 0]]),
        ("Mat Object: 1 MPI process\n type: seqdense\nrow 0: (1, 2.) \nrow 1:\n", [[0, 2], [0, 0]]),
        ("Vec Object: 1 MPI process\n type: seq\n1.\n2.\n3 iterations\n", [[1], [2]]),
        (_CRLF_STRING + "# name: x\n# type: matrix\n# rows: 1\n# columns: 2\n 3 4\n", [[3, 4]]),
        ("# name: P\n# type: permutation matrix\n# size: 3\n# orient: c\n2\n3\n1\n", np.eye(3)[:, [1, 2, 0]]),
        ("%name:D\n%type:diagonal matrix\n%rows:2\n%columns:3\nNA\n-Inf\n", [[np.nan, 0, 0], [0, -np.inf, 0]]),
        (_HANDLE + "# name: x\n# type: matrix\n# rows: 1\n# columns: 2\n 3 4\n", [[3, 4]]),
        (_BANNER + "%%NVAMG 2 2 diagonal rhs\n2 2 0\n1 2 3 4\n5\n6\n", [[1, 2], [3, 4]]),
        ("*Vertices 3 1\n*Matrix\n7 8\n", [[0, 7, 8], [7, 0, 0], [8, 0, 0]]),
        ("*vertices 2\n*edgeslist\n1 1 2\n", [[1, 1], [1, 0]]),
        ("# Column indices are zero-based\n1 1:2\n0\n", [[0, 2], [0, 0]]),
        ("*Vertices 2\n*Edges\n1 2 3\n2 1 3\n", [[0, 3], [3, 0]]),
        ("*Vertices 3\n*Arcs\n3 1 5\n*Edges\n1 2 3\n2 1 3\n2 3 4\n", [[0, 3, 0], [3, 0, 4], [5, 4, 0]]),
        ("p sp 2 3\na 1 2 7\na 1 2 4\na 1 2 9\n", [[0, 4], [0, 0]]),
        (_BANNER + "%%AMGX\n2 2 3\n1 1 5\n2 2 1\n1 1 3\n", [[5, 0], [0, 1]]),
        ("1:0.5 1:2 2:3\n0:2 2:4\n", [[2, 3], [0, 4]]),  # XGBoost's label:weight
    ],
)
def test_rarer_forms_are_read(text, expected):
    np.testing.assert_array_equal(dense(saved("file", text)), expected)


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("octave-variables.txt", "2 3 2", "2 4 2", ":24: column 4 is beyond the 3 columns"),
        ("octave-variables.txt", "nnz: 5", "nnz: 6", "6 entries declared, but only 5 found"),
        ("petsc-text-log.txt", "(2, 2.)", "(2, 2x)", ":5: '2x' is not a number"),
        ("petsc-text-log.txt", "row 1", "row 2", "not numbered"),
        ("petsc-text-log.txt", "row 1", "step 7\nrow 1", "other output interrupts the matrix"),
        ("petsc-text-script.m", "Nonzeros = 5", "Nonzeros = 4", "more than the 4 entries"),
        ("amgx-system.mtx", "8\n9\n", "8\n", "promises 9 numbers"),
        ("abaqus-job.mtx", "1.000000000000000e+36", "1e3e", ":4: '1e3e' is not a number"),
        ("dimacs-arcs.gr", "a 3 1 5\n", "", "4 edges declared, but only 3 found"),
        ("pajek-mixed.net", "1 3 4", "1 3 4,5", ":9: '4,5' is not a number"),
        ("metis-weights.graph", "1 1 1\n", "", "4 vertices declared"),
        ("metis-weights.graph", "4 2 111", "4 3 111", "6 entries declared"),
        ("libsvm-queries.txt", "3:2", "3:2:1", "libffm"),
        ("libsvm-queries.txt", "3:2", "3", ":2: 3 is neither"),
        ("hypre-single.00000", "2 2 2", "2 3 2", "the last rank's file may be missing"),
    ],
)
def test_fault_is_named_with_its_place(name, old, new, said, spio):
    saved(name, TEXTS[name][0].replace(old, new))
    assert said in spio("convert", name, "out.npz", code=3).err


@pytest.mark.parametrize("name", ["a.graph", "a.svm", "a.net", "a.gr"])
def test_edge_list_stays_one_under_another_formats_extension(name):
    assert spio_cli.info(saved(name, "0 1\n1 2\n2 0\n")).codec == "edges"


def test_matrix_market_loads_no_other_text_format():
    script = "import sys, spio_cli; spio_cli.convert('a.mtx', 'a.csr'); print(*sys.modules)"
    save_mtx("a.mtx", SQUARE)
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    loaded = {name.split(".")[3] for name in modules if name.startswith("spio_cli.codecs.formats.")}
    assert loaded == {"matrix_market", "rocalution"}
    assert "spio_cli.codecs.refusals" not in modules
