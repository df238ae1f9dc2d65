"""No file of a job replaces an input, another of its files, or a matrix that was not named as its output."""

import os
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import spio_cli
from tests.saving import full_files
from tests.saving.full_files import A
from tests.support import save_mtx


@pytest.fixture(autouse=True)
def files(spio):
    save_mtx("a.mtx", A)
    Path("t.csv").write_text(",p,q\nann,1.5,0\nbob,0,2\n")
    Path("order.txt").write_text("".join(f"{row}\n" for row in range(6)))


def refused(spio, command, code=2):
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    message = spio(*command.split(), code=code).err
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
    return message


def test_existing_output_that_may_be_a_second_input_needs_o(spio):
    Path("u.csv").write_text("source,target\na,b\n")
    Path("notes.npz").write_text("Dear all,\n")
    scipy.io.savemat("k.mat", {"K": A})
    spio("convert", "a.mtx", "a.rsio")
    spio("convert", "a.mtx", "a.csr")
    full_files.workspace()
    causes = {
        "t.csv u.csv": "own extension",
        "a.rsio a.csr": "own format",
        "a.mtx notes.npz": "no matrix",
        "a.mtx in.mat": "title",
        "a.mtx k.mat": "holds K",
        f"a.mtx {full_files.petsc()}": "holds object 1",
    }
    for pair, cause in causes.items():
        assert cause in refused(spio, f"convert {pair}")
    spio("convert", "a.mtx", "-o", "in.mat")


@pytest.mark.parametrize("source", [full_files.workspace, full_files.petsc, full_files.csv, lambda: "t.csv"])
@pytest.mark.parametrize(
    "output", ["o.rsio", "o.h5", "o.h5ad", "o.svm", "o.npz", "o.raw", "o.rb", "o.00000", "o.mtx.gz"]
)
def test_command_can_be_run_again(spio, source, output):
    arguments = (
        "convert",
        source(),
        output,
        "--save-labels",
        "names",
        "--reorder",
        "random",
        "--save-permutation",
        "p",
    )
    spio(*arguments)
    spio(*arguments)


def test_empty_file_is_always_replaced(spio):
    Path("b.mtx").touch()
    spio("convert", "a.mtx", "b.mtx")


@pytest.mark.parametrize(
    "command",
    [
        "convert a.mtx b.npz --reorder @order.txt --save-permutation order.txt",
        "convert a.mtx b.npz --reorder rcm --save-permutation t.csv",
        "convert a.mtx b.npz --reorder rcm --save-permutation d.rows.txt --scale rows --save-scaling d",
        "convert a.mtx -o order.txt --to mtx --rows @order.txt",
        "convert n.rows.tsv b.npz --save-labels n",
        "convert t.csv b.npz --row-labels m.rows.tsv --save-labels m",
        "convert t.csv n.cols.tsv --save-labels n",
        "convert a.part00000.mtx a.mtx --parts 2",
        "info a.mtx --reorder rcm --save-permutation link.mtx",
        "diff a.mtx t.csv -o link.mtx",
    ],
)
def test_no_file_of_a_job_replaces_another(spio, command):
    save_mtx("n.rows.tsv", A)
    save_mtx("a.part00000.mtx", A)
    Path("m.rows.tsv").write_text("x\ny\n")
    os.link("a.mtx", "link.mtx")
    refused(spio, command)


def test_parts_and_vectors_of_a_batch_keep_off_its_other_files(spio):
    os.mkdir("set")
    save_mtx("set/a.mtx", A)
    before = Path(save_mtx("set/a.part00000.mtx", np.eye(2))).read_bytes()
    spio("convert", "set", "--out-dir", "set", "--to", "mtx", "--parts", 2, "-j", 1, code=2)
    assert Path("set/a.part00000.mtx").read_bytes() == before
    full_files.petsc("s.petsc")
    save_mtx("s.rhs.mtx", np.eye(2))
    spio("convert", "s.petsc", "s.rhs.mtx", "--out-dir", "ranks", "--to", "hypre", "-j", 1, code=2)
    assert spio_cli.read("ranks/s.rhs.00000").shape == (2, 2)


def test_strangers_file_is_neither_replaced_nor_adopted(spio):
    spio_cli.write(A, "H.rhs", to_codec="hypre")
    assert "H.rhs.00000" in refused(spio, f"convert {full_files.petsc()} H --to hypre", code=5)
    Path("b.npz.rows.tsv").write_text("mine\n")
    assert "b.npz.rows.tsv" in refused(spio, "convert a.mtx b.npz", code=5)


def test_stale_labels_and_right_hand_sides_go_with_what_they_belonged_to(spio):
    spio("convert", "t.csv", "t.npz", "--save-labels", "n")
    Path("ids").write_text("x\ny\n")
    spio("convert", "t.npz", "u.mtx", "--row-labels", "ids", "--save-labels", "n")
    assert (Path("n.rows.tsv").read_text(), Path("n.cols.tsv").exists()) == ("x\ny\n", False)
    spio("convert", full_files.petsc(), "H", "--to", "hypre")
    assert "holds rhs" in refused(spio, "convert a.mtx H --to hypre")
    spio("convert", "a.mtx", "-o", "H", "--to", "hypre")
    assert not Path("H.rhs.00000").exists()
