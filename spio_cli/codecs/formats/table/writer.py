"""Write a dense table: bare, or as pandas does, with an empty corner and labels on both sides."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain, islice

import numpy as np

from spio_cli.codecs.binary.placing import in_order
from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.features import labels_or_numbers
from spio_cli.codecs.formats.table.head import TableHead, TableTold
from spio_cli.codecs.formats.table.totals import is_total
from spio_cli.codecs.recognising import recognise
from spio_cli.codecs.registry import CODECS, TABLE_CORNER
from spio_cli.codecs.text import label_text
from spio_cli.codecs.text.lines.encoding import as_bytes
from spio_cli.codecs.text.numbers.characters import NEWLINE
from spio_cli.codecs.text.printing import printer
from spio_cli.codecs.text.tables.header_words import nodes_in
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.findings import Findings
from spio_cli.files.paths import OpenFile
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import open_source
from spio_cli.layouts.shared.scanning import stretches
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import Texts

_MOST_CELLS_OF_AN_EDGE = 3
_UNTAME = re.compile(r'^(?:NA|[\W_]*)$|^\s|^\*|["#%,;|{\[\t]|:\s|\s\S*:|^\d+:').search


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    rows, cols = output.plan.shape
    if not (rows and cols):
        raise RequestError(f"a table cannot show the shape {rows:,} × {cols:,}", hint="--to npy or mtx can")
    separator = "\t" if writing.variant == "tsv" else ","
    _require_short_line(cols * printer.REAL_BYTES + limits.CELL_BYTES)
    starts = Texts()
    if any(output.matrix.notes.labels):
        row_labels, col_labels = labels_or_numbers(output.matrix)
        header = as_bytes(
            separator.join([_corner(row_labels, col_labels), *_cells(col_labels, separator, writing.findings)]) + "\n"
        )
        _require_short_line(len(header))
        starts = Texts(
            (cell + separator for cell in _cells(row_labels, separator, writing.findings)), sink.context.budget
        )
        sink.write(header)
    values = in_order(output.plan, "row").collect()["values"]
    printer.warn_of_nan_payloads(values, writing.findings)

    def format_rows(span: tuple[int, int]) -> Array:
        first, last = span
        text = printer.format_lines((), values[first * cols : last * cols])
        ends = np.flatnonzero(text == NEWLINE).reshape(-1, cols)
        text[ends[:, :-1]] = ord(separator)
        if not starts:
            return text if first or _shows_itself(text, sink.context) else _marked(text)
        lines = text.tobytes().splitlines(keepends=True)
        return np.frombuffer(b"".join(map(bytes.__add__, map(as_bytes, starts[first:last]), lines)), np.uint8)

    printer.write_in_order(sink, format_rows, stretches(rows, printer.CHUNK_ENTRIES // cols), rows * cols)


def _shows_itself(start: Array, context: Context) -> bool:
    """Whether a bare table that starts so is read as it is meant, with no option."""
    with (
        suppress(InputError),
        open_source(OpenFile(BytesIO(start.tobytes())), context.aside(), rereadable=True) as source,
    ):
        return recognise(source) is CODECS["table"] and not TableHead(source, TableTold()).label_columns
    return False


def _marked(start: Array) -> Array:
    """A plus sign changes nothing for other readers, as a header or a comment would."""
    return np.frombuffer(re.sub(rb"(?<![^,\t\n])(?=[0-9])", b"+", start.tobytes(), count=1), np.uint8)


def _corner(row_labels: Labels, col_labels: Labels) -> str:
    """Empty, unless the table could then pass for an edge list or for another format."""
    is_tame = not any(map(_UNTAME, chain(row_labels, col_labels))) and not nodes_in(list(col_labels))
    is_wide = len(col_labels) > _MOST_CELLS_OF_AN_EDGE and label_text.are_plain(col_labels)
    shows_labels = is_wide or label_text.are_plain(row_labels[:1])
    return "" if is_tame and shows_labels else TABLE_CORNER


def _require_short_line(size: int) -> None:
    if size > limits.LINE_BYTES:
        message = f"a line of this table could pass the {limits.LINE_BYTES:,} bytes that spio reads"
        raise RequestError(message, hint="--transpose makes its lines shorter; --to npy and h5ad have no such limit")


def _cells(labels: Labels, separator: str, findings: Findings) -> Iterator[str]:
    label_text.warn_of_formulas(labels.ids, findings)
    cells = label_text.as_cells(labels.ids, separator)
    yield from islice(cells, len(labels) - 1)
    last = next(cells)
    yield f'"{last}"' if is_total(last) and not last.startswith('"') else last  # which says that it holds values
