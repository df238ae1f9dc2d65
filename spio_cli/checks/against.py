"""`--against`: compare with another file's matrix, and name the usual mix-ups."""

from spio_cli.assembly.matrix import Matrix
from spio_cli.checks.compare import Comparison, Difference, Tolerance, compare
from spio_cli.core.errors import entry_place
from spio_cli.core.findings import Findings
from spio_cli.matrix.band import Band


def check_against(
    matrix: Matrix, other: Matrix, name: str, tolerance: Tolerance, base: int, findings: Findings
) -> Comparison:
    """The comparison's own positions count from 0, and those of the findings from `base`."""
    result = compare(matrix, other, tolerance)
    if matrix.shape == other.shape and not result.differing:
        return result
    hint = _mix_up(matrix, other, name, tolerance)
    if matrix.shape != other.shape:
        message = "the matrix is {:,} × {:,}, and {} is {:,} × {:,}".format(*matrix.shape, name, *other.shape)
        findings.add("error", "shape_differs", message, hint=hint if result.differing else "their entries are the same")
    if result.largest:
        first, largest = (_describe(difference, base) for difference in (result.first[0], result.largest))
        message = f"entries differ from {name}: first {first}; most, by {result.largest.distance:.3g}, {largest}"
        places = (entry_place(difference.row, difference.col, base) for difference in result.first)
        findings.add(
            "error", "entries_differ", message, places, result.differing, hint if matrix.shape == other.shape else None
        )
    return result


def _describe(difference: Difference, base: int) -> str:
    left, right = (
        "nothing" if value is None else repr(value + 0 if value is True else value)
        for value in (difference.left, difference.right)
    )
    return f"({difference.row + base}, {difference.col + base}) with {left} against {right}"


def _mix_up(matrix: Matrix, other: Matrix, name: str, tolerance: Tolerance) -> str | None:
    def is_same(left: Matrix, right: Matrix) -> bool:
        return not compare(left, right, tolerance).differing

    if matrix.shape == other.shape[::-1]:
        transpose = other.rearranged(lambda entries: entries.transposed(), matrix.shape)
        if is_same(matrix, transpose):
            return f"{name} is the transpose of this matrix"
        if other.dtype.kind == "c" and is_same(
            matrix, transpose.mapped(lambda band: band._replace(values=band.values.conj()))
        ):
            return f"{name} is the conjugate transpose of this matrix"
    for down, right, which in ((1, 1, "indices"), (0, 1, "columns"), (1, 0, "rows")):
        if is_same(_shifted(matrix, down, right), other):
            return f"{name} is this matrix with its {which} shifted up by one; check the index base"
        if is_same(matrix, _shifted(other, down, right)):
            return f"{name} is this matrix with its {which} shifted down by one; check the index base"
    return None


def _shifted(matrix: Matrix, down: int, right: int) -> Matrix:
    def shift(band: Band) -> Band:
        listed = None if band.listed_rows is None else band.listed_rows + down
        indices = band.indices + right
        return Band(band.first_row + down, band.pointers, indices, band.values, listed)

    return matrix.mapped(shift)
