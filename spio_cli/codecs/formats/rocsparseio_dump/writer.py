"""The `.txt` dump of rocsparseio-convert, with every digit that a value needs."""

from collections.abc import Iterator

import numpy as np

from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.text.printing import printer
from spio_cli.core.arrays import Array
from spio_cli.files.sinks import Sink
from spio_cli.matrix.band import Band, cut
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.formats.rocsparseio_dump.print_kernels")

_ROW_BYTES = len("line: ") + printer.INTEGER_BYTES
_ENTRY_BYTES = len(" col = , val =  ()") + printer.INTEGER_BYTES + 2 * printer.REAL_BYTES


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    matrix = outputs[0].matrix
    sink.write(b"m: %d\nn: %d\nnnz: %d\nbase: 0\n" % (*matrix.shape, matrix.nnz))

    def parts() -> Iterator[Band]:
        for band in matrix.covering_bands():
            printer.warn_of_nan_payloads(band.values, writing.findings)
            lines = band.pointers + np.arange(band.height + 1)
            for first, last in cut(lines, printer.CHUNK_ENTRIES):
                yield band.part(first, last)

    printer.write_in_order(sink, _format_band, parts(), matrix.nnz + matrix.shape[0])


def _format_band(band: Band) -> Array:
    words, fields = printer.as_words(band.values)
    out = np.empty(band.height * _ROW_BYTES + band.nnz * _ENTRY_BYTES + printer.SCRIBBLE, np.uint8)
    size = kernels.write_rows(
        pointers=band.pointers,
        indices=band.indices.astype(np.int64),
        values=words,
        first_row=band.first_row,
        height=band.height,
        fields=fields,
        is_real=band.values.dtype.kind != "i",
        out=out,
    )
    return out[:size]
