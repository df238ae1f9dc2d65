"""Fit one matrix to a codec: its layout, its value type and its symmetry."""

from typing import Any

import numpy as np

from spio_cli.codecs.contract import Output
from spio_cli.codecs.objects import Header
from spio_cli.codecs.spec import CodecSpec
from spio_cli.conversion.feasibility import checked_plan, require_piecewise
from spio_cli.core.arrays import type_name
from spio_cli.core.errors import RequestError
from spio_cli.core.names import PATTERN
from spio_cli.layouts.registry import LAYOUTS, LayoutOptions
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.value_type import exactly_in, retyped

# For a type that a codec lacks, the types to try in its place.
_STAND_INS = {
    "b": ("float64", "int8", "int32", "int64"),
    "i": ("int32", "int64", "float64", PATTERN),
    "f": ("float64", PATTERN),
    "c": ("complex128",),
}


def plan_output(
    matrix: Matrix, header: Header, codec: CodecSpec, options: LayoutOptions, is_same_codec: bool
) -> Output:
    """`options` are complete, and `header` is the input's."""
    assert options.layout
    if not matrix.in_memory:
        require_piecewise(codec, options.layout, matrix.context.budget, matrix.nnz, matrix.entry_bytes)
    if matrix.has_duplicates and not codec.duplicates:
        raise RequestError(f"{codec.name} cannot hold duplicate entries", hint="leave out --duplicates keep")
    if not options.dtype:
        matrix = _in_type_of(codec, matrix, is_same_codec=is_same_codec, fills=LAYOUTS[options.layout].fills)
    symmetry = _stored_symmetry(matrix, codec)
    stored = matrix
    if symmetry != "general":
        from spio_cli.transforms.triangle import one_triangle

        stored = one_triangle(matrix, "lower")
    is_laid_out_in_full = options.layout == "dense" and codec.dense_in_full
    plan = checked_plan(matrix if is_laid_out_in_full else stored, options)
    is_vector = header.is_vector and plan.layout == "dense" and plan.shape[1] == 1
    return Output(matrix=stored, plan=plan, symmetry=symmetry, is_vector=is_vector, full=matrix)


def completed(options: LayoutOptions, header: Header, codec: CodecSpec, is_same_codec: bool) -> LayoutOptions:
    """The options with what the codec and the input's header settle where nothing was asked for."""
    layout = options.layout
    if layout is None and header.layout == "dense":
        stays_dense = header.is_vector or (is_same_codec and "csr" not in codec.layouts)
        layout = "dense" if stays_dense else None
    if layout not in codec.layouts:
        layout = codec.layouts[0]
    defaults: dict[str, Any] = {"base": codec.bases[0]}
    if "i64" not in codec.index_types:
        defaults["index_type"] = "i32"
    if "block_rows" in header.parameters and layout != "bell":
        defaults["block"] = (header.parameters["block_rows"], header.parameters["block_cols"])
    elif codec.dtypes == (PATTERN,):
        defaults["block"] = (1, 1)  # without values, the fill of larger blocks would become entries
    if options.dialect == "rocalution":
        defaults["order"] = "column"
    return LayoutOptions(**(defaults | options.given | {"layout": layout}))


def own_options(header: Header) -> LayoutOptions:
    """The options that give a stored object its own layout again."""
    return LayoutOptions(layout=header.layout, **LAYOUTS[header.layout].options_for(header.parameters))


def _in_type_of(codec: CodecSpec, matrix: Matrix, *, is_same_codec: bool, fills: bool) -> Matrix:
    kind = matrix.dtype.kind
    is_pattern_codec = codec.dtypes == (PATTERN,)
    candidates = []
    if codec.prefers_float and kind in "bi" and not is_same_codec:
        candidates.append("float64")
    if kind != "b" or not fills or is_pattern_codec:  # fill turns a pattern into zeros and ones
        candidates.append(type_name(matrix.dtype))
    held = [name for name in (*candidates, *_STAND_INS[kind]) if name in codec.dtypes]
    for dtype in map(np.dtype, held):
        if exact := exactly_in(matrix, dtype):
            if dtype != matrix.dtype:
                what = "the pattern" if kind == "b" else matrix.dtype.name
                matrix.context.findings.detail("dtype", f"{what} is stored as {dtype}, exactly")
            return exact
    if is_pattern_codec:
        raise RequestError(f"{codec.name} holds positions and no values", hint="pass --pattern to drop the values")
    hint = None if kind == "i" else f"{codec.name} holds {', '.join(codec.dtypes)}; pick another file format"
    return retyped(matrix, held[0] if held else codec.dtypes[0], may_round=False, hint=hint)


def _stored_symmetry(matrix: Matrix, codec: CodecSpec) -> str:
    findings = matrix.context.findings
    symmetry = matrix.symmetry
    if symmetry not in codec.symmetries:
        findings.detail("expanded", f"{codec.name} cannot mark a {symmetry} matrix, so both triangles are written")
        return "general"
    if symmetry == "skew" and any(band.on_diagonal().any() for band in matrix.small_bands()):
        findings.note("expanded", "skew storage has no diagonal; both triangles are written, to keep its stored zeros")
        return "general"
    return symmetry
