"""Write a dense table: bare, or as pandas does, with an empty corner and labels on both sides."""

from collections.abc import Sequence

import numpy as np

from spio_cli.codecs.binary.placing import in_order
from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.features import labels_or_numbers
from spio_cli.codecs.text import label_text
from spio_cli.codecs.text.lines.encoding import as_bytes
from spio_cli.codecs.text.numbers.characters import NEWLINE
from spio_cli.codecs.text.printing import printer
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.scanning import stretches


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    rows, cols = output.plan.shape
    if not (rows and cols):
        raise RequestError(f"a table cannot show the shape {rows:,} × {cols:,}", hint="--to npy or mtx can")
    separator = "\t" if writing.variant == "tsv" else ","
    starts: list[bytes] = []
    if any(output.matrix.notes.labels):
        row_labels, col_labels = labels_or_numbers(output.matrix)
        sink.write(as_bytes(separator.join(["", *_cells(col_labels, separator, writing.findings)]) + "\n"))
        starts = [as_bytes(cell + separator) for cell in _cells(row_labels, separator, writing.findings)]
    values = in_order(output.plan, "row").collect()["values"]
    printer.warn_of_nan_payloads(values, writing.findings)

    def format_rows(span: tuple[int, int]) -> Array:
        first, last = span
        text = printer.format_lines((), values[first * cols : last * cols])
        ends = np.flatnonzero(text == NEWLINE).reshape(-1, cols)
        text[ends[:, :-1]] = ord(separator)
        if not starts:
            return text
        lines = text.tobytes().splitlines(keepends=True)
        return np.frombuffer(b"".join(map(bytes.__add__, starts[first:last], lines)), np.uint8)

    printer.write_in_order(sink, format_rows, stretches(rows, printer.CHUNK_ENTRIES // cols), rows * cols)


def _cells(labels: Sequence[str], separator: str, findings: Findings) -> list[str]:
    if label_text.has_line_breaks(labels):
        raise RequestError("a label holds a line break, and a table has a line for each row", hint="--to h5ad keeps it")
    label_text.warn_of_formulas(labels, findings)
    return label_text.as_cells(labels, separator)
