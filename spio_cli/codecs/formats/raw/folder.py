"""Reading and writing the description and the arrays."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from spio_cli.codecs.beside import Role
from spio_cli.codecs.binary import layout_description
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.binary.placing import stored_pieces
from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.formats.raw.c_header import FixtureTable
from spio_cli.codecs.formats.raw.fixture import write_fixture
from spio_cli.codecs.objects import Header, StoredObject, stored_layout
from spio_cli.codecs.registry import CODECS
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.names import INDEX_TYPES, VALUE_TYPES
from spio_cli.core.rules import Rule
from spio_cli.files.folders import FolderSink
from spio_cli.files.input_folders import InputFolder, file_name
from spio_cli.files.sources import Source
from spio_cli.layouts.dense import Dense

DESCRIPTION = str(CODECS["raw"].description_file)
_FORMAT = "spio-raw"
_DESCRIPTION_BYTES = 1 << 20
_DTYPES = (*VALUE_TYPES, *INDEX_TYPES.values(), "bool")
_FIXTURE_FILES = ["x.bin", "y.bin", "tolerance.bin", "matrix.h"]


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    description = _parsed(source.read(0, _DESCRIPTION_BYTES))
    layout_description.require_version(description.get("version"))
    arrays = {name: _array(source, name, spec, findings) for name, spec in description["arrays"].items()}
    name = description.get("name")
    main = layout_description.described_object(description, arrays, name if isinstance(name, str) else None)
    vectors = (
        list(_fixture_vectors(source, main.header, description.get("fixture_table")))
        if description.get("fixture") == _FIXTURE_FILES
        else []
    )
    return [replace(main, is_main=True), *vectors]


def _fixture_vectors(description: Source, main: Header, table: Any) -> Iterator[StoredObject]:
    """The matrix can do without them, so one that is gone or has another length is no fault."""
    assert main.shape
    rows, cols = main.shape
    table = table if isinstance(table, dict) else {"columns": 1}
    width = layout_description.whole_number(table.get("columns"), "the fixture's columns")
    order = "column" if table.get("order") == "column" else "row"
    folder = InputFolder.around(description.name)
    dtype = main.dtype if main.dtype.kind in "fc" else np.dtype(np.float64)
    for name, role, length in (("x", Role.SOLUTION, cols), ("y", Role.RHS, rows)):
        file = folder.bare(f"{name}.bin", description.context) if folder.has(f"{name}.bin") else None
        if file and file.size() == length * width * dtype.itemsize:
            values = Cursor(file).array(dtype.newbyteorder("<"), length * width, name)
            vector = stored_layout(
                Dense(shape=(length, width), order=order, values=values), name=name, is_vector=width == 1
            )
            yield vector.in_role(role, main.shape)


def write(
    folder: FolderSink,
    outputs: list[Output],
    writing: Writing,
    *,
    fixture: bool,
    fixture_columns: int | None,
    x_order: str | None,
) -> None:
    if (fixture_columns and not fixture) or (x_order and not fixture_columns):
        raise UsageError("--fixture-columns goes with --fixture, and --x-order with both")
    (output,) = outputs
    plan = output.plan
    arrays = {
        name: {"file": f"{name}.bin", "dtype": spec.dtype.name, "count": int(spec.size)}
        for name, spec in plan.arrays.items()
    }
    description: dict[str, Any] = {"format": _FORMAT, "version": layout_description.VERSION}
    if output.name:
        description["name"] = output.name
    description |= layout_description.describe(output)
    description["arrays"] = arrays
    if fixture:
        table = FixtureTable(fixture_columns, x_order or "row") if fixture_columns else None
        write_fixture(folder, output, table)
        description["fixture"] = _FIXTURE_FILES
        if table:
            description["fixture_table"] = table._asdict()
    text = json.dumps(description, indent=2)
    folder.file(DESCRIPTION).write(f"{text}\n".encode())
    sinks = {name: folder.file(f"{name}.bin") for name in plan.arrays}
    for name, sink in sinks.items():
        sink.reserve(plan.arrays[name].nbytes)
    for name, offset, data in stored_pieces(plan):
        sinks[name].write_at(offset, data)


def own_files(folder: str) -> list[str]:
    """A description that was written by hand may name the user's own files, so only spio's names count."""
    with suppress(OSError, InputError), InputFolder(folder).opened(DESCRIPTION, Context()) as source:
        description = _parsed(source.read(0, _DESCRIPTION_BYTES))
        arrays = [spec["file"] for name, spec in description["arrays"].items() if spec["file"] == f"{name}.bin"]
        fixture = _FIXTURE_FILES if description.get("fixture") == _FIXTURE_FILES else []
        return [DESCRIPTION, *arrays, *fixture]
    return []


def _parsed(text: bytes) -> dict[str, Any]:
    try:
        description = json.loads(text)
    except (ValueError, RecursionError) as error:
        message = f"{DESCRIPTION} is not valid JSON: {getattr(error, 'msg', error)}"
        raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(line=getattr(error, "lineno", None))) from error
    arrays = description.get("arrays") if isinstance(description, dict) else None
    if not isinstance(arrays, dict) or description.get("format") != _FORMAT:
        raise InputError(f'{DESCRIPTION} needs "format": "{_FORMAT}" and "arrays"', rule=Rule.INVALID_HEADER)
    for name, spec in arrays.items():
        if not (isinstance(spec, dict) and isinstance(spec.get("file"), str) and spec.get("dtype") in _DTYPES):
            message = f"the array {name!r:.40} needs a file, a count and a dtype"
            raise InputError(
                message, rule=Rule.INVALID_HEADER, hint=f"the dtypes are {', '.join(dict.fromkeys(_DTYPES))}"
            )
    return description


def _array(description: Source, name: str, spec: dict[str, Any], findings: Findings) -> Any:
    count = layout_description.whole_number(spec.get("count"), f"the count of {name}")
    if file_name(spec["file"]) != spec["file"]:
        raise InputError(f"the file of {name} must lie in the folder itself", rule=Rule.INVALID_HEADER)
    folder = InputFolder.around(description.name)
    if not folder.has(spec["file"]):
        raise InputError(f"the file {spec['file']!r:.60} is missing", rule=Rule.TRUNCATED, hint="copy the whole folder")
    cursor = Cursor(folder.bare(spec["file"], description.context))
    description.file_bytes = (description.file_bytes or 0) + cursor.source.size()
    try:
        array = cursor.array(np.dtype(spec["dtype"]).newbyteorder("<"), count, f"the array {name}")
        cursor.expect_end(findings)
    except InputError as error:
        error.file = cursor.source.name
        raise
    return array
