"""The companions of joined matrices, as far as they keep their meaning."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain

from spio_cli.codecs.beside import BOTH_AXES, NO_AXES, Extra, HeldTable, Role
from spio_cli.core.errors import RequestError
from spio_cli.dataset.joining.inputs import Given, Joining
from spio_cli.dataset.joining.labels import chained_columns, joined_labels, model_for
from spio_cli.dataset.joining.stacking import GROWING_AXES, NamedMatrix, stacked
from spio_cli.dataset.model import Member, Stale
from spio_cli.matrix import derive
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.likening import likened


def joined_companions(inputs: list[Given], how: Joining, main: Matrix) -> tuple[list[Member], list[Stale]]:
    companions = []
    stale = []
    keys = dict.fromkeys(key for each in inputs for key in each.companions)
    for position, key in enumerate(keys, 1):
        first = next(each.companions[key] for each in inputs if key in each.companions)
        if cause := next(filter(None, (_obstacle(each, key, how.along) for each in inputs)), None):
            stale.append(Stale(replace(first, position=position), cause))
            continue
        try:
            matrix = _joined_companion([(each, each.companions[key].read()) for each in inputs], first, how, main)
            companions.append(from_several(first, matrix, position))
        except RequestError as error:
            stale.append(Stale(replace(first, position=position), error.message))
    return companions, stale


def joined_extras(inputs: list[Given], how: Joining) -> list[Extra]:
    """A table along a joined axis is kept if every input has it. Of the rest only the names are, for a note."""
    alike = defaultdict[str, list[Extra]](list)
    for extra in (extra for each in inputs for extra in each.dataset.extras):
        alike[extra.name].append(extra)
    extras = []
    for first, *others in alike.values():
        tables = [extra.original.labels for extra in (first, *others) if extra.original]
        is_kept = len(tables) == len(inputs) and how.grows(int(first.axes[0] == "cols"))
        original = HeldTable(Labels(chain(*tables), chained_columns(tables))) if is_kept else None
        extras.append(replace(first, original=original))
    return extras


def _joined_companion(pieces: list[tuple[Given, Matrix]], first: Member, how: Joining, main: Matrix) -> Matrix:
    """A side that runs along none of the main matrix's, such as the genes of a raw matrix, has ids of its own."""
    context = main.context
    own_axis, other_axis = first.axes
    is_pairwise = own_axis is not None and own_axis == other_axis
    way = how.along if how.along == "sum" or first.axes == BOTH_AXES else "diagonal" if is_pairwise else "rows"
    labels = [main.notes.labels[axis == "cols"] if axis else None for axis in first.axes]
    if other_axis is None and pieces[0][1].notes.col_labels:
        labels[1] = own = joined_labels(pieces, 1, how._replace(along="rows"), context)
        model = own and model_for(own, [matrix for _, matrix in pieces], 1)
        pieces = [(each, likened(matrix, None, model).matrix) for each, matrix in pieces]
    matrix = stacked([NamedMatrix(each.path, matrix) for each, matrix in pieces], way, context)
    rows, cols = (
        table if table and len(table) == side else None for table, side in zip(labels, matrix.shape, strict=True)
    )
    return derive.with_labels(matrix, (rows, cols))


def _obstacle(given: Given, key: Role | str, along: str) -> str | None:
    """Why this input's companion cannot be joined with those of the others."""
    member = given.companions.get(key)
    if member is None:
        return f"{given.path} has none"
    assert member.shape
    if member.axes == BOTH_AXES and member.shape == given.matrix.shape:
        return None
    if member.role is Role.ANNOTATION and member.axes != NO_AXES:
        grows = int(member.axes[0] == "cols") in GROWING_AXES[along]
        return None if grows else f"it has no meaning after --along {along}"
    rows, cols = given.matrix.shape
    length = member.shape[0]
    # --parts cuts a solution as it cuts the rows.
    is_cut_with_rows = along == "rows" and length == rows != cols and member.role is not Role.MATRIX
    goes_with_rows = member.role in (Role.RHS, Role.ANNOTATION) or is_cut_with_rows
    is_unrelated = member.role is Role.MATRIX or (member.axes == NO_AXES and not is_cut_with_rows)
    if is_unrelated or length != (rows if goes_with_rows else cols):
        return f"it is no vector of the matrix in {given.path}"
    keeps_meaning = {"rows": goes_with_rows, "cols": False, "diagonal": True, "sum": member.role is Role.RHS}
    return None if keeps_meaning[along] else f"it has no meaning after --along {along}"


def from_several(first: Member, matrix: Matrix, position: int) -> Member:
    """It is stored as the first was, as far as the output allows, but no one file holds its rows."""
    origin = first.origin and first.origin._replace(codec=None, path=None)
    return replace(first.holding(matrix), origin=origin, position=position)
