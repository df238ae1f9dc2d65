"""Write MAT version 5, uncompressed and without the usual date in its header."""

import re
import struct
from collections.abc import Iterator

import numpy as np

from spio_cli.codecs.binary.placing import in_order, write_arrays
from spio_cli.codecs.formats.mat import version5 as v5
from spio_cli.codecs.objects import Output, Writing
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.limits import INT32_MAX
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan

_HEADER = b"MATLAB 5.0 MAT-file, written by spio".ljust(116) + bytes(8) + b"\0\1IM"
_TAGS = {"int32": v5.INT32, "float64": v5.DOUBLE, "bool": v5.UINT8}
_LONGEST_NAME = 63


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    names: list[str] = []
    for output in outputs:
        names.append(_identifier(output.name, names, writing.findings))
    # Every variable is sized first, so that a refusal leaves a pipe empty.
    variables = [_variable(output.plan, name) for output, name in zip(outputs, names, strict=True)]
    sink.write(_HEADER)
    for plan, contents in variables:
        write_arrays(sink, plan, contents)


def _identifier(name: str | None, taken: list[str], findings: Findings) -> str:
    stem = re.sub(r"\W+", "_", name or "A", flags=re.ASCII)
    stem = stem if stem[0].isalpha() else f"A_{stem}"
    identifier, number = stem[:_LONGEST_NAME], 1
    while identifier in taken:
        number += 1
        identifier = f"{stem[: _LONGEST_NAME - 8]}_{number}"
    if name and identifier != name:
        findings.note("renamed", f"{name} is named {identifier}, which MATLAB accepts")
    return identifier


def _variable(plan: Plan, name: str) -> tuple[Plan, list[bytes | str]]:
    is_sparse, kind = plan.layout == "csc", plan.dtype.kind
    flags = (v5.SPARSE if is_sparse else v5.DENSE_DOUBLE) | {"c": v5.COMPLEX, "b": v5.LOGICAL}.get(kind, 0)
    if max(*plan.shape, plan.nbytes + 256) > INT32_MAX:
        message = "a version 5 variable must take less than 2 GiB, and have sides below 2³¹"
        raise RequestError(message, hint="--to binsparse or npz has no such limit")
    if is_sparse and plan.arrays["pointers"].dtype != np.int32:
        raise RequestError("mat has 32-bit pointers only", hint="leave out --pointer-type")
    plan = plan if is_sparse else in_order(plan, "column")
    plan = _in_parts(plan) if kind == "c" else plan
    contents: list[bytes | str] = [
        struct.pack("<4I", v5.UINT32, 8, flags, max(plan.nnz, 1) if is_sparse else 0),
        struct.pack("<2I2i", v5.INT32, 8, *plan.shape),
        struct.pack("<2I", v5.INT8, len(name)) + name.encode() + bytes(-len(name) % 8),
    ]
    for array in filter(plan.arrays.__contains__, ("indices", "pointers", "values", "imaginary")):
        spec = plan.arrays[array]
        contents += [struct.pack("<2I", _TAGS[spec.dtype.name], spec.nbytes), array, bytes(-spec.nbytes % 8)]
    size = plan.nbytes + sum(len(part) for part in contents if isinstance(part, bytes))
    return plan, [struct.pack("<2I", v5.MATRIX, size), *contents]


def _in_parts(plan: Plan) -> Plan:
    """A complex plan with its real parts as `values`, and the others as `imaginary`."""

    def pieces() -> Iterator[Piece]:
        for piece in plan.pieces():
            if piece.array == "values":
                yield Piece("imaginary", piece.start, piece.data.imag)
            yield piece._replace(data=piece.data.real)

    part = ArraySpec(np.dtype(np.float64), plan.arrays["values"].size)
    return plan._replace(arrays=plan.arrays | {"values": part, "imaginary": part}, pieces=pieces)
