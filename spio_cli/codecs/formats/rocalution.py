"""rocALUTION's binary CSR: a line of text, a version, three sizes, and the arrays. Its vector file is read too."""

import struct
from typing import Any

import numpy as np

from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.binary.placing import write_arrays
from spio_cli.codecs.contract import Codec, Output, Writing
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.limits import INT32_MAX
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense

MAGIC = b"#rocALUTION binary csr file\n"
VECTOR_MAGIC = b"#rocALUTION binary vector file\n"
# rocSPARSE's readers know only the narrow form, so it is written whenever the sizes fit.
NARROW_VERSION = 10602
FIRST_WIDE_VERSION = 30000
WIDE_VERSION = 30200


def objects(source: Source, findings: Findings, *, input_dtype: str | None) -> list[StoredObject]:
    if source.read(0, len(VECTOR_MAGIC)) == VECTOR_MAGIC:
        return [_vector(Cursor(source, len(VECTOR_MAGIC)), input_dtype, findings)]
    cursor = Cursor(source, len(MAGIC))
    (version,) = cursor.unpack("<i", "the header")
    sizes = "<3q" if version >= FIRST_WIDE_VERSION else "<3i"
    rows, cols, nnz = cursor.unpack(sizes, "the header")
    if min(rows, cols, nnz) < 0:
        raise cursor.error(f"the sizes {rows}, {cols} and {nnz} are impossible", back=struct.calcsize(sizes))
    pointers = cursor.array("<i8" if nnz > INT32_MAX else "<i4", rows + 1, "the row pointers")
    indices = cursor.array("<i4", nnz, "the column indices")
    values = _last_values(cursor, nnz, input_dtype, findings)
    return [stored_layout(Csr(shape=(rows, cols), pointers=pointers, indices=indices, values=values))]


def _vector(cursor: Cursor, input_dtype: str | None, findings: Findings) -> StoredObject:
    (version,) = cursor.unpack("<i", "the header")
    (size,) = cursor.unpack("<q" if version >= FIRST_WIDE_VERSION else "<i", "the header")
    values = _last_values(cursor, size, input_dtype, findings)
    return stored_layout(Dense(shape=(size, 1), values=values), is_vector=True)


def _last_values(cursor: Cursor, count: int, input_dtype: str | None, findings: Findings) -> Any:
    # Nothing marks a file as complex but its length; one that is nearer to that length is a damaged complex one.
    present = cursor.source.size_up_to(cursor.offset + 16 * count) - cursor.offset
    is_complex = present > 12 * count
    if input_dtype in ("float64", "complex128"):
        is_complex = input_dtype == "complex128"
    elif input_dtype:
        message = f"--input-dtype {input_dtype} does not apply to this rocalution file, and is ignored"
        findings.note("option_unused", message, hint="it holds float64 or complex128; --dtype changes that on writing")
    values = cursor.array("<c16" if is_complex else "<f8", count, "the values")
    cursor.expect_end(findings)
    return values


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    plan = outputs[0].plan
    if (plan.arrays["pointers"].dtype == np.int64) != (plan.nnz > INT32_MAX):
        message = "rocalution has 64-bit pointers only when there are 2³¹ entries or more"
        raise RequestError(message, hint="leave out --pointer-type, or write --to rocsparseio")
    sizes = (*plan.shape, plan.nnz)
    if max(sizes) <= INT32_MAX:
        header = struct.pack("<4i", NARROW_VERSION, *sizes)
    else:
        header = struct.pack("<i3q", WIDE_VERSION, *sizes)
    write_arrays(sink, plan, [MAGIC + header, "pointers", "indices", "values"])


CODEC = Codec(objects=objects, write=write)
