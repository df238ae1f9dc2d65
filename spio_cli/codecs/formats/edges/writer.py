"""Write an edge list. With blanks between its cells, a first comment records the shape, the base and the value type.

pandas and Polars would take that for the header of a CSV or TSV file, which must show them by its header and entries.
"""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.corners import NO_BORDERS, Corners, borders_of, require_corners
from spio_cli.codecs.formats.edges import named_writer
from spio_cli.codecs.text import label_text
from spio_cli.codecs.text.lines.encoding import comment_lines
from spio_cli.codecs.text.printing import printer
from spio_cli.codecs.text.tables import dialects
from spio_cli.core.arrays import Array
from spio_cli.files.sinks import Sink
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import losses

_SEPARATORS = {"csv": ",", "tsv": "\t"}
_VALUE_NAMES = {"b": [], "c": ["real", "imag"]}


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    matrix = output.matrix
    nodes, targets = matrix.notes.labels
    separator = _SEPARATORS.get(writing.variant or "")
    if separator is None:
        _write_comments(sink, output)
    if nodes is not None and targets is not None:
        if separator and nodes.ids != targets.ids:
            _write_header(sink, [*dialects.TWO_KINDS, *_value_names(matrix, "value")], separator)
        elif separator:
            names = dialects.NODE_NAMES if label_text.are_plain(nodes) else dialects.ODD_NODE_NAMES
            _write_header(sink, [*names, *_value_names(matrix, "weight")], separator)
        named_writer.write_edges(sink, matrix, (nodes.ids, targets.ids), separator or " ", writing.findings)
    elif separator:
        _write_with_corners(sink, matrix, output.plan.base, separator, writing)
    else:
        printer.write_entries(sink, matrix, output.plan.base, " ", writing.findings)


def _write_comments(sink: Sink, output: Output) -> None:
    plan = output.plan
    rows, cols = plan.shape
    dtype = plan.dtype.name.replace("bool", "pattern")
    if output.matrix.notes.row_labels is None:
        own = dialects.OWN_COMMENT.format(rows=rows, cols=cols, entries=plan.nnz, base=plan.base, dtype=dtype)
        names = [*dialects.INDEX_NAMES[0], *_VALUE_NAMES.get(plan.dtype.kind, ["value"])]
    else:
        own = dialects.OWN_NAMED_COMMENT.format(entries=plan.nnz, dtype=dtype)
        names = [*dialects.NODE_NAMES, *_VALUE_NAMES.get(plan.dtype.kind, ["weight"])]
    comments = [own, *(comment for comment in output.comments if not dialects.is_own(comment)), " " + " ".join(names)]
    sink.write(b"".join(b"#" + line + b"\n" for comment in comments for line in comment_lines(comment)))


def _write_header(sink: Sink, names: list[str], separator: str) -> None:
    sink.write(f"{separator.join(names)}\n".encode())


def _value_names(matrix: Matrix, usual: str) -> list[str]:
    double = np.dtype(np.float64)
    if matrix.dtype.kind == "i" and any(losses(band.values, double).rounded.any() for band in matrix.small_bands()):
        return [usual + dialects.LONG_INTEGERS]
    return _VALUE_NAMES.get(matrix.dtype.kind, [usual])


def _write_with_corners(sink: Sink, matrix: Matrix, base: int, separator: str, writing: Writing) -> None:
    """Real values take one pass, unless the first row is empty: only then must a corner be known beforehand."""
    require_corners(matrix, "a table of entries")
    bands = (band for band in matrix.small_bands(printer.CHUNK_ENTRIES) if band.nnz)
    leading = list(islice(bands, 1))
    borders = NO_BORDERS.with_band(leading[0], matrix.shape) if leading else NO_BORDERS
    if matrix.dtype.kind == "b" or (base == 0 and not (borders.top or borders.left)):
        borders = borders_of(matrix)
    lacks_index_zero = base == 0 and not (borders.top or borders.left) and matrix.shape != (1, 1)
    # A pattern needs a column of ones, or its corners would be entries like the others.
    needs_ones = matrix.dtype.kind == "b" and (lacks_index_zero or not (borders.bottom and borders.right))
    dtype = np.dtype(np.int64) if needs_ones else matrix.dtype

    def format_band(band: Band) -> Array:
        printer.warn_of_nan_payloads(band.values, writing.findings)
        rows, cols, values = band.triplets()
        return printer.format_lines((rows, cols), values.astype(dtype, copy=False), base, separator)

    def write_zero(row: int, col: int) -> None:
        sink.write(printer.format_lines((np.array([row]), np.array([col])), np.zeros(1, dtype), base, separator))

    def watched() -> Iterator[Band]:
        nonlocal borders
        for band in chain(leading, bands):
            borders = borders.with_band(band, matrix.shape)
            yield band

    value_names = ["value"] if needs_ones else _value_names(matrix, "value")
    _write_header(sink, [*dialects.INDEX_NAMES[base], *value_names], separator)
    if lacks_index_zero:
        write_zero(0, 0)
    printer.write_in_order(sink, format_band, watched(), matrix.nnz)
    corners = Corners.added(matrix, writing, first=lacks_index_zero, last=not (borders.bottom and borders.right))
    if corners.last:
        write_zero(matrix.shape[0] - 1, matrix.shape[1] - 1)
