"""Arrays under names of their own, in any container, and CSR as a stream of numbers."""

import re

import h5py
import numpy as np
import pytest
import scipy.io

from tests.codecs.support import dense, saved
from tests.support import assert_same, random_matrix, read_quietly

pytestmark = pytest.mark.usefixtures("spio")

MATRIX = random_matrix(6, 9, 0.5)


def save_hdf5(name, arrays):
    with h5py.File(name, "w") as file:
        file.update(arrays)


SAVERS = {
    "a.h5": save_hdf5,
    "a.npz": lambda name, arrays: np.savez(name, **arrays),
    "a.mat": lambda name, arrays: scipy.io.savemat(name, {key: array.astype(float) for key, array in arrays.items()}),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("kind", ["csr", "csc", "coo"])
@pytest.mark.parametrize("base", [0, 1])
def test_named_arrays_give_the_matrix(name, kind, base):
    stored = MATRIX.asformat(kind)
    first, second = (stored.row, stored.col) if kind == "coo" else (stored.indptr, stored.indices)
    SAVERS[name](name, {"p": first + base, "q": second + base, "v": stored.data})
    options = {"input_base": base, "input_shape": MATRIX.shape}
    assert_same(read_quietly(name, input_arrays=f"{kind}:p,q,v", **options), MATRIX)
    assert_same(read_quietly(name, input_arrays=f"{kind}:p,q", **options), MATRIX.toarray() != 0)


@pytest.mark.parametrize("order", [np.array, np.transpose])
def test_one_array_of_pairs_is_a_graph(order):
    np.save("a.npy", order([[0, 1, 1], [1, 0, 2]]))
    assert dense("a.npy", input_arrays="coo:edge_index").tolist() == [[0, 1, 0], [1, 0, 1], [0, 0, 0]]


CORNER = np.pad([[1.5, 0, 2], [0, 3, 0], [4, 0, 5]], [(0, 2), (0, 1)])  # its indices show only 3 × 3
ROWS, COLS = CORNER.nonzero()
TRIPLETS = {"i": ROWS, "j": COLS, "v": CORNER[ROWS, COLS]}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    "sides",
    [{"m": 5, "n": 4}, {"nrows": 5, "ncols": 4}, {"shape": [5.0, 4.0]}, {"size": [5, 4]}, {"dense_shape": [5, 4]}],
)
def test_shape_under_a_usual_name_is_taken(name, sides):
    SAVERS[name](name, TRIPLETS | {key: np.array(side) for key, side in sides.items()})
    assert_same(read_quietly(name, input_arrays="coo:i,j,v"), CORNER)


def test_shape_may_be_in_netcdf_dimensions_an_attribute_or_a_struct():
    for name in ("a.nc", "a.h5"):
        save_hdf5(name, TRIPLETS)
    with h5py.File("a.nc", "a") as netcdf, h5py.File("a.h5", "a") as plain:
        plain.attrs["shape"] = CORNER.shape
        for name, side in zip(("n_b", "n_a"), CORNER.shape, strict=True):
            netcdf.create_dataset(name, (side,), "f4").make_scale(
                "This is a netCDF dimension but not a netCDF variable."
            )
    scipy.io.savemat("a.mat", {"S": TRIPLETS | {"m": 5.0, "n": 4.0}})
    for name, told in {"a.nc": "coo:i,j,v", "a.h5": "coo:i,j,v", "a.mat": "coo:S.i,S.j,S.v"}.items():
        assert_same(read_quietly(name, input_arrays=told), CORNER)


@pytest.mark.parametrize("others", [{"h": 5, "w": 4.0}, {"extent": [5, 4]}, {"y": np.ones(4), "h": 5}])
def test_other_numbers_that_could_be_the_shape_are_asked_about(spio, others):
    np.savez("a.npz", **TRIPLETS, **others)
    said = spio("convert", "a.npz", "b.npz", "--input-arrays", "coo:i,j,v", "-q", code=3).err
    assert "--input-shape 5x4 gives 5 × 4" in said and "--input-shape 3x3 gives 3 × 3" in said


def test_numbers_that_cannot_be_a_longer_side_raise_no_doubt():
    np.savez("a.npz", **TRIPLETS, nnz=5, version=2, tolerance=7.5, order=3)
    assert_same(read_quietly("a.npz", input_arrays="coo:i,j,v"), CORNER[:3, :3])


def test_pairs_of_indices_are_not_taken_for_a_graph(spio):
    np.savez("a.npz", indices=[[0, 1, 3], [0, 1, 1]], values=[1.5, 2, 3])
    assert "--input-shape fit gives 4 × 2" in spio("info", "a.npz", "--input-arrays", "coo:indices,values", code=3).err


def test_savez_arrays_that_count_from_one_get_a_true_hint(spio):
    np.savez("a.npz", row=ROWS + 1, col=COLS + 1, data=TRIPLETS["v"], shape=(3, 3))
    assert "--input-base 1" in spio("convert", "a.npz", "b.npz", code=3).err
    assert_same(read_quietly("a.npz", input_base=1), CORNER[:3, :3])
    np.savez("a.npz", row=ROWS * 2, col=COLS, data=TRIPLETS["v"], shape=(3, 3))
    assert "--input-base" not in spio("convert", "a.npz", "b.npz", code=3).err


def test_matlab_vectors_of_triplets_are_proposed_as_a_matrix(spio):
    SAVERS["a.mat"]("a.mat", TRIPLETS)
    assert "--input-arrays coo:i,j,v" in spio("convert", "a.mat", "b.npz", code=2).err


def test_unknown_container_lists_its_arrays_and_proposes_the_option(spio):
    save_hdf5("a.h5", {"A/ptr": MATRIX.indptr, "A/ind": MATRIX.indices, "A/val": MATRIX.data})
    said = spio("info", "a.h5", code=3).err
    assert "A/ptr (7 int" in said and "--input-arrays csr:A/ptr,A/ind,A/val gives 6 × 9" in said
    assert "no array 'x'" in spio("info", "a.h5", "--input-arrays", "csr:x,A/ind", code=2).err


@pytest.mark.parametrize("gap", ["\n", " "])
@pytest.mark.parametrize("side", [6, 20_000])
def test_stream_of_numbers_proves_itself_and_a_cut_one_is_refused(spio, gap, side):
    matrix = (
        random_matrix(6, 6, 0.5)
        if side == 6
        else scipy.sparse.diags_array([1.5, 2.5], offsets=[-1, 1], shape=(side, side)).tocsr()
    )
    arrays = [[side, matrix.nnz], matrix.indptr + 1, matrix.indices + 1, matrix.data]
    text = "".join(gap.join(map(str, array)) + "\n" for array in arrays)
    assert (read_quietly(saved("a.txt", text)).to_scipy() != matrix).nnz == 0
    assert "cut short" in spio("info", saved("b.txt", text.rsplit(None, 1)[0] + "\n"), code=3).err


def test_stream_with_one_triangle_asks_for_its_symmetry(spio):
    assert "--input-symmetry symmetric" in spio("info", saved("a", "2 3\n0 2 3\n0 1 1\n1.5 2 3\n"), code=3).err
    assert dense("a", input_symmetry="symmetric").tolist() == [[1.5, 2], [2, 3]]


def test_vector_of_integers_that_starts_like_pointers_stays_a_vector():
    numbers = [3, *range(1, 11)]
    assert dense(saved("a", "".join(map("{}\n".format, numbers)))).ravel().tolist() == numbers


@pytest.mark.parametrize(("name", "joint", "code"), [("a.h5", "/", 3), ("a.npz", "_", 2)])
def test_proposals_keep_to_the_arrays_of_one_matrix(spio, name, joint, code):
    matrices = {"A": scipy.sparse.csr_array(CORNER[:3]), "B": scipy.sparse.eye_array(2, 6, format="csr")}
    parts = ("data", "indices", "indptr", "shape")
    SAVERS[name](name, {key + joint + part: getattr(each, part) for key, each in matrices.items() for part in parts})
    hints = re.findall(r"--input-arrays (\S+)", spio("convert", name, "b.mtx", code=code).err)
    assert len(hints) == len(matrices)
    for told, matrix in zip(sorted(hints), matrices.values(), strict=True):
        assert_same(read_quietly(name, input_arrays=told), matrix)


def test_wide_arrays_with_no_sign_of_a_shape_get_that_of_scipy():
    wide = scipy.sparse.csr_array([[1.5, 0, 0, 2, 0], [0, 3, 4, 0, 0]])
    np.savez("a.npz", p=wide.indptr, q=wide.indices, v=wide.data)
    expected = scipy.sparse.csr_array((wide.data, wide.indices, wide.indptr))
    assert_same(read_quietly("a.npz", input_arrays="csr:p,q,v"), expected)
