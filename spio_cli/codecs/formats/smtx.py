"""DLMC's smtx: a line of sizes, a line of row pointers and a line of columns. There are no values."""

from collections.abc import Iterator

import numpy as np

from spio_cli.codecs.binary.computed_arrays import constant
from spio_cli.codecs.contract import Codec, Output, Writing
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines import integer_lines
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.shared.base import scan_layout
from spio_cli.layouts.shared.scanning import Entries, Reading


def recognise(source: Source) -> bool:
    """The sizes alone look like a triplet, so the lines after them decide."""
    first, pointers, indices, beyond = integer_lines.first_lines(plain_text(source), 4)
    sizes = integer_lines.as_sizes(first, 3)
    if not sizes or pointers[:1] != [b"0"] or not all(word.isdigit() for word in pointers):
        return False
    if len(pointers) > integer_lines.MOST_ENTRY_FIELDS or b"," in b"".join(first):
        return True
    rows, _, nnz = sizes
    is_whole = len(pointers) == rows + 1 and pointers[-1] == b"%d" % nnz and not beyond
    could_be_triplets = len(pointers) == len(indices) == 3 and ".smtx" not in source.name
    has_indices = len(indices) == nnz or len(indices) > integer_lines.MOST_ENTRY_FIELDS
    return is_whole and has_indices and not could_be_triplets


def objects(source: Source, findings: Findings, *, input_base: int | None) -> list[StoredObject]:
    source = plain_text(source, findings)
    (rows, cols, nnz), comments, size_line = integer_lines.read_sizes(source, ("rows", "columns", "entries"))
    base = input_base or 0

    def entries(reading: Reading) -> Iterator[Entries]:
        pointers, indices = integer_lines.read_arrays(source, size_line, rows + 1, nnz, reading.findings)
        ones = constant(True, bool, nnz)
        return scan_layout(Csr(shape=(rows, cols), base=base, pointers=pointers, indices=indices, values=ones), reading)

    header = Header("csr", (rows, cols), np.dtype(bool), nnz, base=base)
    return [StoredObject(header, entries, comments=comments)]


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    plan = outputs[0].plan
    arrays = plan.collect()
    separator = b" " if writing.dialect == "rocsparse" else b", "  # rocSPARSE cannot parse DLMC's commas
    sink.write(separator.join(b"%d" % size for size in (*plan.shape, plan.nnz)) + b"\n")
    integer_lines.write_line(sink, arrays["pointers"])
    integer_lines.write_line(sink, arrays["indices"])


CODEC = Codec(recognise=recognise, objects=objects, write=write)
