"""Write one rank's file, with indices that count from the start of the whole matrix."""

import struct

import numpy as np

from spio_cli.codecs.contract import Candidate, Output, Share, Writing
from spio_cli.codecs.formats.hypre.parts import MATRIX_HEADER, VECTOR_HEADER, VERSION
from spio_cli.codecs.text.printing import printer, row_printer
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.scanning import stretches
from spio_cli.matrix.band import Band

_VALUE = np.dtype("<f8")


def can_follow(main: Candidate, other: Candidate, others: list[Candidate]) -> bool:
    """Any vector, also one that is other as a row."""
    if other.is_vector:
        return True
    rows, cols = other.shape or (0, 0)
    return cols == 1 or (rows == 1 and cols in (main.shape or ()))


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    output, *others = outputs
    rows, cols = output.plan.shape
    is_vector = output.plan.layout == "dense"
    if others:
        raise RequestError("hypre keeps each vector in files of its own", hint="write to a file, or pass --object")
    if is_vector and cols != 1:
        raise RequestError("the only dense thing that hypre holds is a vector", hint="leave out --format")
    alone = Share(range(rows), range(cols), shape=(rows, cols), nnz=output.matrix.nnz, base=output.plan.base)
    share = writing.share or alone
    if writing.variant == "binary":
        write_binary = _binary_vector if is_vector else _binary_matrix
        write_binary(sink, output, share)
    else:
        write_text = _text_vector if is_vector else _text_matrix
        write_text(sink, output, share, writing)


def _ends(span: range, base: int) -> tuple[int, int]:
    return span.start + base, span.stop - 1 + base


def _text_matrix(sink: Sink, output: Output, share: Share, writing: Writing) -> None:
    base = share.base
    sink.write(b"%d %d %d %d\n" % (*_ends(share.rows, base), *_ends(share.cols, base)))

    def format_band(band: Band) -> Array:
        printer.warn_of_nan_payloads(band.values, writing.findings)
        rows = np.repeat(band.row_ids() + share.rows.start, band.lengths())
        return printer.format_lines((rows, band.indices.astype(np.int64)), band.values, base)

    printer.write_in_order(sink, format_band, output.matrix.small_bands(printer.CHUNK_ENTRIES), output.matrix.nnz)


def _text_vector(sink: Sink, output: Output, share: Share, writing: Writing) -> None:
    first, last = _ends(share.rows, share.base)
    sink.write(b"%d %d\n" % (first, last))
    values = row_printer.dense_rows(output.matrix).ravel()
    printer.warn_of_nan_payloads(values, writing.findings)

    def format_span(span: tuple[int, int]) -> Array:
        start, stop = span
        one_a_row = Band(0, np.arange(stop - start + 1), np.arange(start, stop), values[start:stop])
        return row_printer.format_rows(one_a_row, row_printer.RowStyle(base=first))

    printer.write_in_order(sink, format_span, stretches(len(values), printer.CHUNK_ENTRIES), len(values))


def _binary_matrix(sink: Sink, output: Output, share: Share) -> None:
    matrix = output.matrix
    base = share.base
    is_wide = output.plan.arrays["cols"].dtype == np.int64 or max(share.shape) + base > np.iinfo(np.int32).max
    index = np.dtype("<i8" if is_wide else "<i4")
    counts = (*share.shape, share.nnz, matrix.nnz)
    ends = (*_ends(share.rows, base), *_ends(share.cols, base))
    sink.write(struct.pack(MATRIX_HEADER, VERSION, index.itemsize, _VALUE.itemsize, *counts, *ends))
    for band in matrix.small_bands():
        sink.write(np.repeat((band.row_ids() + share.rows.start + base).astype(index), band.lengths()))
    for band in matrix.small_bands():
        sink.write(band.indices.astype(index) + index.type(base))
    for band in matrix.small_bands():
        sink.write(band.values.astype(_VALUE))


def _binary_vector(sink: Sink, output: Output, share: Share) -> None:
    first, last = _ends(share.rows, share.base)
    lengths = (share.shape[0], len(share.rows))
    components = 1
    by_columns = 0
    sink.write(struct.pack(VECTOR_HEADER, VERSION, _VALUE.itemsize, first, last + 1, *lengths, components, by_columns))
    sink.write(row_printer.dense_rows(output.matrix).ravel().astype(_VALUE))
