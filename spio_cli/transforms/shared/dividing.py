"""Apply a scaling to the values of a matrix."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError, entry_place
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, cut
from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.scaling import Scaled
from spio_cli.transforms.shared.operands import floating

_CACHED_ENTRIES = 1 << 16


def divided(matrix: Matrix, scaling: Scaled, *, symmetry: str = "general") -> Matrix:
    matrix = floating(matrix)

    def scale(band: Band) -> Band:
        values = np.empty_like(band.values)

        def scale_part(rows: tuple[int, int]) -> int:
            first, last = rows
            return _scale_into(values[band.pointers[first] : band.pointers[last]], band.part(first, last), scaling)

        if vanished := sum(matrix.context.in_order(scale_part, cut(band.pointers, _CACHED_ENTRIES))):
            message = f"values too small for {matrix.dtype} become zero"
            matrix.context.findings.caution("underflow", message, count=vanished)
        return band._replace(values=values)

    return derive.edited(matrix, scale, symmetry=symmetry)


def _divisors_of_entries(band: Band, scaling: Scaled) -> Array:
    """Row times column, before the value is touched, so that an entry and its mirror are rounded alike."""
    if scaling.rows is None:
        return np.ones(band.nnz) if scaling.cols is None else scaling.cols.at(band.indices)
    divisors = np.repeat(scaling.rows.at(band.row_ids()), band.lengths())
    if scaling.cols is not None:
        divisors *= scaling.cols.at(band.indices)
    return divisors


def _scale_into(out: Array, band: Band, scaling: Scaled) -> int:
    """Returns how many values vanish. The parts of a complex value are scaled apart, so that infinities survive."""
    parts = [(band.values.real, out.real)]
    if out.dtype.kind == "c":
        parts.append((band.values.imag, out.imag))
    with np.errstate(all="ignore"):
        is_uniform = scaling.rows is None and scaling.cols is None
        operation = np.multiply if is_uniform else np.divide
        operand = np.float64(scaling.factor) if is_uniform else _divisors_of_entries(band, scaling)
        for old, new in parts:
            operation(old, operand, out=new)
    if not np.isfinite(out).all() and len(overflows := np.flatnonzero(np.isfinite(band.values) & ~np.isfinite(out))):
        place = entry_place(*band.position_of(overflows[0]))
        hint = "convert to a wider --dtype first, or scale by less"
        raise RequestError(f"scaled, this value overflows {out.dtype}", place=place, hint=hint)
    return 0 if out.all() else int(np.count_nonzero(band.values) - np.count_nonzero(out))
