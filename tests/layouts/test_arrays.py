"""Each layout's arrays, against plain Python loops written from its definition, or against SciPy."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.assembly.assemble import assemble
from spio_cli.core.context import Context
from spio_cli.dataset.in_memory import object_of
from spio_cli.layouts import bsr
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.plan import Types, plan_layout
from spio_cli.saving.in_memory import build
from tests.support import assert_same, entries_of, matrices, random_matrix, save_mtx

bases = st.sampled_from([0, 1])


def assembled(matrix):
    layout = matrix if isinstance(matrix, spio_cli.Layout) else spio_cli.from_scipy(matrix)
    return assemble(object_of(layout), Context())


def built(matrix, layout, **options):
    return build(assembled(matrix), LayoutOptions(layout=layout, pad=True, **options))


def rows_of(matrix, base):
    spans = (slice(*matrix.indptr[row : row + 2]) for row in range(matrix.shape[0]))
    return [
        list(zip((matrix.indices[span] + base).tolist(), matrix.data[span].tolist(), strict=True)) for span in spans
    ]


def ell_slots(rows, pitch, width=None):
    width = max(map(len, rows), default=0) if width is None else width
    return [rows[i][k] if i < len(rows) and k < len(rows[i]) else (-1, 0) for k in range(width) for i in range(pitch)]


def slots_of(indices, values):
    return list(zip(indices.tolist(), values.tolist(), strict=True))


@given(matrices(), bases)
def test_compressed_and_coordinate_layouts_are_scipys(matrix, base):
    for name, expected in (("csr", matrix), ("csc", matrix.tocsc())):
        found = built(matrix, name, base=base)
        assert (found.pointers - base).tolist() == expected.indptr.tolist()
        assert slots_of(found.indices - base, found.values) == slots_of(expected.indices, expected.data)
    expected, coo = np.transpose(matrix.tocoo().coords) + base, built(matrix, "coo", base=base)
    assert np.c_[coo.rows, coo.cols].tolist() == expected.tolist()
    assert built(matrix, "coo-aos", base=base).indices.tolist() == expected.ravel().tolist()


@given(matrices(), bases, st.sampled_from([None, 32]))
def test_ell(matrix, base, align):
    ell, rows = built(matrix, "ell", base=base, pitch_align=align), rows_of(matrix, base)
    pitch = -(-len(rows) // 32) * 32 if align else len(rows)
    assert slots_of(ell.indices, ell.values) == ell_slots(rows, pitch)
    assert not align or (ell.pitch, ell.row_lengths.tolist()) == (pitch, [len(row) for row in rows])
    assert_same(ell, matrix)


@given(matrices(), bases, st.sampled_from(["auto", "max", 0, 1, 3, 80]))
def test_hyb(matrix, base, choice):
    rows = rows_of(matrix, base)
    width = {"auto": -(-matrix.nnz // max(len(rows), 1)), "max": max(map(len, rows), default=0)}.get(choice, choice)
    hyb = built(matrix, "hyb", base=base, **{"partition" if isinstance(choice, str) else "ell_width": choice})
    assert (hyb.width, slots_of(hyb.ell_indices, hyb.ell_values)) == (width, ell_slots(rows, len(rows), width))
    overflow = [(i + base, entry) for i, row in enumerate(rows) for entry in row[width:]]
    assert list(zip(hyb.coo_rows.tolist(), slots_of(hyb.coo_cols, hyb.coo_values), strict=True)) == overflow


@given(matrices(), bases, st.sampled_from([32, 64]), st.booleans(), st.sampled_from(["csr", "ell"]))
def test_hell_from_csr_and_from_ell(matrix, base, hack, reorders, origin):
    source = built(matrix, origin, base=1 - base)
    hell, rows = built(source, "hell", base=base, hack_size=hack, reorder_rows=reorders), rows_of(matrix, base)
    if reorders:
        order = sorted(range(len(rows)), key=lambda row: -len(rows[row]))
        rows = [rows[row] for row in order]
        assert hell.row_order.tolist() == order
    hacks = [ell_slots(rows[start : start + hack], hack) for start in range(0, len(rows), hack)]
    assert slots_of(hell.indices, hell.values) == [slot for slots in hacks for slot in slots]
    assert hell.hack_offsets.tolist() == np.cumsum([0, *map(len, hacks)])[:-1].tolist()
    assert hell.row_lengths.tolist() == [len(row) for row in rows]
    assert_same(hell, matrix)


@given(matrices(), st.sampled_from([1, 3, 32, 1000]))
def test_sort_window_moves_no_row_out_of_its_window(matrix, window):
    hell, rows = built(matrix, "hell", sort_window=window), rows_of(matrix, 0)
    order = sorted(range(len(rows)), key=lambda row: (row // window, -len(rows[row])))
    assert hell.row_order.tolist() == order
    assert hell.row_lengths.tolist() == [len(rows[row]) for row in order]
    assert_same(hell, matrix)


@given(matrices(), bases, st.sampled_from([1, 5, 32]))
def test_sliced_ell(matrix, base, height):
    sell, rows = built(matrix, "sell", base=base, slice_size=height), rows_of(matrix, base)
    slices = [ell_slots(rows[start : start + height], height) for start in range(0, len(rows), height)]
    assert slots_of(sell.indices, sell.values) == [slot for slots in slices for slot in slots]
    assert sell.slice_offsets.tolist() == np.cumsum([base, *map(len, slices)]).tolist()


@given(matrices(most=30))
def test_dia_dense_and_mcsr(matrix):
    dense, (rows, cols), coo = matrix.toarray(), matrix.shape, matrix.tocoo()
    dia, offsets = built(matrix, "dia", base=1), sorted(set((coo.col - coo.row).tolist()))
    assert dia.offsets.tolist() == offsets
    assert dia.values.tolist() == [dense[i, i + d] if 0 <= i + d < cols else 0 for d in offsets for i in range(rows)]
    assert_same(dia, matrix)
    for order in ("row", "column"):
        assert (
            built(matrix, "dense", order=order).values.tolist() == dense.ravel("C" if order == "row" else "F").tolist()
        )
    square = dense[: min(rows, cols), : min(rows, cols)]
    mcsr, rest = built(square, "mcsr", base=1), sp.csr_array(square - np.diag(np.diag(square)))
    assert mcsr.values.tolist() == [*np.diag(square), *rest.data]
    assert mcsr.indices.tolist() == [0] * len(square) + (rest.indices + 1).tolist()
    assert mcsr.pointers.tolist() == (rest.indptr + len(square) + 1).tolist()


def padded(matrix, rows, cols):
    matrix = matrix.copy()
    matrix.resize(-(-matrix.shape[0] // rows) * rows, -(-matrix.shape[1] // cols) * cols)
    return matrix


@given(matrices(), st.integers(1, 4), st.integers(1, 4), st.sampled_from(["row", "column"]))
def test_bsr_and_bsc_are_scipys_bsr_of_the_matrix_and_of_its_transpose(matrix, rows, cols, order):
    whole = padded(matrix, rows, cols)
    for name, expected in (("bsr", whole.tobsr((rows, cols))), ("bsc", whole.T.tocsr().tobsr((cols, rows)))):
        expected.sort_indices()
        found = built(matrix, name, block=(rows, cols), order=order)
        blocks = expected.data if (name == "bsr") == (order == "row") else expected.data.transpose(0, 2, 1)
        assert (found.pointers.tolist(), found.indices.tolist()) == (
            expected.indptr.tolist(),
            expected.indices.tolist(),
        )
        assert found.values.tolist() == blocks.ravel().tolist()
        assert_same(built(found, "csr"), whole)


@given(matrices(most=20), st.integers(1, 3))
def test_blocked_ell_in_both_dialects(matrix, side):
    whole = padded(matrix, side, side)
    bsr = whole.tobsr((side, side)).sorted_indices()
    down, width = len(bsr.indptr) - 1, int(np.diff(bsr.indptr).max(initial=0))
    indices, blocks = np.full((down, width), -1), np.zeros((down, width, side, side), matrix.dtype)
    for row in range(down):
        for k, block in enumerate(range(*bsr.indptr[row : row + 2])):
            indices[row, k], blocks[row, k] = bsr.indices[block], bsr.data[block]
    for dialect, arrays in {
        "rocsparse": (indices.T, blocks.swapaxes(0, 1)),
        "cusparse": (indices, blocks.swapaxes(1, 2)),
    }.items():
        bell = built(matrix, "bell", block=(side, side), dialect=dialect)
        assert [bell.indices.tolist(), bell.values.tolist()] == [array.ravel().tolist() for array in arrays]
        assert_same(bell, whole)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "coo-aos", "ell", "hell", "hyb", "sell"])
def test_stored_zeros_and_odd_values_survive_bit_for_bit(tmp_path, layout):
    values = np.array([0, 1 << 63, 1, 0x7FF0_0000_0000_0123, 0xFFF0 << 48, 0], np.uint64).view(float)
    matrix = sp.csr_array((values, [0, 1, 2, 3, 1, 0], [0, 4, 4, 5, 6]), shape=(4, 5))
    spio_cli.write(matrix, tmp_path / "a.rsio", layout=layout, base=1)
    found = spio_cli.read(tmp_path / "a.rsio")
    assert (found.values.tobytes(), found.indices.tolist()) == (values.tobytes(), matrix.indices.tolist())


def test_ell_that_one_dense_row_blows_up_is_refused_with_the_alternatives(spio):
    size = 400_000
    arrow = sp.coo_array((np.ones(size), (np.zeros(size, int), np.arange(size))), shape=(size, size))
    spio_cli.write(arrow, "a.csr")
    message = spio("convert", "a.csr", "a.rsio", "--format", "ell", code=4).err
    assert "ELL would take 1.92 TB" in message
    assert "hyb takes 11.2 MB" in message
    assert "hell takes 155 MB" in message


def test_three_entries_in_three_billion_rows_cost_nothing_as_coo_and_are_refused_as_csr(spio):
    size = 3 * 10**9
    save_mtx("a.mtx", sp.coo_array(([1.0, 2.0, 3.0], ([size - 1, 2**31, 0], [0, 6, size - 1])), shape=(size, size)))
    assert (
        spio("convert", "a.mtx", "a.rsio", "--format", "coo", "--transpose", "--json").record["index_type"] == "int64"
    )
    assert entries_of("a.rsio") == [(0, size - 1, 1.0), (6, 2**31, 2.0), (size - 1, 0, 3.0)]
    for options in (["--format", "coo", "--index-type", "i32"], [], ["--format", "hell"], ["--format", "bsr"]):
        spio("convert", "a.mtx", "b.rsio", *options, code=4)


def test_widths_change_exactly_at_their_boundaries():
    top, free = 2**31 - 1, Types(np.dtype(float))
    assert [free.index_for((1, cols), cols).name for cols in (top, top + 1)] == ["int32", "int64"]
    assert [free.pointer_for((1, 1), nnz).name for nnz in (top, top + 1)] == ["int32", "int64"]
    assert free._replace(index_type="u16").index_for((1, 65536), 65536) == np.uint16
    for types, extent in ((free._replace(index_type="u16", base=1), 65536), (free._replace(index_type="i32"), top + 2)):
        with pytest.raises(spio_cli.RequestError):
            types.index_for((1, extent), extent)
    with pytest.raises(spio_cli.RequestError):
        free._replace(pointer_type="i32").pointer_for((1, 1), top + 1)


def test_slot_counts_past_32_bits_are_planned_exactly_and_widen_the_offsets():
    matrix = assembled(random_matrix(1, 5000, density=1))
    plan = plan_layout(matrix, LayoutOptions(layout="hell", hack_size=2**20))
    assert (plan.arrays["values"].size, plan.arrays["hack_offsets"].dtype) == (5000 * 2**20, np.int64)
    assert plan_layout(matrix, LayoutOptions(layout="ell", pitch_align=2**30)).nbytes == 5000 * 2**30 * 12 + 4


@pytest.mark.parametrize("base", [0, 1])
def test_bsr_written_in_many_bands_is_scipys(tmp_path, monkeypatch, base):
    monkeypatch.setattr(bsr, "SLOTS_AT_ONCE", 200)
    dense = random_matrix(101, 64, seed=3).toarray()
    dense[30:70] = 0
    spio_cli.write(sp.csr_array(dense), tmp_path / "a.rsio", layout="bsr", block=(3, 2), base=base, pad=True)
    expected = padded(sp.csr_array(dense), 3, 2).tobsr((3, 2))
    expected.sort_indices()
    found = spio_cli.read(tmp_path / "a.rsio", layout="same")
    assert found.pointers.tolist() == (expected.indptr + found.base).tolist()
    assert found.indices.tolist() == (expected.indices + found.base).tolist()
    assert found.values.tolist() == expected.data.ravel().tolist()
