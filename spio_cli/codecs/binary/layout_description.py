"""Any layout, from its name, parameters and arrays as a file describes them. spio's own npz and raw forms do that."""

from collections.abc import Mapping
from dataclasses import MISSING, fields, replace
from typing import Any

from spio_cli.codecs.contract import Output
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core import limits
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import array_names
from spio_cli.layouts.shared.scanning import with_declared_count

VERSION = 1


def describe(output: Output) -> dict[str, Any]:
    """Everything but the arrays, as numbers and words."""
    plan = output.plan
    shape = [int(plan.shape[0])] if output.is_vector else [int(side) for side in plan.shape]
    parameters = {name: value if isinstance(value, str) else int(value) for name, value in plan.parameters.items()}
    return {"layout": plan.layout, "shape": shape, "base": plan.base, "nnz": int(plan.nnz), **parameters}


def require_version(version: object) -> None:
    if version != VERSION:
        message = f"the file has version {version!r:.20}, and this spio knows {VERSION}"
        raise InputError(message, rule=Rule.INVALID_HEADER, hint="a newer spio may read it")


def whole_number(value: object, what: str) -> int:
    if type(value) is not int or not 0 <= value <= limits.DIMENSION:
        raise InputError(f"{what} must be a whole number below 2⁶², not {value!r:.40}", rule=Rule.INVALID_HEADER)
    return value


def shape_of(sides: object) -> tuple[tuple[int, int], bool]:
    """The shape from a list of one or two numbers, and whether it is a vector's."""
    if not isinstance(sides, list) or len(sides) not in (1, 2):
        raise InputError(f"the shape must have one or two numbers, not {sides!r:.60}", rule=Rule.INVALID_HEADER)
    is_vector = len(sides) == 1
    rows = whole_number(sides[0], "a side of the shape")
    cols = 1 if is_vector else whole_number(sides[1], "a side of the shape")
    return (rows, cols), is_vector


def described_object(
    description: Mapping[str, Any], arrays: Mapping[str, Any], name: str | None = None
) -> StoredObject:
    layout = description.get("layout")
    if not isinstance(layout, str) or layout not in LAYOUTS:
        raise InputError(f"the layout {layout!r:.40} is unknown", rule=Rule.INVALID_HEADER)
    spec = LAYOUTS[layout]
    shape, is_vector = shape_of(description.get("shape"))
    given: dict[str, Any] = {"shape": shape}
    for field in fields(spec.layout_class):
        if field.name in given:
            continue
        is_array = field.name in array_names(spec.layout_class)
        if field.name not in (arrays if is_array else description):
            if field.default is MISSING:
                raise InputError(f"the {layout} layout lacks its {field.name}", rule=Rule.INVALID_HEADER)
        elif is_array:
            given[field.name] = arrays[field.name]
        else:
            value = description[field.name]
            given[field.name] = str(value) if field.type is str else whole_number(value, field.name)
    stored_object = stored_layout(spec.layout_class(**given), name=name, is_vector=is_vector)
    if spec.fills:
        return stored_object
    nnz = whole_number(description.get("nnz"), "nnz")
    return replace(stored_object, scan=with_declared_count(stored_object.scan, nnz))
