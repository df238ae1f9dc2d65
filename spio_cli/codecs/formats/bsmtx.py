"""rocSPARSE's bsmtx: sizes in scalars, the block's sides, block pointers and block columns. Every block is full."""

from collections.abc import Iterator

import numpy as np

from spio_cli.codecs.binary.computed_arrays import constant
from spio_cli.codecs.contract import Codec, Output, Writing
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines import integer_lines
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import scan_layout
from spio_cli.layouts.shared.scanning import Entries, Reading

# Nothing in the file grows with the blocks, so a few bytes could stand for any number of entries.
_FREE_ENTRIES = 1 << 22
_ENTRIES_PER_BLOCK = 1 << 16


def recognise(source: Source) -> bool:
    first, second, pointers = integer_lines.first_lines(plain_text(source), 3)
    sizes = integer_lines.as_sizes(first, 3)
    block = integer_lines.as_sizes(second, 2)
    if not sizes or not block or not all(block) or pointers[:1] != [b"0"]:
        return False
    if len(pointers) > integer_lines.MOST_ENTRY_FIELDS:
        return True
    last_pointer = integer_lines.as_sizes(pointers[-1:], 1)
    if not last_pointer:
        return False
    rows, _, nnz = sizes
    height, width = block
    return (len(pointers) - 1) * height == rows and last_pointer[0] * height * width == nnz


def objects(source: Source, findings: Findings, *, input_base: int | None) -> list[StoredObject]:
    source = plain_text(source, findings)
    sizes, comments, line = integer_lines.read_sizes(
        source, ("rows", "columns", "entries"), ("block rows", "block columns")
    )
    rows, cols, nnz, height, width = sizes
    if not height or not width or rows % height or cols % width or nnz % (height * width):
        message = f"{height} × {width} blocks do not divide {rows} × {cols} with {nnz:,} entries"
        raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(line=line.number))
    blocks = nnz // (height * width)
    if nnz > min(_FREE_ENTRIES + _ENTRIES_PER_BLOCK * blocks, limits.DIMENSION):
        raise InputError(f"blocks of {height} × {width} are too large", rule=Rule.LIMIT, place=Place(line=line.number))
    base = input_base or 0
    block = {"block_rows": height, "block_cols": width, "order": "row"}

    def entries(reading: Reading) -> Iterator[Entries]:
        pointers, indices = integer_lines.read_arrays(source, line, rows // height + 1, blocks, reading.findings)
        arrays = {"pointers": pointers, "indices": indices, "values": constant(True, bool, nnz)}
        return scan_layout(LAYOUTS["bsr"].layout_class(shape=(rows, cols), base=base, **block, **arrays), reading)

    header = Header("bsr", (rows, cols), np.dtype(bool), nnz, base=base, parameters=block)
    return [StoredObject(header, entries, comments=comments)]


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    plan = outputs[0].plan
    arrays = plan.collect()
    sink.write(b"%d %d %d\n" % (*plan.shape, plan.arrays["values"].size))
    sink.write(b"%d %d\n" % (plan.parameters["block_rows"], plan.parameters["block_cols"]))
    integer_lines.write_line(sink, arrays["pointers"])
    integer_lines.write_line(sink, arrays["indices"])


CODEC = Codec(recognise=recognise, objects=objects, write=write)
