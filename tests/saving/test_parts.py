"""`convert --parts`, against SciPy's slices and hypre's description."""

import os
import struct
import tempfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.core.errors import OutputError
from spio_cli.dataset import loading
from spio_cli.saving.writing import Writer
from tests.support import assert_same, matrices, random_matrix, read_quietly, save_mtx

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def save_system(rows=9, cols=9):
    matrix = random_matrix(rows, cols, 0.4)
    rhs = np.arange(rows) - 2.0
    scipy.io.savemat("system.mat", {"A": matrix, "b": rhs[:, None]})
    return matrix, rhs


@given(matrices(["float64"], 40), st.integers(1, 6), st.sampled_from(["mtx", "npz", "mtx.gz", "rsio", "rb", "raw"]))
def test_parts_are_the_rows_in_about_equal_shares_and_join_undoes_them(matrix, count, extension):
    count = min(count, max(matrix.shape[0], 1))
    with tempfile.TemporaryDirectory() as folder:
        done = spio_cli.write(matrix, f"{folder}/a.{extension}", parts=count, verify=True)
        assert [part.output for part in done.parts] == sorted(map(str, Path(folder).iterdir()))
        assert [part.first_row for part in done.parts] == [0, *(part.end_row for part in done.parts[:-1])]
        assert (len(done.parts), done.parts[-1].end_row) == (count, matrix.shape[0])
        for part in done.parts:
            assert_same(read_quietly(part.output), matrix[part.first_row : part.end_row])
            assert part.nnz <= matrix.nnz / count + matrix.shape[1] + 1
        spio_cli.join([part.output for part in done.parts], f"{folder}/joined.npz", along="rows")
        assert_same(sp.load_npz(f"{folder}/joined.npz"), matrix)


@pytest.mark.parametrize(("name", "codec"), [("a.csr", None), ("a.svm", None), ("A", "hypre"), ("A.bin", "hypre")])
def test_parts_are_the_same_beyond_memory(name, codec):
    sp.save_npz("in.npz", sp.coo_array(random_matrix(400, 300, 0.1).T))
    written = []
    for folder, limit in (("whole", None), ("banded", "600K")):
        os.mkdir(folder)
        done = spio_cli.convert("in.npz", f"{folder}/{name}", to_codec=codec, parts=7, memory_limit=limit)
        assert done.in_bands == bool(limit)
        written.append({path.name: path.read_bytes() for path in Path(folder).iterdir()})
    assert written[0] == written[1] and len(written[0]) == 7


def test_vectors_and_labels_are_split_alike(spio):
    _, rhs = save_system()
    names = [f"r{row}" for row in range(9)]
    Path("names").write_text("\n".join(names))
    options = ["--parts", 3, "--row-labels", "names", "--save-labels", "out", "--json"]
    for number, part in enumerate(spio("convert", "system.mat", "-o", "out.mat", *options).record["parts"]):
        rows = slice(part["first_row"], part["end_row"])
        assert scipy.io.loadmat(part["output"])["b"].ravel().tolist() == rhs[rows].tolist()
        assert Path(f"out.part0000{number}.rows.tsv").read_text().split() == names[rows]


@pytest.mark.parametrize("base", [0, 1])
def test_hypre_text_has_global_indices_and_its_right_hand_side(base, spio):
    matrix, rhs = save_system(9, 5)
    spio("convert", "system.mat", "A", "--to", "hypre", "--parts", 2, "--base", base, "--verify")
    heads = np.array([np.loadtxt(f"A.0000{rank}", max_rows=1) for rank in range(2)]) - base
    assert heads[0, ::2].tolist() == [0, 0] and heads[1, 1::2].tolist() == [8, 4]
    assert (heads[1, ::2] == heads[0, 1::2] + 1).all()
    rows, cols, values = np.vstack([np.loadtxt(f"A.0000{rank}", skiprows=1) for rank in range(2)]).T
    assert_same(sp.coo_array((values, (rows.astype(int) - base, cols.astype(int) - base)), shape=(9, 5)), matrix)
    vectors = [np.loadtxt(f"A.b.0000{rank}") for rank in range(2)]
    assert [vector[0].tolist() for vector in vectors] == (heads[:, :2] + base).tolist()
    assert np.vstack([vector[1:] for vector in vectors]).tolist() == [[row + base, rhs[row]] for row in range(9)]


def test_hypre_binary_follows_its_description(spio):
    spio_cli.write(sp.csr_array([[1.0, 2], [0, 3]]), "A.bin", to_codec="hypre", parts=2, verify=True)
    assert Path("A.00001.bin").read_bytes() == struct.pack("<11Q2id", 1, 4, 8, 2, 2, 3, 1, 1, 1, 1, 1, 1, 1, 3)
    spio_cli.write(np.array([1.0, 0, 5]), "b.bin", to_codec="hypre", verify=True)
    assert Path("b.00000.bin").read_bytes() == struct.pack("<8Q3d", 1, 8, 0, 3, 3, 3, 1, 0, 1, 0, 5)
    os.remove("A.00001.bin")
    assert "declares 2 rows" in spio("info", "A.00000.bin", code=3).err


def test_the_parts_of_a_partition_are_not_cut_by_entries():
    pytest.importorskip("pymetis")
    clique = np.ones((20, 20))
    path = sp.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(20, 20))
    spio_cli.write(sp.block_diag([clique, path]), "in.npz", reorder="random")
    done = spio_cli.convert("in.npz", "out.npz", reorder="partition:2", parts=2)
    assert sorted(sp.load_npz(part.output).nnz for part in done.parts) == [path.nnz, clique.size]


def test_a_partitioners_boundaries_are_kept(monkeypatch):
    def partitioned(*arguments):
        matrix = assemble(*arguments)
        object.__setattr__(matrix, "notes", matrix.notes._replace(part_starts=(0, 1, 1)))
        return matrix

    assemble = loading.assemble
    monkeypatch.setattr(loading, "assemble", partitioned)
    matrix = random_matrix(9, 9)
    done = spio_cli.write(matrix, "A.00000", parts=3)
    assert [(part.first_row, part.end_row) for part in done.parts] == [(0, 1), (1, 1), (1, 9)]
    assert_same(read_quietly("A.00000"), matrix)


@pytest.mark.parametrize("target", ["out.csr", "A.00000"])
def test_stale_parts_stop_the_run_and_are_not_removed(target, spio):
    save_mtx("a.mtx", random_matrix(9, 9))
    spio("convert", "a.mtx", target, "--parts", 3)
    spio("convert", "a.mtx", target, "--parts", 3)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "00002" in spio("convert", "a.mtx", target, "--parts", 2, code=5).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_failure_in_a_later_part_leaves_the_old_parts(monkeypatch):
    def fail_at_the_second(writer, blocks, path, block, write=Writer.write):
        if block:
            raise OutputError("the disk is full", file=path)
        return write(writer, blocks, path, block)

    spio_cli.write(random_matrix(9, 9), "a.mtx", parts=2)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(Writer, "write", fail_at_the_second)
    with pytest.raises(OutputError, match=r"^a\.part00001\.mtx"):
        spio_cli.write(random_matrix(8, 8), "a.mtx", parts=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_parts_of_a_block_layout_hold_whole_blocks():
    done = spio_cli.write(random_matrix(12, 12, 0.5), "a.npz", layout="bsr", block=4, parts=3)
    assert [sp.load_npz(part.output).shape for part in done.parts] == [(4, 12)] * 3


def test_impossible_requests_are_refused(spio):
    save_mtx("a.mtx", random_matrix(2, 9))
    assert "--parts 2 or fewer" in spio("convert", "a.mtx", "a.npz", "--parts", 3, code=4).err
    assert "pipe" in spio("convert", "a.mtx", "-", "--to", "mtx", "--parts", 2, code=2).err


@pytest.mark.parametrize("along", ["rows", "sum"])
def test_join_takes_the_files_of_all_ranks_once(along):
    matrix = random_matrix(9, 9)
    paths = [part.output for part in spio_cli.write(matrix, "A.00000", parts=3).parts]
    spio_cli.join(paths, "out.npz", along=along)
    assert_same(sp.load_npz("out.npz"), matrix)


def test_join_gives_libsvm_parts_one_width():
    Path("a.svm").write_text("1 1:5\n2 2:6\n")
    Path("b.svm").write_text("3 3:7\n")
    spio_cli.join(["a.svm", "b.svm"], "out.npz", along="rows")
    assert_same(sp.load_npz("out.npz"), np.diag([5.0, 6, 7]))
