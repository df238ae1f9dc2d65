"""Copy an element that spio does not compute with, whole or with the rows that a selection has kept."""

import math
from typing import Any, NamedTuple

import numpy as np

from spio_cli.codecs.anndata.frames import read_frame, row_count, without_unused_categories, write_frame
from spio_cli.codecs.anndata.trees import KIND, NewTree, Tree, at
from spio_cli.core.arrays import Array
from spio_cli.layouts.shared.scanning import stretches

_BYTES_AT_ONCE = 1 << 24
_BYTES_A_TEXT = 64


class Element(NamedTuple):
    """The original of an extra or an object."""

    tree: Tree
    path: str
    has_rows: bool = False  # it is an array or a table, whose rows can be picked
    rows: Array | None = None  # those that are left, in their new order

    def taken(self, positions: Array) -> "Element | None":
        if not self.has_rows:
            return None
        return self._replace(rows=positions if self.rows is None else self.rows[positions])


def copy_element(element: Element, new: NewTree, path: str) -> None:
    tree = element.tree
    with tree.opened() as root:
        node = at(tree, root, element.path)
        if element.rows is None:
            _copy(tree, node, new, path)
        elif tree.word(node, KIND) == "dataframe":
            table = read_frame(tree, node, element.path, row_count(tree, node, element.path))
            write_frame(new, path, without_unused_categories(table.taken(element.rows)))
        else:
            _copy_rows(tree, node, element.rows, new, path)


def _copy(tree: Tree, node: Any, new: NewTree, path: str) -> None:
    if new.copy_natively(node, path):
        return
    if tree.is_group(node):
        new.group(path, node.attrs)
        for name in tree.names(node):
            _copy(tree, tree.child(node, name), new, f"{path}/{name}")
    elif not node.shape:
        value = tree.block(node, ())
        target = new.array(
            path, node.attrs, None if value is None else (), node.dtype if value is None else value.dtype
        )
        if value is not None:
            target[()] = value
    elif node.dtype.names:  # the longest of its texts may decide its type
        records = tree.block(node, slice(None))
        assert records is not None
        new.array(path, node.attrs, records.shape, records.dtype)[:] = records
    else:
        target = new.array(path, node.attrs, node.shape, np.dtype(object) if tree.is_text(node) else node.dtype)
        for start, stop in stretches(node.shape[0], _rows_at_once(node)):
            target[start:stop] = tree.block(node, slice(start, stop))


def _copy_rows(tree: Tree, node: Any, rows: Array, new: NewTree, path: str) -> None:
    """Each stretch of new rows is gathered from the stretches of old ones that it needs."""
    dtype = np.dtype(object) if tree.is_text(node) else node.dtype
    target = new.array(path, node.attrs, (len(rows), *node.shape[1:]), dtype)
    step = _rows_at_once(node)
    for start, stop in stretches(len(rows), step):
        wanted = rows[start:stop].astype(np.int64)
        gathered = np.empty((len(wanted), *node.shape[1:]), dtype)
        for first in (np.unique(wanted // step) * step).tolist():
            is_here = (first <= wanted) & (wanted < first + step)
            block = tree.block(node, slice(first, first + step))
            assert block is not None
            gathered[is_here] = block[wanted[is_here] - first]
        target[start:stop] = gathered


def _rows_at_once(node: Any) -> int:
    size = node.dtype.itemsize if node.dtype.kind in "biufc" else _BYTES_A_TEXT
    return max(_BYTES_AT_ONCE // max(size * math.prod(node.shape[1:]), 1), 1)
