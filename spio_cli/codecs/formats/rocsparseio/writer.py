"""Write objects as rocsparseio records, or as groups of vectors where there is no record."""

import re
import struct

from spio_cli.codecs.binary.placing import write_arrays
from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.formats.rocsparseio import groups, records
from spio_cli.codecs.formats.rocsparseio.records import MAGIC, NAME_BYTES, ORDERS, RECORDS, TYPES
from spio_cli.core.arrays import DType
from spio_cli.core.errors import RequestError
from spio_cli.files.input_folders import file_name
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import Plan

_COPY_BYTES = 1 << 22


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    # Every header is made first, so that a refusal leaves a pipe empty.
    contents = [_contents(output, sink.name, writing) for output in outputs]
    if writing.existing:
        stream = writing.existing.stream()
        while data := stream.read(_COPY_BYTES):
            sink.write(data)
    else:
        sink.write(MAGIC)
    for output, parts in zip(outputs, contents, strict=True):
        write_arrays(sink, output.plan, parts)


def _contents(output: Output, path: str, writing: Writing) -> list[bytes | str]:
    plan = output.plan
    name = output.name or records.UNNAMED
    if writing.dialect == "rocalution":
        _require_readable_by_rocalution(plan)
    if groups.is_group(plan):
        description = groups.describe(plan)
        parts: list[bytes | str] = [_vector(f"{name}/{plan.layout}", description.dtype, len(description))]
        parts.append(description.tobytes())
        for array, spec in plan.arrays.items():
            parts += [_vector(f"{name}/{array}", spec.dtype, spec.size), array]
        return parts
    if output.is_vector:
        owner, _, word = name.rpartition("/")
        if owner and groups.group_of(word):  # a reader would take it for the start of a group
            name = f"{owner}_{word}"
        spec = plan.arrays["values"]
        return [_vector(name, spec.dtype, spec.size), "values"]

    kind = next(kind for kind, record in RECORDS.items() if kind != records.VECTOR and plan.layout in record.layouts)
    fields = _fields(kind, plan)
    if writing.dialect == "rocalution" and "order" in fields:
        fields["order"] = 0
    if records.is_mislabelled_by_rocalution(kind, fields):
        name = _unmistakable(name, path, writing)
    parts = [_name(name) + struct.pack(f"<{len(fields) + 1}Q", kind, *fields.values())]
    for array in RECORDS[kind].arrays:
        spec = plan.arrays[array]
        if kind != records.DENSE:
            parts.append(struct.pack("<2Q", spec.dtype.itemsize, spec.size))
        parts.append(array)
    return parts


def _fields(kind: int, plan: Plan) -> dict[str, int]:
    rows, cols = plan.shape
    if kind == records.DIA and rows > cols:
        message = "a DIA record has no room for a matrix with more rows than columns"
        raise RequestError(message, hint="use --transpose, another layout, or --to npz or raw")
    fields = dict(plan.parameters) | {f":{array}": TYPES.index(spec.dtype) for array, spec in plan.arrays.items()}
    fields |= {
        "rows": rows // fields.get("block_rows", 1),
        "cols": cols // fields.get("block_cols", 1),
        "count": plan.arrays[records.COUNTED.get(kind, "values")].size,
        "direction": RECORDS[kind].layouts.index(plan.layout),
        "order": ORDERS.index(fields.get("order", "row")),
        "base": plan.base,
        "coo_base": plan.base,
    }
    return {field: fields[field] for field in RECORDS[kind].fields}


def _require_readable_by_rocalution(plan: Plan) -> None:
    parameters = plan.parameters
    reasons = {
        f"the layout {plan.layout}": groups.is_group(plan) or plan.layout in ("csc", "bsc"),
        "base 1": plan.base != 0,
        "row order inside blocks or dense matrices": parameters.get("order") == "row",
        "blocks that are not square": parameters.get("block_rows") != parameters.get("block_cols"),
    }
    for reason, applies in reasons.items():
        if applies:
            raise RequestError(f"rocALUTION does not read {reason}", hint="change that, or leave out --dialect")


def _unmistakable(name: str, path: str, writing: Writing) -> str:
    """A name from which a reader can tell whose meaning of "row-major" applies."""
    wanted = writing.dialect == "rocalution"
    if records.looks_like_file_name(name) == wanted:
        return name
    if wanted:
        base = file_name(path)
        renamed = base if name == records.UNNAMED and records.looks_like_file_name(base) else f"{name}.rsio"
    else:
        renamed = re.sub(r"[./\\]", "_", name)
    writing.findings.note("renamed", f"the record is named {renamed!r}, since its name tells readers its dialect")
    return renamed


def _vector(name: str, dtype: DType, size: int) -> bytes:
    return _name(name) + struct.pack("<3Q", records.VECTOR, TYPES.index(dtype), size)


def _name(name: str) -> bytes:
    encoded = name.encode(errors="replace")
    if len(encoded) >= NAME_BYTES or b"\0" in encoded:
        message = f"a record's name must be under {NAME_BYTES} bytes, with no NUL"
        raise RequestError(message, hint="give another with --output-name")
    return encoded.ljust(NAME_BYTES, b"\0")
