"""What becomes of labels: the codec holds them, they go into files of their own, or a notice names them."""

from dataclasses import replace

import numpy as np

from spio_cli.codecs.contract import Output
from spio_cli.codecs.siblings.label_files import label_paths
from spio_cli.codecs.text import label_text
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.units import listed
from spio_cli.dataset.model import Dataset
from spio_cli.files.paths import exists
from spio_cli.files.transaction import Transaction
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import NO_LABELS, Matrix, Notes
from spio_cli.saving.target import Target


def as_held(outputs: list[Output], target: Target) -> list[Output]:
    """The outputs with the labels that their codec holds."""
    main = outputs[0].matrix
    if not any(main.notes.labels):
        return outputs
    if not _holds_ids(main.notes, target):
        return [_unlabelled(output) for output in outputs]
    if target.codec.labels == "nodes":
        _refuse_lone_nodes(main)
    return outputs


def write_labels(matrix: Matrix, block: int, dataset: Dataset, target: Target, files: Transaction) -> list[str]:
    """Label files that belong to what is replaced go with it. Returns what the summary should say."""
    notes = matrix.notes
    findings = dataset.context.findings
    names = target.names
    own = [] if names.is_stream or target.write.append else label_paths(names.matrix[block])
    saved = label_paths(names.label_prefixes[block]) if names.label_prefixes else []
    is_lost = any(notes.labels) and not _holds_ids(notes, target)
    must_keep = is_lost and (dataset.is_numbered_by_spio or target.room.is_in_place)
    wanted = saved or (own if must_keep else [])
    if target.room.is_in_place and is_lost:
        wanted = [*saved, *own]
    written = {path: labels for path, labels in zip(wanted, notes.labels * 2, strict=False) if labels is not None}
    for path, labels in written.items():
        _write(labels, path, files, findings)
    for path in dict.fromkeys([*saved, *own]):
        if path not in written and exists(path):
            files.remove(path)
    if saved and not written:
        findings.note("option_unused", "the matrix has no labels, so --save-labels writes nothing")
    if not wanted:
        _report_left(notes, target, findings, is_held=not is_lost)
    return [f"labels in {' and '.join(written)}"] if written and not saved and not block else []


def _holds_ids(notes: Notes, target: Target) -> bool:
    if target.codec.labels != "nodes":
        return bool(target.codec.labels)
    rows, cols = notes.labels
    asks_for_numbers = target.layout.base is not None
    if asks_for_numbers or not rows or not cols or rows.ids != cols.ids:
        return False
    names = set(rows.ids)
    return len(names) == len(rows) and "" not in names and not label_text.has_line_breaks(rows)


def _unlabelled(output: Output) -> Output:
    return output._replace(matrix=replace(output.matrix, notes=output.matrix.notes.with_labels(NO_LABELS)))


def _write(labels: Labels, path: str, files: Transaction, findings: Findings) -> None:
    columns = [labels.ids, *labels.columns.values()]
    for column in columns:
        label_text.warn_of_formulas(column, findings)
    with files.sink(path) as sink:
        sink.write(label_text.label_lines(columns))


def _report_left(notes: Notes, target: Target, findings: Findings, *, is_held: bool) -> None:
    codec = target.codec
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


def _refuse_lone_nodes(matrix: Matrix) -> None:
    names = matrix.notes.row_labels
    assert names is not None
    has_edge = np.zeros(len(names), bool)
    for band in matrix.small_bands():
        has_edge[band.occupied_rows()] = True
        has_edge[band.indices] = True
    if len(lone := np.flatnonzero(~has_edge)):
        message = f"a list of named edges has no room for a node without edges, such as {names[lone[0]][:40]!r}"
        hint = (
            "--drop-empty both leaves out such nodes; --base 0 with --save-labels PREFIX writes numbers and names apart"
        )
        raise RequestError(message, hint=hint)
