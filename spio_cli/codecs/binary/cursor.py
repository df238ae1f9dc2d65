"""Stepping through a binary file's headers and arrays."""

import struct
from typing import Any

from spio_cli.core.arrays import DTypeLike
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.arrays import file_array
from spio_cli.files.sources import Source


class Cursor:
    def __init__(self, source: Source, offset: int = 0) -> None:
        self.source = source
        self.offset = offset

    def take(self, size: int, what: str) -> bytes:
        start = self.offset
        self.offset += size
        return self.source.read_exactly(start, size, what)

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
        return InputError(message, rule=Rule.INVALID_HEADER, place=Place(byte=self.offset - back), hint=hint)

    def expect_end(self, findings: Findings) -> None:
        if extra := self.source.bytes_after(self.offset):
            message = f"the data is followed by {counted(extra, 'byte')} that nothing accounts for"
            findings.fail(Rule.TRAILING_BYTES, message, [Place(byte=self.offset)], hint="the header may be damaged")
