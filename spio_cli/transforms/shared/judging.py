"""Which rows or columns meet a condition on their entries or on their labels. Nothing holds for a gap."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError, UsageError, unknown_name
from spio_cli.core.findings import Findings
from spio_cli.core.options.conditions import COMPARISONS, FOR_TEXT, Condition, number_in
from spio_cli.core.options.positions import LABEL_PREFIX, OF_ENTRIES, OWN_PREFIX
from spio_cli.core.units import listed
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.typed_column import Cells, Column, TypedColumn, spelt
from spio_cli.numerics import sums
from spio_cli.transforms.shared.operands import require_single_entries
from spio_cli.transforms.shared.positions import sides_of

_ID = "id"
_EQUALITIES = ("=", "==", "!=")

Judge = Callable[[Condition, int], Array]


def judge_of(matrix: Matrix) -> Judge:
    """It gives a mask for a condition and an axis. Both axes share each pass over the entries."""

    @cache
    def tally(key: str) -> sums.Sums:
        if key == "nnz":
            require_single_entries(matrix, "a condition on nnz")
            return sums.of_nonzeros(matrix)
        if matrix.dtype.kind == "c":
            raise RequestError("a sum of complex values cannot be compared", hint="select by nnz")
        return sums.of_values(matrix)

    def judge(condition: Condition, axis: int) -> Array:
        side = sides_of(matrix)[axis]
        columns: dict[str, Column] = {} if side.labels is None else dict(side.labels.columns)
        key = condition.key
        if key in (*OF_ENTRIES, _ID) and key in columns:
            message = f"{key} could be the {side.noun}'s own, or the label column of that name"
            raise UsageError(message, hint=f"write {OWN_PREFIX}{key} or {LABEL_PREFIX}{key}")
        if key.removeprefix(OWN_PREFIX) in (*OF_ENTRIES, _ID):
            key = key.removeprefix(OWN_PREFIX)
        if key in OF_ENTRIES:
            return _of_numbers(tally(key)[axis], condition)
        if side.labels is not None:
            columns = {side.labels.name or _ID: side.labels.ids} | columns | {_ID: side.labels.ids}
            columns = {LABEL_PREFIX + name: column for name, column in side.labels.columns.items()} | columns
        if key not in columns:
            known = [*OF_ENTRIES, *(name for name in columns if not name.startswith(LABEL_PREFIX))]
            raise unknown_name(f"key of the {side.noun}s", key, known)
        return _of_any(columns[key], condition, side.noun, matrix.context.findings)

    return judge


def _of_any(column: Column, condition: Condition, noun: str, findings: Findings) -> Array:
    """`=` and `!=` take several values with commas between them, unless some label is that very text."""
    key, comparison, word = condition
    if comparison not in _EQUALITIES:
        return _of_column(column, condition)
    cells: Column | Cells = column
    if isinstance(column, TypedColumn):
        cells = column.values if column.categories is None else column.categories
    words = [str(word)]
    if not (isinstance(cells, Texts) and word in cells):
        words = [each.strip() for each in str(word).split(",")]
    equal = [_of_column(column, Condition(key, "=", each)) for each in words]
    if absent := [repr(each) for each, holds in zip(words, equal, strict=True) if not holds.any()]:
        findings.caution("absent_label", f"no {noun} has the {key} {listed(absent)}")
    if comparison != "!=":
        return np.logical_or.reduce(equal)
    return np.logical_and.reduce([_of_column(column, Condition(key, "!=", each)) for each in words])


def _of_column(column: Column, condition: Condition) -> Array:
    if not isinstance(column, TypedColumn):
        return _of_cells(column, condition)
    if column.categories is None:
        holds = _of_cells(column.values, condition)
    elif column.is_ordered and condition.comparison not in FOR_TEXT and condition.value in spelt(column.categories):
        rank = list(spelt(column.categories)).index(str(condition.value))
        holds = COMPARISONS[condition.comparison](column.values, rank)
    else:
        in_use = column.without_unused()
        assert in_use.categories is not None
        holds = np.append(_of_cells(in_use.categories, condition), False)[np.asarray(in_use.values)]
    return holds if column.gaps is None else holds & ~column.gaps


def _of_cells(cells: Cells, condition: Condition) -> Array:
    return _of_texts(cells, condition) if isinstance(cells, Texts) else _of_numbers(cells, condition)


def _of_numbers(numbers: Array, condition: Condition) -> Array:
    key, comparison, word = condition
    if "~" in comparison:
        raise UsageError(f"{key} is no text, so {comparison} cannot search it", hint="use =, !=, <, <=, > or >=")
    bound = number_in(str(word), key)
    if numbers.dtype.kind in "iu":
        with suppress(ValueError):  # a large whole number is compared exactly
            bound = int(word)
    with np.errstate(over="ignore"):
        return COMPARISONS[comparison](numbers, bound) & (numbers == numbers)


def _of_texts(texts: Texts, condition: Condition) -> Array:
    """Case counts only where that very text occurs. Text that is all numbers can be compared as numbers."""
    key, comparison, word = condition
    if comparison not in FOR_TEXT:
        try:
            numbers = np.fromiter((float(text or "nan") for text in texts), np.float64, count=len(texts))
        except ValueError:
            raise UsageError(f"{key} is text, so {comparison} cannot compare it", hint="use =, !=, ~ or !~") from None
        return _of_numbers(numbers, condition)
    spelling = str if "~" not in comparison and word in texts else str.casefold
    wanted = spelling(str(word))
    holds = COMPARISONS[comparison]
    return np.fromiter((holds(spelling(text), wanted) for text in texts), bool, count=len(texts))
