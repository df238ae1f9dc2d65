"""R⁻¹ A C⁻¹ for diagonal R and C, or a multiple of A. A symmetry survives where R and C are the same."""

from collections.abc import Callable

from spio_cli.core.errors import RequestError
from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.scaling import Scaled, by_largest, by_lengths, by_sums, jacobi, ruiz
from spio_cli.transforms.shared.dividing import divided
from spio_cli.transforms.shared.effects import Reshaped
from spio_cli.transforms.shared.operands import require_single_entries, require_square


def scaled(matrix: Matrix, scale: str | float) -> Reshaped:
    if not isinstance(scale, str):
        scaling = Scaled(matrix.shape, factor=scale)
        return Reshaped(divided(matrix, scaling, symmetry=matrix.symmetry), scaling)
    require_single_entries(matrix, f"--scale {scale}")
    if scale in ("jacobi", "ruiz"):
        scaling = _jacobi(matrix) if scale == "jacobi" else ruiz(matrix)
        return Reshaped(divided(matrix, scaling, symmetry=matrix.symmetry), scaling)
    methods: dict[str, Callable[[Matrix, int], Scaled]] = {"": by_largest, "sum": _by_sums, "l2": by_lengths}
    scaling = methods[scale.partition("-")[2]](matrix, int(scale.startswith("col")))
    return Reshaped(divided(matrix, scaling), scaling)


def _by_sums(matrix: Matrix, axis: int) -> Scaled:
    noun = ("row", "column")[axis]
    if matrix.dtype.kind == "c":
        raise RequestError("a complex matrix cannot be scaled by its sums", hint=f"--scale {noun[:3]}-l2 takes one")
    scaling, unscaled = by_sums(matrix, axis)
    if unscaled:
        message = f"a {noun} whose sum is zero or not finite is not scaled"
        matrix.context.findings.caution("not_scaled", message, count=unscaled)
    return scaling


def _jacobi(matrix: Matrix) -> Scaled:
    """The magnitudes of the diagonal are used, so that a negative entry becomes -1."""
    require_square(matrix, "--scale jacobi")
    scaling, unscaled = jacobi(matrix)
    if unscaled:
        message = "a row whose diagonal is missing, zero or not finite is not scaled, and neither is its column"
        matrix.context.findings.caution("not_scaled", message, count=unscaled, hint="--scale ruiz needs no diagonal")
    return scaling
