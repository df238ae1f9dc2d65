"""Write AnnData: the first object as X, and each other object and extra at the place that its name gives."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from spio_cli.codecs.anndata.copying import Element, copy_element
from spio_cli.codecs.anndata.frames import cut_categories, without_unused_categories, write_frame
from spio_cli.codecs.anndata.reader import ARRAYS
from spio_cli.codecs.anndata.trees import NewTree, at, marks
from spio_cli.codecs.beside import ALONG_ROWS, ANNDATA_GROUPS, NO_AXES, RAW, Axes, Extra, HeldTable
from spio_cli.codecs.binary.placing import in_order
from spio_cli.codecs.contract import Candidate, Output, Writing
from spio_cli.codecs.features import in_scanpy_words, labels_or_numbers
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.matrix.labels import Labels


def can_follow(main: Candidate, other: Candidate, following: list[Candidate]) -> bool:
    return main.name == "X" and _axes_of(other.name) != NO_AXES


def write_anndata(new: NewTree, outputs: list[Output], writing: Writing) -> None:
    main, *others = outputs
    for other in others:
        _require_fit(other, main)
    cells, genes = labels_or_numbers(main.matrix)
    tables = {"obs": cells, "var": in_scanpy_words(genes)}
    new.group("", marks("anndata") | _root_attributes(writing.extras))
    for path, labels in tables.items():
        write_frame(new, path, without_unused_categories(labels))
    for group in ANNDATA_GROUPS:
        new.group(group, marks("dict"))
    if not main.matrix.notes.is_placeholder:
        _write_matrix(new, "X", main)
    for other in others:
        if other.name == RAW:
            new.group("raw", marks("raw"))
            new.group("raw/varm", marks("dict"))
            write_frame(new, "raw/var", in_scanpy_words(labels_or_numbers(other.matrix)[1]))
        _write_matrix(new, str(other.name), other)
    has_raw = any(other.name == RAW for other in others)
    for extra in writing.extras:
        if isinstance(extra.original, HeldTable):
            ids = (cells if extra.axes == ALONG_ROWS else genes).with_columns({})
            write_frame(new, extra.name, without_unused_categories(ids.with_columns(extra.original.labels.columns)))
        elif not isinstance(extra.original, Element):
            _write_value(new, f"uns/{extra.name.rpartition('@')[2]}", np.asarray(extra.value))
        elif extra.kind != "attribute" and (has_raw or not extra.name.startswith("raw/")):
            _copy_with_colours_in_use(extra, tables, new)


def _axes_of(name: str | None) -> Axes:
    return ALONG_ROWS if name == RAW else ANNDATA_GROUPS.get((name or "").partition("/")[0], NO_AXES)


def _require_fit(other: Output, main: Output) -> None:
    axes = _axes_of(other.name)
    if axes == NO_AXES:
        raise UsageError("AnnData has one main matrix, and the input has several", hint="pick one with --object")
    for axis, side in zip(axes, other.plan.shape, strict=True):
        if axis and side != main.plan.shape[axis == "cols"]:
            raise RequestError(f"{other.name} does not line up with X", hint="--object X writes X alone")


def _root_attributes(extras: Sequence[Extra]) -> dict[str, Any]:
    attributes = {}
    for extra in extras:
        if extra.kind == "attribute" and isinstance(extra.original, Element):
            with extra.original.tree.opened() as root:
                attributes[extra.name.removeprefix("@")] = root.attrs[extra.name.removeprefix("@")]
    return attributes


def _copy_with_colours_in_use(extra: Extra, tables: Mapping[str, Labels], new: NewTree) -> None:
    """scanpy keeps a colour for each category in `uns`. Those go with their categories, or all if they do not fit."""
    element: Element = extra.original
    columns = {
        f"uns/{name}_colors": each for labels in tables.values() for name, each in cut_categories(labels).items()
    }
    if (column := columns.get(extra.name)) is not None and column.categories is not None and element.has_rows:
        with element.tree.opened() as root:
            if getattr(at(element.tree, root, element.path), "shape", None) != (len(column.categories),):
                return
        element = element._replace(rows=column.used_categories())
    copy_element(element, new, extra.name)


def _write_value(new: NewTree, path: str, value: Any) -> None:
    is_text = value.dtype.kind in "SUO"
    if is_text:
        value = np.char.decode(value, errors="replace") if value.dtype.kind == "S" else value
        value = value.astype(object)
    kinds = ("string-array", "array") if value.shape else ("string", "numeric-scalar")
    attributes = marks(kinds[not is_text]) | {"encoding-version": "0.2.0"}
    new.array(path, attributes, value.shape, value.dtype)[...] = value


def _write_matrix(new: NewTree, path: str, output: Output) -> None:
    plan = in_order(output.plan, "row") if output.plan.layout == "dense" else output.plan
    if output.stored_dtype is not None:
        plan = plan.with_values_as(output.stored_dtype)
    if plan.layout == "dense":
        new.place(plan, {"values": path}, marks("array"))
    else:
        new.group(path, marks(f"{plan.layout}_matrix") | {"shape": np.array(plan.shape, np.int64)})
        new.place(plan, {array: f"{path}/{ARRAYS[array]}" for array in plan.arrays}, {})
