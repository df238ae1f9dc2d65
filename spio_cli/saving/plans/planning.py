"""Fit one matrix to a codec: its layout, its value type and its symmetry."""

from typing import Any

import numpy as np

from spio_cli.codecs.contract import Output
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.arrays import type_name
from spio_cli.core.errors import RequestError
from spio_cli.core.names import PATTERN
from spio_cli.core.units import entries
from spio_cli.dataset.model import Member
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.saving.plans.feasibility import checked_plan, require_piecewise
from spio_cli.saving.target import Target
from spio_cli.transforms.symmetry import zero_sign_changes
from spio_cli.transforms.triangle import one_triangle
from spio_cli.transforms.value_type import exactly_in, retyped

# For a type that a codec lacks, the types to try in its place.
_STAND_INS = {
    "b": ("float64", "int8", "int32", "int64"),
    "i": ("int32", "int64", "float64", PATTERN),
    "f": ("float64", PATTERN),
    "c": ("complex128",),
}


def plan_output(matrix: Matrix, target: Target, options: LayoutOptions, *, is_vector: bool) -> Output:
    """`options` are complete, and the matrix has a type that the codec holds."""
    assert options.layout
    codec = target.codec
    if not matrix.in_memory:
        require_piecewise(codec, options.layout, matrix.context.budget, matrix.nnz, matrix.entry_bytes)
    if matrix.has_duplicates and not codec.duplicates:
        raise RequestError(f"{codec.name} cannot hold duplicate entries", hint="leave out --duplicates keep")
    symmetry = _stored_symmetry(matrix, codec) if target.stores_one_triangle else "general"
    stored = matrix
    if symmetry != "general":
        stored = one_triangle(matrix, "lower")
    is_laid_out_in_full = options.layout == "dense" and codec.dense_in_full
    plan = checked_plan(matrix if is_laid_out_in_full else stored, options)
    if (
        target.is_for_rocalution
        and plan.layout == "hyb"
        and not plan.parameters["width"]
        and "ell_width" not in target.layout.given
    ):
        plan = checked_plan(stored, options.replace(ell_width=1, partition=None))  # it misreads a width of 0
    if codec.dtypes == (PATTERN,) and plan.padding and not options.pad:
        message = f"{codec.name} records only whole blocks, so the matrix would gain {entries(plan.padding)}"
        raise RequestError(message, hint="--block 1x1 keeps the pattern; --pad fills the blocks")
    is_vector = is_vector and plan.layout == "dense" and plan.shape[1] == 1
    return Output(matrix=stored, plan=plan, symmetry=symmetry, is_vector=is_vector, full=matrix)


def completed(options: LayoutOptions, member: Member, codec: CodecSpec, *, is_at_home: bool) -> LayoutOptions:
    """The options with what the codec and the member's stored form settle where nothing was asked for."""
    layout = options.layout
    stored = member.header.parameters if member.header else {}
    if layout is None and member.is_dense and (member.is_vector or (is_at_home and "csr" not in codec.layouts)):
        layout = "dense"
    if layout not in codec.layouts:
        layout = codec.layouts[0]
    defaults: dict[str, Any] = {"base": codec.bases[0]}
    if "i64" not in codec.index_types:
        defaults["index_type"] = "i32"
    if "block_rows" in stored and layout != "bell":
        defaults["block"] = (stored["block_rows"], stored["block_cols"])
    elif codec.dtypes == (PATTERN,):
        defaults["block"] = (1, 1)  # without values, the fill of larger blocks would become entries
    if options.dialect == "rocalution":
        defaults["order"] = "column"
    return LayoutOptions(**(defaults | options.given | {"layout": layout}))


def in_type_of(target: Target, matrix: Matrix, *, is_at_home: bool, fills: bool) -> Matrix:
    """In its own type or the nearest that keeps every value, among those that the target's readers get right."""
    codec = target.codec
    kind = matrix.dtype.kind
    is_pattern_codec = codec.dtypes == (PATTERN,)
    candidates = []
    if codec.prefers_float and kind in "bi" and (target.is_for_rocalution or not is_at_home):
        candidates.append("float64")
    if kind != "b" or not fills or is_pattern_codec:  # fill turns a pattern into zeros and ones
        candidates.append(type_name(matrix.dtype))
    avoided = target.avoided_dtypes
    held = [name for name in (*candidates, *_STAND_INS[kind]) if name in codec.dtypes and name not in avoided]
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


def with_exact_symmetry(matrix: Matrix, codec: CodecSpec) -> Matrix:
    """The matrix as general, if mirroring one triangle would not give its zeros back as they are."""
    symmetry = matrix.symmetry
    if symmetry == "general" or symmetry not in codec.symmetries or matrix.dtype.kind not in "fc":
        return matrix

    def has_suspects(band: Band) -> bool:
        real = band.values.real
        zeros = real[real == 0]
        return bool(len(zeros) if symmetry == "skew" else np.signbit(zeros).any())

    if not any(map(has_suspects, matrix.small_bands())):
        return matrix
    if not zero_sign_changes(matrix, derive.transpose_of(matrix), symmetry):
        return matrix
    message = f"{symmetry} storage would change the sign of a mirrored zero, so both triangles are written"
    matrix.context.findings.note("expanded", message, hint="--drop-zeros removes stored zeros")
    return derive.with_symmetry(matrix, "general")
