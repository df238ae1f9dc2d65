"""What becomes of labels in a conversion: the codec holds them, --save-labels keeps them, or a notice names them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np

from spio_cli.codecs.contract import Output
from spio_cli.codecs.text import label_text
from spio_cli.conversion.request import Request
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.units import listed
from spio_cli.files.sinks import open_sink
from spio_cli.matrix.matrix import Matrix, Notes


@contextmanager
def labels_settled(outputs: list[Output], request: Request, context: Context) -> Iterator[list[Output]]:
    """The outputs with the labels that their codec holds. Files of labels appear only once those are written."""
    notes = outputs[0].matrix.notes
    is_held = _holds_ids(notes, request)
    with ExitStack() as stack:
        if request.write.save_labels:
            _save(notes, request, context, stack)
        else:
            _report_left(notes, request, is_held, context.findings)
        if is_held and request.codec.labels == "nodes":
            _report_lone_nodes(outputs[0].matrix)
        yield outputs if is_held else [_unlabelled(output) for output in outputs]


def _holds_ids(notes: Notes, request: Request) -> bool:
    if request.codec.labels != "nodes":
        return bool(request.codec.labels)
    rows = notes.row_labels
    cols = notes.col_labels
    asks_for_numbers = request.layout.base is not None
    if asks_for_numbers or not rows or not cols or rows.ids != cols.ids:
        return False
    names = set(rows.ids)
    return len(names) == len(rows) and "" not in names and not label_text.has_line_breaks(rows)


def _unlabelled(output: Output) -> Output:
    notes = output.matrix.notes._replace(row_labels=None, col_labels=None)
    return output._replace(matrix=replace(output.matrix, notes=notes))


def _save(notes: Notes, request: Request, context: Context, stack: ExitStack) -> None:
    if notes.row_labels is None and notes.col_labels is None:
        context.findings.note("option_unused", "the matrix has no labels, so --save-labels writes nothing")
    for axis, labels in (("rows", notes.row_labels), ("cols", notes.col_labels)):
        if labels is None:
            continue
        path = f"{request.write.save_labels}.{axis}.tsv"
        if os.path.realpath(path) == os.path.realpath(request.path):
            raise UsageError("the labels would be written over the matrix", file=path, hint="pick another prefix")
        columns = [labels.ids, *labels.columns.values()]
        for column in columns:
            label_text.warn_of_formulas(column, context.findings)
        stack.enter_context(open_sink(path, context)).write(label_text.label_lines(columns))


def _report_left(notes: Notes, request: Request, is_held: bool, findings: Findings) -> None:
    codec = request.codec
    left = []
    for axis, labels, held in (("row", notes.row_labels, codec.row_columns), ("column", notes.col_labels, ())):
        if labels is None or codec.labels == "all":
            continue
        if not is_held:
            left.append(f"the {axis} labels")
        elif names := [repr(name) for name in labels.columns if name not in held]:
            left.append(f"the {axis} labels' {listed(names)}")
    if left:
        message = f"this {codec.name} file has no room for {' and '.join(left)}"
        findings.note("labels_left", message, hint="--save-labels PREFIX keeps them")


def _report_lone_nodes(matrix: Matrix) -> None:
    names = matrix.notes.row_labels
    assert names is not None
    has_edge = np.zeros(len(names), bool)
    for band in matrix.small_bands():
        has_edge[band.occupied_rows()] = True
        has_edge[band.indices] = True
    if len(lone := np.flatnonzero(~has_edge)):
        message = f"a list of named edges has no room for a node without edges, such as {names[lone[0]][:40]!r}"
        hint = "--base 0 writes numbers and the shape, and --save-labels PREFIX the names"
        matrix.context.findings.caution("nodes_left", message, count=len(lone), hint=hint)
