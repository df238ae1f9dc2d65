"""Every reader accounts for its whole file, and some writers copy what it did not interpret."""

import struct
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

import spio_cli
from spio_cli.codecs.registry import CODECS
from tests.codecs.support import contents_of, extras_of, roles_of, save_folder, saved
from tests.support import assert_same, mtx_text, random_matrix, save_mtx

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder

A = random_matrix(4, 4, 0.6)
GRAPH = sp.csr_array(np.array([[0, 1, 2], [1, 0, 0], [2, 0, 0]]))
MAIN = (None, None)


@pytest.mark.parametrize("is_labelled", [False, True])
@pytest.mark.parametrize("codec", [codec.name for codec in CODECS.values() if codec.layouts and codec.reads])
def test_a_file_that_spio_wrote_has_no_extras(spio, codec, is_labelled):
    options = ["--to", codec, *(["--pattern"] if "smtx" in codec else [])]
    options += ["--block", "1"] if codec == "bsmtx" else []
    if is_labelled:
        options += ["--row-labels", saved("ids", "a\nb\nc\n"), "--col-labels", "ids"]
    name = "out" + CODECS[codec].usual_extension
    spio("convert", save_mtx("a.mtx", GRAPH), name, *options)
    with contents_of(name, from_codec=codec, input_skip=0) as contents:  # a bare table could start with a header
        assert (contents.extras, contents.forms) == ([], [])


@pytest.mark.parametrize("layout", ["hyb", "hell", "dia", "bsr", "dense"])
def test_spios_own_npz_has_no_extras(spio, layout):
    spio("convert", save_mtx("a.mtx", A), "a.npz", "--format", layout, "--base", "1" if layout == "hyb" else "0")
    assert not extras_of("a.npz")


def workspace(**options):
    variables = {"A": A, "counts": np.arange(6, dtype=np.int16).reshape(2, 3), "title": "heat"}
    variables |= {"cube": np.ones((2, 2, 2)), "list": np.array(["a", 1], object), "mesh": {"h": 0.5, "xy": np.eye(2)}}
    scipy.io.savemat("in.mat", variables, **options)
    return "in.mat"


def test_mat_variables_that_are_no_matrix_are_extras():
    assert extras_of(workspace()) == {"title": "string", "cube": "array", "list": "cell array", "mesh": "struct"}
    scipy.io.savemat("old.mat", {"A": A, "title": "heat"}, format="4")
    with contents_of("old.mat") as contents:
        assert ([extra.name for extra in contents.extras], contents.forms) == (["title"], ["version 4"])


def test_suitesparse_names_b_and_x():
    scipy.io.savemat("p.mat", {"Problem": {"A": A, "b": np.ones((4, 1)), "x": np.ones((4, 1)), "title": "t"}})
    with zipfile.ZipFile("p.zip", "w") as archive:
        archive.writestr("p/p.mtx", mtx_text(A))
        archive.writestr("p/p_b.mtx", mtx_text(np.ones((4, 1))))
        archive.writestr("p/p_x.mtx", mtx_text(np.ones((4, 1))))
        archive.writestr("p/README", "Hello.\n")
    assert roles_of("p.mat") == roles_of("p.zip") == [MAIN, ("rhs", "rows"), ("solution", "cols")]
    assert (extras_of("p.mat"), extras_of("p.zip")) == ({"Problem": "struct"}, {"p/README": "member"})


def petsc_system():
    matrix = struct.pack(">8i2d", 1211216, 2, 2, 2, 1, 1, 0, 1, 4, 5)
    index_set = struct.pack(">4i", 1211218, 2, 1, 0)
    return saved("in.petsc", matrix + index_set + struct.pack(">2i2d", 1211214, 2, 7, 8) * 2)


def test_the_first_vector_after_a_petsc_matrix_is_b():
    assert roles_of(petsc_system()) == [MAIN, ("rhs", "rows"), (None, None)]
    assert extras_of("in.petsc") == {"index set 1": "index set"}


def binsparse_with_more():
    spio_cli.convert(save_mtx("a.mtx", A), "in.h5")
    with h5py.File("in.h5", "a") as file:
        file.attrs["author"] = "me"
        file["mesh/xy"] = np.arange(4, dtype=np.float32)
        file["mesh"].attrs["unit"] = np.bytes_("m")
        file["weights"] = [1, 2]
        file["alias"] = h5py.SoftLink("/mesh")
    return "in.h5"


def test_foreign_parts_of_hdf5_are_extras(spio):
    assert extras_of(binsparse_with_more()) == {
        "@author": "attribute",
        "mesh": "group",
        "weights": "dataset",
        "alias": "link",
    }
    spio("convert", save_folder("cells"), "cells.h5", "--to", "10x-h5")
    with h5py.File("cells.h5", "a") as file:
        file["matrix/features/sequence"] = [b"A"] * 4
        file.attrs["chemistry"] = "v3"
    assert extras_of("cells.h5") == {"@chemistry": "attribute"}
    assert spio("info", "cells.h5", "--json").record["row_labels"]["columns"][-1] == "sequence"


def test_hdf5_references_cannot_be_copied():
    with h5py.File(binsparse_with_more(), "a") as file:
        file["mesh"].attrs["of"] = file["weights"].ref
    with contents_of("in.h5") as contents:
        assert [extra.name for extra in contents.extras if extra.original is None] == ["mesh"]


def test_further_members_of_an_npz_are_extras():
    np.savez("a.npz", format="csr", shape=A.shape, data=A.data, indices=A.indices, indptr=A.indptr, names=["a"])
    np.savez("b.npz", A=A.toarray(), names=["a"], cube=np.ones((2, 2, 2)))
    assert (list(extras_of("a.npz")), list(extras_of("b.npz"))) == (["names"], ["names", "cube"])


def test_skipped_columns_are_extras():
    table = pd.DataFrame({"source": [0, 1], "target": [1, 0], "weight": [2.5, 1], "time": [7, 8]})
    table.to_csv("a.csv", index=False)
    table.to_parquet("a.parquet")
    assert extras_of("a.csv") == extras_of("a.parquet") == {"time": "column"}
    assert extras_of(saved("a.txt", "0 1 2.5 7\n1 0 1 8\n"), input_columns="row,col,value") == {"column 4": "column"}


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ('*Vertices 2\n1 "a" 0.1 0.2\n*Arcs\n1 2 1 c Red\n*Partition p\n*Vertices 2\n1\n2\n', {"drawing", "partition"}),
        ("p max 2 1\nn 1 s\nn 2 t\na 1 2 5\n", {"facts about vertices"}),
        ("1 1:2 # doc 7\n0 2:1 # doc 8\n", {"text"}),
        ("# name: k\n# type: scalar\n3\n# name: x\n# type: matrix\n# rows: 1\n# columns: 2\n 3 4\n", {"scalar"}),
        ("gene,a,b,c,d,e\nx,1,2,3,4,5\ny,1,2,3,4,5\n", {"index name"}),
        ("0 1 {'weight': 2, 'colour': 'red'}\n", {"attributes of edges"}),
    ],
)
def test_text_formats_name_what_they_do_not_read(text, kinds):
    assert set(extras_of(saved("file", text)).values()) == kinds


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("amgx-system.mtx", [("rhs", "rows"), ("solution", "cols")]),
        ("metis-weights.graph", [("annotation", "rows")] * 2),
        ("libsvm-queries.txt", [("annotation", "rows")] * 2),
    ],
)
def test_companions_have_the_roles_that_their_format_gives(name, roles):
    assert roles_of(saved(name)) == [MAIN, *roles]


def test_a_fixture_is_a_system_with_its_solution(spio):
    spio("convert", save_mtx("a.mtx", A), "a.raw", "--fixture")
    assert roles_of("a.raw") == [MAIN, ("solution", "cols"), ("rhs", "rows")]
    x, y = (spio_cli.read("a.raw", object=name).to_scipy().toarray() for name in "xy")
    np.testing.assert_allclose(A @ x, y)


def test_hypres_rhs_files_come_back_as_b(spio):
    saved("A.00000", "0 1 0 1\n0 0 4\n1 1 5\n")
    saved("A.rhs.00000", "0 1\n0 7\n1 8\n")
    assert roles_of("A.00000") == [MAIN, ("rhs", "rows")]
    assert spio_cli.read("A.00000", object="rhs").values.tolist() == [7, 8]
    assert {Path(record["file"]).name for record in spio("info", ".", "--json").records} == {"A.00000"}
    saved("A.rhs.00000", "0 0\n0 7\n")
    assert spio_cli.info("A.00000").objects[1].role == "vector"
    assert_same(spio_cli.read("A.00000", object=0), np.diag([4.0, 5]))


def rewritten(path, **changes):
    spio_cli.convert(path, "out", to_codec=spio_cli.info(path, header=True).codec, verify=True, **changes)
    return "out"


@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_workspace_keeps_its_strings_structs_and_types(is_compressed):
    workspace(do_compression=is_compressed)
    old, new = (
        scipy.io.loadmat(path, simplify_cells=True) for path in ("in.mat", rewritten("in.mat", drop_zeros=True))
    )
    assert new.keys() == old.keys()
    assert_same(new["A"], A)
    for name in ("counts", "title", "cube", "list", "mesh"):
        np.testing.assert_equal(new[name], old[name])
    assert new["counts"].dtype == np.int16


def test_a_struct_is_not_copied_with_a_stale_matrix_inside():
    with pytest.raises(spio_cli.SpioError, match="lies inside list, which spio can copy but not change"):
        rewritten(workspace(), dtype="float64")


def test_an_index_set_keeps_its_place():
    assert Path(rewritten(petsc_system())).read_bytes() == Path("in.petsc").read_bytes()


def test_binsparse_keeps_foreign_groups_datasets_attributes_and_links():
    with h5py.File(rewritten(binsparse_with_more())) as file:
        assert (file.attrs["author"], file["mesh"].attrs["unit"], list(file["weights"])) == ("me", b"m", [1, 2])
        np.testing.assert_array_equal(file["mesh/xy"][:], np.arange(4, dtype=np.float32), strict=True)
        assert file.get("alias", getlink=True).path == "/mesh"
    assert_same(spio_cli.read("out"), A)
