"""Write entries as lines of text, formatted on threads and sent in order."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.text.printing.print_kernels")

CHUNK_ENTRIES = 1 << 15
SCRIBBLE = 64  # room for what the kernels write past the end of their text
# The longest numbers, with a separator.
INTEGER_BYTES = 21
REAL_BYTES = 25

Part = TypeVar("Part")


def write_in_order(sink: Sink, format_part: Callable[[Part], Array], parts: Iterable[Part], count: int) -> None:
    """`count` is about how many entries the parts hold, at CHUNK_ENTRIES each."""
    for done, text in enumerate(sink.context.in_order(format_part, parts)):
        sink.write(text)
        sink.context.progress("writing", min(done * CHUNK_ENTRIES, count), count)


def write_entries(sink: Sink, matrix: Matrix, base: int, separator: str, findings: Findings) -> None:
    """`row col value` for each entry; a pattern has no value, and a complex one has two."""

    def format_band(band: Band) -> Array:
        warn_of_nan_payloads(band.values, findings)
        rows, cols, _ = band.triplets()
        return format_lines((rows, cols), band.values, base, separator)

    write_in_order(sink, format_band, matrix.small_bands(CHUNK_ENTRIES), matrix.nnz)


def write_values(sink: Sink, values: Array, findings: Findings) -> None:
    warn_of_nan_payloads(values, findings)
    parts = (values[start : start + CHUNK_ENTRIES] for start in range(0, len(values), CHUNK_ENTRIES))
    write_in_order(sink, lambda part: format_lines((), part), parts, len(values))


def format_lines(indices: tuple[Array, ...], values: Array, base: int = 0, separator: str = " ") -> Array:
    words, fields = as_words(values)
    no_indices = np.empty(0, np.int32)
    rows, cols = indices or (no_indices, no_indices)
    line_bytes = len(indices) * INTEGER_BYTES + fields * REAL_BYTES
    out = np.empty(len(values) * line_bytes + SCRIBBLE, np.uint8)
    size = kernels.write_lines(
        rows=rows,
        cols=cols,
        values=words,
        count=len(values),
        index_fields=len(indices),
        value_fields=fields,
        is_real=values.dtype.kind in "fc",
        is_single=values.dtype.char in "fF",
        base=base,
        separator=ord(separator),
        out=out,
    )
    return out[:size]


def as_words(values: Array) -> tuple[Array, int]:
    """Values as the kernels take them (int64: integers, or sign-extended bits), and the numbers in each."""
    if values.dtype.kind == "b":
        return np.empty(0, np.int64), 0
    if values.dtype.kind == "i":
        return values.astype(np.int64, copy=False), 1
    fields = 2 if values.dtype.kind == "c" else 1
    bits = np.ascontiguousarray(values).view(f"i{values.itemsize // fields}")
    return bits.astype(np.int64, copy=False), fields


def warn_of_nan_payloads(values: Array, findings: Findings) -> None:
    if values.dtype.kind not in "fc":
        return
    parts = np.ascontiguousarray(values).view(values.real.dtype)
    nans = parts[np.isnan(parts)]
    if not len(nans):
        return
    bits, _ = as_words(np.abs(nans))
    usual_bits, _ = as_words(np.full(1, np.nan, nans.dtype))
    if count := int(np.count_nonzero(bits != usual_bits)):
        findings.caution("nan_payload", "text keeps a NaN's sign but not its payload bits", count=count)
