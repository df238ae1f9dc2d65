"""Write an npz: uncompressed, with no dates, and with each array placed as its pieces come."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from spio_cli.codecs.binary import layout_description
from spio_cli.codecs.binary.placing import stored_pieces
from spio_cli.codecs.formats.npz import npy
from spio_cli.codecs.formats.npz.reader import VERSION_KEY
from spio_cli.codecs.objects import Output, Writing
from spio_cli.core.budget import Budget
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan
from spio_cli.native import threads

_SCIPY_NAMES = {"pointers": "indptr", "rows": "row", "cols": "col", "values": "data"}
# Sizes and offsets always stand in ZIP64's fields, so that small files take the path of huge ones.
_SEE_ZIP64 = 0xFFFFFFFF
_ZIP64_VERSION, _FIRST_DATE = 45, 0x21
_SLICE_BYTES = 1 << 22


class _Member(NamedTuple):
    name: bytes
    head: bytes  # the start of its content
    size: int
    offset: int

    def fields(self, checksum: int) -> bytes:
        """What the local header and the directory have in common."""
        sizes = (_SEE_ZIP64, _SEE_ZIP64, len(self.name))
        return struct.pack("<5H3IH", _ZIP64_VERSION, 0, 0, 0, _FIRST_DATE, checksum, *sizes)

    def local_header(self, checksum: int) -> bytes:
        extra = struct.pack("<2H2Q", 1, 16, self.size, self.size)
        return b"PK\3\4" + self.fields(checksum) + struct.pack("<H", len(extra)) + self.name + extra

    def directory_entry(self, checksum: int) -> bytes:
        extra = struct.pack("<2H3Q", 1, 24, self.size, self.size, self.offset)
        rest = struct.pack("<4H2I", len(extra), 0, 0, 0, 0, _SEE_ZIP64)
        return b"PK\1\2" + struct.pack("<H", _ZIP64_VERSION) + self.fields(checksum) + rest + self.name + extra


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    plan, names = output.plan, {name: name for name in output.plan.arrays}
    shapes: dict[str, tuple[int, ...]] = {name: (int(spec.size),) for name, spec in plan.arrays.items()}
    is_scipys = plan.layout in ("csr", "csc", "coo", "bsr", "dia")
    if not is_scipys or plan.base or plan.parameters.get("order") == "column":
        if is_scipys:
            message = "SciPy has neither base 1 nor column order in blocks, so the arrays are in spio's own form"
            writing.findings.note("own_form", message, hint="np.load reads them, and scipy.sparse.load_npz does not")
        small = {VERSION_KEY: layout_description.VERSION, **layout_description.describe(output)}
    else:
        small = {"format": plan.layout.encode(), "shape": plan.shape, "_is_array": True}
        names = {name: _SCIPY_NAMES.get(name, name) for name in names}
        if plan.layout == "bsr":
            shapes["values"] = (shapes["indices"][0], plan.parameters["block_rows"], plan.parameters["block_cols"])
        if plan.layout == "dia":
            plan = _diagonals_by_column(plan, sink.budget)
            shapes["values"] = (shapes["offsets"][0], int(plan.shape[1]))
    _write_members(sink, small, plan, names, shapes)


def _write_members(
    sink: Sink, small: dict[str, Any], plan: Plan, names: dict[str, str], shapes: dict[str, tuple[int, ...]]
) -> None:
    from isal.isal_zlib import crc32, crc32_combine

    def reserved(name: str, head: bytes, rest: int) -> _Member:
        member = _Member(f"{name}.npy".encode(), head, len(head) + rest, 0)
        return member._replace(offset=sink.reserve(len(member.local_header(0)) + member.size))

    members = {}
    for name, value in small.items():
        array = np.array(value)
        content = npy.header(array.dtype, array.shape) + array.astype(array.dtype.newbyteorder("<")).tobytes()
        members[name] = reserved(name, content, 0)
    for name, spec in plan.arrays.items():
        members[name] = reserved(names[name], npy.header(spec.dtype, shapes[name]), spec.nbytes)
    pieces: dict[str, list[tuple[int, int, int]]] = {name: [] for name in members}
    for name, offset, data in stored_pieces(plan):
        start = members[name].offset + len(members[name].local_header(0)) + len(members[name].head) + offset
        # Other threads sum up the next slices while this one writes.
        slices = {at: data.data[at : at + _SLICE_BYTES] for at in range(0, len(data), _SLICE_BYTES)}
        for (at, view), part in zip(slices.items(), threads.in_order(crc32, slices.values()), strict=True):
            sink.write_at(start + at, view)
            pieces[name].append((offset + at, len(view), part))
    directory = b""
    for name, member in members.items():
        checksum = crc32(member.head)
        for _, size, part in sorted(pieces[name]):
            checksum = crc32_combine(checksum, part, size)
        sink.write_at(member.offset, member.local_header(checksum) + member.head)
        directory += member.directory_entry(checksum)
    sink.write(directory + _end_records(len(members), sink.size, len(directory)))


def _end_records(count: int, offset: int, size: int) -> bytes:
    wide = struct.pack("<4sQ2H2I4Q", b"PK\6\6", 44, _ZIP64_VERSION, _ZIP64_VERSION, 0, 0, count, count, size, offset)
    locator = struct.pack("<4sIQI", b"PK\6\7", 0, offset + size, 1)
    return wide + locator + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, count, count, size, min(offset, _SEE_ZIP64), 0)


def _diagonals_by_column(plan: Plan, budget: Budget) -> Plan:
    """spio's DIA goes along a diagonal by row, and SciPy's by column."""
    rows, cols = plan.shape
    values = ArraySpec(plan.dtype, plan.arrays["offsets"].size * cols)
    budget.require(plan.nbytes + values.nbytes, "SciPy's DIA, which has a slot for each column,")

    def pieces() -> Iterator[Piece]:
        arrays = plan.collect()
        moved = np.zeros(values.size, values.dtype)
        for diagonal, offset in enumerate(arrays["offsets"].tolist()):
            first, last = max(-offset, 0), min(rows, cols - offset)
            moved[diagonal * cols + first + offset :][: last - first] = arrays["values"][diagonal * rows :][first:last]
        yield Piece("offsets", 0, arrays["offsets"])
        yield Piece("values", 0, moved)

    return plan._replace(arrays=plan.arrays | {"values": values}, pieces=pieces)
