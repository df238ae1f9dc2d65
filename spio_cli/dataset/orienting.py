"""Swapping rows and columns between two codecs that both know what theirs are, such as 10x and AnnData."""

from collections.abc import Container
from dataclasses import replace
from functools import partial

from spio_cli.codecs.beside import NO_AXES
from spio_cli.codecs.features import as_features, indexed_by_name
from spio_cli.dataset.model import Dataset, Member
from spio_cli.matrix.matrix import Matrix


def is_swapped(dataset: Dataset, axis_names: tuple[str, str] | None) -> bool:
    return dataset.axis_names is not None and dataset.axis_names[::-1] == axis_names


def oriented(dataset: Dataset, axis_names: tuple[str, str] | None, changes: Container[str] = ()) -> Dataset:
    """With these axes, if it has them the other way round. `changes` names the options that have been applied."""
    if not (dataset.axis_names and axis_names and is_swapped(dataset, axis_names)):
        return dataset
    from spio_cli.dataset.following import transposed

    rows, cols = dataset.axis_names
    message = f"the input is {rows} × {cols} and the other format {cols} × {rows}"
    if "transpose" in changes:
        message += f", but --transpose undoes the swap, so the rows are still {rows}"
    else:
        message += ", so rows and columns are swapped"
    hint = f"--rows has selected {rows}" if "rows" in changes else None
    hint = hint or (f"--cols has selected {cols}" if "cols" in changes else None)
    dataset.context.findings.note("axes_swapped", message, hint=hint)

    def swapped(member: Member) -> Member:
        turned = transposed(member, "the swap")
        if not isinstance(turned, Member):
            return member
        return turned.then(partial(_with_genes_labelled, genes=axis_names.index("genes")), turned.shape)

    # A table along the cells has no place in the other format.
    extras = tuple(extra if extra.axes == NO_AXES else replace(extra, original=None) for extra in dataset.extras)
    return replace(dataset.with_members(swapped), axis_names=axis_names, extras=extras)


def _with_genes_labelled(matrix: Matrix, genes: int) -> Matrix:
    """As columns, genes go by their names. As rows, they go by their ids."""
    rows, cols = matrix.notes.labels
    labels = (rows, cols and indexed_by_name(cols)) if genes else (rows and as_features(rows), cols)
    return replace(matrix, notes=matrix.notes.with_labels(labels))
