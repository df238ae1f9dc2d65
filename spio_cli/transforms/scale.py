"""R⁻¹ A C⁻¹ for diagonal R and C, or a multiple of A. A symmetry survives where R and C are the same."""

from collections.abc import Callable

from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.scaling import Scaled, by_cols, by_rows, jacobi, ruiz
from spio_cli.transforms.shared.dividing import divided
from spio_cli.transforms.shared.effects import Reshaped
from spio_cli.transforms.shared.operands import require_single_entries, require_square


def scaled(matrix: Matrix, scale: str | float) -> Reshaped:
    if isinstance(scale, str):
        require_single_entries(matrix, f"--scale {scale}")
        methods: dict[str, Callable[[Matrix], Scaled]] = {
            "jacobi": _jacobi,
            "rows": by_rows,
            "cols": by_cols,
            "ruiz": ruiz,
        }
        scaling = methods[scale](matrix)
    else:
        scaling = Scaled(matrix.shape, factor=scale)
    symmetry = "general" if scale in ("rows", "cols") else matrix.symmetry
    return Reshaped(divided(matrix, scaling, symmetry=symmetry), scaling)


def _jacobi(matrix: Matrix) -> Scaled:
    """The magnitudes of the diagonal are used, so that a negative entry becomes -1."""
    require_square(matrix, "--scale jacobi")
    scaling, unscaled = jacobi(matrix)
    if unscaled:
        message = "a row whose diagonal is missing, zero or not finite is not scaled, and neither is its column"
        matrix.context.findings.caution("not_scaled", message, count=unscaled, hint="--scale ruiz needs no diagonal")
    return scaling
