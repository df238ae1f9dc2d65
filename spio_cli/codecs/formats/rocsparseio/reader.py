"""List the records of a rocsparseio file without reading their arrays."""

from dataclasses import replace
from typing import Any, NamedTuple

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.binary import half_floats
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.formats.rocsparseio import groups, records
from spio_cli.codecs.formats.rocsparseio.records import MAGIC, NAME_BYTES, ORDERS, RECORDS, TYPES
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place, unknown_name
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.scanning import swapped
from spio_cli.layouts.shared.validation import require_size

_FIELD_BYTES = 8
_VECTOR_FIELD_BYTES = 3 * _FIELD_BYTES  # kind, type and length
_SHORTEST_RECORD = NAME_BYTES + _VECTOR_FIELD_BYTES
_MOST_GROUP_MEMBERS = 8
_HALF_FLOATS = {7: half_floats.from_float16, 8: half_floats.from_bfloat16}  # the codes after those of TYPES
_SWITCHES = ("direction", "order", "base", "coo_base")


class _Stored(NamedTuple):
    start: int
    name: str
    kind: int
    fields: dict[str, int]
    arrays: dict[str, Any]


def objects(source: Source, findings: Findings, *, input_dialect: str | None) -> list[StoredObject | Extra]:
    if input_dialect not in (None, "rocsparse", "rocalution"):
        raise unknown_name("dialect of rocsparseio", input_dialect, ("rocsparse", "rocalution"))
    stored = _records(source, findings)
    stored_objects = []
    position = 0
    while position < len(stored):
        record = stored[position]
        position += 1
        owner, slash, word = record.name.rpartition("/")
        if record.kind == records.VECTOR and slash and groups.group_of(word) and record.arrays["values"].dtype == "i8":
            following = stored[position : position + _MOST_GROUP_MEMBERS]
            vectors = [(other.name, other.arrays["values"]) for other in following if other.kind == records.VECTOR]
            stored_object, members = groups.read_group(owner, word, record.arrays["values"], vectors)
            position += members
        else:
            stored_object = _object_of(record, input_dialect, findings)
        if stored_object.name in ("", records.UNNAMED):
            stored_object = replace(stored_object, name=None)
        stored_objects.append(stored_object)
    # The main matrix comes first, and is the only record that rocALUTION reads.
    if stored_objects and not stored_objects[0].header.is_vector:
        stored_objects[0] = replace(stored_objects[0], is_main=True)
    types = (code for record in stored for field, code in record.fields.items() if field.startswith(":"))
    forms = [Extra("half precision", FORM)] if any(code in _HALF_FLOATS for code in types) else []
    return [*stored_objects, *forms]


def _records(source: Source, findings: Findings) -> list[_Stored]:
    cursor = Cursor(source)
    if cursor.take(len(MAGIC), "the magic string").partition(b"\0")[0] != MAGIC.rstrip(b"\0"):
        raise cursor.error("this version of rocsparseio is unknown", back=len(MAGIC), hint="spio reads ROCSPARSEIO.1")
    stored: list[_Stored] = []
    while not cursor.at_end():
        start = cursor.offset
        if len(stored) >= limits.OBJECTS:
            raise InputError(f"the file has more than {limits.OBJECTS:,} records", rule=Rule.LIMIT)
        if stored and (extra := source.size_up_to(start + _SHORTEST_RECORD) - start) < _SHORTEST_RECORD:
            message = f"the last {extra} bytes are too few for another record"
            findings.fail(Rule.TRAILING_BYTES, message, [Place(byte=start)], hint="the file may be cut short")
            break
        try:
            stored.append(_record(cursor))
        except InputError as error:
            findings.fail_with(error)
            break
    return stored


def _record(cursor: Cursor) -> _Stored:
    start = cursor.offset
    name_last = _is_vector_with_name_last(cursor.source.read(start, _SHORTEST_RECORD))
    name = b"" if name_last else cursor.take(NAME_BYTES, "a record's name")
    (kind,) = cursor.unpack("<Q", "a record's kind")
    if kind not in RECORDS:
        raise cursor.error(f"record kind {kind} is unknown", back=_FIELD_BYTES)
    record = RECORDS[kind]
    numbers = cursor.unpack(f"<{len(record.fields)}Q", "a record's header")
    fields = dict(zip(record.fields, numbers, strict=True))
    for position, (field, value) in enumerate(fields.items()):
        if value > _largest(field):
            what = f"the type of {field[1:]}" if field.startswith(":") else f"the field '{field}'"
            raise cursor.error(f"{what} cannot be {value}", back=_FIELD_BYTES * (len(fields) - position))
    if name_last:
        name = cursor.take(NAME_BYTES, "a record's name")
    arrays = {}
    for array in record.arrays:
        code = fields[f":{array}"]
        dtype = (half_floats.BITS if code in _HALF_FLOATS else TYPES[code]).newbyteorder("<")
        if kind in (records.VECTOR, records.DENSE):
            count = fields["rows"] * fields.get("cols", 1)
        else:
            size, count = cursor.unpack("<2Q", f"the frame of {array}")
            if size != dtype.itemsize:
                message = f"{array} has elements of {size} bytes, but its type is {dtype.name}"
                raise cursor.error(message, back=2 * _FIELD_BYTES)
        arrays[array] = cursor.array(dtype, count, f"the array {array}")
        if code in _HALF_FLOATS:
            arrays[array] = half_floats.widened(arrays[array], _HALF_FLOATS[code])
    text = name.partition(b"\0")[0].decode(errors="replace")
    return _Stored(start=start, name=text, kind=kind, fields=fields, arrays=arrays)


def _largest(field: str) -> int:
    if field.startswith(":"):
        return max(_HALF_FLOATS)
    return 1 if field in _SWITCHES else limits.DIMENSION


def _is_vector_with_name_last(head: bytes) -> bool:
    """Upstream writes a vector's kind, type and length before its name. An empty name starts with zeros too."""
    starts = range(0, _VECTOR_FIELD_BYTES, _FIELD_BYTES)
    kind, code, length = (int.from_bytes(head[at : at + _FIELD_BYTES], "little") for at in starts)
    has_name = any(head[_VECTOR_FIELD_BYTES : _VECTOR_FIELD_BYTES + 1])
    return kind == records.VECTOR and code <= max(_HALF_FLOATS) and bool(code or length or has_name)


def _object_of(record: _Stored, dialect: str | None, findings: Findings) -> StoredObject:
    kind = record.kind
    fields = record.fields
    if kind in records.COUNTED:
        require_size(records.COUNTED[kind], record.arrays[records.COUNTED[kind]], fields["count"])
    rows = fields["rows"] * fields.get("block_rows", 1)
    cols = fields.get("cols", 1) * fields.get("block_cols", 1)
    if kind == records.DIA and rows > cols and fields["count"]:
        message = "a DIA record has no room for a matrix with more rows than columns"
        raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(byte=record.start))
    parameters: dict[str, Any] = {
        key: fields[key] for key in ("base", "width", "block_rows", "block_cols") if key in fields
    }
    if fields.get("coo_base", fields.get("base")) != fields.get("base"):
        parameters["coo_base"] = fields["coo_base"]
    if "order" in fields:
        parameters["order"] = "column" if _is_rocalution(record, dialect, findings) else ORDERS[fields["order"]]
    layout_name = RECORDS[kind].layouts[fields.get("direction", 0)]
    layout = LAYOUTS[layout_name].layout_class(shape=(rows, cols), **parameters, **record.arrays)
    stored_object = stored_layout(layout, name=record.name, is_vector=kind == records.VECTOR)
    if kind == records.MODIFIED and fields["direction"]:
        turned = stored_object.with_header(parameters={"direction": "column"})
        return replace(turned, scan=lambda reading: swapped(stored_object.scan(reading)))
    return stored_object


def _is_rocalution(record: _Stored, dialect: str | None, findings: Findings) -> bool:
    if dialect == "rocsparse" or not records.is_mislabelled_by_rocalution(record.kind, record.fields):
        return False
    if dialect is None and records.looks_like_file_name(record.name):
        # Under rocALUTION's own extension that is the format's ordinary reading.
        findings.add(
            "detail" if record.name.endswith(".csr") else "warning",
            Rule.ROCALUTION_DIALECT,
            f"record {record.name!r} is named like one of rocALUTION's, so it is read column-major despite its label",
            [Place(byte=record.start)],
            hint="--input-dialect rocsparse or rocalution settles it",
        )
        return True
    return dialect == "rocalution"
