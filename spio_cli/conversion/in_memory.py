"""Conversions that start or end in memory, for Python callers and for `bench`."""

from dataclasses import replace
from typing import Any

import numpy as np

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.conversion.feasibility import checked_plan
from spio_cli.core.context import Context
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import Layout, arrays_of
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.stores import read_only
from spio_cli.transforms.registry import Changes


def load(path: str, reading: ReadOptions, changes: Changes, context: Context) -> Matrix:
    with open_input(path, reading, context) as contents:
        return changes.apply(assemble(contents.pick(reading.object), context, changes.duplicates))


def build(matrix: Matrix, options: LayoutOptions) -> Layout:
    plan = checked_plan(matrix, options)
    hint = "`convert` can write it to a file in bands"
    matrix.context.budget.require(plan.nbytes, f"{plan.layout} in memory", hint)
    return plan.build()


def object_of(layout: Layout, is_vector: bool = False) -> StoredObject:
    """The caller's arrays are seen through read-only views, so that assembly sorts copies of them."""
    lists = {name: value for name, value in vars(layout).items() if name != "shape" and isinstance(value, list | tuple)}
    views: dict[str, Any] = {
        name: read_only(np.ascontiguousarray(array).reshape(-1)) for name, array in (arrays_of(layout) | lists).items()
    }
    return stored_layout(replace(layout, **views), is_vector=is_vector)
