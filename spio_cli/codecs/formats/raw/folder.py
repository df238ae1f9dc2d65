"""Reading and writing the description and the arrays."""

import json
import os
import weakref
from contextlib import suppress
from typing import Any

import numpy as np

from spio_cli.codecs.binary import layout_description
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.binary.placing import stored_pieces
from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.registry import CODECS
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.names import INDEX_TYPES, VALUE_TYPES
from spio_cli.core.rules import Rule
from spio_cli.files.folders import FolderSink
from spio_cli.files.sources import FileSource, Source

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
    return [layout_description.described_object(description, arrays, name if isinstance(name, str) else None)]


def write(folder: FolderSink, outputs: list[Output], writing: Writing, *, fixture: bool) -> None:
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
        from spio_cli.codecs.formats.raw.fixture import write_fixture

        write_fixture(folder, output)
        description["fixture"] = _FIXTURE_FILES
    text = json.dumps(description, indent=2)
    folder.file(DESCRIPTION).write(f"{text}\n".encode())
    sinks = {name: folder.file(f"{name}.bin") for name in plan.arrays}
    for name, sink in sinks.items():
        sink.reserve(plan.arrays[name].nbytes)
    for name, offset, data in stored_pieces(plan):
        sinks[name].write_at(offset, data)


def own_files(folder: str) -> list[str]:
    """A description that was written by hand may name the user's own files, so only spio's names count."""
    with suppress(OSError, InputError), open(os.path.join(folder, DESCRIPTION), "rb") as file:
        description = _parsed(file.read(_DESCRIPTION_BYTES))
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
    if os.path.basename(spec["file"]) != spec["file"]:
        raise InputError(f"the file of {name} must lie in the folder itself", rule=Rule.INVALID_HEADER)
    path = os.path.join(os.path.dirname(description.name), spec["file"])
    if not os.path.isfile(path):
        raise InputError(f"the file {spec['file']!r:.60} is missing", rule=Rule.TRUNCATED, hint="copy the whole folder")
    try:
        file = open(path, "rb")  # noqa: SIM115 (it lives as long as the array)
    except OSError as error:
        raise InputError(f"cannot open: {error.strerror}", file=path) from error
    cursor = Cursor(FileSource(path, description.context, file))
    weakref.finalize(cursor.source, file.close)
    description.file_bytes = (description.file_bytes or 0) + cursor.source.size()
    try:
        array = cursor.array(np.dtype(spec["dtype"]).newbyteorder("<"), count, f"the array {name}")
        cursor.expect_end(findings)
    except InputError as error:
        error.file = path
        raise
    return array
