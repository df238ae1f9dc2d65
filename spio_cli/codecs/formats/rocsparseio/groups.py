"""Layouts that have no record, as groups of dense vectors that any rocsparseio reader can load.

`NAME/layout` holds int64: version, rows, cols, nnz, the layout's own fields, base, and for HELL whether rows are
reordered. `NAME/array` follows for each array.
"""

from typing import Any, NamedTuple

import numpy as np

from spio_cli.codecs.formats.rocsparseio.records import ORDERS
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.plan import Plan
from spio_cli.layouts.shared.reading import with_declared_count

VERSION = 1
_COMMON_FIELDS = 4  # version, rows, cols and nnz
_MOST_FIELDS = 64
_WORDS = {"order": ORDERS, "dialect": ("rocsparse", "cusparse")}


class Group(NamedTuple):
    fields: tuple[str, ...]
    arrays: tuple[str, ...]


GROUPS = {
    "hell": Group(
        fields=("hack_size", "height", "base", "reordered"), arrays=("hack_offsets", "row_lengths", "indices", "values")
    ),
    "sell": Group(fields=("slice_size", "base"), arrays=("slice_offsets", "indices", "values")),
    "ell": Group(fields=("width", "pitch", "base"), arrays=("row_lengths", "indices", "values")),
    "bell": Group(fields=("block_size", "width", "order", "dialect", "base"), arrays=("indices", "values")),
    "coo-aos": Group(fields=("base",), arrays=("indices", "values")),
}


def is_group(plan: Plan) -> bool:
    return plan.layout in GROUPS and (plan.layout != "ell" or "pitch" in plan.parameters)


def describe(plan: Plan) -> Array:
    fields = {name: _WORDS[name].index(value) if name in _WORDS else value for name, value in plan.parameters.items()}
    fields |= {"base": plan.base, "reordered": "row_order" in plan.arrays}
    fields["height"] = plan.arrays["values"].size // fields.get("hack_size", 1)
    own_fields = [fields[name] for name in GROUPS[plan.layout].fields]
    return np.array([VERSION, *plan.shape, plan.nnz, *own_fields], "<i8")


def read_group(name: str, layout: str, description: Any, following: list[tuple[str, Any]]) -> tuple[StoredObject, int]:
    """The group's object, and how many of the (name, vector) pairs that follow its description belong to it."""
    group = GROUPS[layout]
    words = description[:_MOST_FIELDS].tolist()
    if words[:1] != [VERSION]:
        message = f"{name}/{layout} has version {words[0] if words else 'none'}, and this spio knows {VERSION}"
        raise InputError(message, rule="invalid_header", hint="a newer spio may read it")
    expected = _COMMON_FIELDS + len(group.fields)
    if len(words) != expected:
        raise InputError(f"{name}/{layout} must have {expected} elements", rule="invalid_header")
    _, rows, cols, nnz, *own_fields = words
    fields = dict(zip(group.fields, own_fields, strict=True))
    names = list(group.arrays)
    if fields.pop("reordered", 0):
        names.append("row_order")
    found_names = [found for found, _ in following[: len(names)]]
    if found_names != [f"{name}/{array}" for array in names]:
        raise InputError(f"{name}/{layout} must be followed by the vectors {', '.join(names)}", rule="truncated")
    arrays = {array: vector for array, (_, vector) in zip(names, following, strict=False)}
    if "height" in fields and fields.pop("height") * fields["hack_size"] != len(arrays["values"]):
        raise InputError(f"the allocation height in {name}/{layout} disagrees with its values", rule="count_mismatch")
    for field, choices in _WORDS.items():
        if field in fields:
            code = fields[field]
            # An unknown code is passed on, for the layout to refuse.
            fields[field] = choices[code] if 0 <= code < len(choices) else str(code)
    spec = LAYOUTS[layout]
    stored_object = stored_layout(spec.layout_class(shape=(rows, cols), **fields, **arrays), name=name)
    if not spec.fills:
        stored_object = stored_object._replace(scan=with_declared_count(stored_object.scan, nnz))
    return stored_object, len(names)
