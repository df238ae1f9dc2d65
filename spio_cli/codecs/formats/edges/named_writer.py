"""The lines of an edge list with names for its nodes."""

from itertools import chain

import numpy as np

from spio_cli.codecs.text import label_text
from spio_cli.codecs.text.printing import printer
from spio_cli.core.arrays import Array
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.texts import Texts
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.formats.edges.print_kernels")


def write_edges(sink: Sink, matrix: Matrix, ids: tuple[Texts, Texts], separator: str, findings: Findings) -> None:
    sources, targets = ids
    nodes = sources if sources == targets else Texts(chain(sources, targets))
    first_target = len(nodes) - len(targets)
    if separator != " ":
        label_text.warn_of_formulas(nodes, findings)
    cells = Texts(label_text.as_cells(nodes, separator), sink.context.budget)
    pool, offsets = cells.as_arrays()
    lengths = np.diff(offsets)

    def format_band(band: Band) -> Array:
        printer.warn_of_nan_payloads(band.values, findings)
        rows, cols, values = band.triplets()
        cols = cols + first_target
        has_values = values.dtype.kind != "b"
        numbers = printer.format_lines((), values, separator=separator) if has_values else np.empty(0, np.uint8)
        name_bytes = int(lengths[rows].sum() + lengths[cols].sum())
        out = np.empty(name_bytes + 2 * band.nnz + len(numbers), np.uint8)
        kernels.write_named_lines(
            rows=rows,
            cols=cols,
            count=band.nnz,
            pool=pool,
            offsets=offsets,
            numbers=numbers,
            has_values=has_values,
            separator=ord(separator),
            out=out,
        )
        return out

    printer.write_in_order(sink, format_band, matrix.small_bands(printer.CHUNK_ENTRIES), matrix.nnz)
