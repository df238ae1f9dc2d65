"""A table such as `obs` as labels, from each form that anndata has given it, and back."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from spio_cli.codecs.anndata.trees import KIND, NewTree, Tree, marks
from spio_cli.codecs.beside import FORM, Axes, Extra
from spio_cli.core.arrays import Array
from spio_cli.core.budget import Claim
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.rules import Rule
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import OFFSET_BYTES, Texts, require_label_limits
from spio_cli.matrix.typed_column import NO_CATEGORY, Cells, Column, TypedColumn

_INDEX = "_index"
_OWN_ATTRIBUTES = ("encoding-", _INDEX, "column-order", "df:")
_APART = "__categories"  # where version 0.7 keeps them
_NULLABLE = {"b": "nullable-boolean", "i": "nullable-integer", "u": "nullable-integer"}


def read_frame(tree: Tree, node: Any, what: str, count: int) -> Labels:
    if not tree.is_group(node):
        return _from_records(tree, node, what, count)
    index, members = _members(tree, node, what)
    members = {name: member for name, member in members.items() if member != index and _is_column(tree, node, member)}
    require_label_limits(columns=len(members))
    is_text = (tree.is_text(tree.child(node, member)) for member in members.values())
    tree.source.context.budget.claim_labels(Claim(), OFFSET_BYTES * count * sum(is_text))  # the least that they take
    index_node = tree.child(node, index)
    ids = (
        _column(tree, node, index, what, count)
        if tree.is_group(index_node)
        else tree.texts(index_node, f"{what}/{index}", count)
    )
    if isinstance(ids, TypedColumn) and ids.gaps is not None and ids.gaps.any():
        raise InputError(f"the index of {what} has gaps", rule=Rule.INVALID_ENTRY)
    columns = {name: _column(tree, node, member, what, count) for name, member in members.items()}
    return Labels(ids, columns, name=_index_name(tree, node, index, what), has_own_names=True)


def row_count(tree: Tree, node: Any, what: str) -> int:
    if tree.is_group(node):
        node = tree.child(node, _members(tree, node, what)[0])
    if tree.is_group(node):
        node = tree.child(node, "codes" if "codes" in tree.names(node) else "values")
    if node is None or not node.shape:
        raise InputError(f"the table {what} has no index", rule=Rule.INVALID_HEADER, hint="write the file again")
    return int(node.shape[0])


def frame_extras(tree: Tree, node: Any, path: str, axes: Axes) -> Iterator[Extra]:
    """What the labels do not keep of a table. No text is read for this."""
    if not tree.is_group(node):
        yield Extra("the tables of anndata 0.6", FORM)
        names = _field_names(node)
        yield from (Extra(f"{path}/{name}", "column", axes) for name in names[1:] if node.dtype[name].kind not in "SOU")
        return
    index, members = _members(tree, node, path)
    odd = [name for name, member in members.items() if member != index and not _is_column(tree, node, member)]
    yield from (Extra(f"{path}/{name}", "column", axes) for name in odd)
    listed = {index, *members.values(), _APART, "columns"}
    yield from (Extra(f"{path}/{name}", "dataset") for name in tree.names(node) if name not in listed)
    yield from (Extra(f"{path}@{name}", "attribute") for name in node.attrs if not name.startswith(_OWN_ATTRIBUTES))


def write_frame(new: NewTree, path: str, labels: Labels) -> None:
    index = labels.name or _INDEX
    for name in (index, *labels.columns):
        if "/" in name or name in ("", ".") or (name == _INDEX and name in labels.columns):
            raise RequestError(
                f"AnnData cannot hold a column called {name!r}", hint="give other labels with --row-labels"
            )
    if index in labels.columns and labels.columns[index] != labels.ids:  # the two would need one place
        index = _INDEX
    new.group(path, marks("dataframe") | {_INDEX: index, "column-order": list(labels.columns)})
    for name, column in ({index: labels.ids} | labels.columns).items():
        _write_column(new, f"{path}/{name}", column)


def cut_categories(labels: Labels) -> dict[str, TypedColumn]:
    typed = {name: column for name, column in labels.columns.items() if isinstance(column, TypedColumn)}
    return {name: column for name, column in typed.items() if column.categories is not None and column.is_cut}


def without_unused_categories(labels: Labels) -> Labels:
    """As after anndata's own indexing."""
    return labels.with_columns(
        labels.columns | {name: each.without_unused() for name, each in cut_categories(labels).items()}
    )


def _write_column(new: NewTree, path: str, column: Column) -> None:
    if isinstance(column, Texts):
        _write_cells(new, path, column)
    elif column.categories is not None:
        new.group(path, marks("categorical") | {"ordered": column.is_ordered})
        _write_cells(new, f"{path}/codes", column.values)
        _write_cells(new, f"{path}/categories", column.categories)
    elif column.gaps is None:
        _write_cells(new, path, column.values)
    elif isinstance(column.values, Texts) or column.values.dtype.kind in _NULLABLE:
        kind = "nullable-string-array" if isinstance(column.values, Texts) else _NULLABLE[column.values.dtype.kind]
        new.group(path, marks(kind))
        _write_cells(new, f"{path}/values", column.values)
        _write_cells(new, f"{path}/mask", column.gaps)
    else:
        _write_cells(new, path, np.where(column.gaps, np.nan, column.values))


def _write_cells(new: NewTree, path: str, cells: Cells) -> None:
    if isinstance(cells, Texts):
        new.texts(path, cells)
    else:
        new.array(path, marks("array"), cells.shape, cells.dtype)[:] = cells


def _from_records(tree: Tree, node: Any, what: str, count: int) -> Labels:
    """Version 0.6. Its numbers may stand for categories that are kept elsewhere, so only text comes along."""
    names = _field_names(node)
    if not names:
        raise InputError(f"the table {what} is missing", rule=Rule.INVALID_HEADER, hint="write the file again")
    index = "index" if "index" in names else names[0]
    columns = {
        name: tree.texts(node, what, count, name) for name in names if name != index and node.dtype[name].kind in "SOU"
    }
    return Labels(tree.texts(node, what, count, index), columns, has_own_names=True)


def _field_names(node: Any) -> tuple[str, ...]:
    """It has some only if it is an array of records."""
    return getattr(getattr(node, "dtype", None), "names", None) or ()


def _members(tree: Tree, group: Any, what: str) -> tuple[str, dict[str, str]]:
    """The member that holds the index, and the one that holds each column."""
    if "df:index" in group.attrs:  # version 0.3.0 numbers them
        names = tree.texts(tree.child(group, "columns"), f"{what}/columns")
        index = f"column_{int(np.ravel(group.attrs['df:index'])[0])}"
        return index, {name: f"column_{position}" for position, name in enumerate(names)}
    order = [
        name.decode(errors="replace") if isinstance(name, bytes) else str(name)
        for name in np.ravel(group.attrs.get("column-order", []))
    ]
    index = tree.word(group, _INDEX) or _INDEX
    # A column may share the index's name and place, and is then a column all the same.
    return index, {name: f"./{name}" if name == index else name for name in order}


def _index_name(tree: Tree, group: Any, index: str, what: str) -> str | None:
    numbered = {member: name for name, member in _members(tree, group, what)[1].items()}
    name = numbered.get(index, index)
    return None if name in (_INDEX, "") else name


def _parts(tree: Tree, frame: Any, member: str) -> tuple[Any, Any, Any]:
    """The nodes of a column's values, of its mask and of its categories. It may lack either of the last two."""
    member = member.removeprefix("./")
    node = tree.child(frame, member)
    if not tree.is_group(node):
        return node, None, tree.child(tree.child(frame, _APART), member)
    if tree.word(node, KIND) == "categorical" or tree.child(node, "codes") is not None:
        return tree.child(node, "codes"), None, tree.child(node, "categories")
    return tree.child(node, "values"), tree.child(node, "mask"), None


def _is_column(tree: Tree, frame: Any, member: str) -> bool:
    def are_cells(node: Any) -> bool:
        is_list = node is not None and not tree.is_group(node) and len(node.shape or ()) == 1
        return is_list and (tree.is_text(node) or node.dtype.kind in "biufc")

    values, _, categories = _parts(tree, frame, member)
    return are_cells(values) and (categories is None or are_cells(_unmasked(tree, categories)))


def _unmasked(tree: Tree, categories: Any) -> Any:
    return tree.child(categories, "values") if tree.is_group(categories) else categories


def _column(tree: Tree, frame: Any, member: str, table: str, count: int) -> Column:
    what = f"{table}/{member}"
    values, mask, categories = _parts(tree, frame, member)
    cells = _cells(tree, values, what, count)
    if categories is None:
        gaps = None if mask is None else np.asarray(_cells(tree, mask, f"{what}/mask", count), bool)
        return cells if isinstance(cells, Texts) and gaps is None else TypedColumn(cells, gaps)
    known = _cells(tree, _unmasked(tree, categories), f"{what}/categories", None)
    if isinstance(cells, Texts) or cells.dtype.kind not in "iu" or (cells >= len(known)).any():
        raise InputError(f"the codes of {what} do not fit its categories", rule=Rule.INVALID_ENTRY)
    holder = tree.child(frame, member.removeprefix("./"))
    is_ordered = bool(np.any((holder if tree.is_group(holder) else categories).attrs.get("ordered", False)))
    codes: Array = np.maximum(cells.astype(np.result_type(cells.dtype, np.int8)), NO_CATEGORY)
    return TypedColumn.of_categories(codes, known, is_ordered=is_ordered)


def _cells(tree: Tree, node: Any, what: str, count: int | None) -> Cells:
    if tree.is_text(node):
        return tree.texts(node, what, count)
    numbers = tree.flat(node, what)
    if count is not None and len(numbers) != count:
        message = f"{what} has {len(numbers):,} values, where the matrix needs {count:,}"
        raise InputError(message, rule=Rule.COUNT_MISMATCH, hint="write the file again")
    tree.source.context.budget.claim_labels(Claim(), len(numbers) * numbers.dtype.itemsize)
    return numbers[:]
