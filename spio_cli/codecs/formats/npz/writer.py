"""Write an npz: uncompressed, with no dates, and with each array placed as its pieces come."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from spio_cli.codecs.binary import layout_description, npy_header
from spio_cli.codecs.binary.placing import stored_pieces
from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.formats.npz.reader import VERSION_KEY
from spio_cli.codecs.formats.npz.zip_writer import ZipWriter
from spio_cli.core.budget import Budget
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan

_SCIPY_NAMES = {"pointers": "indptr", "rows": "row", "cols": "col", "values": "data"}


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    plan = output.plan
    names = {name: name for name in plan.arrays}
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
            plan = _diagonals_by_column(plan, sink.context.budget)
            shapes["values"] = (shapes["offsets"][0], int(plan.shape[1]))
    _write_members(sink, small, plan, names, shapes)


def _write_members(
    sink: Sink, small: dict[str, Any], plan: Plan, names: dict[str, str], shapes: dict[str, tuple[int, ...]]
) -> None:
    archive = ZipWriter(sink)
    for name, value in small.items():
        array = np.array(value)
        data = array.astype(array.dtype.newbyteorder("<")).tobytes()
        archive.add(f"{name}.npy", head=npy_header.header(array.dtype, array.shape) + data)
    members = {}
    for name, spec in plan.arrays.items():
        head = npy_header.header(spec.dtype, shapes[name])
        members[name] = archive.add(f"{names[name]}.npy", head=head, body_bytes=spec.nbytes)
    for name, offset, piece in stored_pieces(plan):
        archive.write(members[name], offset, piece.data)
    archive.finish()


def _diagonals_by_column(plan: Plan, budget: Budget) -> Plan:
    """spio's DIA goes along a diagonal by row, and SciPy's by column."""
    rows, cols = plan.shape
    values = ArraySpec(plan.dtype, plan.arrays["offsets"].size * cols)
    budget.require(plan.nbytes + values.nbytes, "SciPy's DIA, which has a slot for each column,")

    def pieces() -> Iterator[Piece]:
        arrays = plan.collect()
        moved = np.zeros(values.size, values.dtype)
        for diagonal, offset in enumerate(arrays["offsets"].tolist()):
            first_row = max(-offset, 0)
            last_row = min(rows, cols - offset)
            inside = arrays["values"][diagonal * rows :][first_row:last_row]
            start = diagonal * cols + first_row + offset
            moved[start : start + len(inside)] = inside
        yield Piece("offsets", 0, arrays["offsets"])
        yield Piece("values", 0, moved)

    return plan.with_pieces(pieces, arrays=plan.arrays | {"values": values})
