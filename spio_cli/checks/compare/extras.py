"""The contents of the extras that two files both have, as far as spio can read them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from spio_cli.assembly.assemble import assemble
from spio_cli.checks.compare.entries import Tolerance, compare
from spio_cli.checks.compare.label_columns import first_label_difference
from spio_cli.codecs.anndata.copying import Element
from spio_cli.codecs.anndata.reader import is_matrix, stored_object
from spio_cli.codecs.anndata.trees import KIND, Tree, at, items
from spio_cli.codecs.beside import Extra
from spio_cli.core.errors import naming
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import listed
from spio_cli.dataset.model import Dataset
from spio_cli.layouts.shared.scanning import stretches
from spio_cli.matrix.labels import Labels

_VALUES_AT_ONCE = 1 << 18
_DEEPEST = 32  # a group of HDF5 can hold itself


def compare_extras(own: Dataset, other: Dataset, tolerance: Tolerance, findings: Findings) -> None:
    namesakes = {extra.name: extra for extra in other.extras}
    shared = [extra for extra in own.extras if extra.name in namesakes]
    verdicts = {extra.name: _are_same(extra, namesakes[extra.name], tolerance) for extra in shared}
    if differing := [name for name, verdict in verdicts.items() if verdict is False]:
        message = f"{other.name} has other contents in {listed(differing)}"
        findings.error(Rule.LABELS_DIFFER, message, count=len(differing), hint="--object compares one object alone")
    if unread := [name for name, verdict in verdicts.items() if verdict is None]:
        findings.note("names_only", f"both have {listed(unread)}, whose contents spio does not compare")


def _are_same(own: Extra, other: Extra, tolerance: Tolerance) -> bool | None:
    """None if spio cannot tell."""
    if own.value is not None and other.value is not None:
        return _are_same_values(np.asarray(own.value), np.asarray(other.value), tolerance)
    left = own.original
    right = other.original
    if not (isinstance(left, Element) and isinstance(right, Element)) or own.kind == "attribute":
        return None
    if (left_table := left.held()) and (right_table := right.held()):
        return _are_same_tables(left_table.labels, right_table.labels, tolerance)
    with left.tree.opened() as left_root, right.tree.opened() as right_root:
        nodes = at(left.tree, left_root, left.path), at(right.tree, right_root, right.path)
        verdicts = _verdicts((left.tree, right.tree), nodes, tolerance, depth=0)
        return next((verdict for verdict in verdicts if not verdict), True)


def _verdicts(
    trees: tuple[Tree, Tree], nodes: tuple[Any, Any], tolerance: Tolerance, depth: int
) -> Iterator[bool | None]:
    """One for each group and each stretch of an array. Ask for no more after one that is not True."""
    left_tree, right_tree = trees
    left, right = nodes
    if left is None or right is None or depth > _DEEPEST:
        yield None
    elif left_tree.is_group(left) != right_tree.is_group(right):
        yield False
    elif left_tree.is_group(left) and is_matrix(left_tree, left) and is_matrix(right_tree, right):
        yield _are_same_matrices(trees, nodes, tolerance)
    elif left_tree.is_group(left):
        yield (left_tree.word(left, KIND) or "dict") == (right_tree.word(right, KIND) or "dict")
        lefts = items(left_tree, left)
        rights = items(right_tree, right)
        yield lefts.keys() == rights.keys()
        for key in lefts:
            children = left_tree.child(left, lefts[key]), right_tree.child(right, rights[key])
            yield from _verdicts(trees, children, tolerance, depth + 1)
    elif "null" in (kinds := {left_tree.word(left, KIND), right_tree.word(right, KIND)}):
        yield len(kinds) == 1
    else:
        yield left.shape == right.shape
        for part in _parts(left.shape):
            blocks = np.asarray(left_tree.block(left, part)), np.asarray(right_tree.block(right, part))
            yield _are_same_values(*blocks, tolerance)


def _are_same_tables(left: Labels, right: Labels, tolerance: Tolerance) -> bool:
    if len(left) != len(right) or left.columns.keys() != right.columns.keys():
        return False
    return first_label_difference(left, right, tolerance, has_own_gaps=True) is None


def _are_same_matrices(trees: tuple[Tree, Tree], nodes: tuple[Any, Any], tolerance: Tolerance) -> bool:
    """Whatever their layouts. A position that is stored twice counts as the sum, as it does to anndata."""
    matrices = []
    for tree, node in zip(trees, nodes, strict=True):
        with naming(tree.source.name):
            stored = stored_object(tree, node, node.name.lstrip("/"))
            matrices.append(assemble(stored, tree.source.context.with_findings(Findings()), "sum"))
    left, right = matrices
    return left.shape == right.shape and not compare(left, right, tolerance).differing


def _parts(shape: tuple[int, ...] | None) -> list[Any]:
    if not shape:
        return [()]
    rows_at_once = max(_VALUES_AT_ONCE // max(math.prod(shape[1:]), 1), 1)
    return [slice(start, stop) for start, stop in stretches(shape[0], rows_at_once)]


def _are_same_values(left: Any, right: Any, tolerance: Tolerance) -> bool:
    if left.shape != right.shape or left.dtype.names != right.dtype.names:
        return False
    if left.dtype.names:
        return all(_are_same_values(left[name], right[name], tolerance) for name in left.dtype.names)
    are_numbers = [values.dtype.kind in "biufc" for values in (left, right)]
    if any(are_numbers) and not all(are_numbers):
        return not left.size
    if not any(are_numbers):
        return list(map(_text, left.flat)) == list(map(_text, right.flat))
    if tolerance.rtol or tolerance.atol:
        return np.allclose(left, right, rtol=tolerance.rtol or 0, atol=tolerance.atol or 0, equal_nan=True)
    return tolerance.ignore_values or np.array_equal(left, right, equal_nan=True)


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
