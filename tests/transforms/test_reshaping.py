"""Reshaping and joining, held against dense NumPy."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import reverse_cuthill_mckee

import spio_cli
from tests.support import assert_same, matrix_in, random_matrix, read_quietly, save_mtx

SIDE = 48  # with half of its positions filled, it is too large for a limit of one byte
LIMITS = st.sampled_from([None, 1])
SEEDS = st.integers(0, 99)
SELECTIONS = st.sampled_from([slice(None, None, -1), slice(3, 44), slice(1, None, 2), [5, 5, 0, 47, 9], []])
ORDERINGS = st.sampled_from(["rcm", "degree", "random"])
SCALINGS = st.sampled_from(["jacobi", "rows", "cols", "ruiz", -2.5])


@pytest.fixture(autouse=True)
def in_empty_folder(spio):
    return spio


def dense_of(path, **options):
    return read_quietly(path, **options).to_scipy().toarray()


def save_system(path, matrix, **vectors):
    spio_cli.write(sp.csr_array(matrix), path, output_name="A")
    for name, vector in vectors.items():
        spio_cli.write(vector, path, output_name=name, append=True)


def names_in(path):
    return [each.name for each in spio_cli.info(path, header=True).objects]


def expected_scaling(dense, how):
    def inverse(sizes):
        return 1 / np.where(sizes > 0, sizes, 1)

    if how == "jacobi":
        roots = np.sqrt(inverse(abs(dense.diagonal())))
        return roots[:, None] * dense * roots
    if how in ("rows", "cols"):
        return dense * inverse(abs(dense).max(axis=int(how == "rows"), keepdims=True, initial=0))
    return dense * how


@settings(max_examples=80)
@given(
    seed=SEEDS,
    dtype=st.sampled_from(["float64", "complex128", "int32"]),
    limit=LIMITS,
    selection=st.none() | SELECTIONS,
    changes=st.fixed_dictionaries(
        {},
        optional={
            "transpose": st.just(True),
            "symmetrize": st.sampled_from(["sum", "mean", "max", "pattern"]),
            "shift": st.sampled_from([3, -0.5]),
            "scale": st.sampled_from(["jacobi", "rows", "cols", -2.5]),
            "drop_below": st.just(0.7123),
            "drop_empty": st.just("both"),
            "reorder": ORDERINGS,
        },
    ),
)
def test_chain_of_changes_agrees_with_numpy_and_labels_follow(seed, dtype, limit, selection, changes):
    dtype = "float64" if changes.get("symmetrize") == "max" else dtype
    matrix = random_matrix(SIDE, SIDE, 0.5, dtype, seed)
    labels = [f"n{row}" for row in range(SIDE)]
    spio_cli.write(replace(spio_cli.from_scipy(matrix), row_labels=labels, col_labels=labels), "a.h5ad")
    options = {"rows": selection, "cols": selection, "memory_limit": limit, "save_labels": "names", **changes}
    if changes.get("reorder") in ("rcm", "degree"):
        options["memory_limit"] = limit and 120_000  # room for the pattern, but not for the matrix
    elif "reorder" in changes:
        options["memory_limit"] = limit and 10_000
    spio_cli.convert("a.h5ad", "b.npz", save_permutation="p.txt" if "reorder" in changes else None, **options)

    dense = matrix.toarray().T if "transpose" in changes else matrix.toarray()
    kept = np.arange(SIDE)[slice(None) if selection is None else selection]
    dense = dense[kept][:, kept]
    stored = dense != 0
    if how := changes.get("symmetrize"):
        mirrored = {"sum": np.add, "mean": lambda a, b: (a + b) / 2, "max": np.maximum, "pattern": lambda a, _: a}
        dense = mirrored[how](dense, dense.T)
        stored = stored | stored.T
    if "shift" in changes:
        dense = dense + changes["shift"] * np.eye(len(dense))
        stored = stored | np.eye(len(dense), dtype=bool)
    dense = expected_scaling(dense, changes.get("scale", 1))
    stored = stored & (abs(dense) >= changes.get("drop_below", 0))
    order = np.flatnonzero(stored.any(axis=0) | stored.any(axis=1) | ("drop_empty" not in changes))
    if "reorder" in changes:
        permutation = list(map(int, Path("p.txt").read_text().split()))
        assert sorted(permutation) == list(range(len(order)))
        order = order[permutation]

    found = read_quietly("b.npz").to_scipy()
    assert found.nnz == stored.sum()
    np.testing.assert_allclose(found.toarray(), (dense * stored)[order][:, order], rtol=1e-13)
    for axis in ("rows", "cols"):
        assert Path(f"names.{axis}.tsv").read_text().split() == [labels[row] for row in kept[order]]


@given(seed=SEEDS, limit=LIMITS, scale=SCALINGS, reorder=ORDERINGS, rows=st.sampled_from([None, "::-1"]))
def test_solution_of_the_reshaped_system_maps_back(seed, limit, scale, reorder, rows):
    matrix = random_matrix(SIDE, SIDE, 0.6, seed=seed).toarray() + 20 * np.eye(SIDE)
    solution = np.arange(1.0, SIDE + 1)
    save_system("a.rsio", matrix, b=matrix @ solution, x=solution)
    options = {"scale": scale, "reorder": reorder, "rows": rows, "memory_limit": limit and 120_000}
    spio_cli.convert("a.rsio", "b.rsio", save_scaling="d", save_permutation="p.txt", **options)
    found = np.linalg.solve(dense_of("b.rsio"), dense_of("b.rsio", object="b"))
    np.testing.assert_allclose(dense_of("b.rsio", object="x"), found, rtol=1e-8)
    restored = np.empty(SIDE)
    restored[np.loadtxt("p.txt", dtype=int)] = found.ravel()
    np.testing.assert_allclose(restored * np.loadtxt("d.cols.txt"), solution, rtol=1e-8)


@pytest.mark.parametrize(
    ("change", "kept"),
    [("--reorder=random", "A b x v"), ("--scale=rows", "A b x"), ("--shift=1", "A b"), ("--cols=:2", "A b")],
)
def test_vector_that_cannot_follow_is_named_and_left_out(spio, change, kept):
    save_system("a.rsio", np.eye(3), b=np.ones(3), x=np.ones(3), v=np.ones(3))
    said = spio("convert", "a.rsio", "-o", "b.rsio", change).err
    assert names_in("b.rsio") == kept.split()
    assert said.count("is left out") == 4 - len(kept.split())


@pytest.mark.parametrize(("how", "combine"), [("sum", np.add), ("max", np.maximum), ("mean", lambda a, b: (a + b) / 2)])
def test_symmetrizing_where_every_entry_has_its_mirror(how, combine):
    dense = random_matrix(9, 9, 1).toarray() * (np.add.outer(range(9), range(9)) % 3 > 0)
    save_mtx("a.mtx", dense)
    np.testing.assert_array_equal(dense_of("a.mtx", symmetrize=how), combine(dense, dense.T))


def test_partition_notes_where_its_parts_start_and_later_steps_keep_that():
    pytest.importorskip("pymetis")
    spio_cli.write(sp.block_diag([np.ones((20, 20))] * 2), "a.npz", reorder="random")
    changes = {"reorder": "partition:2", "triangle": "lower", "diagonal": "add", "pattern": True}
    assert matrix_in("a.npz", **changes).notes.part_starts == (0, 20)


def test_ruiz_brings_every_row_and_column_to_one():
    save_mtx("a.mtx", sp.diags_array(10.0 ** np.arange(-10, 10)) @ random_matrix(20, 30, 0.6))
    found = abs(dense_of("a.mtx", scale="ruiz"))
    np.testing.assert_allclose(np.concatenate([found.max(axis=0), found.max(axis=1)]), 1, atol=1e-4)


@pytest.mark.parametrize(
    ("changes", "symmetry"),
    [
        ({"scale": "ruiz", "reorder": "rcm", "shift": 1}, "symmetric"),
        ({"rows": "2:9", "cols": "2,3:9", "scale": "jacobi"}, "symmetric"),
        ({"rows": "2:9", "cols": "3:10"}, "general"),
        ({"scale": "rows"}, "general"),
    ],
)
def test_symmetry_is_kept_exactly_when_it_holds(changes, symmetry):
    spio_cli.write(random_matrix(12, 12, 0.6), "a.mtx", symmetrize="sum")
    assert spio_cli.convert("a.mtx", "b.mtx", **changes).symmetry == symmetry
    np.testing.assert_array_equal(dense_of("b.mtx"), dense_of("a.mtx", **changes))


def test_rcm_narrows_the_band_as_scipy_does(spio):
    line = sp.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(20, 20))
    spio_cli.write(sp.kronsum(line, line), "a.mtx", reorder="random")
    matrix = read_quietly("a.mtx").to_scipy()
    order = reverse_cuthill_mckee(matrix)
    record = spio("convert", "a.mtx", "b.npz", "--reorder", "rcm", "--json").record
    assert record["bandwidth_before"] == max(scipy.linalg.bandwidth(matrix.toarray()))
    assert record["bandwidth_after"] == max(scipy.linalg.bandwidth(dense_of("b.npz")))
    assert record["bandwidth_after"] <= 1.1 * max(scipy.linalg.bandwidth(matrix[order][:, order].toarray()))


def test_random_order_sorts_the_published_outputs_of_splitmix64():
    outputs = [6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431]
    spio_cli.write(sp.eye_array(4), "a.mtx", reorder="random", seed=1234567, save_permutation="p.txt")
    assert np.loadtxt("p.txt").tolist() == np.argsort(np.array(outputs, np.uint64)).tolist()


@pytest.mark.parametrize("ordering", ["nd", "partition:2"])
def test_metis_keeps_two_cliques_apart(ordering):
    pytest.importorskip("pymetis")
    spio_cli.write(sp.block_diag([np.ones((70, 70))] * 2), "a.npz", reorder="random")
    assert not dense_of("a.npz", reorder=ordering)[:70, 70:].any()


def test_huge_sides_cost_nothing():
    side = 10**12
    Path("a.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n{side} {side} 2\n1 {side} 4\n7 1 8\n")
    found = dense_of("a.mtx", rows=f":{side}", symmetrize="sum", scale="rows", drop_empty="both")
    assert found.tolist() == [[0, 1, 0.5], [1, 0, 0], [1, 0, 0]]


def test_list_is_read_however_it_was_saved_and_a_fault_has_its_line(spio):
    Path("t.csv").write_text(",p,q\nann,1,2\nbob,3,4\n")
    Path("rows.txt").write_bytes(b"\xef\xbb\xbfbob\r\nann\r\n\r\n")
    Path("cols.txt").write_text("1\n")
    assert dense_of("t.csv", rows="@rows.txt", cols="@cols.txt").tolist() == [[4], [2]]
    Path("cols.txt").write_text("1\n2\n")
    assert "cols.txt:2: there is no column 2" in spio("info", "t.csv", "--cols", "@cols.txt", code=3).err


def test_seed_that_nothing_uses_is_reported(spio):
    assert "--seed is ignored" in spio("generate", "poisson", "a.mtx", "--size=3", "--seed=1").err
    assert "--seed is ignored" in spio("convert", "a.mtx", "a.npz", "--seed=1").err
    assert "--seed" not in spio("convert", "a.mtx", "a.npz", "--seed=1", "--reorder=random").err
    assert "--seed" not in spio("generate", "banded", "b.mtx", "--size=3", "--seed=1").err


def test_order_may_be_saved_as_numpy_does_by_default():
    np.savetxt("p.txt", [2, 0, 1])
    assert dense_of(save_mtx("a.mtx", np.diag([5, 6, 7])), reorder="@p.txt").diagonal().tolist() == [7, 5, 6]


@pytest.mark.parametrize(("policy", "value"), [("min", 2), ("max", 5)])
def test_duplicates_give_their_least_or_greatest(policy, value):
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n1 1 3\n1 1 3\n1 1 5\n1 1 2\n")
    assert dense_of("a.mtx", duplicates=policy).tolist() == [[value]]


@pytest.mark.parametrize(("value", "change"), [(2**62, "--symmetrize=sum"), (1e308, "--scale=2")])
def test_overflow_is_refused(spio, value, change):
    save_mtx("a.mtx", np.array([[value]]))
    assert "overflows" in spio("convert", "a.mtx", "b.npz", change, code=4).err


def test_side_files_appear_only_with_the_output(spio):
    save_mtx("a.mtx", np.eye(2))
    spio("convert", "a.mtx", "missing/b.npz", "--reorder=rcm", "--save-permutation=p.txt", code=5)
    spio("convert", "a.mtx", "b.npz", "--reorder=rcm", "--save-permutation=a.mtx", code=2)
    spio("convert", "a.mtx", "--out-dir=out", "--to=npz", "--reorder=rcm", "--save-permutation=p.txt", code=2)
    assert os.listdir() == ["a.mtx"]


def test_info_and_bench_repeat_the_changes_and_a_baseline_must_share_them(spio):
    save_mtx("a.mtx", random_matrix(9, 9, 0.5))
    record = spio("info", "a.mtx", "--rows", ":4", "--json").record
    assert (record["rows"], record["cols"]) == (4, 9)
    assert record["advice"]["command"].endswith("--rows :4")
    quick = ("a.mtx", "--backend", "scipy", "--format", "csr", "--max-time", "0.01")
    result = spio("bench", *quick, "--reorder", "rcm", "--json")
    assert "--reorder rcm" in result.record["results"][0]["command"]
    Path("old.json").write_text(result.out)
    assert "the baseline has no run" in spio("bench", *quick, "--baseline", "old.json", code=1).err


@given(seed=SEEDS, limit=LIMITS, along=st.sampled_from(["rows", "cols", "diagonal", "sum"]))
def test_join_agrees_with_numpy(seed, limit, along):
    kinds = {"a.mtx": (0.5, "int32"), "b.npz": (0, "float32"), "c.rsio": (0.6, "float64")}
    pieces = [random_matrix(SIDE, 40, density, dtype, seed) for density, dtype in kinds.values()]
    for path, piece in zip(kinds, pieces, strict=True):
        spio_cli.write(piece, path)
    spio_cli.join(list(kinds), "out.npz", along=along, memory_limit=limit)
    join = {"rows": np.vstack, "cols": np.hstack, "diagonal": lambda all: scipy.linalg.block_diag(*all), "sum": sum}
    np.testing.assert_array_equal(dense_of("out.npz"), join[along]([piece.toarray() for piece in pieces]))


@pytest.mark.parametrize(
    ("along", "names", "rhs"),
    [("rows", "A b", [1, 2, 1, 2]), ("diagonal", "A b x", [1, 2, 1, 2]), ("sum", "A b", [2, 4])],
)
def test_join_takes_the_vectors_that_keep_their_meaning(spio, along, names, rhs):
    save_system("a.rsio", np.eye(2), b=np.array([1.0, 2]), x=np.array([1.0, 2]))
    spio("join", "a.rsio", "a.rsio", "-o", "out.rsio", "--along", along)
    assert names_in("out.rsio") == names.split()
    assert dense_of("out.rsio", object="b").ravel().tolist() == rhs


def test_join_chains_labels_and_checks_the_shared_ones(spio):
    Path("a.csv").write_text(",p,q\nann,1,2\n")
    Path("b.csv").write_text(",p,q\nbob,3,4\n")
    assert spio("join", "a.csv", "b.csv", "-o", "out.h5ad", "--along", "rows", "--json").record["rows"] == 2
    assert read_quietly("out.h5ad").row_labels == ["ann", "bob"]
    assert "label 'bob', but 'ann'" in spio("join", "a.csv", "b.csv", "-o", "out.npz", "--along", "sum", code=4).err


@pytest.mark.parametrize("lost", [None, 5, -5])
def test_threads_that_share_a_symmetric_pattern_give_scipys_sum(lost):
    random = np.random.default_rng(0)
    half = sp.random_array((20_000, 20_000), density=7e-4, rng=random)
    matrix = (half + half.T).tocsr()
    matrix.data = random.uniform(1, 2, matrix.nnz)
    if lost:
        matrix.data[lost] = 0
        matrix.eliminate_zeros()
    found = spio_cli.as_layout(matrix, symmetrize="sum", threads=4).to_scipy()
    assert (found != matrix + matrix.T).nnz == 0


def test_arrays_and_masks_select_and_reorder_as_in_scipy():
    matrix = random_matrix(9, 9, 0.5)
    order = np.random.default_rng(0).permutation(9)
    mask = order % 2 == 0
    assert_same(spio_cli.as_layout(matrix, rows=order[:4] - 9, cols=mask), matrix[order[:4]][:, mask])
    assert_same(spio_cli.as_layout(matrix, reorder=order.astype(np.uint8)), matrix[order][:, order])
    assert spio_cli.as_layout(matrix, rows=[]).shape == (0, 9)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rows": [True, False]}, "2 places for 3 rows"),
        ({"rows": np.array([3])}, "no row 3"),
        ({"cols": [0.5]}, "whole numbers, labels or a mask"),
        ({"rows": np.eye(3, dtype=int)}, "one dimension"),
        ({"reorder": [0, 0, 1]}, "row 0 is listed 2 times"),
        ({"rows": ["1", "2"]}, "is a label, and the rows have none"),
    ],
)
def test_list_that_cannot_be_meant_is_refused(options, cause):
    with pytest.raises(spio_cli.SpioError, match=cause):
        spio_cli.as_layout(np.eye(3), **options)


def test_numbers_are_labels_where_labels_are_numbers(spio):
    Path("t.csv").write_text(",p,q\n2,1.5,0\n10,0,2.5\n1,3.5,0\n")
    assert dense_of("t.csv", rows=["1", "2"]).tolist() == [[3.5, 0], [1.5, 0]]
    Path("ids").write_text("1\n0\n")
    assert "ids:2: no row has the label '0'" in spio("info", "t.csv", "--rows", "@ids", code=3).err
    Path("ids").write_text("")
    assert "is empty" in spio("info", "t.csv", "--rows", "@ids", code=3).err


def test_own_names_in_another_order_are_refused_as_labels(spio):
    Path("t.csv").write_text(",p,q\nann,1,2\nbob,3,4\n")
    Path("ids").write_text("bob\nann\n")
    assert "--rows @ids" in spio("convert", "t.csv", "a.h5ad", "--row-labels", "ids", code=4).err
