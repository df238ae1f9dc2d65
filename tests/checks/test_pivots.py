import numpy as np
import pytest

from spio_cli.checks.verify.pivots import check_pivots
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from tests.support import random_matrix

_ = None


def check(table, operation, stored="float64", **options):
    """`table` is a list of rows in which None marks what is not stored."""
    places = [(i, j) for i, row in enumerate(table) for j, value in enumerate(row) if value is not None]
    pointers = np.searchsorted([i for i, _j in places], np.arange(len(table) + 1))
    values = np.array([table[i][j] for i, j in places], stored)
    band = Band(0, pointers, np.array([j for _i, j in places], np.int32), values)
    matrix, findings = (
        Matrix.of([band], shape=(len(table),) * 2, dtype=values.dtype, context=Context(), in_memory=True),
        Findings(),
    )
    defaults = {"base": 0, "triangle": None, "unit_diagonal": False, "pivot_tol": None, "dtype": None}
    pivots = check_pivots(matrix, operation, findings, **defaults | options)
    return pivots, {finding.rule: finding.count for finding in findings.all()}


@pytest.mark.parametrize("triangle", ["lower", "upper"])
def test_levels_are_the_power_at_which_the_strict_triangle_vanishes(triangle):
    dense = random_matrix(40, 40, 0.1).toarray() + np.eye(40)
    strict = (np.tril(dense, -1) if triangle == "lower" else np.triu(dense, 1)) != 0
    expected = next(k for k in range(1, 41) if not np.linalg.matrix_power(strict, k).any())
    assert check(np.where(dense != 0, dense, None).tolist(), "spsv", triangle=triangle)[0].levels == expected


def test_missing_and_zero_diagonals_are_told_apart_and_count_from_the_base():
    table = [[1, _, _, _], [1, _, _, _], [_, 1, 0, _], [_, _, 1, _]]
    pivots, rules = check(table, "spsv", base=1)
    assert (pivots.structural_zero_pivot, pivots.numerical_zero_pivot, pivots.smallest_pivot_row) == (2, 3, 3)
    assert rules == {"structural_zero_pivot": 2, "numerical_zero_pivot": 1}
    assert check(table, "spsv", unit_diagonal=True)[1] == {}


@pytest.mark.parametrize("stored", ["bool", "int64"])
def test_elimination_can_make_a_zero_pivot_and_later_rows_are_not_judged(stored):
    pivots, rules = check([[1, 1, _], [1, 1, 1], [_, 1, 1]], "ilu0", stored)
    assert (pivots.numerical_zero_pivot, pivots.dtype, rules) == (1, "float64", {"numerical_zero_pivot": 1})


def test_ic0_reads_one_triangle_and_reports_a_negative_pivot():
    pivots, rules = check([[1, 0.5], [2, 1]], "ic0")
    assert (pivots.nonpositive_pivot, pivots.numerical_zero_pivot, rules) == (1, None, {"nonpositive_pivot": 1})
    pivots, rules = check([[1, 0.5], [2, 1]], "ic0", triangle="upper")
    assert (pivots.smallest_pivot, rules) == (pytest.approx(0.75**0.5), {})


def test_precision_decides_zero_small_and_overflow():
    nearly_singular = [[1, 1], [1, 1 + 2**-30]]
    assert check(nearly_singular, "ilu0")[0].smallest_pivot == 2**-30
    assert check(nearly_singular, "ilu0", pivot_tol=2**-30)[1] == {"small_pivot": 1}
    assert check(nearly_singular, "ilu0", dtype="float32")[1] == {"numerical_zero_pivot": 1}
    growing = [[1e-30, _, _], [1, 1e-30, _], [_, 1, 1]]
    assert check(growing, "spsv")[1] == {}
    pivots, rules = check(growing, "spsv", dtype="float32")
    assert (pivots.overflow_row, rules) == (1, {"pivot_overflow": 1})


def test_an_empty_matrix_has_no_pivots():
    pivots, rules = check([], "ilu0")
    assert (pivots.levels, pivots.smallest_pivot, rules) == (0, None, {})


def test_impossible_requests_are_refused():
    with pytest.raises(RequestError, match="complex"):
        check([[1j]], "ilu0", "complex128", dtype="float64")
    with pytest.raises(UsageError, match="int32"):
        check([[1]], "ilu0", dtype="int32")
    with pytest.raises(UsageError, match="unit"):
        check([[1]], "ic0", unit_diagonal=True)
