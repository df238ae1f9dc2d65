"""Write entries as lines of text, formatted on threads and sent in order."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from spio_cli.core import progress
from spio_cli.core.arrays import Array
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.layouts.row_bands import RowBands
from spio_cli.matrix.band import Band
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.text.print_kernels")

CHUNK_ENTRIES = 1 << 15
SCRIBBLE = 64
INTEGER_BYTES, REAL_BYTES = 21, 25  # the longest, with a separator

Part = TypeVar("Part")


def write_in_order(sink: Sink, format_part: Callable[[Part], Array], parts: Iterable[Part], count: int) -> None:
    """`count` is about how many entries the parts hold, at CHUNK_ENTRIES each."""
    for done, text in enumerate(threads.in_order(format_part, parts, sink.budget.chunks_in_flight)):
        sink.write(text)
        progress.report("writing", min(done * CHUNK_ENTRIES, count), count)


def write_entries(sink: Sink, matrix: RowBands, base: int, separator: str, findings: Findings) -> None:
    """`row col value` for each entry; a pattern has no value, and a complex one has two."""

    def format_band(band: Band) -> Array:
        warn_of_nan_payloads(band.values, findings)
        return format_lines(band.triplets()[:2], band.values, base, separator)

    write_in_order(sink, format_band, matrix.small_bands(CHUNK_ENTRIES), matrix.nnz)


def write_values(sink: Sink, values: Array, findings: Findings) -> None:
    warn_of_nan_payloads(values, findings)
    parts = (values[start : start + CHUNK_ENTRIES] for start in range(0, len(values), CHUNK_ENTRIES))
    write_in_order(sink, lambda part: format_lines((), part), parts, len(values))


def format_lines(indices: tuple[Array, ...], values: Array, base: int = 0, separator: str = " ") -> Array:
    words, fields = as_words(values)
    rows, cols = indices or (np.empty(0, np.int32),) * 2
    out = np.empty(len(values) * (len(indices) * INTEGER_BYTES + fields * REAL_BYTES) + SCRIBBLE, np.uint8)
    is_real, is_single = values.dtype.kind in "fc", values.dtype.char in "fF"
    shape = (len(values), len(indices), fields, is_real, is_single)
    return out[: kernels.write_lines(rows, cols, words, *shape, base, ord(separator), out)]


def as_words(values: Array) -> tuple[Array, int]:
    """Values as the kernels take them (int64: integers, or sign-extended bits), and the numbers in each."""
    if values.dtype.kind == "b":
        return np.empty(0, np.int64), 0
    if values.dtype.kind == "i":
        return values.astype(np.int64, copy=False), 1
    fields = 2 if values.dtype.kind == "c" else 1
    return np.ascontiguousarray(values).view(f"i{values.itemsize // fields}").astype(np.int64, copy=False), fields


def warn_of_nan_payloads(values: Array, findings: Findings) -> None:
    if values.dtype.kind in "fc":
        parts = np.ascontiguousarray(values).view(values.real.dtype)
        nans = parts[np.isnan(parts)]
        if len(nans) and (
            count := np.count_nonzero(as_words(np.abs(nans))[0] != as_words(np.full(1, np.nan, nans.dtype))[0])
        ):
            findings.warn("nan_payload", "text keeps a NaN's sign but not its payload bits", count=int(count))
