"""What each object is to the main matrix, and which of its sides run along that matrix's rows and columns.

The codec says so where the format does. Otherwise the name tells, since it outlives a change of codec.
"""

import re
from dataclasses import replace

from spio_cli.codecs.beside import ALONG_ROWS, ANNDATA_GROUPS, BOTH_AXES, NO_AXES, RAW, Axes, Axis, Role
from spio_cli.dataset.model import Member
from spio_cli.matrix.band import Shape

_ANNOTATIONS_OF_ROWS = ("targets", "query_ids", "vertex_sizes", "vertex_weights", RAW)
_BY_LAST_WORD = {
    "b": Role.RHS,
    "rhs": Role.RHS,
    "x0": Role.GUESS,
    "guess": Role.GUESS,
    "x": Role.SOLUTION,
    "solution": Role.SOLUTION,
}
_AXES_OF: dict[Role, tuple[Axis, ...]] = {
    Role.RHS: ("rows",),
    Role.SOLUTION: ("cols",),
    Role.GUESS: ("cols",),
    Role.VECTOR: ("rows", "cols"),
}


def settled(member: Member, main_shape: Shape | None) -> Member:
    role, axes = _by_codec(member) or _by_name(member, main_shape) or _by_shape(member, main_shape)
    if role in _AXES_OF:
        axes = axes_of_vector(role, member.shape, main_shape)
        role = Role.VECTOR if axes == NO_AXES else role
    return replace(member, role=role, axes=axes if _fits(axes, member.shape, main_shape) else NO_AXES)


def settled_without_main(members: list[Member]) -> list[Member]:
    """The first matrix gives the axes: a sparse one if there is any, and of those a square one."""
    lead = max(members, key=lambda each: (not each.is_vector, not each.is_dense, _is_square(each)))
    if lead.is_vector:  # then there is no matrix for any to belong to
        return [replace(each, axes=BOTH_AXES if each.shape == lead.shape else NO_AXES) for each in members]
    return [
        replace(each, role=Role.MATRIX, axes=BOTH_AXES) if each is lead else settled(each, lead.shape)
        for each in members
    ]


def axes_of_vector(role: Role, shape: Shape | None, main_shape: Shape | None) -> Axes:
    """It may be several vectors side by side; or one row, which is how `scipy.io.savemat` saves a vector."""
    for axis in _AXES_OF[role]:
        if _fits((axis, None), shape, main_shape):
            return axis, None
        if shape and shape[0] == 1 and _fits((None, axis), shape, main_shape):
            return None, axis
    return NO_AXES


def standing(member: Member) -> Member:
    """A vector that is stored as one row is stood up, and anything else stays as it is."""
    first, second = member.axes
    if first or not second or member.role is Role.MATRIX:
        return member
    return replace(member.transposed(), axes=(second, None), is_vector=True)


def name_along(name: str, axes: Axes) -> str:
    """A name that tells other axes than these is changed: obsm/X_pca becomes varm/X_pca."""
    group, slash, key = name.partition("/")
    groups = {own: each for each, own in ANNDATA_GROUPS.items()}
    return f"{groups.get(axes, group)}/{key}" if slash and group in ANNDATA_GROUPS else name


def length_along(axis: Axis, shape: Shape) -> int:
    return shape[axis == "cols"]


def _by_codec(member: Member) -> tuple[Role, Axes] | None:
    assert member.origin
    stored = member.origin.stored
    return (stored.role, stored.axes) if stored.role else None


def _by_name(member: Member, main_shape: Shape | None) -> tuple[Role, Axes] | None:
    name = member.name or ""
    if name in _ANNOTATIONS_OF_ROWS:
        return Role.ANNOTATION, ALONG_ROWS
    group, slash, _ = name.partition("/")
    if slash and group in ANNDATA_GROUPS:
        return Role.ANNOTATION, ANNDATA_GROUPS[group]
    role = _BY_LAST_WORD.get(re.split(r"[._/ ]", name.lower())[-1])
    if role is None:
        return None
    # The B of A x = λ B x is no right-hand side, and neither is that of a saddle point.
    is_matrix = _is_wide(member) and not member.is_dense and (member.shape == main_shape or name == "B")
    return None if is_matrix else (role, NO_AXES)


def _by_shape(member: Member, main_shape: Shape | None) -> tuple[Role, Axes]:
    """Without a telling name, a vector whose length fits the rows alone is a right-hand side."""
    shape = member.shape
    is_matrix = _is_wide(member) and (not member.is_dense or shape == main_shape)
    if shape is None or main_shape is None:
        return (Role.MATRIX, NO_AXES) if is_matrix else (Role.VECTOR, NO_AXES)
    rows, cols = main_shape
    if not is_matrix and rows != cols and axes_of_vector(Role.RHS, shape, main_shape) != NO_AXES:
        return Role.RHS, NO_AXES
    if not _is_wide(member) or (not is_matrix and shape[0] in main_shape):
        return Role.VECTOR, NO_AXES
    return Role.MATRIX, ("rows" if shape[0] == rows else None, "cols" if shape[1] == cols else None)


def _is_square(member: Member) -> bool:
    return member.shape is not None and member.shape[0] == member.shape[1]


def _is_wide(member: Member) -> bool:
    return not member.is_vector and 1 not in (member.shape or ())


def _fits(axes: Axes, shape: Shape | None, main_shape: Shape | None) -> bool:
    """A shape that only the entries can tell is checked when they are read."""
    if shape is None or main_shape is None:
        return True
    return all(axis is None or side == length_along(axis, main_shape) for axis, side in zip(axes, shape, strict=True))
