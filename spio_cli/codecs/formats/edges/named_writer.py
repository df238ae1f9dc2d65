"""The lines of an edge list with names for its nodes."""

from collections.abc import Sequence

import numpy as np

from spio_cli.codecs.text import label_text
from spio_cli.codecs.text.lines.encoding import as_bytes
from spio_cli.codecs.text.printing import printer
from spio_cli.codecs.text.tables.named import is_word
from spio_cli.core.arrays import Array
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.matrix.band import Band, prefix_sums
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.formats.edges.print_kernels")


def show_as_names(nodes: Sequence[str]) -> bool:
    """Whether a reader would know them for names, whichever comes first."""
    return all(map(is_word, nodes))


def write_edges(sink: Sink, matrix: Matrix, nodes: Sequence[str], separator: str, findings: Findings) -> None:
    if separator != " ":
        label_text.warn_of_formulas(nodes, findings)
    cells = list(map(as_bytes, label_text.as_cells(nodes, separator)))
    pool = np.frombuffer(b"".join(cells), np.uint8)
    lengths = np.fromiter(map(len, cells), np.int64, len(cells))
    offsets = prefix_sums(lengths)

    def format_band(band: Band) -> Array:
        printer.warn_of_nan_payloads(band.values, findings)
        rows, cols, values = band.triplets()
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
