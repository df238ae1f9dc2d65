"""The values in another type. Every symmetry survives."""

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import RequestError, entry_place
from spio_cli.core.findings import Findings
from spio_cli.matrix import derive, values
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.stores import Surprise
from spio_cli.matrix.values import Losses


def retyped(matrix: Matrix, dtype: str, *, may_round: bool = True, hint: str | None = None) -> Matrix:
    """Asking for a floating-point type is asking to round; nothing asks for an overflow or a lost part."""
    wanted = np.dtype(dtype)
    findings = matrix.context.findings
    if values.is_widening(matrix.dtype, wanted):
        return derive.cast_to(matrix, wanted)
    if matrix.rows.is_streaming:
        return _cast_hopefully(matrix, wanted, may_round=may_round)
    for band in matrix.small_bands():
        losses = values.losses(band.values, wanted)
        refused = losses.refused(may_round)
        if refused.any():
            raise _refusal(band, int(np.argmax(refused)), losses, wanted, hint)
        _report_rounding(band.values, losses, wanted, findings)
    return derive.cast_to(matrix, wanted)


def exactly_in(matrix: Matrix, dtype: DType) -> Matrix | None:
    """The matrix in this type, unless that would change a value."""
    if matrix.rows.is_streaming and not values.is_widening(matrix.dtype, dtype):
        return _cast_hopefully(matrix, dtype, may_round=False)
    return derive.cast_to(matrix, dtype) if _is_exact_in(matrix, dtype) else None


def _cast_hopefully(matrix: Matrix, dtype: DType, *, may_round: bool) -> Matrix:
    """There is no pass to spare for the check, so it goes along with the cast."""

    def checked_cast(some: Array) -> Array:
        losses = values.losses(some, dtype)
        if losses.refused(may_round).any():
            raise Surprise
        _report_rounding(some, losses, dtype, matrix.context.findings)
        return values.cast(some, dtype)

    return derive.revalued(matrix, checked_cast, dtype, symmetry=matrix.symmetry)


def _is_exact_in(matrix: Matrix, dtype: DType) -> bool:
    if values.is_widening(matrix.dtype, dtype):
        return True
    return not any(mask.any() for band in matrix.small_bands() for mask in values.losses(band.values, dtype))


def _refusal(band: Band, entry: int, losses: Losses, dtype: DType, hint: str | None) -> RequestError:
    value = band.values[entry].item()
    cause = "has an imaginary part, which" if value.imag and dtype.kind != "c" else "is a value that"
    holder = "a pattern" if dtype.kind == "b" else dtype
    if losses.broken[entry]:
        usual_hint = f"--dtype {band.values.dtype} keeps it, in a file format that has this type"
    else:
        usual_hint = f"--dtype {dtype} rounds it; another file format may keep it"
    place = entry_place(*band.position_of(entry))
    return RequestError(f"{value} {cause} {holder} cannot hold", place=place, hint=hint or usual_hint)


def _report_rounding(some: Array, losses: Losses, dtype: DType, findings: Findings) -> None:
    rounded = int(np.count_nonzero(losses.rounded))
    if not rounded:
        return
    findings.caution("rounded", f"values are rounded to {dtype}", count=rounded)
    vanishes = (some != 0) & (values.cast(some, dtype) == 0)
    if vanished := int(np.count_nonzero(vanishes)):
        findings.caution("underflow", f"values too small for {dtype} become zero", count=vanished)
