"""Matrices for tests, and ways to look at them that do not go through spio."""

import json
import math
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import strategies as st

import spio_cli
from spio_cli.codecs.options import ReadOptions
from spio_cli.core.context import Context
from spio_cli.dataset.changing import changed
from spio_cli.dataset.loading import load
from spio_cli.transforms.registry import Changes

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
SPIO = [sys.executable, "-m", "spio_cli"]
DTYPES = ("float32", "float64", "complex64", "complex128", "int32", "int64")


def manifest(folder, keep=lambda entry: True):
    """The entries of a reference folder as test parameters, or one skip where the folder is absent."""
    path = SHARED / folder / "manifest.json"
    if not path.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"the reference files in {folder} are absent"))]
    entries = [entry | {"path": path.parent / entry["file"]} for entry in json.loads(path.read_text()) if keep(entry)]
    return [pytest.param(entry, id=entry["file"]) for entry in entries]


def random_matrix(rows, cols, density=0.2, dtype="float64", seed=0):
    """Sorted CSR with no zeros among its values."""
    random = np.random.default_rng(seed)
    mask, kind = random.random((rows, cols)) < density, np.dtype(dtype).kind
    count = int(mask.sum())
    if kind == "i":
        values = random.integers(1, 100, count) * random.choice([-1, 1], count)
    else:
        values = random.standard_normal(count) + (1j * random.standard_normal(count) if kind == "c" else 0)
    return sp.csr_array((values.astype(dtype), np.nonzero(mask)), shape=(rows, cols))


def matrices(dtypes=DTYPES, most=70):
    sides = st.integers(0, most)
    densities = st.sampled_from([0, 0.02, 0.1, 0.5, 1])
    return st.builds(random_matrix, sides, sides, densities, st.sampled_from(dtypes), st.integers(0, 999))


def mtx_text(matrix, seed=None):
    """Matrix Market written by Python alone; with a seed, in shuffled order."""
    coo = sp.coo_array(matrix)
    field = {"i": "integer", "f": "real", "c": "complex"}[coo.dtype.kind]
    lines = [
        f"{row + 1} {col + 1} " + (f"{value.real!r} {value.imag!r}" if field == "complex" else repr(value))
        for row, col, value in zip(coo.row.tolist(), coo.col.tolist(), coo.data.tolist(), strict=True)
    ]
    if seed is not None:
        np.random.default_rng(seed).shuffle(lines)
    head = [f"%%MatrixMarket matrix coordinate {field} general", f"{coo.shape[0]} {coo.shape[1]} {coo.nnz}"]
    return "\n".join(head + lines) + "\n"


def save_mtx(path, matrix, seed=None):
    Path(path).write_text(mtx_text(matrix, seed))
    return path


def read_quietly(path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", spio_cli.SpioWarning)
        return spio_cli.read(path, **options)


def entries_of(path, **options):
    """A file's (row, col, value) list, as spio reads it."""
    coo = read_quietly(path, layout="coo", **options)
    return list(zip(coo.rows.tolist(), coo.cols.tolist(), coo.values.tolist(), strict=True))


def assert_same(found, expected):
    """The same shape, stored positions and values. `found` may be a spio layout."""
    found = found.to_scipy() if isinstance(found, spio_cli.Layout) else found
    found, expected = (sp.csr_array(matrix).sorted_indices() for matrix in (found, expected))
    assert found.shape == expected.shape
    for name in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))


def assert_matches_manifest(coo, entry):
    """Compare a Coo with the counts and sums of a corpus entry."""
    assert coo.shape == (entry["rows"], entry["cols"])
    counts = {entry.get("nnz_with_Zeros", entry["nnz"])}
    if entry["nnz"] == entry["rows"] * entry["cols"]:  # dense storage, whose zeros a sparse layout drops
        counts.add(entry["nnz"] - entry.get("explicit_zeros", 0))
    assert len(coo.values) in counts
    values = coo.values.astype(complex)
    terms = {"sum": 1, "weighted": (coo.rows % 7 + 1) * (coo.cols % 11 + 1), "lower_sum": coo.rows > coo.cols}
    for name, weights in terms.items():
        if entry[name] is not None and entry["abs_sum"] is not None:
            expected = complex(*entry[name]) if isinstance(entry[name], list) else entry[name]
            found = complex(*(math.fsum(part * weights) for part in (values.real, values.imag)))
            assert abs(found - expected) <= 77e-12 * entry["abs_sum"], name


def matrix_in(path, **changes):
    """The main matrix of a file as spio holds it, after these changes."""
    with load(path, ReadOptions(), Context()) as dataset:
        return changed(dataset, Changes.checked(changes).steps()).matrix()
