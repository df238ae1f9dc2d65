import shlex
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

import spio_cli
from spio_cli.collection.generators.shared import rows
from spio_cli.collection.generators.shared.hashing import Shuffle, hashed

grids = st.lists(st.integers(1, 5), min_size=1, max_size=3).map(tuple)


def generated(kind, **options):
    report = spio_cli.generate(kind, "a.npz", **options)
    matrix = scipy.sparse.load_npz("a.npz")
    assert matrix.has_canonical_format
    assert matrix.nnz == report.nnz == matrix.count_nonzero()
    return matrix.toarray()


def line(side, centre, neighbour):
    return centre * np.eye(side) + neighbour * (np.eye(side, k=1) + np.eye(side, k=-1))


@given(grid=grids, unknowns=st.integers(1, 3))
def test_poisson_is_the_kronecker_sum_of_second_differences(spio, grid, unknowns):
    expected = reduce(scipy.sparse.kronsum, [scipy.sparse.csr_array(line(side, 2, -1)) for side in grid]).toarray()
    if unknowns > 1:
        expected = np.kron(expected, np.eye(unknowns) + 1)
    assert np.array_equal(generated("poisson", size=grid, unknowns=unknowns), expected)


@given(grid=grids.filter(lambda grid: len(grid) > 1))
def test_poisson_with_corners_has_every_neighbour(spio, grid):
    points = 3 ** len(grid)
    neighbours = reduce(np.kron, [line(side, 1, 1) for side in reversed(grid)])
    assert np.array_equal(generated("poisson", size=grid, points=points), points * np.eye(len(neighbours)) - neighbours)


@given(height=st.integers(1, 12), width=st.integers(1, 12), bandwidth=st.integers(0, 14))
def test_banded_fills_its_band_and_is_dominant(spio, height, width, bandwidth):
    matrix = generated("banded", size=(height, width), bandwidth=bandwidth)
    assert np.array_equal(matrix != 0, abs(np.arange(height)[:, None] - np.arange(width)) <= bandwidth)
    assert (2 * matrix.diagonal() > abs(matrix).sum(axis=1)[: min(height, width)]).all()


def test_random_has_its_entries_in_every_row_and_spreads_them(spio):
    matrix = generated("random", size="4000x50", per_row=5)
    assert ((matrix != 0).sum(axis=1) == 5).all()
    in_columns = (matrix != 0).sum(axis=0)
    assert 300 < in_columns.min() < in_columns.max() < 500
    assert abs(matrix.mean()) < 0.01
    assert (generated("random", size=6, per_row=6) != 0).all()


def test_rmat_has_the_degrees_that_graph500s_own_recipe_gives(spio):
    scale, edges = 10, 16 << 10
    quarters = np.random.default_rng(0).choice(4, (edges, scale), p=[0.57, 0.19, 0.19, 0.05])
    expected = np.zeros((1 << scale,) * 2, bool)
    expected[(quarters // 2) @ (1 << np.arange(scale)), (quarters % 2) @ (1 << np.arange(scale))] = True
    expected = (expected | expected.T) & ~np.eye(1 << scale, dtype=bool)
    matrix = generated("rmat", size=1 << scale)
    assert np.array_equal(matrix, matrix.T)
    assert not matrix.diagonal().any()
    degrees, expected_degrees = ((each != 0).sum(axis=1) for each in (matrix, expected))
    for figure in (np.sum, np.max, np.count_nonzero):
        assert figure(degrees) == pytest.approx(figure(expected_degrees), rel=0.06)


@given(grid=grids.filter(lambda grid: len(grid) > 1), seed=st.integers(0, 99))
def test_mesh_is_connected_and_positive_definite(spio, grid, seed):
    matrix = generated("mesh", size=grid, seed=seed)
    assert np.array_equal(matrix, matrix.T)
    assert np.linalg.eigvalsh(matrix).min() > 0
    assert connected_components(matrix)[0] == 1
    if len(grid) == 2:  # the sides of the cells, and one diagonal in each
        across, down = grid
        edges = across * (down - 1) + down * (across - 1) + (across - 1) * (down - 1)
        assert np.count_nonzero(np.triu(matrix, 1)) == edges


# Users pin these matrices, so their fingerprints may never change.
PINNED = {
    "poisson --size 9x8x7 --points 27 --unknowns 2": "dee9627b59ba35aa",
    "banded --size 3000 --bandwidth 4 --seed 5": "07b43cc993ab506f",
    "random --size 3000x700 --seed 5": "0486090cc8042a84",
    "rmat --size 8192 --edge-factor 1 --seed 5": "f59c4c3a03c45156",
    "mesh --size 12x11x10 --seed 5": "12c528f35cfb3ea7",
}


@pytest.mark.parametrize("words", PINNED)
def test_the_matrix_depends_on_nothing_but_its_options(spio, monkeypatch, words):
    kind, *options = words.split()
    spio("generate", kind, "a.mtx", *options, "--threads", 1)
    assert spio_cli.info("a.mtx").fingerprint.startswith(f"v1:{PINNED[words]}")
    monkeypatch.setattr(rows, "_SLOTS_AT_ONCE", 700)
    spio("generate", kind, "b.mtx", *options, "--threads", 3, "--memory-limit", "256K")
    assert Path("b.mtx").read_bytes() == Path("a.mtx").read_bytes()
    if kind != "poisson":
        spio("generate", kind, "c.mtx", *options, "--seed", 6)
        spio("verify", "a.mtx", "--against", "c.mtx", code=1)


def test_the_comment_is_a_command_that_makes_the_matrix_again(spio):
    spio("generate", "banded", "a.mtx", "--size", "20", "--triangle", "lower")
    _, *words = shlex.split(Path("a.mtx").read_text().splitlines()[1].lstrip("%"))
    assert words[:2] == ["generate", "banded"]
    spio(*words, "b.mtx")
    assert Path("b.mtx").read_bytes() == Path("a.mtx").read_bytes()


@pytest.mark.parametrize(
    "output", ["a.rsio --format bsr --block 2", "a.mat", "a.npz --format csc", "a.rsio --format hyb"]
)
def test_a_large_matrix_goes_to_any_target(spio, output):
    spio("generate", "poisson", *output.split(), "--size", "500x500")
    expected = scipy.sparse.kronsum(*[scipy.sparse.csr_array(line(500, 2, -1))] * 2)
    assert (spio_cli.read(output.split()[0]).to_scipy() != expected).nnz == 0


@pytest.mark.parametrize(
    "words, code, message",
    [
        ("poison a.mtx", 2, "poisson"),
        ("poisson a.mtx --size 0", 2, "whole numbers"),
        ("poisson a.mtx --size 2x2x2x2", 2, "whole numbers"),
        ("poisson a.mtx --size 9x9 --points 7", 2, "it has 5 or 9"),
        ("poisson a.mtx --per-row 3", 2, "does not apply"),
        ("poisson a.mtx --size 1e12x1e12", 4, "too large"),
        ("random a.mtx --size 5", 2, "--per-row"),
        ("banded a.mtx --size 2x2x2", 2, "ROWSxCOLS"),
        ("rmat a.mtx --size 1000", 2, "--size 1024"),
    ],
)
def test_wrong_options_are_explained(spio, words, code, message):
    assert message in spio("generate", *words.split(), code=code).err
    assert not Path("a.mtx").exists()


def test_hash_is_splitmix64():
    assert hashed(1234567)[0] == 6457827717110365317  # the first output of the reference code for this seed


@given(size=st.integers(1, 3000), seed=st.integers(0, 2**31 - 1))
def test_shuffle_is_a_permutation_with_its_inverse(size, seed):
    shuffle = Shuffle(size, seed)
    numbers = np.arange(size)
    assert np.array_equal(np.sort(shuffle.forward(numbers)), numbers)
    assert np.array_equal(shuffle.backward(shuffle.forward(numbers)), numbers)
