"""What the binary codecs share: a cursor for reading headers and arrays, and placing a plan's arrays in a sink."""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from spio_cli.core.arrays import Array, DTypeLike, file_array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.sinks import Sink
from spio_cli.core.sources import Source
from spio_cli.core.units import counted
from spio_cli.layouts.plan import Piece, Plan


class Cursor:
    def __init__(self, source: Source, offset: int = 0) -> None:
        self.source, self.offset = source, offset

    def take(self, size: int, what: str) -> bytes:
        self.offset += size
        return self.source.read_exactly(self.offset - size, size, what)

    def unpack(self, form: str, what: str) -> tuple[Any, ...]:
        return struct.unpack(form, self.take(struct.calcsize(form), what))

    def array(self, dtype: DTypeLike, count: int, what: str) -> Any:
        """Step over an array, which is read only when it is sliced."""
        if count < 0:
            raise self.error(f"{what} cannot have {count:,} elements")
        array = file_array(self.source, self.offset, dtype, count, what)
        self.offset += array.nbytes
        return array

    def at_end(self) -> bool:
        return self.source.size_up_to(self.offset + 1) <= self.offset

    def error(self, message: str, back: int = 0, hint: str | None = None) -> InputError:
        """A fault in the header field that starts `back` bytes before the cursor."""
        return InputError(message, rule="invalid_header", place=Place(byte=self.offset - back), hint=hint)

    def expect_end(self, findings: Findings) -> None:
        if extra := self.source.bytes_after(self.offset):
            message = f"the data is followed by {counted(extra, 'byte')} that nothing accounts for"
            findings.fail("trailing_bytes", message, [Place(byte=self.offset)], hint="the header may be damaged")


def stored_pieces(plan: Plan, byte_order: str = "<") -> Iterator[tuple[str, int, Array]]:
    """The plan's pieces as a file holds them: (array, offset in bytes, the bytes)."""
    for name, start, data in plan.pieces():
        stored = np.ascontiguousarray(data, plan.arrays[name].dtype.newbyteorder(byte_order))  # type: ignore[arg-type]
        yield name, start * stored.itemsize, stored.view(np.uint8)


def in_order(plan: Plan, order: str) -> Plan:
    """A dense plan with its values by "row" or by "column", for a format that has only one of the two."""
    if plan.parameters["order"] == order or min(plan.shape) <= 1:
        return plan

    def pieces() -> Iterator[Piece]:
        lines = plan.shape[::-1] if order == "row" else plan.shape
        yield Piece("values", 0, plan.collect()["values"].reshape(lines).T.ravel())

    return plan._replace(parameters={"order": order}, pieces=pieces)


def write_arrays(sink: Sink, plan: Plan, contents: Iterable[bytes | str], byte_order: str = "<") -> None:
    """Append `contents` in order: bytes as they are, and for each name that array of the plan."""
    contents = list(contents)
    sizes = [plan.arrays[part].nbytes if isinstance(part, str) else len(part) for part in contents]
    offset, starts = sink.reserve(sum(sizes)), {}
    for part, size in zip(contents, sizes, strict=True):
        if isinstance(part, str):
            starts[part] = offset
        else:
            sink.write_at(offset, part)
        offset += size
    for name, start, data in stored_pieces(plan, byte_order):
        sink.write_at(starts[name] + start, data)
