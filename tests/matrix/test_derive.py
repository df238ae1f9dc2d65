"""A matrix never changes, and one that is made from it is safe unless its maker says otherwise."""

from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
import scipy.sparse as sp

import spio_cli
from spio_cli.assembly.assemble import assemble
from spio_cli.core.budget import Budget
from spio_cli.core.context import Context
from spio_cli.dataset.in_memory import object_of
from spio_cli.matrix import derive
from tests.support import random_matrix

HALF = random_matrix(60, 60, 0.4)
DENSE = (HALF + HALF.T).toarray()
ORDER = np.random.default_rng(0).permutation(60).astype(np.int32)


@pytest.fixture(params=[None, 100_000], ids=["in memory", "in a scratch file"])
def symmetric(request):
    stored = object_of(spio_cli.from_scipy(sp.csr_array(DENSE)))
    matrix = assemble(replace(stored, name="A", comments=["about"]), Context(budget=Budget(request.param)))
    assert matrix.in_memory == (request.param is None)
    return derive.with_symmetry(matrix, "symmetric")


def dense_of(matrix):
    dense = np.zeros(matrix.shape, matrix.dtype)
    for band in matrix.bands():
        dense[band.entry_rows(), band.indices] = band.values
    return dense


def test_matrix_is_frozen(symmetric):
    with pytest.raises(FrozenInstanceError):
        symmetric.symmetry = "general"


def test_permuting_rows_forgets_the_symmetry_and_keeps_the_notes(symmetric):
    permuted = derive.moved(symmetric, lambda entries: entries._replace(rows=ORDER[entries.rows]), symmetric.shape)
    np.testing.assert_array_equal(dense_of(permuted)[ORDER], DENSE)
    assert permuted.symmetry == "general"
    assert (permuted.notes.name, permuted.notes.comments) == ("A", ["about"])
    assert permuted.notes.labels == (None, None)


def test_permuting_columns_leaves_the_source_as_it_was(symmetric):
    permuted = derive.moved(symmetric, lambda entries: entries._replace(cols=ORDER[entries.cols]), symmetric.shape)
    np.testing.assert_array_equal(dense_of(permuted)[:, ORDER], DENSE)
    np.testing.assert_array_equal(dense_of(symmetric), DENSE)


def test_two_casts_are_both_carried_out_and_change_no_source(symmetric):
    there_and_back = derive.cast_to(derive.cast_to(symmetric, np.dtype("float32")), np.dtype("float64"))
    np.testing.assert_array_equal(dense_of(there_and_back), DENSE.astype("float32").astype("float64"))
    np.testing.assert_array_equal(dense_of(symmetric), DENSE)


def test_arrays_stay_writable_for_a_caller(tmp_path):
    own = sp.csr_array(DENSE)
    spio_cli.write(own, tmp_path / "a.rsio")
    read = spio_cli.read(tmp_path / "a.rsio")
    assert all(array.flags.writeable for array in (own.data, own.indices, read.values, read.indices, read.pointers))
