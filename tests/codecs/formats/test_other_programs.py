"""Other programs' formats, from bytes that follow their descriptions and from those programs themselves."""

import gzip
import io
import json
import pickle
import shutil
import struct
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.binary.half_floats import from_float16
from spio_cli.codecs.text.lines import chunks
from tests.foreign_samples import GRAPH, SAMPLES, SQUARE, TEXTS
from tests.support import assert_same, matrices, random_matrix, read_quietly, save_mtx

SAVINGS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "unended": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def dense(path, **options):
    return read_quietly(path, **options).to_scipy().toarray()


def saved(name, data=None):
    data = SAMPLES[name] if data is None else data
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return name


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
        ("*Vertices 3 1\n*Matrix\n7 8\n", [[0, 7, 8], [0, 0, 0], [0, 0, 0]]),
        ("*vertices 2\n*edgeslist\n1 1 2\n", [[1, 1], [1, 0]]),
        ("# Column indices are zero-based\n1 1:2\n0\n", [[0, 2], [0, 0]]),
        ("3 3\n1 2\n2 3\n3 1\n", np.array([[0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 1, 0, 1]])),  # no METIS ring
    ],
)
def test_rarer_forms_are_read(text, expected):
    np.testing.assert_array_equal(dense(saved("file", text)), expected)


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("octave-variables.txt", "2 3 2", "2 4 2", ":24: column 4 is outside 1 to 3"),
        ("octave-variables.txt", "nnz: 5", "nnz: 6", "6 entries declared, but only 5 found"),
        ("petsc-text-log.txt", "(2, 2.)", "(2, 2x)", ":5: '2x' is no number"),
        ("petsc-text-log.txt", "row 1", "row 2", "not numbered"),
        ("petsc-text-log.txt", "row 1", "step 7\nrow 1", "other output interrupts the matrix"),
        ("petsc-text-script.m", "Nonzeros = 5", "Nonzeros = 4", "more than the 4 entries"),
        ("amgx-system.mtx", "8\n9\n", "8\n", "promises 9 numbers"),
        ("abaqus-job.mtx", "1.000000000000000e+36", "1e3e", ":4: '1e3e' is no number"),
        ("dimacs-arcs.gr", "a 3 1 5\n", "", "4 edges declared, but only 3 found"),
        ("pajek-mixed.net", "1 3 4", "1 3 4,5", ":9: '4,5' is no number"),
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
    assert spio_cli.info(saved(name, "1 2\n2 3\n3 1\n")).codec == "edges"


def test_petsc_rows_take_their_width_from_the_option(spio):
    saved("log", "Mat Object: 1 MPI process\n type: seqaij\nrow 0: (0, 1.) \nrow 1: (0, 2.) \n")
    assert dense("log", input_shape=(2, 1)).tolist() == [[1], [2]]
    assert dense("log", input_shape=(2, 3)).tolist() == [[1, 0, 0], [2, 0, 0]]
    assert "this matrix has 2" in spio("info", "log", "--input-shape", "3x3", code=3).err


def test_petsc_vector_that_other_output_may_have_cut_gets_an_alert(spio):
    saved("log", "Vec Object: 1 MPI process\n type: seq\n1.\nstep 7\n2.5\n")
    assert "line 5 looks like more of it" in spio("convert", "log", "b.npy", "-q").err


def test_count_after_a_pajek_keyword_is_checked(spio):
    assert "declares 3 edges, and has 1" in spio("info", saved("a.net", "*Vertices 2\n*Edges 3\n1 2\n")).err
    assert not spio("info", saved("a.net", "*Vertices 2\n*Edges 1\n1 2\n")).err


@pytest.mark.parametrize(("weight", "is_rounded"), [(2**53 + 1, True), (2**53 + 2, False)])
def test_long_integer_among_real_weights_is_not_rounded_in_silence(spio, weight, is_rounded):
    said = spio("convert", saved("a.gr", f"p sp 2 2\na 1 2 0.5\na 2 1 {weight}\n"), "a.npz").err
    assert ("a.gr:3: an integer is too long for float64" in said) == is_rounded


def test_npz_without_a_shape_names_what_is_wrong_with_its_arrays(spio):
    np.savez("a.npz", data=[1.0], row=[-3], col=[0])
    assert "index -3" in spio("info", "a.npz", code=3).err
    np.savez("a.npz", data=[1.0], indices=[0], indptr=np.empty(0, int))
    assert "indptr is empty" in spio("info", "a.npz", code=3).err


def test_libsvm_without_entries_is_known_by_its_name():
    assert dense(saved("a.svm", "1\n-1\n"), input_shape=(2, 3)).tolist() == [[0] * 3] * 2


@pytest.mark.parametrize(("line", "width"), [("1 0:5", 11), ("1\t0:5", 11), ("1 10:5", 10), ("1 2:5 # 0:5", 10)])
def test_libsvm_counts_from_0_wherever_its_only_index_0_stands(line, width):
    for lines_before in range(40):
        lines = ["1 10:2.25"] * 39
        lines.insert(lines_before, line)
        assert dense(saved("a.svm", "\n".join(lines) + "\n")).shape == (40, width)


def test_hypre_adds_what_a_rank_has_for_another_and_needs_every_part(spio):
    saved("A.00000", "0 0 0 0\n0 0 1\n1 1 10\n1 1 20\n")
    saved("A.00001", "1 0 1 0\n")
    saved("A.00002", "1 1 1 1\n1 1 5\n1 1 2\n")
    np.testing.assert_array_equal(dense("A.00001"), [[1, 0], [0, 32]])
    assert len(spio("info", ".", "--json").records) == 1
    Path("A.00001").unlink()
    assert "A.00001 is missing" in spio("info", "A.00000", code=3).err


def test_hypre_replaces_repeats_beyond_memory(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 4096)
    lines = [f"{row} {col} {value}\n" for row in range(300) for value in (9, row) for col in range(40)]
    saved("A.00000", "0 299 0 39\n" + "".join(lines))
    spio_cli.convert("A.00000", "out.npz", memory_limit="200K")
    np.testing.assert_array_equal(sp.load_npz("out.npz").toarray(), np.repeat(np.arange(300)[:, None], 40, axis=1))


@given(matrices(["float64"], 30), st.sampled_from([0, 1]))
def test_scikit_learn_and_spio_read_each_others_files(matrix, base):
    datasets = pytest.importorskip("sklearn.datasets")
    if not matrix.nnz:
        return
    rows, cols = matrix.shape
    matrix = sp.csr_matrix(matrix.toarray().round(6))  # scikit-learn prints sixteen digits
    targets = np.arange(rows) / 4 - 1
    datasets.dump_svmlight_file(matrix, targets, "theirs", zero_based=not base, query_id=np.arange(rows) // 3)
    options = {"input_base": base, "input_shape": (rows, cols), "base": base}
    spio_cli.convert("theirs", "ours.svm", verify=True, **options)
    found = datasets.load_svmlight_file("ours.svm", n_features=cols, zero_based=not base, query_id=True)
    assert_same(found[0], matrix)
    assert found[1].tolist() == targets.tolist()
    assert found[2].tolist() == (np.arange(rows) // 3).tolist()


def test_lists_of_labels_and_vertex_weights_are_written_back(spio):
    spio("convert", saved("libsvm-labels.txt"), "out.svm", "--base", "0", "--verify")
    assert Path("out.svm").read_text() == "0,3 0:4 1:-1.5\n 2:2\n1 0:0.25 2:3\n"
    spio("convert", saved("metis-weights.graph"), "out.graph", "--verify")
    assert Path("out.graph").read_text() == "% c\n4 2 111 2\n1 7 8 2 3 3 5\n1 0 1 1 3\n2 2 2 1 5\n1 1 1\n"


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


@pytest.mark.parametrize(
    ("letters", "value", "expected"),
    [
        (b"SI", struct.pack("<f", 1.5), 1.5),
        (b"ZL", struct.pack("<2d", 1.5, -2), 1.5 - 2j),
        (b"HI", struct.pack("<e", 6e-8), 2**-24),
        (b"BL", b"\xc0\xbf", -1.5),
        (b"YI", b"\x80\x3f\x00\x40", 1 + 2j),
    ],
)
def test_ginkgo_values_are_widened_exactly(letters, value, expected, spio):
    indices = struct.pack("<2i" if letters.endswith(b"I") else "<2q", 1, 0)
    data = b"GINKGO" + letters + struct.pack("<3Q", 2, 1, 1) + indices + value
    assert dense(saved("a.bin", data)).tolist() == [[0], [expected]]
    assert "cut short" in spio("info", saved("a.bin", data[:-1]), code=3).err


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_signalling_nan_of_float16_is_widened_in_silence():
    bits = np.array([0x7C01, 0x3C00], np.uint16)
    np.save("a.npy", bits.view(np.float16))
    for widened in (spio_cli.read("a.npy").values, from_float16(bits)):
        assert np.isnan(widened[0]) and widened[1] == 1


def test_rocm_vectors_and_bfloat16_are_read():
    saved("v.bin", b"#rocALUTION binary vector file\n" + struct.pack("<ii2d", 10602, 2, 1.5, -2))
    record = b"v".ljust(512, b"\0") + struct.pack("<3Q", 0, 8, 2) + b"\xc0\x3f\x00\xc0"
    saved("v.rsio", b"ROCSPARSEIO.1".ljust(16, b"\0") + record)
    assert dense("v.bin").tolist() == dense("v.rsio").tolist() == [[1.5], [-2]]


def test_npz_files_of_other_writers_are_read(spio):
    matrix = random_matrix(5, 7, 0.4)
    coo = matrix.tocoo()
    csc = matrix.tocsc()
    types = {"pointers_to_1": "int64", "indices_1": "int64", "values": "float64"}
    keys = {"version": "0.1", "format": "CSR", "shape": [5, 7], "number_of_stored_values": matrix.nnz}
    text = json.dumps({"binsparse": keys | {"data_types": types}, "name": "né"}, ensure_ascii=False)
    by_columns = {"data": csc.data, "indices": csc.indices, "indptr": csc.indptr, "shape": (5, 7)}
    for arrays in (
        by_columns,
        {f"adj_{name}": array for name, array in by_columns.items()},
        by_columns | {"compressed_axes": [1], "fill_value": 0.0, "format": "gcxs"},
        {"data": coo.data, "row": coo.row, "col": coo.col, "shape": (5, 7)},
        {"data": coo.data, "coords": coo.coords, "shape": (5, 7), "fill_value": 0.0, "format": "coo"},
        {"binsparse": text, "pointers_to_1": matrix.indptr, "indices_1": matrix.indices, "values": matrix.data},
        {"A": np.asfortranarray(matrix.toarray()), "b": np.ones(5)},
    ):
        np.savez_compressed("a.npz", **arrays)
        assert_same(read_quietly("a.npz"), matrix)
    np.savez("a.npz", data=coo.data, coords=coo.coords, shape=(5, 7), fill_value=np.nan, format="coo")
    assert "fill value is nan" in spio("info", "a.npz", code=3).err


def test_tar_without_a_mark_is_read():
    text = Path(save_mtx("a.mtx", SQUARE)).read_bytes()
    member = tarfile.TarInfo("a.mtx")
    member.size = len(text)
    header = bytearray(member.tobuf(tarfile.USTAR_FORMAT)[:257].ljust(512, b"\0"))
    header[148:156] = b" " * 8
    header[148:156] = b"%06o\0 " % sum(header)
    np.testing.assert_array_equal(dense(saved("old", bytes(header) + text.ljust(512 * 3, b"\0"))), SQUARE)


def zipped(member):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(member, "0 1\n")
    return data.getvalue()


def in_hdf5(*groups, attribute="other"):
    data = io.BytesIO()
    with h5py.File(data, "w") as file:
        for name in groups:
            file.create_group(name).attrs[attribute] = 1
    return data.getvalue()


_TENSORS = b'{"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}'
REFUSED = [
    ("tensor", "a.tns", "# c\n1 1 1 2.5\n"),
    ("UCINET", "a", "dl n=2\ndata:\n0 1\n1 0\n"),
    ("MPS", "a", "* c\nNAME  a\nROWS\n N cost\nCOLUMNS\nENDATA\n"),
    (".rds", "a", gzip.compress(b"X\n\0\0\0\3\0\4\3\1")),
    (".RData", "a", b"RDX3\nX\n\0\0\0\3"),
    ("GraphML", "a", '<?xml version="1.0"?>\n<!-- c -->\n<graphml>'),
    ("GML", "a", 'Creator "me"\ngraph\n[\n node [ id 1 ]\n]\n'),
    ("GEXF", "a", "<?xml version='1.0'?>\n<gexf version='1.2'>"),
    ("Graphviz", "a", "/* c */\ndigraph {\n  0 -> 1;\n}\n"),
    ("index set", "a", "IS Object: 1 MPI process\n  type: general\nNumber of indices in set 2\n0 1\n1 0\n"),
    ("Feather", "a", b"ARROW1\0\0\xff\xff\xff\xff"),
    ("pickle", "a", pickle.dumps([1.5], protocol=4)),
    ("zarr", "a.zip", zipped("X/.zarray")),
    ("safetensors", "a", struct.pack("<Q", len(_TENSORS)) + _TENSORS + bytes(4)),
    ("PyTorch", "a.pt", zipped("a/data.pkl")),
    ("PyTorch", "a.pt", bytes.fromhex("80028a0a6cfc9c46f9206aa85019")),
    ("Octave's binary", "a.mat", b"Octave-1-L\0\1\0\0\0A"),
    ("Octave's HDF5", "a.h5", in_hdf5("A", attribute="OCTAVE_NEW_FORMAT")),
    ("cooler", "a.h5", in_hdf5(*(f"resolutions/2/{name}" for name in ("bins", "chroms", "indexes", "pixels")))),
    ("loom", "a.h5", in_hdf5("matrix", "row_attrs", "col_attrs")),
    ("adjacency", "a", "#x.py\n# GMT Mon Jan  1 00:00:00 2024\n# \n0 1\n1 2\n2\n"),
    ("OP4", "a", "       2       2       6       2KAA     1P,3E24.17\n       1       1       1\n"),
    ("OP4", "a", struct.pack("<5i8si", 24, 2, 2, 6, 2, b"KAA     ", 24)),
    ("Abaqus", "a.mtx", "** ELEMENT NUMBER 1\n*USER ELEMENT, NODES=2\n*MATRIX,TYPE=STIFFNESS\n1.0,\n"),
]


@pytest.mark.parametrize(("word", "name", "data"), REFUSED, ids=[case[0] for case in REFUSED])
def test_format_is_refused_by_name_with_a_way_out(word, name, data, spio):
    cause, hint = spio("convert", saved(name, data), "out.mtx", code=3).err.split("hint:")
    assert word in cause and "spio does not read" in cause and hint.strip()


def test_zarr_folder_is_refused_as_one_thing(spio):
    Path("cells/X").mkdir(parents=True)
    saved("cells/.zgroup", '{"zarr_format": 2}')
    saved("cells/X/0", "0 1\n")
    assert "a zarr store" in spio("info", "cells", code=3).err


def test_matrix_market_loads_no_other_text_format():
    script = "import sys, spio_cli; spio_cli.convert('a.mtx', 'a.csr'); print(*sys.modules)"
    save_mtx("a.mtx", SQUARE)
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    loaded = {name.split(".")[3] for name in modules if name.startswith("spio_cli.codecs.formats.")}
    assert loaded == {"matrix_market", "rocalution"}
    assert "spio_cli.codecs.refusals" not in modules
