"""Conversions that start or end in memory, for Python callers and for `bench`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.objects import Header, StoredObject, stored_layout
from spio_cli.codecs.opening import Input, open_input, rereadable_path
from spio_cli.codecs.options import ReadOptions
from spio_cli.conversion import same_layout
from spio_cli.conversion.feasibility import checked_plan
from spio_cli.conversion.unused_options import report_unused
from spio_cli.conversion.zero_signs import report_negative_zeros
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.core.lookup import rows_of
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import COMMON_FIELDS, Layout, arrays_of
from spio_cli.layouts.shared.plan import Plan
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import LabelPair, Matrix
from spio_cli.matrix.stores import read_only
from spio_cli.transforms.registry import Changes

if TYPE_CHECKING:
    from spio_cli.matrix.labels import Labels


def load(path: str, reading: ReadOptions, changes: Changes, context: Context) -> Matrix:
    return load_with_header(path, reading, changes, context)[0]


def load_with_header(path: Input, reading: ReadOptions, changes: Changes, context: Context) -> tuple[Matrix, Header]:
    changes.refuse_overwriting(str(path))
    with open_input(path, reading, context) as contents:
        stored = contents.pick(reading.object)
        with rows_of(rereadable_path(path), reading.words(), stored.header.base):
            return changes.apply(assemble(stored, context, changes.duplicates)), stored.header


def build(matrix: Matrix, options: LayoutOptions) -> Layout:
    return _built(_fitting_plan(matrix, options), matrix)


def build_from_stored(matrix: Matrix, header: Header, asked: LayoutOptions) -> Layout:
    """As `build`, with `--format same` and the notices that need the input's header."""
    findings = matrix.context.findings
    options = same_layout.resolved(asked, header)
    options.check()
    plan = _fitting_plan(matrix, options)
    same_layout.report_replaced(header, options, plan, findings)
    report_unused(asked, plan, codec=None, findings=findings)
    report_negative_zeros(matrix, header, plan.layout)
    return _built(plan, matrix)


def _fitting_plan(matrix: Matrix, options: LayoutOptions) -> Plan:
    plan = checked_plan(matrix, options)
    hint = "`convert` can write it to a file without holding it in memory"
    matrix.context.budget.require(plan.nbytes, f"{plan.layout} in memory", hint)
    return plan


def _built(plan: Plan, matrix: Matrix) -> Layout:
    rows, cols = plan.shape
    row_labels, col_labels = matrix.notes.labels
    return replace(
        plan.build(),
        row_labels=row_labels and row_labels.padded(rows),
        col_labels=col_labels and col_labels.padded(cols),
    )


def object_of(layout: Layout, is_vector: bool = False) -> StoredObject:
    """The caller's arrays are seen through read-only views, so that assembly sorts copies of them."""
    own = {name: value for name, value in vars(layout).items() if name not in COMMON_FIELDS}
    lists = {name: value for name, value in own.items() if isinstance(value, list | tuple)}
    views: dict[str, Any] = {
        name: read_only(np.ascontiguousarray(array).reshape(-1)) for name, array in (arrays_of(layout) | lists).items()
    }
    stored = stored_layout(replace(layout, **views), is_vector=is_vector)
    return replace(stored, labels=partial(_labels_of, layout))


def _labels_of(layout: Layout, shape: Shape) -> LabelPair:
    return _checked(layout.row_labels, shape[0], "row_labels"), _checked(layout.col_labels, shape[1], "col_labels")


def _checked(texts: Sequence[str] | None, count: int, name: str) -> "Labels | None":
    if texts is None:
        return None
    from spio_cli.matrix.labels import Labels

    if len(texts) != count:
        raise UsageError(f"{name} has {len(texts):,} labels, where the shape has {count:,}")
    return texts if isinstance(texts, Labels) else Labels(map(str, texts))
