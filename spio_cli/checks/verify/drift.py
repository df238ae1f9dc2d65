"""How a matrix has moved away from its pin, as far as the figures in a manifest can tell."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from spio_cli.analysis.columns import survey_columns
from spio_cli.analysis.value_statistics import value_statistics
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import Matrix

MEASURES = {
    "norm_frobenius": "Frobenius norm",
    "norm_1": "1-norm",
    "norm_inf": "∞-norm",
    "min": "least value",
    "max": "greatest value",
}
_ROUNDING = 1e-13  # a norm's last digits depend on the order of its sum
_DIGITS = range(4, 18)
_LONGEST_LABEL = 40


class Figures(NamedTuple):
    """A manifest has fewer of them for the objects beside the main matrix."""

    shape: Shape | None = None
    nnz: int | None = None
    measures: tuple[tuple[str, float], ...] = ()  # by their keys in MEASURES


class LabelFigures(NamedTuple):
    size: int
    first: str
    last: str


def figures_of(matrix: Matrix, *, is_dense: bool) -> Figures:
    unstored_zeros = math.prod(matrix.shape) - matrix.nnz if is_dense else 0
    values, _ = value_statistics(matrix, lambda: survey_columns(matrix), unstored_zeros)
    measures = tuple((key, float(getattr(values, key))) for key in MEASURES if getattr(values, key) is not None)
    return Figures(matrix.shape, matrix.nnz, measures)


def matrix_drift(pinned: Figures, found: Figures) -> str:
    """For two matrices whose fingerprints differ."""
    if changes := list(_changes(pinned, found)):
        return ", ".join(changes)
    if pinned.measures:
        return "its shape, count and norms are as pinned, so entries have moved, or changed in sign or last digits"
    return "its entries differ"


def label_drift(pinned: LabelFigures | None, found: LabelFigures | None) -> str:
    """For two lists of labels whose fingerprints differ."""
    if pinned is None or found is None:
        return "their ids differ"
    changes = [f"count {pinned.size:,} → {found.size:,}"] if pinned.size != found.size else []
    for name, old, new in (("first", pinned.first, found.first), ("last", pinned.last, found.last)):
        if old != new:
            changes.append(f"{name} {old[:_LONGEST_LABEL]!r} → {new[:_LONGEST_LABEL]!r}")
    return ", ".join(changes) or "some between the first and the last differ"


def _changes(pinned: Figures, found: Figures) -> Iterator[str]:
    if pinned.shape and found.shape and pinned.shape != found.shape:
        yield "shape {:,} × {:,} → {:,} × {:,}".format(*pinned.shape, *found.shape)
    if None not in (pinned.nnz, found.nnz) and pinned.nnz != found.nnz:
        yield f"entries {pinned.nnz:,} → {found.nnz:,}"
    now = dict(found.measures)
    for key, old in pinned.measures:
        new = now.get(key, old)
        if not (math.isclose(old, new, rel_tol=_ROUNDING) or (math.isnan(old) and math.isnan(new))):
            digits = next(count for count in _DIGITS if f"{old:.{count}g}" != f"{new:.{count}g}")
            yield f"{MEASURES[key]} {old:.{digits}g} → {new:.{digits}g}"
