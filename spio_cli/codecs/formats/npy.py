"""NumPy's `.npy`: a header and one dense array."""

import math

import numpy as np

from spio_cli.codecs.binary import npy_header
from spio_cli.codecs.binary.computed_arrays import section
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.binary.placing import write_arrays
from spio_cli.codecs.contract import Codec, Output, Writing
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source
from spio_cli.layouts.dense import Dense


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    cursor = Cursor(source)
    sides, by_columns, dtype = npy_header.read_header(cursor, "the file")
    if dtype.kind in "SU":
        raise InputError("the array holds text, not numbers", rule=Rule.INVALID_HEADER)
    if len(sides) not in (1, 2):
        message = f"the array has {len(sides)} dimensions, where a matrix has 2 and a vector 1"
        raise InputError(message, rule=Rule.INVALID_HEADER, hint="reshape it, or save one slice")
    values = cursor.array(dtype, math.prod(sides), "the array")
    cursor.expect_end(findings)
    if dtype.kind == "b":
        values = section(values, 0, len(values), np.int8)
    is_vector = len(sides) == 1
    shape = (sides[0], 1 if is_vector else sides[1])
    dense = Dense(shape=shape, order="column" if by_columns else "row", values=values)
    return [stored_layout(dense, is_vector=is_vector)]


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    plan = output.plan
    sides = plan.shape[:1] if output.is_vector else plan.shape
    header = npy_header.header(plan.dtype, tuple(map(int, sides)), by_columns=plan.parameters["order"] == "column")
    write_arrays(sink, plan, [header, "values"])


CODEC = Codec(objects=objects, write=write)
