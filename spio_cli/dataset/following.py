"""A companion follows a step by its role and its axes, so that A x = b stays the same system."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spio_cli.codecs.beside import BOTH_AXES, NO_AXES, RAW, Axes, Axis, Extra, Movable, Role
from spio_cli.core.errors import RequestError
from spio_cli.dataset.model import Member, Stale
from spio_cli.dataset.roles import length_along, name_along
from spio_cli.matrix import derive
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import Positions, are_same, as_array, taken
from spio_cli.numerics.scaling import Divisors, Scaled
from spio_cli.transforms.shared.dividing import divided
from spio_cli.transforms.shared.effects import Effect, Selected, as_selection

_OTHER_AXIS: dict[Axis | None, Axis | None] = {"rows": "cols", "cols": "rows", None: None}


class Change(NamedTuple):
    """What one step did to the matrix."""

    flag: str
    effect: Effect | None
    is_transpose: bool
    shape: Shape  # before it
    alters: Callable[[], bool]  # whether the matrix is now another operator; finding out takes a pass
    has_rhs: bool
    has_main: bool


def followed(member: Member, change: Change) -> Member | Stale:
    if member.axes == NO_AXES and not (change.is_transpose and member.role is Role.MATRIX and not change.has_main):
        return member
    if selection := as_selection(change.effect):
        return _selected(member, change, selection)
    if isinstance(change.effect, Scaled):
        return _scaled(member, change, change.effect)
    is_tied = member.role is Role.ANNOTATION and "/" not in (member.name or "")  # its format has it for rows alone
    if change.is_transpose and is_tied:
        return Stale(member, f"after {change.flag} it no longer has the same rows") if change.alters() else member
    if change.is_transpose and (member.role in (Role.MATRIX, Role.ANNOTATION) or change.shape[0] != change.shape[1]):
        return transposed(member, change.flag)
    if member.role is Role.SOLUTION and change.alters():
        return _no_solution(member, change)
    # If no other vector is the right-hand side, this one most likely is, and that stays what it was.
    if member.role is Role.VECTOR and change.has_rhs and change.alters():
        return _ambiguous(member, change)
    return member


def followed_extra(extra: Extra, change: Change) -> Extra:
    """Its codec can copy it only as long as it lines up with the matrix."""
    if extra.axes == NO_AXES:
        return extra
    if change.is_transpose:
        axes = _OTHER_AXIS[extra.axes[0]], _OTHER_AXIS[extra.axes[1]]
        name = name_along(extra.name, axes)
        return replace(extra, name=name, axes=axes, original=extra.original if name != extra.name else None)
    if selection := as_selection(change.effect):
        return replace(extra, original=_original_after(selection, extra.original, extra.axes, change.shape))
    return extra


def _moves(selection: Selected, axes: Axes, shape: Shape) -> bool:
    return not all(are_same(selection.along(axis), range(length_along(axis, shape))) for axis in axes if axis)


def _original_after(selection: Selected, original: Any, axes: Axes, shape: Shape) -> Any:
    if not _moves(selection, axes, shape):
        return original
    first, second = axes
    if not (isinstance(original, Movable) and first and not second):
        return None
    return original.taken(as_array(selection.along(first)))


def transposed(member: Member, cause: str) -> Member | Stale:
    """What runs along one axis only stays as it stands, and now runs along the other."""
    first, second = (_OTHER_AXIS[axis] for axis in member.axes)
    if member.role is Role.MATRIX or member.axes == BOTH_AXES:
        return replace(member.transposed(), axes=(second, first))
    if member.name == RAW:
        return Stale(member, f"after {cause} it no longer has the same rows")
    if member.role is Role.ANNOTATION or member.axes == NO_AXES:
        return replace(member, axes=(first, second), name=member.name and name_along(member.name, (first, second)))
    return Stale(member, f"after {cause} its length no longer fits the system")


def _selected(member: Member, change: Change, selection: Selected) -> Member | Stale:
    rows, cols = change.shape
    keeps_solution = selection.is_decoupled or _has_each_once(selection.cols, cols)
    if member.role is Role.SOLUTION and not keeps_solution:
        return _no_solution(member, change)
    if member.role is Role.VECTOR and rows == cols and not are_same(selection.rows, selection.cols):
        return _ambiguous(member, change)
    if member.role is Role.VECTOR and change.has_rhs and not keeps_solution:
        return _ambiguous(member, change)
    if not _moves(selection, member.axes, change.shape):
        return member

    def positions(shape: Shape) -> list[Positions]:
        return [selection.along(axis) if axis else range(side) for axis, side in zip(member.axes, shape, strict=True)]

    def select(matrix: Matrix) -> Matrix:
        _require_fit(matrix, member.axes, change.shape)
        result = taken(matrix, *positions(matrix.shape))
        if selection.were_empty and member.role is Role.MATRIX and result.nnz < matrix.nnz:
            raise RequestError(f"{member.label} has entries in the rows or columns that {change.flag} drops")
        first, second = (
            (selection.labels[axis == "cols"] or own) if axis and own else own
            for axis, own in zip(member.axes, result.notes.labels, strict=True)
        )
        return derive.with_labels(result, (first, second))

    height, width = map(len, positions(member.shape or (0, 0)))
    original = _original_after(selection, member.original, member.axes, change.shape)
    return replace(member.then(select, member.shape and (height, width)), original=original)


def _scaled(member: Member, change: Change, scaling: Scaled) -> Member | Stale:
    """With R⁻¹ A C⁻¹, b becomes R⁻¹ b and x becomes C x. The M of K x = λ M x is scaled as K is."""
    if member.role is Role.VECTOR:
        return _ambiguous(member, change)
    is_of_a_pencil = member.role is Role.MATRIX and (change.shape[0] == change.shape[1] or not change.has_main)
    if member.role is Role.RHS or is_of_a_pencil:
        along = {"rows": scaling.rows, "cols": scaling.cols, None: None}
        factor = scaling.factor
    elif member.role in (Role.SOLUTION, Role.GUESS) and scaling.cols is not None:
        along = {"cols": Divisors(1 / scaling.cols.values, scaling.cols.listed), None: None}
        factor = 1.0
    else:
        return member
    rows, cols = (along[axis] for axis in member.axes)
    return member.then(
        partial(_divided, axes=member.axes, main_shape=change.shape, rows=rows, cols=cols, factor=factor), member.shape
    )


def _divided(
    matrix: Matrix, *, axes: Axes, main_shape: Shape, rows: Divisors | None, cols: Divisors | None, factor: float
) -> Matrix:
    _require_fit(matrix, axes, main_shape)
    is_alike = rows is cols or (rows is not None and cols is not None and np.array_equal(rows.values, cols.values))
    return divided(
        matrix, Scaled(matrix.shape, rows, cols, factor), symmetry=matrix.symmetry if is_alike else "general"
    )


def _require_fit(matrix: Matrix, axes: Axes, main_shape: Shape) -> None:
    """For a shape that was not known at load."""
    for axis, side in zip(axes, matrix.shape, strict=True):
        if axis and side != length_along(axis, main_shape):
            raise RequestError("its length does not fit the matrix")


def _has_each_once(positions: Positions, size: int) -> bool:
    if len(positions) != size:
        return False
    return isinstance(positions, range) or np.array_equal(np.sort(positions), np.arange(size))


def _no_solution(member: Member, change: Change) -> Stale:
    return Stale(member, f"after {change.flag} it no longer solves the system")


def _ambiguous(member: Member, change: Change) -> Stale:
    cause = f"{change.flag} treats a right-hand side and a solution differently, and spio cannot tell which it is"
    hint = f"--rhs {member.name or member.position} makes it the right-hand side; the name x marks a solution"
    return Stale(member, cause, hint, is_needed=not change.has_rhs)
