"""Conversions that start or end in memory, for Python callers and for `bench`."""

from dataclasses import replace
from typing import Any

import numpy as np

from spio_cli.assembly import changes
from spio_cli.assembly.assemble import assemble
from spio_cli.assembly.matrix import Matrix
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.codecs.opening import open_input
from spio_cli.conversion import planner
from spio_cli.core.arrays import Array
from spio_cli.core.budget import Budget
from spio_cli.core.findings import Findings
from spio_cli.core.options import Changes, LayoutOptions, ReadOptions
from spio_cli.layouts.shared.base import Layout, arrays_of


def load(path: str, read: ReadOptions, asked: Changes, dtype: str | None, findings: Findings, budget: Budget) -> Matrix:
    with open_input(path, read, findings, budget) as opened:
        return changes.apply(
            assemble(opened.pick(read.object), findings, budget, asked.duplicates), asked, dtype, findings
        )


def build(matrix: Matrix, options: LayoutOptions, findings: Findings) -> Layout:
    plan = planner.checked_plan(matrix, options, findings)
    matrix.budget.require(plan.nbytes, f"{plan.layout} in memory", "`convert` can write it to a file in bands")
    return plan.build()


def item_of(layout: Layout, is_vector: bool = False) -> StoredObject:
    """The caller's arrays are seen through read-only views, so that assembly sorts copies of them."""

    def guarded(array: Any) -> Array:
        view = np.ascontiguousarray(array).reshape(-1)
        view.flags.writeable = False
        return view

    given = {name: value for name, value in vars(layout).items() if name != "shape" and isinstance(value, list | tuple)}
    views = {name: guarded(array) for name, array in (arrays_of(layout) | given).items()}
    return stored_layout(replace(layout, **views), is_vector=is_vector)  # type: ignore[arg-type]
