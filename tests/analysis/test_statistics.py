"""Every figure of `info`, against a dense computation."""

import hashlib
import shlex
import struct
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.registry import CODECS
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import arrays_of
from tests.support import manifest, matrices, random_matrix, read_quietly, save_mtx


def info_of(tmp_path, matrix, **options):
    spio_cli.write(matrix, tmp_path / "a.rsio", dtype=matrix.dtype)
    return spio_cli.info(tmp_path / "a.rsio", **options)


@st.composite
def varied(draw):
    """Often square, partly symmetric, with a heavy diagonal and stored zeros."""
    matrix = draw(matrices(most=30).filter(lambda m: 0 not in m.shape))
    if draw(st.booleans()):
        side = min(matrix.shape)
        matrix = matrix[:side, :side]
        mirror = sp.tril(matrix, draw(st.integers(-5, 40))).T
        matrix = sp.csr_array(
            matrix + mirror + draw(st.sampled_from([0, 9000])) * sp.eye_array(side), dtype=matrix.dtype
        )
    matrix.data[:: draw(st.sampled_from([3, 9999]))] = 0
    return matrix


@given(varied())
def test_structure(tmp_path, matrix):
    found, dense = info_of(tmp_path, matrix).structure, matrix.toarray()
    stored = sp.csr_array((np.ones(matrix.nnz, bool), matrix.indices, matrix.indptr), matrix.shape).toarray()
    assert found.density == pytest.approx(stored.mean())
    for lengths, counts in ((found.row_lengths, stored.sum(1)), (found.col_lengths, stored.sum(0))):
        figures = (lengths.min, lengths.median, lengths.mean, lengths.max, lengths.deviation, lengths.empty)
        assert figures == pytest.approx(
            [f(counts) for f in (min, np.median, np.mean, max, np.std)] + [sum(counts == 0)]
        )
        assert [n for *_, n in lengths.histogram] == [
            sum((a <= counts) & (counts <= b)) for a, b, _ in lengths.histogram
        ]
        assert sum(n for *_, n in lengths.histogram) == len(counts)
    rows, cols = np.nonzero(stored)
    assert (found.lower_bandwidth, found.upper_bandwidth) == (max([0, *(rows - cols)]), max([0, *(cols - rows)]))
    assert found.diagonals == len(set(cols - rows))
    sides = (np.tril(stored, -1).any(), np.triu(stored, 1).any())
    assert found.triangular == {(1, 1): None, (1, 0): "lower", (0, 1): "upper", (0, 0): "diagonal"}[sides]
    assert (found.missing_diagonal, found.zero_diagonal) == (
        sum(~stored.diagonal()),
        sum((stored & (dense == 0)).diagonal()),
    )
    shares = [found.pattern_symmetry, found.numerical_symmetry, found.hermitian_symmetry]
    expected = [None] * 3
    if dense.shape[0] == dense.shape[1]:
        off = stored & ~np.eye(len(dense), dtype=bool)
        expected = [
            holds[off].mean() if off.any() else 1 for holds in (stored.T, dense == dense.T, dense == dense.conj().T)
        ]
    assert shares == pytest.approx([*expected[:2], expected[2] if dense.dtype.kind == "c" else None])


@given(varied())
def test_values(tmp_path, matrix):
    found, data, dense = info_of(tmp_path, matrix).values, matrix.data, matrix.toarray().astype(complex)
    is_ordered = len(data) and data.dtype.kind != "c"
    assert (found.min, found.max) == ((data.min(), data.max()) if is_ordered else (None, None))
    sizes = np.abs(data.astype(complex))
    assert found.min_magnitude == pytest.approx(min(sizes[sizes > 0], default=None))
    assert found.max_magnitude == pytest.approx(max(sizes, default=None))
    assert found.zeros == sum(data == 0)
    norms = [np.linalg.norm(dense, order) for order in (1, np.inf, "fro")]
    assert [found.norm_1, found.norm_inf, found.norm_frobenius] == pytest.approx(norms)
    if dense.shape[0] == dense.shape[1]:
        margins = np.abs(dense.diagonal()) - np.abs(dense - np.diag(dense.diagonal())).sum(1)
        assert found.dominant_rows == sum(margins >= 0)
        assert found.dominance == ("strict" if min(margins) > 0 else "weak" if min(margins) == 0 else "none")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.0, 1.0], "bool"),
        ([-128.0, 127.0], "int8"),
        ([128.0], "float32"),
        ([-0.0], "float32"),
        ([2.0**24 + 1], "int32"),
        ([0.1], "float64"),
        ([2**53 + 1], "int64"),
        ([0.5j], "complex64"),
        ([0.1j], "complex128"),
        ([3 + 0j], "int8"),
        ([np.nan, np.inf], "float32"),
        ([0.5] * 99 + [0.1], "float64"),
    ],
)
def test_narrowest_type(tmp_path, values, expected):
    assert info_of(tmp_path, np.array([values])).values.narrowest_dtype == expected


def test_special_values_are_counted_and_stay_strict_json(spio):
    save_mtx("a.mtx", np.array([[np.nan, -np.inf, 2.0, np.inf]]))
    values = spio("info", "a.mtx", "--json").record["values"]
    assert [values[key] for key in ("nans", "infinities", "min", "max", "norm_1")] == [1, 2, "-inf", "inf", "nan"]
    for size in (1e200, 1e-200):
        norm = spio_cli.info(save_mtx("a.mtx", np.array([[3 * size, 4 * size]]))).values.norm_frobenius
        assert norm / size == pytest.approx(5)


@pytest.mark.parametrize("side", [1, 2, 3, 6])
def test_natural_block_size(tmp_path, side):
    assert (
        info_of(tmp_path, sp.kron(random_matrix(40, 40, 0.1), np.ones((side, side)), "csr")).structure.block_size
        == side
    )


@pytest.mark.parametrize("dtype", ["float64", "int64", "complex128"])
def test_costs_are_what_convert_then_builds_and_the_advice_runs(spio, dtype):
    save_mtx("my a.mtx", sp.vstack([random_matrix(101, 151, 0.05, dtype), random_matrix(2, 151, 0.9, dtype)]))
    report = spio("info", "my a.mtx", "--json").record
    for cost in report["costs"]:
        spio("convert", "my a.mtx", "b.raw", "--dtype", cost["dtype"], *cost["options"])
        assert cost["bytes"] == sum(file.stat().st_size for file in Path("b.raw").iterdir() if file.suffix != ".json")
        written = spio("convert", "my a.mtx", "b.rsio", "--json", *cost["options"]).record
        assert (written["layout_bytes"], written["padding"]) == (cost["bytes"], cost["padding"])
    hybs = (read_quietly("my a.mtx", layout="hyb", ell_width=width) for width in range(30))
    smallest = next(cost["bytes"] for cost in report["costs"] if cost["name"] == "hyb-smallest")
    assert smallest == min(sum(array.nbytes for array in arrays_of(hyb).values()) for hyb in hybs)
    assert spio(*shlex.split(report["advice"]["command"])[1:], "--json").record["layout"] == report["advice"]["layout"]


def test_spy_grid_counts_every_entry_where_it_lies(tmp_path):
    matrix = random_matrix(960, 1440, 0.01)
    expected = (matrix.toarray() != 0).reshape(480, 2, 480, 3).sum(axis=(1, 3))
    assert (info_of(tmp_path, matrix)._spy.counts == expected).all()


def test_fingerprint_is_the_documented_hash(tmp_path):
    def digest(form, *words):
        return "v1:" + hashlib.sha256(b"spio matrix v1\n\0" + struct.pack(f"<{form}", *words)).hexdigest()

    complex_ = sp.csr_array(([1.5, 0, 2 - 3j, -0.0], [1, 0, 0, 2], [0, 1, 2, 4]), shape=(3, 4))
    expected = digest("2Q 2QQd 2QQddQd", 3, 4, 0, 1, 1, 1.5, 2, 2, 1 << 62, 2, -3, 2, -0.0)
    assert info_of(tmp_path, complex_).fingerprint == expected
    assert info_of(tmp_path, np.array([[7, 2**53 + 1]])).fingerprint == digest(
        "4QQdQq", 1, 2, 0, 2, 0, 7, 1 + (1 << 63), 2**53 + 1
    )


@given(matrices(("float64", "complex128", "int64")).filter(lambda m: m.nnz), st.integers(0, 10**6))
def test_any_one_bit_changes_the_fingerprint(tmp_path, matrix, bit):
    before = info_of(tmp_path, matrix).fingerprint
    matrix.data.view(np.uint8)[bit // 8 % matrix.data.nbytes] ^= 1 << bit % 8
    assert info_of(tmp_path, matrix).fingerprint != before


def assert_one_fingerprint(spio, source, *reading):
    report = spio("info", source, "--json", *reading).record
    targets = [(codec, []) for codec in CODECS.values() if codec.layouts and codec.reads]
    targets += [(CODECS["rocsparseio"], ["--format", name, "--base", "1", "--index-type", "i64"]) for name in LAYOUTS]
    written = 0
    for codec, options in targets:
        if codec.layouts == ("dense",) and report["rows"] * report["cols"] > 100_000:
            continue
        name = f"out{codec.usual_extension}"
        result = spio("convert", source, "-o", name, "--to", codec.name, "--json", *options, *reading, code=None)
        assert result.code in (0, 4), result.err
        if result.code == 0 and (result.record["rows"], result.record["cols"]) == (report["rows"], report["cols"]):
            told = ["--input-dtype", result.record["dtype"]] if codec.name == "petsc" else []
            told += ["--from", "table"] if codec.name == "table" else []
            told += ["--input-shape", f"{report['rows']}x{report['cols']}"] if codec.name == "libsvm" else []
            spio("verify", name, "--fingerprint", report["fingerprint"], "--object", "0", *told)
            written += 1
    assert written > 10


@pytest.mark.parametrize("dtype", ["float64", "int64", "complex128"])
def test_fingerprint_is_the_same_in_every_codec_and_layout(spio, dtype):
    matrix = random_matrix(12, 12, 0.3, dtype)
    matrix.data[1] = 0
    assert_one_fingerprint(spio, save_mtx("a.mtx", matrix, seed=1))


@pytest.mark.parametrize("entry", manifest("corpus", lambda entry: "may_refuse" not in entry))
def test_corpus_file_has_one_fingerprint(spio, entry):
    flags = {
        "variable": "--object",
        "member": "--object",
        "scalar": "--input-dtype",
        "base": "--input-base",
        "shape": "--input-shape",
    }
    reading = [word for key, value in entry.get("options", {}).items() for word in (flags[key], value)]
    if entry["file"] == "edges/c_west0067":  # nothing in it says what its fourth column is
        reading += ["--input-dtype", "complex128"]
    assert_one_fingerprint(spio, entry["path"], *reading, "--memory-limit", "200M")


@pytest.mark.parametrize(("side", "advised"), [(3, "3x3"), (6, "6x6"), (8, "8x8")])
def test_advice_for_natural_blocks(tmp_path, side, advised):
    matrix = sp.kron(random_matrix(40, 40, 0.1), np.ones((side, side)), "csr")
    assert info_of(tmp_path, matrix).advice.options == ["--format", "bsr", "--block", advised]


def test_advice_names_converts_options_and_the_reason_that_decided(spio):
    def advice(matrix):
        save_mtx("a.mtx", matrix)
        return " ".join(spio("info", "a.mtx").out.partition("\nadvice")[2].split())

    # DIA has 100 values and an offset; CSR has 100 values, 100 indices and 101 pointers.
    assert advice(np.eye(100)).startswith(
        "--format dia, because it has the least to read: 804 B, against 1.6 kB for CSR."
    )
    assert "DIA is smaller, but" in advice(sp.eye_array(101, 100) + sp.eye_array(101, 100, k=-1))
    random = np.random.default_rng(0)
    # Rows of 7 and 10: HYB has 700 slots of 12 bytes and 150 entries of 16, and CSR 10,604 bytes.
    ragged = np.array([random.permutation(1000) < 7 + 3 * (row % 2) for row in range(100)], float)
    assert advice(ragged).startswith("--format hyb --ell-width 7, because it reads only 2% more than CSR, which must")
