"""Fit one assembled matrix to a codec: its layout, value type and symmetry, and whether it is worth building."""

import numpy as np

from spio_cli.assembly import changes
from spio_cli.assembly.matrix import Matrix
from spio_cli.codecs.objects import Header, Output
from spio_cli.codecs.registry import PATTERN, Codec
from spio_cli.core.arrays import DType
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.options import LayoutOptions
from spio_cli.core.units import entries, format_size
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.plan import Plan, plan_layout
from spio_cli.matrix.band import is_not_fill
from spio_cli.matrix.values import is_widening

# For a type that a codec lacks, the types to try in its place.
_STAND_INS = {
    "b": ("float64", "int8", "int32", "int64"),
    "i": ("int32", "int64", "float64", PATTERN),
    "f": ("float64", PATTERN),
    "c": ("complex128",),
}
# A layout is a blow-up if it takes this many times the bytes of the entries themselves.
_BLOW_UP = 16
_HARMLESS_BYTES = 1 << 28

BANDED_HINT = "raise --memory-limit, or pick a codec and a layout that `spio codecs` marks as banded"


def prepare(
    matrix: Matrix, header: Header, codec: Codec, options: LayoutOptions, is_same_codec: bool, findings: Findings
) -> Output:
    options = _completed(options, header, codec, is_same_codec)
    if not matrix.in_memory:
        require_banded(matrix, codec, options.layout or "")
    if matrix.has_duplicates and not codec.duplicates:
        raise RequestError(f"{codec.name} cannot hold duplicate entries", hint="leave out --duplicates keep")
    if not options.dtype:
        matrix = _in_type_of(codec, matrix, is_same_codec, LAYOUTS[options.layout or ""].fills, findings)
    symmetry = _stored_symmetry(matrix, codec, findings)
    stored = matrix if symmetry == "general" else changes.triangle(matrix, "lower")
    plan = checked_plan(stored, options, findings)
    is_vector = header.is_vector and plan.layout == "dense" and plan.shape[1] == 1
    return Output(stored, plan, header.name, symmetry, header.comments, is_vector, matrix)


def checked_plan(matrix: Matrix, options: LayoutOptions, findings: Findings) -> Plan:
    """The plan, with a notice of all that the layout changes; refused if it cannot or should not be built."""
    spec = LAYOUTS[options.layout or "csr"]
    if spec.fills and matrix.has_duplicates:
        raise RequestError(f"{spec.name} cannot hold duplicate entries", hint="leave out --duplicates keep")
    held = matrix.before_cast()
    plan = plan_layout(held if is_widening(held.dtype, matrix.dtype) else matrix, options, matrix.dtype)
    _refuse_blow_up(matrix, plan, options)
    for rule, message in plan.warnings:
        findings.warn(rule, message)
    if plan.shape != matrix.shape:
        message = "the block does not divide {:,} × {:,}, so the shape is padded to {:,} × {:,}"
        findings.warn("shape_padded", message.format(*matrix.shape, *plan.shape))
    if spec.fills and (zeros := _zeros_that_become_fill(matrix, spec.name)):
        findings.warn("zeros_become_fill", f"{spec.name} cannot tell stored zeros from its fill", count=zeros)
    return plan


def require_banded(matrix: Matrix, codec: Codec, layout: str) -> None:
    if obstacle := unbanded_part(codec, layout):
        raise matrix.budget.refusal_to_hold(matrix.nnz, matrix.entry_bytes, obstacle, BANDED_HINT)


def unbanded_part(codec: Codec, layout: str) -> str | None:
    if not codec.banded:
        return f"{codec.name} cannot be written in pieces, so it"
    return None if LAYOUTS[layout].banded else f"{layout} cannot be built in bands, so it"


def own_options(header: Header) -> LayoutOptions:
    """The options that give a stored object its own layout again."""
    stored = header.parameters
    side = stored.get("block_size")
    return LayoutOptions(
        layout=header.layout,
        ell_width=stored["width"] if header.layout == "hyb" else None,
        pitch_align=stored.get("pitch") or None,
        block=(stored["block_rows"], stored["block_cols"]) if "block_rows" in stored else side and (side, side),
        **{
            name: stored[name]
            for name in ("hack_size", "slice_size", "reorder_rows", "order", "dialect")
            if name in stored
        },
    )


def _completed(options: LayoutOptions, header: Header, codec: Codec, is_same_codec: bool) -> LayoutOptions:
    stays_dense = header.is_vector or (is_same_codec and "csr" not in codec.layouts)
    layout = options.layout or ("dense" if header.layout == "dense" and stays_dense else "")
    options = options._replace(
        layout=layout if layout in codec.layouts else codec.layouts[0],
        base=codec.bases[0] if options.base is None else options.base,
        index_type=options.index_type or (None if "i64" in codec.index_types else "i32"),
    )
    if options.block is None and "block_rows" in header.parameters and options.layout != "bell":
        options = options._replace(block=own_options(header).block)
    elif options.block is None and codec.dtypes == (PATTERN,):
        options = options._replace(block=(1, 1))  # without values, the fill of larger blocks would become entries
    if options.order is None and options.dialect == "rocalution":
        options = options._replace(order="column")
    return options


def _in_type_of(codec: Codec, matrix: Matrix, is_same_codec: bool, fills: bool, findings: Findings) -> Matrix:
    kind, name = matrix.dtype.kind, matrix.dtype.name
    # Fill turns a pattern into zeros and ones.
    candidates = [
        *(["float64"] if codec.prefers_float and kind in "bi" and not is_same_codec else []),
        *([] if fills and kind == "b" and codec.dtypes != (PATTERN,) else [name]),
        *_STAND_INS[kind],
    ]
    held: list[DType] = [np.dtype(candidate) for candidate in candidates if candidate in codec.dtypes]
    for dtype in held:
        if changes.is_exact_in(matrix, dtype):
            if dtype != matrix.dtype:
                findings.add(
                    "detail", "dtype", f"{'the pattern' if kind == 'b' else name} is stored as {dtype}, exactly"
                )
            return matrix.with_dtype(dtype)
    if codec.dtypes == (PATTERN,):
        raise RequestError(f"{codec.name} holds positions and no values", hint="pass --pattern to drop the values")
    hint = None if kind == "i" else f"{codec.name} holds {', '.join(codec.dtypes)}; pick another codec"
    return changes.retyped(matrix, held[0].name if held else codec.dtypes[0], findings, may_round=False, hint=hint)


def _stored_symmetry(matrix: Matrix, codec: Codec, findings: Findings) -> str:
    symmetry = matrix.symmetry
    if symmetry not in codec.symmetries:
        findings.add(
            "detail", "expanded", f"{codec.name} cannot mark a {symmetry} matrix, so both triangles are written"
        )
        return "general"
    if symmetry == "skew" and any((band.indices == band.entry_rows()).any() for band in matrix.bands()):
        findings.note("expanded", "skew storage has no diagonal; both triangles are written, to keep its stored zeros")
        return "general"
    return symmetry


def _zeros_that_become_fill(matrix: Matrix, layout: str) -> int:
    count = 0
    for band in matrix.small_bands():
        is_zero = ~is_not_fill(band.values)
        count += int(np.count_nonzero(is_zero & (band.indices == band.entry_rows()) if layout == "mcsr" else is_zero))
    return count


def _refuse_blow_up(matrix: Matrix, plan: Plan, options: LayoutOptions) -> None:
    """A layout may pass the memory limit by being built in bands, but not by being mostly padding."""
    budget, size = matrix.budget, plan.nbytes
    is_blow_up = size > max(_BLOW_UP * matrix.nnz * matrix.entry_bytes, _HARMLESS_BYTES)
    is_absurd = not budget.is_given and size > max(4 * _HARMLESS_BYTES, 256 * matrix.nnz * matrix.entry_bytes)
    exceeds = size > budget.usable and (is_blow_up or not LAYOUTS[plan.layout].banded)
    if not (exceeds or is_absurd):
        return
    sizes = []
    for layout in ("hyb", "hell", "csr", "coo"):
        try:
            other = plan_layout(matrix, LayoutOptions(layout=layout, index_type=options.index_type))
            sizes.append(f"--format {layout} takes {format_size(other.nbytes)}")
        except RequestError:
            continue
    beyond = f", and the memory limit is {format_size(budget.limit)}" if exceeds else ""
    raise RequestError(
        f"{plan.layout.upper()} would take {format_size(size)} for {entries(matrix.nnz)}{beyond}",
        hint=f"{'; '.join(sizes)}. To go ahead anyway, pass --memory-limit {size // 2**30 + 2}G",
    )
