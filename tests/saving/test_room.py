"""In place and in the input's own format, nothing is lost. A right-hand side and made-up numbers' names never are."""

import os
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse as sp

import spio_cli
from tests.saving import full_files
from tests.saving.full_files import A, B, X, petsc_bytes
from tests.support import assert_same, save_mtx

pytestmark = pytest.mark.usefixtures("spio")
EDGES = "source,target,weight\nann,bob,1.5\nbob,cy,2.5\n"


@pytest.mark.parametrize("output", [["in.mat"], ["-o", "out.mat"], ["--out-dir", ".", "--to", "mat"]])
def test_workspace_keeps_its_strings_structs_and_types(spio, output):
    spio("convert", full_files.workspace(), *output, "--reorder", "rcm", "--verify")
    found = scipy.io.loadmat("out.mat" if "-o" in output else "in.mat", simplify_cells=True)
    assert (found["title"], found["options"], found["counts"].dtype) == ("heat", {"tol": 0.5, "name": "cg"}, np.int16)
    np.testing.assert_allclose(found["A"] @ found["x"], found["b"])


def test_hdf5_keeps_its_groups_in_place(spio):
    spio("convert", full_files.binsparse(), "in.h5", "--transpose")
    with h5py.File("in.h5") as file:
        assert (file.attrs["author"], list(file["mesh/xy"])) == ("me", [0, 1, 2, 3])


@pytest.mark.parametrize(
    ("make", "lost"), [(full_files.csv, "time"), (full_files.parquet, "time"), (full_files.npz, "names")]
)
def test_what_cannot_be_written_again_is_refused_in_place_and_in_the_same_format(spio, make, lost):
    source = make()
    before = Path(source).read_bytes()
    other = f"out{Path(source).suffix}"
    for output in (source, other):
        assert lost in spio("convert", source, "-o", output, "-q", code=4).err
    assert lost in spio("convert", source, source, "--object", 0, code=4).err
    spio("convert", source, other, "--object", 0)
    assert lost in spio("convert", source, "out.mtx").err
    assert Path(source).read_bytes() == before


def test_file_keeps_its_format_layout_and_types_in_place(spio):
    Path("t.csv").write_text(",p,q\nann,1.5,0\nbob,0,2\n")
    spio("convert", "t.csv", "t.csv", "--transpose")
    assert pd.read_csv("t.csv", index_col=0).to_dict("index") == {
        "p": {"ann": 1.5, "bob": 0},
        "q": {"ann": 0, "bob": 2},
    }
    assert "table file into a npz file" in spio("convert", "t.csv", "t.csv", "--to", "npz", code=4).err
    spio_cli.write(A, "a.rsio", layout="hell", index_type="i64", base=1, dtype="float32")
    before = Path("a.rsio").read_bytes()
    spio("convert", "a.rsio", "a.rsio")
    assert Path("a.rsio").read_bytes() == before
    scipy.io.savemat("a.mat", {"A": np.eye(2, dtype=np.float32)})
    spio("convert", "a.mat", "a.mat", "--transpose")
    assert scipy.io.whosmat("a.mat") == [("A", (2, 2), "single")]


@pytest.mark.parametrize("change", ["--scale=ruiz", "--shift=1", "--symmetrize=sum", "--cols=:3", "--transpose"])
def test_first_vector_of_a_petsc_file_is_its_right_hand_side(spio, change):
    assert (
        spio("convert", full_files.petsc(), "out.petsc", change, "--save-scaling=d" if "scale" in change else "-q").err
        == ""
    )
    matrix = spio_cli.read("out.petsc").to_scipy()
    rhs = B * np.loadtxt("d.rows.txt") if "scale" in change else B
    found = Path("out.petsc").read_bytes()
    assert found[: -8 * len(B)] == petsc_bytes(matrix, rhs)[: -8 * len(B)]
    np.testing.assert_allclose(np.frombuffer(found[-8 * len(B) :], ">f8"), rhs)


def test_rhs_joins_a_matrix_and_a_vector_into_one_system(spio):
    spio_cli.write(A, "A", to_codec="hypre", parts=2)
    spio_cli.write(B, "f", to_codec="hypre", parts=2)
    spio("convert", "A.00000", "s.petsc", "--rhs", "f.00000")
    assert Path("s.petsc").read_bytes() == petsc_bytes(A, B)
    spio("convert", "s.petsc", "H", "--to", "hypre")
    spio("convert", "H.00000", "t.petsc")
    assert Path("t.petsc").read_bytes() == petsc_bytes(A, B)
    spio_cli.write(A, "u.petsc", rhs=B)
    assert Path("u.petsc").read_bytes() == petsc_bytes(A, B)
    spio_cli.write(B[:2], "short.npy")
    assert "2 × 1, and the matrix has 6 rows" in spio("info", "A.00000", "--rhs", "short.npy", code=2).err


def test_right_hand_side_comes_first_in_petsc_and_no_solution_takes_its_place(spio):
    scipy.io.savemat("a.mat", {"x": X, "A": A, "b": B})
    spio("convert", "a.mat", "a.petsc")
    assert Path("a.petsc").read_bytes() == petsc_bytes(A, B, X)
    scipy.io.savemat("b.mat", {"x": X, "A": A})
    assert "no room for x" in spio("convert", "b.mat", "b.petsc").err
    assert Path("b.petsc").read_bytes() == petsc_bytes(A)


def test_right_hand_side_stays_one_through_a_format_with_names(spio):
    spio("convert", full_files.petsc(), "a.mat")
    spio("convert", "a.mat", "b.rsio", "--scale", "rows")
    assert [each.role for each in spio_cli.info("b.rsio").objects] == ["matrix", "rhs"]


def test_matrix_is_widened_for_the_sake_of_its_right_hand_side(spio):
    scipy.io.savemat("a.mat", {"A": A, "b": 1j * B[:, None]})
    spio("convert", "a.mat", "a.petsc", "--verify")
    assert spio_cli.read("a.petsc", object=1).values.tolist() == (1j * B).tolist()


def test_vector_that_may_be_the_right_hand_side_is_not_dropped(spio):
    scipy.io.savemat("a.mat", {"K": A, "f": B[:, None]})
    assert "--rhs f" in spio("convert", "a.mat", "a.petsc", "--scale", "ruiz", code=4).err
    spio("convert", "a.mat", "a.petsc", "--scale", "ruiz", "--rhs", "f", "--save-scaling", "d")
    scaled = [spio_cli.read("a.petsc", object=each).to_scipy().toarray() for each in (0, 1)]
    np.testing.assert_allclose(np.linalg.solve(*scaled).ravel() * np.loadtxt("d.cols.txt"), X)


@pytest.mark.parametrize("change", ["--transpose", "--triangle=lower", "--diagonal=drop", "--pattern"])
def test_stale_solution_is_named_in_the_summary_and_refused_in_place(spio, change):
    full_files.container()
    assert "without x" in spio("convert", "in.rsio", "-o", "out.rsio", change).out
    assert [each.name for each in spio_cli.info("out.rsio").objects] == ["A", "b"]
    assert "x would be lost" in spio("convert", "in.rsio", "in.rsio", change, code=4).err


def test_solution_stays_where_a_step_leaves_the_operator_as_it_was(spio):
    scipy.io.savemat("a.mat", {"A": A + A.T, "x": X})
    assert spio("convert", "a.mat", "a.mat", "--transpose", "--diagonal", "add", "--json").record["left_out"] == []


@pytest.mark.parametrize("extension", ["mat", "petsc"])
def test_stiffness_and_mass_get_one_order_and_one_scaling(spio, extension):
    mass = sp.diags_array(X).tocsc()
    scipy.io.savemat("a.mat", {"K": A, "M": mass, "small": sp.csc_array(np.array([[1.0, 2], [3, 4]]))})
    spio("convert", "a.mat", "-o", f"in.{extension}")
    spio("convert", f"in.{extension}", "-o", "out.mat", "--reorder", "rcm", "--scale", "ruiz")
    found = [spio_cli.read("out.mat", object=each).to_scipy().toarray() for each in (0, 1)]
    expected = scipy.linalg.eigvals(A.toarray(), mass.toarray())
    np.testing.assert_allclose(np.sort(abs(scipy.linalg.eigvals(*found))), np.sort(abs(expected)))


def test_empty_rows_are_not_dropped_from_a_matrix_that_has_entries_there(spio):
    scipy.io.savemat("a.mat", {"K": sp.diags_array([1.0, 0]).tocsc(), "M": sp.eye_array(2).tocsc()})
    assert "M has entries in the rows" in spio("convert", "a.mat", "b.rsio", "--drop-empty", "both", code=4).err


@pytest.mark.parametrize("output", ["g.npz", "g.csr", "g.raw"])
def test_names_of_nodes_lie_beside_a_file_without_room_and_are_found_again(spio, output):
    Path("g.csv").write_text(EDGES)
    os.mkdir("out")
    result = spio("convert", "g.csv", f"out/{output}")
    assert (f"out/{output}.rows.tsv" in result.out, result.err) == (True, "")
    assert Path(f"out/{output}.cols.tsv").read_text().split() == ["ann", "bob", "cy"]
    spio("convert", f"out/{output}", "back.csv")
    assert Path("back.csv").read_text() == EDGES
    assert [record["file"] for record in spio("info", "out", "--json").records] == [f"out/{output}"]
    spio("convert", save_mtx("a.mtx", A), "-o", f"out/{output}")
    assert os.listdir("out") == [output]
    assert_same(spio_cli.read(f"out/{output}"), A)


def test_names_that_go_down_a_pipe_get_a_note(spio):
    Path("g.csv").write_text(EDGES)
    assert "--save-labels" in spio("convert", "g.csv", "-", "--to", "mtx").err


def test_info_lists_roles_and_extras_without_a_message(spio):
    result = spio("info", full_files.workspace(), "--header")
    shown = " ".join(result.out.split())
    assert ("b (dense 6 × 1, right-hand side)" in shown, "title (string)" in shown, result.err) == (True, True, "")
    assert spio("info", full_files.cells()).err == ""
