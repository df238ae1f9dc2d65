"""Copy an element that spio does not compute with, whole or with the rows that a selection has kept."""

import math
from typing import Any, NamedTuple

import numpy as np

from spio_cli.codecs.anndata.frames import read_frame, row_count
from spio_cli.codecs.anndata.trees import KIND, NewTree, Tree, at
from spio_cli.codecs.beside import HeldTable
from spio_cli.core.arrays import Array
from spio_cli.layouts.shared.scanning import stretches
from spio_cli.matrix.labels import ABSENT

_BYTES_AT_ONCE = 1 << 24
_BYTES_A_TEXT = 64


class Element(NamedTuple):
    """The original of an extra or an object."""

    tree: Tree
    path: str
    has_rows: bool = False  # it is an array or a table, whose rows can be picked
    rows: Array | None = None  # those that are left, in their new order

    def taken(self, positions: Array) -> "Element | HeldTable | None":
        if not self.has_rows:
            return None
        if table := self.held():
            return table.taken(positions)
        return self._replace(rows=positions if self.rows is None else np.append(self.rows, ABSENT)[positions])

    def held(self) -> HeldTable | None:
        with self.tree.opened() as root:
            node = at(self.tree, root, self.path)
            if not (self.has_rows and self.tree.word(node, KIND) == "dataframe"):
                return None
            return HeldTable(read_frame(self.tree, node, self.path, row_count(self.tree, node, self.path)))


def copy_element(element: Element, new: NewTree, path: str) -> None:
    with element.tree.opened() as root:
        node = at(element.tree, root, element.path)
        if element.rows is None:
            _copy(element.tree, node, new, path)
        else:
            _copy_rows(element.tree, node, element.rows, new, path)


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
        gathered = np.full((len(wanted), *node.shape[1:]), "" if tree.is_text(node) else 0, dtype)
        for first in (np.unique(wanted[wanted != ABSENT] // step) * step).tolist():
            is_here = (first <= wanted) & (wanted < first + step)
            block = tree.block(node, slice(first, first + step))
            assert block is not None
            gathered[is_here] = block[wanted[is_here] - first]
        target[start:stop] = gathered


def _rows_at_once(node: Any) -> int:
    size = node.dtype.itemsize if node.dtype.kind in "biufc" else _BYTES_A_TEXT
    return max(_BYTES_AT_ONCE // max(size * math.prod(node.shape[1:]), 1), 1)
