"""What becomes of labels: the codec holds them, they go into files of their own, or a notice names them."""

from dataclasses import replace
from functools import cache

import numpy as np

from spio_cli.codecs.contract import Output
from spio_cli.codecs.siblings.label_files import label_paths
from spio_cli.core import limits
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.units import listed
from spio_cli.dataset.model import Dataset
from spio_cli.files.paths import exists
from spio_cli.files.transaction import Transaction
from spio_cli.matrix import derive
from spio_cli.matrix.labels import Labels, OldIndices
from spio_cli.matrix.matrix import NO_LABELS, Matrix, Notes
from spio_cli.matrix.selecting import occupied
from spio_cli.matrix.texts import Texts
from spio_cli.saving.target import Target
from spio_cli.transforms.shared.effects import as_selection


def with_old_indices(dataset: Dataset, target: Target) -> Dataset:
    """--save-labels leads back from a matrix without labels whose rows or columns were renumbered."""
    if not (target.names.label_prefixes and target.changes.renumbers and dataset.main):
        return dataset

    def labelled(matrix: Matrix) -> Matrix:
        rows, cols = (own or _old_indices(matrix, axis, dataset) for axis, own in enumerate(matrix.notes.labels))
        return derive.with_labels(matrix, (rows, cols))

    return replace(dataset, main=replace(dataset.main, read=cache(lambda: labelled(dataset.lead.read()))))


def _old_indices(matrix: Matrix, axis: int, dataset: Dataset) -> Labels | None:
    """None for a side that is too long to list, which no step has then touched."""
    if matrix.shape[axis] > limits.LABELS:
        return None
    indices = np.arange(matrix.shape[axis])
    for selection in filter(None, map(as_selection, reversed(dataset.effects))):
        positions = selection.cols if axis else selection.rows
        indices = positions.start + positions.step * indices if isinstance(positions, range) else positions[indices]
    return OldIndices(Texts(map(str, indices), matrix.context.budget))


def as_held(outputs: list[Output], dataset: Dataset, target: Target) -> list[Output]:
    """The outputs with the labels that their codec holds."""
    outputs = [output._replace(matrix=_without_old_indices(output.matrix)) for output in outputs]
    main = outputs[0].matrix
    if not any(main.notes.labels):
        return outputs
    if not _holds_ids(main, dataset, target):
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
    real = _without_old_indices(matrix)
    is_lost = any(real.notes.labels) and not _holds_ids(real, dataset, target)
    must_keep = is_lost and (
        dataset.is_numbered_by_spio or target.room.is_in_place or _takes_two_kinds(matrix, dataset, target)
    )
    wanted = saved or (own if must_keep else [])
    if target.room.is_in_place and is_lost:
        wanted = [*saved, *own]
    written = {path: labels for path, labels in zip(wanted, notes.labels * 2, strict=False) if labels is not None}
    for path, labels in written.items():
        _write(labels, path, files, findings)
    stale = [path for path in dict.fromkeys([*saved, *own]) if path not in written and exists(path)]
    for path in stale:
        files.remove(path)
    if saved and not written:
        findings.note("option_unused", "the matrix has no labels, so --save-labels writes nothing")
    if not wanted:
        _report_left(notes, target, findings, is_held=not is_lost)
    remarks = [f"labels in {' and '.join(written)}"] if written and not saved and not block else []
    return [*remarks, f"the old {' and '.join(stale)} removed"] if stale else remarks


def _holds_ids(matrix: Matrix, dataset: Dataset, target: Target) -> bool:
    if target.codec.labels != "nodes":
        return bool(target.codec.labels)
    rows, cols = matrix.notes.labels
    asks_for_numbers = target.layout.base is not None
    if asks_for_numbers or not (rows and cols and _are_names(rows) and _are_names(cols)):
        return False
    if rows.ids == cols.ids:
        return True
    # A user without ratings would be lost from a list.
    return _takes_two_kinds(matrix, dataset, target) and tuple(map(len, occupied(matrix))) == matrix.shape


def _takes_two_kinds(matrix: Matrix, dataset: Dataset, target: Target) -> bool:
    """A table with a header can name users and items. Cells and genes have an order, which it would lose."""
    has_header = target.codec.name == "parquet" or (target.codec.name == "edges" and target.variant is not None)
    has_genes = dataset.axis_names and any(labels and labels.columns for labels in matrix.notes.labels)
    return has_header and target.layout.base is None and not (has_genes or target.names.numbered)


def _are_names(labels: Labels) -> bool:
    names = set(labels)
    return len(names) == len(labels) and "" not in names and not labels.ids.has_any(b"\n\r\0")


def _unlabelled(output: Output) -> Output:
    return output._replace(matrix=derive.with_labels(output.matrix, NO_LABELS))


def _without_old_indices(matrix: Matrix) -> Matrix:
    rows, cols = (None if isinstance(labels, OldIndices) else labels for labels in matrix.notes.labels)
    return derive.with_labels(matrix, (rows, cols))


def _write(labels: Labels, path: str, files: Transaction, findings: Findings) -> None:
    from spio_cli.codecs.text import label_tables, label_text

    for column in (labels.ids, *labels.columns.values()):
        label_text.warn_of_formulas(column, findings)
    with files.sink(path) as sink:
        sink.write(label_tables.label_table(labels))


def _report_left(notes: Notes, target: Target, findings: Findings, *, is_held: bool) -> None:
    codec = target.codec
    left = []
    for axis, labels, held in zip(("row", "column"), notes.labels, codec.label_columns, strict=True):
        if labels is None or held is None:
            continue
        if not is_held:
            left.append(f"the {axis} labels")
        elif names := [repr(name) for name in labels.columns if name not in held]:
            left.append(f"the {axis} labels' {listed(names)}")
    if left:
        message = f"this {codec.name} file has no room for {' and '.join(left)}"
        findings.note("labels_left", message, hint="--save-labels PREFIX keeps them")


def _refuse_lone_nodes(matrix: Matrix) -> None:
    names, targets = matrix.notes.labels
    assert names is not None and targets is not None
    if names.ids != targets.ids:
        return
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
