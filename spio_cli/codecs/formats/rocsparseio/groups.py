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
_WORDS = {"order": ORDERS, "dialect": ("rocsparse", "cusparse")}


class Group(NamedTuple):
    fields: tuple[str, ...]
    arrays: tuple[str, ...]


GROUPS = {
    "hell": Group(("hack_size", "height", "base", "reordered"), ("hack_offsets", "row_lengths", "indices", "values")),
    "sell": Group(("slice_size", "base"), ("slice_offsets", "indices", "values")),
    "ell": Group(("width", "pitch", "base"), ("row_lengths", "indices", "values")),
    "bell": Group(("block_size", "width", "order", "dialect", "base"), ("indices", "values")),
    "coo-aos": Group(("base",), ("indices", "values")),
}


def is_group(plan: Plan) -> bool:
    return plan.layout in GROUPS and (plan.layout != "ell" or "pitch" in plan.parameters)


def describe(plan: Plan) -> Array:
    fields = {name: _WORDS[name].index(value) if name in _WORDS else value for name, value in plan.parameters.items()}
    fields |= {"base": plan.base, "reordered": "row_order" in plan.arrays}
    fields["height"] = plan.arrays["values"].size // fields.get("hack_size", 1)
    return np.array([VERSION, *plan.shape, plan.nnz, *(fields[name] for name in GROUPS[plan.layout].fields)], "<i8")


def read_group(name: str, layout: str, description: Any, following: list[tuple[str, Any]]) -> tuple[StoredObject, int]:
    """The group's item, and how many of the (name, vector) pairs that follow its description belong to it."""
    group, words = GROUPS[layout], description[:64].tolist()
    if words[:1] != [VERSION]:
        message = f"{name}/{layout} has version {words[0] if words else 'none'}, and this spio knows {VERSION}"
        raise InputError(message, rule="invalid_header", hint="a newer spio may read it")
    if len(words) != 4 + len(group.fields):
        raise InputError(f"{name}/{layout} must have {4 + len(group.fields)} elements", rule="invalid_header")
    fields = dict(zip(group.fields, words[4:], strict=True))
    names = [*group.arrays, *(["row_order"] if fields.pop("reordered", 0) else [])]
    if [found for found, _ in following[: len(names)]] != [f"{name}/{array}" for array in names]:
        raise InputError(f"{name}/{layout} must be followed by the vectors {', '.join(names)}", rule="truncated")
    arrays = {array: vector for array, (_, vector) in zip(names, following, strict=False)}
    if "height" in fields and fields.pop("height") * fields["hack_size"] != len(arrays["values"]):
        raise InputError(f"the allocation height in {name}/{layout} disagrees with its values", rule="count_mismatch")
    for field, choices in _WORDS.items():
        if field in fields:
            fields[field] = dict(enumerate(choices)).get(fields[field], str(fields[field]))
    stored = LAYOUTS[layout].layout_class(shape=(words[1], words[2]), **fields, **arrays)
    item = stored_layout(stored, name=name)
    return item if LAYOUTS[layout].fills else item._replace(scan=with_declared_count(item.scan, words[3])), len(names)
