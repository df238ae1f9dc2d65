"""The objects beside a matrix follow its reshaping, so that A x = b stays the same system."""

from spio_cli.conversion.roles import Role, lies_on_its_side, role_of
from spio_cli.core.rules import Rule
from spio_cli.matrix import derive
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import are_same, taken
from spio_cli.matrix.steps import Altered, Divisors, Reordered, Scaled, Selected, Step
from spio_cli.transforms.shared.dividing import divided

_HOW_TO_NAME = "a name that ends in b or rhs marks a right-hand side, and x or solution a solution"


class _CannotFollow(Exception):
    """Its text says why."""


def followed(other: Matrix, label: str, main: Matrix, *, is_dense: bool) -> Matrix | None:
    """None, with a warning, for one that cannot follow. Its columns may be several vectors."""
    findings = main.context.findings
    shape = main.notes.first_shape
    assert shape is not None
    is_on_its_side = lies_on_its_side(other.shape, shape)
    follower = derive.transpose_of(other) if is_on_its_side else other
    role = role_of(follower, shape, is_dense=is_dense)
    if role is Role.UNRELATED:
        findings.note("object_unchanged", f"{label} is no vector of the system, and is carried along unchanged")
        return other
    after = _moved if role in (Role.ROW_FACTS, Role.LAYER) else _in_the_same_system
    try:
        _require_fit(follower, role, shape)
        for step in main.notes.steps:
            follower = after(step, follower, role)
    except _CannotFollow as reason:
        hint = _HOW_TO_NAME if role is Role.UNKNOWN_VECTOR else None
        findings.warn(Rule.OBJECT_LEFT, f"{label} is left out: {reason}", hint=hint)
        return None
    return derive.transpose_of(follower) if is_on_its_side else follower


def _require_fit(other: Matrix, role: Role, main_shape: Shape) -> None:
    rows, cols = main_shape
    if role is Role.LAYER and other.shape != main_shape:
        raise _CannotFollow("its shape is not that of the matrix")
    length = rows if role in (Role.RHS, Role.ROW_FACTS, Role.LAYER) else cols
    if other.shape[0] != length:
        raise _CannotFollow("its length does not fit the matrix")


def _moved(step: Step, other: Matrix, role: Role) -> Matrix:
    """It goes where its rows and columns go, and keeps its values."""
    match step:
        case Reordered():
            return taken(other, step.order, step.order if role is Role.LAYER else range(other.shape[1]))
        case Selected():
            return taken(other, step.rows, step.cols if role is Role.LAYER else range(other.shape[1]))
    return other


def _in_the_same_system(step: Step, vector: Matrix, role: Role) -> Matrix:
    every_column = range(vector.shape[1])
    is_unknown = role is Role.UNKNOWN_VECTOR
    match step:
        case Reordered():
            if vector.shape[0] != len(step.order):
                raise _unknown_role("--reorder")
            return taken(vector, step.order, every_column)
        case Selected():
            if is_unknown and not (step.keeps_solution and are_same(step.rows, step.cols)):
                raise _unknown_role(step.option)
            if role is Role.SOLUTION and not step.keeps_solution:
                raise _no_solution(step.option)
            return taken(vector, step.rows if role is Role.RHS else step.cols, every_column)
        case Scaled():
            if is_unknown:
                raise _unknown_role("--scale")
            if role is Role.RHS:
                return divided(vector, Scaled(vector.shape, rows=step.rows, factor=step.factor))
            if step.cols is None:
                return vector
            return divided(vector, Scaled(vector.shape, rows=Divisors(1 / step.cols.values, step.cols.listed)))
        case Altered():
            if is_unknown:
                raise _unknown_role(step.option)
            if role is Role.SOLUTION:
                raise _no_solution(step.option)
            return vector


def _unknown_role(option: str) -> _CannotFollow:
    return _CannotFollow(f"{option} treats a right-hand side and a solution differently, and spio cannot tell which")


def _no_solution(option: str) -> _CannotFollow:
    return _CannotFollow(f"after {option} it no longer solves the system")
