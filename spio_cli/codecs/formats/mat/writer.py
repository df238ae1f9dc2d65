"""Write MAT version 5, uncompressed and without the usual date in its header."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.binary.placing import in_order, write_arrays
from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.formats.mat import version5 as v5
from spio_cli.codecs.formats.mat.variables import Original
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.integers import round_up
from spio_cli.core.limits import INT32_MAX
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan
from spio_cli.layouts.shared.scanning import stretches

_HEADER = b"MATLAB 5.0 MAT-file, written by spio".ljust(116) + bytes(8) + b"\0\1IM"
_TAGS = {np.dtype(code).name: tag for tag, code in reversed(v5.NUMBERS.items())} | {"bool": v5.UINT8}
_CLASSES = {np.dtype(code).name: number for number, code in v5.DENSE.items()}
_CLASSES |= {"bool": _CLASSES["uint8"], "complex64": _CLASSES["float32"], "complex128": _CLASSES["float64"]}
_FLAGS = {"c": v5.COMPLEX, "b": v5.LOGICAL}
_LONGEST_NAME = 63
_SUFFIX_ROOM = 8  # for the number that tells equal names apart
_BYTES_AT_ONCE = 1 << 22
_MOST_OVERHEAD = 256  # a variable's bytes apart from its arrays


class _Planned(NamedTuple):
    plan: Plan
    contents: list[bytes | str]


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    copied: list[Original] = [extra.original for extra in writing.extras]
    _require_members_unchanged(copied, outputs)
    names = [original.name for original in copied]
    # Every variable is sized first, so that a refusal leaves a pipe empty.
    variables: list[Original | _Planned] = []
    for output in outputs:
        if output.original in copied:  # it comes along inside its struct
            continue
        if output.original and output.original.name == output.name and output.name not in names:
            names.append(output.original.name)
            variables.append(output.original)
        else:
            names.append(_identifier(output.name, names, writing.findings))
            variables.append(_variable(output, names[-1]))
    sink.write(_HEADER)
    for variable in [*variables, *copied]:
        if isinstance(variable, Original):
            _copy(sink, variable)
        else:
            write_arrays(sink, variable.plan, variable.contents)


def _require_members_unchanged(copied: list[Original], outputs: list[Output]) -> None:
    """A struct is copied whole, so it would bring the old matrix back."""
    changed = {output.name for output in outputs if output.original is None}
    for original in copied:
        if member := next(filter(changed.__contains__, original.members), None):
            message = f"{member} lies inside {original.name}, which spio can copy but not change"
            raise RequestError(message, hint=f"--object '{member}' writes that matrix alone, to another file")


def _copy(sink: Sink, original: Original) -> None:
    source = original.source
    for start, stop in stretches(original.size, _BYTES_AT_ONCE):
        sink.write(source.read_exactly(original.start + start, stop - start, original.name))
    if source.read(original.start, 1)[0] != v5.COMPRESSED:
        sink.write(_padding(original.size))


def names_for(names: list[str | None]) -> list[str]:
    identifiers: list[str] = []
    for name in names:
        identifiers.append(_identifier(name, identifiers, Findings()))
    return identifiers


def _identifier(name: str | None, taken: list[str], findings: Findings) -> str:
    stem = re.sub(r"\W+", "_", name or "A", flags=re.ASCII)
    if not stem[0].isalpha():
        stem = f"A_{stem}"
    identifier = stem[:_LONGEST_NAME]
    number = 1
    while identifier in taken:
        number += 1
        identifier = f"{stem[: _LONGEST_NAME - _SUFFIX_ROOM]}_{number}"
    if name and identifier != name:
        findings.note("renamed", f"{name} is named {identifier}, which MATLAB accepts")
    return identifier


def _variable(output: Output, name: str) -> _Planned:
    plan = output.plan
    if plan.layout == "dense":
        plan = in_order(plan, "column")
        plan = plan if output.stored_dtype is None else plan.with_values_as(output.stored_dtype)
    is_sparse = plan.layout == "csc"
    variable_class = v5.SPARSE if is_sparse else _CLASSES[plan.dtype.name]
    flags = variable_class | _FLAGS.get(plan.dtype.kind, 0)
    if max(*plan.shape, plan.nbytes + _MOST_OVERHEAD) > INT32_MAX:
        message = "a version 5 variable must take less than 2 GiB, and have sides below 2³¹"
        raise RequestError(message, hint="--to binsparse or npz has no such limit")
    if is_sparse and plan.arrays["pointers"].dtype != np.int32:
        raise RequestError("mat has 32-bit pointers only", hint="leave out --pointer-type")
    if flags & v5.COMPLEX:
        plan = _in_parts(plan)
    capacity = max(plan.nnz, 1) if is_sparse else 0
    contents: list[bytes | str] = [
        _element(v5.UINT32, struct.pack("<2I", flags, capacity)),
        _element(v5.INT32, struct.pack("<2i", *plan.shape)),
        _element(v5.INT8, name.encode()),
    ]
    for array in ("indices", "pointers", "values", "imaginary"):
        if array in plan.arrays:
            spec = plan.arrays[array]
            contents += [_tag(_TAGS[spec.dtype.name], spec.nbytes), array, _padding(spec.nbytes)]
    size = plan.nbytes + sum(len(part) for part in contents if isinstance(part, bytes))
    return _Planned(plan, [_tag(v5.MATRIX, size), *contents])


def _element(kind: int, data: bytes) -> bytes:
    return _tag(kind, len(data)) + data + _padding(len(data))


def _tag(kind: int, size: int) -> bytes:
    return struct.pack("<2I", kind, size)


def _padding(size: int) -> bytes:
    return bytes(round_up(size, v5.ALIGNMENT) - size)


def _in_parts(plan: Plan) -> Plan:
    """A complex plan with its real parts as `values`, and the others as `imaginary`."""

    def pieces() -> Iterator[Piece]:
        for piece in plan.pieces():
            if piece.array == "values":
                yield Piece("imaginary", piece.start, piece.data.imag)
            yield piece._replace(data=piece.data.real)

    part = ArraySpec(np.finfo(plan.dtype).dtype, plan.arrays["values"].size)
    return plan.with_pieces(pieces, arrays=plan.arrays | {"values": part, "imaginary": part})
