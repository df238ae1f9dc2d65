"""Write a matrix with a line for each row, as METIS and libsvm do."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.text.printing import printer
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.files.sinks import Sink
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.text.printing.row_print_kernels")

_EMPTY_LINE_BYTES = 2


class RowStyle(NamedTuple):
    base: int
    gap: str = " "  # before each entry
    joint: str = " "  # between an index and its value
    gap_leads: bool = False  # a line with nothing before its entries starts with the gap


def format_rows(band: Band, style: RowStyle, heads: bytes | None = None) -> Array:
    """`heads` has a line for each row, with what comes before the entries. The values are bool, int64 or float64."""
    heads = b"\n" * band.height if heads is None else heads
    words, fields = printer.as_words(band.values)
    entry_bytes = printer.INTEGER_BYTES + fields * printer.REAL_BYTES
    room = len(heads) + _EMPTY_LINE_BYTES * band.height + entry_bytes * band.nnz
    out = np.empty(room + printer.SCRIBBLE, np.uint8)
    size = kernels.write_rows(
        heads=np.frombuffer(heads, np.uint8),
        pointers=band.pointers,
        height=band.height,
        indices=band.indices,
        values=words,
        has_values=fields,
        is_real=band.values.dtype.kind == "f",
        base=style.base,
        gap=ord(style.gap),
        joint=ord(style.joint),
        gap_leads=style.gap_leads,
        out=out,
    )
    if size > limits.ROW_BYTES:  # a band is cut only between rows, so all but a little of this is one row
        message = f"a row would take more than the {limits.ROW_BYTES:,} bytes that spio reads as one line"
        raise RequestError(message, hint="pick another file format")
    return out[:size]


def write_rows(sink: Sink, matrix: Matrix, format_band: Callable[[Band], Array]) -> None:
    """`format_band` gets every row, the empty ones too."""
    bands = matrix.covering_bands(most_rows=printer.CHUNK_ENTRIES)
    parts = (part for band in bands for part in band.parts(printer.CHUNK_ENTRIES))
    printer.write_in_order(sink, format_band, parts, matrix.nnz)


def dense_rows(matrix: Matrix) -> Array:
    """A narrow matrix, such as a vector, as a 2-D array."""
    rows, cols = matrix.shape
    matrix.context.budget.require(rows * cols * matrix.dtype.itemsize, f"an array over {rows:,} rows")
    array = np.zeros(matrix.shape, matrix.dtype)
    for band in matrix.bands():
        array[band.entry_rows(), band.indices] = band.values
    return array
