"""A matrix whose bands come straight from the input, in the hope that the input is in order.

Order, and the absence of duplicates, are known only at the end. Whatever shows the hope to be false raises `Surprise`,
and the caller starts again with `assemble`. Disorder inside a row is no surprise.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from spio_cli.assembly.assemble import stored_entry_bytes
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.core.context import Context
from spio_cli.core.findings import Findings
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.matrix.band import Band, Triplets, index_dtype
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.sorting import row_sort
from spio_cli.matrix.sorting.outline import Outline
from spio_cli.matrix.stores import StreamingStore, Surprise
from spio_cli.matrix.values import supported, supported_dtype
from spio_cli.native.threads import ALONE

_ENTRIES_AT_ONCE = 1 << 18
_ENTRIES_OF_A_LARGE_PART = 1 << 21
# For each layout whose header counts the entries: whether they can come by columns, by rows, or either way.
_BY_COLUMNS = {"coo": (False, True), "coo-aos": (False, True), "csr": (False,), "csc": (True,)}


def can_stream(header: Header, *, by_columns: bool = False) -> bool:
    return by_columns in _BY_COLUMNS.get(header.layout, ()) and header.shape is not None and header.nnz is not None


def streamed(stored: StoredObject, context: Context, *, findings: Findings) -> Matrix:
    """The scan reports to `findings`, and whatever uses the matrix to those of the context."""
    header = stored.header
    assert header.shape and header.nnz is not None
    passes = count()

    def read(by_columns: bool) -> Iterator[Band]:
        if next(passes):  # what the entries turned out to be has made a writer look again
            raise Surprise
        return _bands(stored, context.with_findings(findings), by_columns)

    return Matrix(
        shape=header.shape,
        dtype=supported_dtype(header.dtype),
        nnz=header.nnz,
        rows=StreamingStore(read),
        context=context,
        notes=stored.notes(header.shape, findings),
    )


def saved_unsorted(stored: StoredObject, context: Context) -> Matrix | None:
    """A matrix that is too large for memory, straight into a temporary file. None if it needs sorting after all."""
    if stored.header.layout == "csc":  # it may be the transpose that is scanned
        stored = stored.with_header(layout="coo")
    header = stored.header
    if not can_stream(header):
        return None
    findings = Findings()
    source = streamed(stored, context, findings=findings)
    try:
        matrix = Matrix.of(source.bands(), shape=source.shape, dtype=source.dtype, context=context, in_memory=False)
    except Surprise:
        return None
    context.findings.absorb(findings)
    return replace(matrix, notes=source.notes._replace(shape_read=header.shape, entries_read=header.stored))


def _bands(stored: StoredObject, context: Context, by_columns: bool) -> Iterator[Band]:
    header = stored.header
    if not can_stream(header, by_columns=by_columns):
        raise Surprise
    size = stored_entry_bytes(header)
    at_once = _ENTRIES_OF_A_LARGE_PART if stored.is_slow_to_slice else _ENTRIES_AT_ONCE
    parts = stored.scan(Reading(context, limit=min(context.budget.band_entries(size), at_once)))
    if header.layout in ("csr", "csc"):  # COO is mostly text, which the threads read already
        parts = context.threads.ahead(parts)
    bands = _bands_of((part for part in parts if part.data.nnz), header, context, by_columns)
    remaining = header.nnz or 0
    for band in in_whole_rows(bands, longest=context.budget.capacity(size)):
        remaining -= band.nnz
        if remaining < 0:
            raise Surprise
        yield band
    if remaining:
        raise Surprise


def _bands_of(parts: Iterator[Entries], header: Header, context: Context, by_columns: bool) -> Iterator[Band]:
    """Most surprises show in the first part, so it is looked at before any more are asked for."""
    band_of = partial(_band_of, header=header, by_columns=by_columns)
    for part in parts:
        is_ready = part.order is not None and part.order.by_columns == by_columns
        yield band_of(part)
        del part
        if not is_ready:  # such parts take work, which the threads can share
            yield from context.in_order(band_of, parts)


def _band_of(entries: Entries, *, header: Header, by_columns: bool) -> Band:
    assert header.shape
    part = entries.data
    values = supported(part.values)
    if values.dtype != supported_dtype(header.dtype):
        raise Surprise
    if (order := entries.order) and order.by_columns == by_columns:
        band = order.band(values)
        return band._replace(indices=band.indices.astype(index_dtype(*header.shape), copy=False))
    if isinstance(part, Triplets):
        rows, cols, _ = part.transposed() if by_columns else part
        outline = Outline.of(rows)
        if outline is None:
            raise Surprise
        part = outline.band(cols, values)
    return _canonical(
        part._replace(indices=np.ascontiguousarray(part.indices, index_dtype(*header.shape)), values=values)
    )


def _canonical(band: Band) -> Band:
    if not row_sort.is_canonical(band, ALONE):
        band = row_sort.sort_rows(band, ALONE)
        if not row_sort.is_canonical(band, ALONE):
            raise Surprise  # a duplicate, which changes the count
    return band


def in_whole_rows(bands: Iterable[Band], *, longest: int) -> Iterator[Band]:
    """A row may go on from one band into the next, so each is held until the next has come."""
    held = None
    row_so_far: list[Band] = []  # the earlier pieces of the first row of `held`
    for band in bands:
        if held and band.first_row < held.end_row - 1:
            raise Surprise
        if held and band.first_row == held.end_row - 1:
            if held.height > 1:
                yield from _finished(row_so_far, held.part(0, held.height - 1))
                row_so_far = []
            row_so_far.append(held.part(held.height - 1, held.height))
            if sum(piece.nnz for piece in row_so_far) > longest:
                raise Surprise
        elif held:
            yield from _finished(row_so_far, held)
            row_so_far = []
        held = band
    if held:
        yield from _finished(row_so_far, held)


def _finished(row_so_far: list[Band], band: Band) -> Iterator[Band]:
    """The band, whose first row starts with these pieces."""
    if not row_so_far:
        yield band
        return
    pieces = [*row_so_far, band.part(0, 1)]
    indices = np.concatenate([piece.indices for piece in pieces])
    values = np.concatenate([piece.values for piece in pieces])
    yield _canonical(Band(band.first_row, np.array([0, len(values)], np.int64), indices, values))
    if band.height > 1:
        yield band.part(1, band.height)
