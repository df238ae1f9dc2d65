"""All that a file holds as lines of text, an entry a line, for a program that compares lines."""

import hashlib
from collections.abc import Iterator, Sequence

from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.analysis.label_marks import texts_fingerprint
from spio_cli.core.units import entries
from spio_cli.dataset.model import Dataset, Member
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix
from spio_cli.render.plain import describe_layout, printable

MOST_LINES = 1_000_000  # of one object's entries, or of one axis's labels; git holds both texts in memory


def dataset_lines(dataset: Dataset) -> Iterator[str]:
    """Only headings start at the margin, so git names the object above each hunk."""
    assert dataset.contents
    yield f"{dataset.contents.codec.name} file"
    for member in sorted(dataset.members, key=lambda member: member.position):
        yield from _member_lines(member)
    for extra in dataset.extras:
        yield printable(f"extra {extra.name}: {extra.kind}")


def unreadable_lines(path: str, cause: str) -> Iterator[str]:
    yield f"spio cannot read this version: {printable(cause)}"
    with open(path, "rb") as file:
        yield f"sha256 {hashlib.file_digest(file, 'sha256').hexdigest()}"


def _member_lines(member: Member) -> Iterator[str]:
    assert member.origin
    matrix = member.read()
    stored = member.origin.stored
    header = stored.header
    rows, cols = matrix.shape
    storage = f"{describe_layout(header.layout, dict(header.parameters))} {matrix.dtype.name}, {header.symmetry}"
    yield printable(f"{member.label}: {rows:,} × {cols:,}, {entries(matrix.nnz)}, {storage}, from {header.base}")
    yield from (f"  % {printable(comment)}" for comment in stored.comments)
    if matrix.nnz > MOST_LINES:
        yield f"  too many to list; fingerprint {fingerprint(matrix)}"
    else:
        yield from _entry_lines(matrix, header.base)
    for noun, labels in zip(("row", "column"), matrix.notes.labels, strict=True):
        if labels:
            yield "\t".join(map(printable, [f"{noun} labels of {member.label}", *labels.columns]))
            yield from _label_lines(labels)


def _entry_lines(matrix: Matrix, base: int) -> Iterator[str]:
    row_labels, col_labels = matrix.notes.labels
    for band in matrix.small_bands():
        listed = band.triplets()
        values = listed.values.astype(int) if listed.values.dtype == bool else listed.values
        for row, col, value in zip(listed.rows.tolist(), listed.cols.tolist(), values, strict=True):
            row_name = printable(row_labels[row]) if row_labels else row + base
            col_name = printable(col_labels[col]) if col_labels else col + base
            yield f"  {row_name}\t{col_name}\t{str(value).strip('()')}"


def _label_lines(labels: Labels) -> Iterator[str]:
    columns: list[Sequence[str]] = [labels, *labels.columns.values()]
    if len(labels) > MOST_LINES:
        yield f"  too many to list; fingerprints {' '.join(map(texts_fingerprint, columns))}"
    else:
        yield from ("  " + "\t".join(map(printable, cells)) for cells in zip(*columns, strict=True))
