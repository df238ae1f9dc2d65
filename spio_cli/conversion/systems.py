"""The vectors of A x = b follow the reshaping of A, so that the system stays the same system."""

import re

from spio_cli.core.rules import Rule
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import are_same, taken
from spio_cli.matrix.steps import Altered, Divisors, Reordered, Scaled, Selected, Step
from spio_cli.transforms.shared.dividing import divided

RHS = "rhs"
GUESS = "guess"
SOLUTION = "solution"
_ROLES = {"b": RHS, "rhs": RHS, "x0": GUESS, "guess": GUESS, "x": SOLUTION, "solution": SOLUTION}


class _CannotFollow(Exception):
    """Its text says why."""


def role_of(vector: Matrix, shape: Shape) -> str | None:
    """By the last word of its name; or else by its length, if that fits the rows alone."""
    last_word = re.split(r"[._/ ]", (vector.notes.name or "").lower())[-1]
    fits_rows_alone = vector.shape[0] == shape[0] != shape[1]
    return _ROLES.get(last_word, RHS if fits_rows_alone else None)


def followed(vector: Matrix, label: str, main: Matrix, *, is_dense: bool) -> Matrix | None:
    """None, with a warning, for one that cannot follow. Its columns may be several vectors."""
    findings = main.context.findings
    shape = main.notes.first_shape
    assert shape is not None
    role = role_of(vector, shape)
    is_other_matrix = not is_dense and vector.shape[1] > 1 and role is None
    if is_other_matrix or (role is None and vector.shape[0] not in shape):
        findings.note("object_unchanged", f"{label} is no vector of the system, and is carried along unchanged")
        return vector
    try:
        if role and vector.shape[0] != shape[0 if role == RHS else 1]:
            raise _CannotFollow("its length does not fit the matrix")
        for step in main.notes.steps:
            vector = _after(step, vector, role)
    except _CannotFollow as reason:
        hint = None if role else "a name that ends in b or rhs marks a right-hand side, and x or solution a solution"
        findings.warn(Rule.OBJECT_LEFT, f"{label} is left out: {reason}", hint=hint)
        return None
    return vector


def _after(step: Step, vector: Matrix, role: str | None) -> Matrix:
    every_column = range(vector.shape[1])
    match step:
        case Reordered():
            if vector.shape[0] != len(step.order):
                raise _unknown_role("--reorder")
            return taken(vector, step.order, every_column)
        case Selected():
            if role is None and not (step.keeps_solution and are_same(step.rows, step.cols)):
                raise _unknown_role(step.option)
            if role == SOLUTION and not step.keeps_solution:
                raise _no_solution(step.option)
            return taken(vector, step.rows if role == RHS else step.cols, every_column)
        case Scaled():
            if role is None:
                raise _unknown_role("--scale")
            if role == RHS:
                return divided(vector, Scaled(vector.shape, rows=step.rows, factor=step.factor))
            if step.cols is None:
                return vector
            return divided(vector, Scaled(vector.shape, rows=Divisors(1 / step.cols.values, step.cols.listed)))
        case Altered():
            if role is None:
                raise _unknown_role(step.option)
            if role == SOLUTION:
                raise _no_solution(step.option)
            return vector


def _unknown_role(option: str) -> _CannotFollow:
    return _CannotFollow(f"{option} treats a right-hand side and a solution differently, and spio cannot tell which")


def _no_solution(option: str) -> _CannotFollow:
    return _CannotFollow(f"after {option} it no longer solves the system")
