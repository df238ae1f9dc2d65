"""Layouts that have no record, as groups of dense vectors that any rocsparseio reader can load.

`NAME/layout` holds int64: version, rows, cols, nnz, the layout's own fields, base, and for HELL whether rows are
reordered. `NAME/array` follows for each array.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from spio_cli.codecs.formats.rocsparseio.records import ORDERS, RECORDS
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import array_names, parameter_names
from spio_cli.layouts.shared.plan import Plan
from spio_cli.layouts.shared.scanning import with_declared_count

VERSION = 1
_COMMON_FIELDS = 4  # version, rows, cols and nnz
_MOST_FIELDS = 64
_WORDS = {"order": ORDERS, "dialect": ("rocsparse", "cusparse")}


class VectorGroup(NamedTuple):
    fields: tuple[str, ...]
    arrays: tuple[str, ...]


_HELL = VectorGroup(
    fields=("hack_size", "height", "base", "reordered"), arrays=("hack_offsets", "row_lengths", "indices", "values")
)


def group_of(layout: str) -> VectorGroup | None:
    """None for a layout that its record always serves, and for a word that is no layout."""
    if layout == "hell":
        return _HELL
    has_record = any(layout in record.layouts for record in RECORDS.values())
    # The record of ELL has no room for spGPU's pitch.
    if layout not in LAYOUTS or (has_record and layout != "ell"):
        return None
    layout_class = LAYOUTS[layout].layout_class
    return VectorGroup(fields=(*parameter_names(layout_class), "base"), arrays=array_names(layout_class))


def is_group(plan: Plan) -> bool:
    return group_of(plan.layout) is not None and (plan.layout != "ell" or "pitch" in plan.parameters)


def describe(plan: Plan) -> Array:
    fields = {name: _WORDS[name].index(value) if name in _WORDS else value for name, value in plan.parameters.items()}
    fields |= {"base": plan.base, "reordered": "row_order" in plan.arrays}
    fields["height"] = plan.arrays["values"].size // fields.get("hack_size", 1)
    group = group_of(plan.layout)
    assert group
    own_fields = [fields[name] for name in group.fields]
    return np.array([VERSION, *plan.shape, plan.nnz, *own_fields], "<i8")


def read_group(name: str, layout: str, description: Any, following: list[tuple[str, Any]]) -> tuple[StoredObject, int]:
    """The group's object, and how many of the (name, vector) pairs that follow its description belong to it."""
    group = group_of(layout)
    assert group
    words = description[:_MOST_FIELDS].tolist()
    if words[:1] != [VERSION]:
        message = f"{name}/{layout} has version {words[0] if words else 'none'}, and this spio knows {VERSION}"
        raise InputError(message, rule=Rule.INVALID_HEADER, hint="a newer spio may read it")
    expected = _COMMON_FIELDS + len(group.fields)
    if len(words) != expected:
        raise InputError(f"{name}/{layout} must have {expected} elements", rule=Rule.INVALID_HEADER)
    _, rows, cols, nnz, *own_fields = words
    fields = dict(zip(group.fields, own_fields, strict=True))
    names = list(group.arrays)
    if fields.pop("reordered", 0):
        names.append("row_order")
    found_names = [found for found, _ in following[: len(names)]]
    if found_names != [f"{name}/{array}" for array in names]:
        raise InputError(f"{name}/{layout} must be followed by the vectors {', '.join(names)}", rule=Rule.TRUNCATED)
    arrays = {array: vector for array, (_, vector) in zip(names, following, strict=False)}
    if "height" in fields and fields.pop("height") * fields["hack_size"] != len(arrays["values"]):
        raise InputError(
            f"the allocation height in {name}/{layout} disagrees with its values", rule=Rule.COUNT_MISMATCH
        )
    for field, choices in _WORDS.items():
        if field in fields:
            code = fields[field]
            # An unknown code is passed on, for the layout to refuse.
            fields[field] = choices[code] if 0 <= code < len(choices) else str(code)
    spec = LAYOUTS[layout]
    stored_object = stored_layout(spec.layout_class(shape=(rows, cols), **fields, **arrays), name=name)
    if not spec.fills:
        stored_object = replace(stored_object, scan=with_declared_count(stored_object.scan, nnz))
    return stored_object, len(names)
