"""Placing a plan's arrays in a sink."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import Piece, Plan

ByteOrder = Literal["<", ">"]


def stored_pieces(plan: Plan, byte_order: ByteOrder = "<") -> Iterator[tuple[str, int, Array]]:
    """The plan's pieces as a file holds them: (array, offset in bytes, the bytes)."""
    for name, start, data in plan.pieces():
        stored = np.ascontiguousarray(data, plan.arrays[name].dtype.newbyteorder(byte_order))
        yield name, start * stored.itemsize, stored.view(np.uint8)


def in_order(plan: Plan, order: str) -> Plan:
    """A dense plan with its values by "row" or by "column", for a format that has only one of the two."""
    if plan.parameters["order"] == order or min(plan.shape) <= 1:
        return plan

    def pieces() -> Iterator[Piece]:
        lines = plan.shape[::-1] if order == "row" else plan.shape
        yield Piece("values", 0, plan.collect()["values"].reshape(lines).T.ravel())

    return plan.with_pieces(pieces, parameters={"order": order})


def write_arrays(sink: Sink, plan: Plan, contents: Iterable[bytes | str], byte_order: ByteOrder = "<") -> None:
    """Append `contents` in order: bytes as they are, and for each name that array of the plan."""
    contents = list(contents)
    sizes = [plan.arrays[part].nbytes if isinstance(part, str) else len(part) for part in contents]
    offset = sink.reserve(sum(sizes))
    starts = {}
    for part, size in zip(contents, sizes, strict=True):
        if isinstance(part, str):
            starts[part] = offset
        else:
            sink.write_at(offset, part)
        offset += size
    sink.write_all_at((starts[name] + start, data) for name, start, data in stored_pieces(plan, byte_order))
