"""`--against`: compare with another file's matrix, and name the usual mix-ups."""

from spio_cli.checks.compare import Comparison, Difference, Tolerance, compare
from spio_cli.core.errors import entry_place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.conjugate import conjugated

# What may have been shifted by one: how far down, how far right, and what that is called.
_SHIFTS = ((1, 1, "indices"), (0, 1, "columns"), (1, 0, "rows"))


def check_against(
    matrix: Matrix, other: Matrix, name: str, tolerance: Tolerance, base: int, findings: Findings
) -> Comparison:
    """The comparison's own positions count from 0, and those of the findings from `base`."""
    result = compare(matrix, other, tolerance)
    is_same_shape = matrix.shape == other.shape
    if is_same_shape and not result.differing:
        return result
    hint = _mix_up(matrix, other, name, tolerance)
    if not is_same_shape:
        message = "the matrix is {:,} × {:,}, and {} is {:,} × {:,}".format(*matrix.shape, name, *other.shape)
        findings.error(Rule.SHAPE_DIFFERS, message, hint=hint if result.differing else "their entries are the same")
    if result.largest:
        first = _describe(result.first[0], base)
        largest = _describe(result.largest, base)
        message = f"entries differ from {name}: first {first}; most, by {result.largest.distance:.3g}, {largest}"
        places = (entry_place(difference.row, difference.col, base) for difference in result.first)
        findings.error(Rule.ENTRIES_DIFFER, message, places, result.differing, hint if is_same_shape else None)
    return result


def _describe(difference: Difference, base: int) -> str:
    position = f"({difference.row + base}, {difference.col + base})"
    return f"{position} with {_spelt(difference.left)} against {_spelt(difference.right)}"


def _spelt(value: complex | None) -> str:
    if value is None:
        return "nothing"
    return "1" if value is True else repr(value)


def _mix_up(matrix: Matrix, other: Matrix, name: str, tolerance: Tolerance) -> str | None:
    def is_same(left: Matrix, right: Matrix) -> bool:
        return not compare(left, right, tolerance).differing

    if matrix.shape == other.shape[::-1]:
        transpose = derive.transpose_of(other)
        if is_same(matrix, transpose):
            return f"{name} is the transpose of this matrix"
        if other.dtype.kind == "c" and is_same(matrix, conjugated(transpose)):
            return f"{name} is the conjugate transpose of this matrix"
    for down, right, which in _SHIFTS:
        if is_same(_shifted(matrix, down, right), other):
            return f"{name} is this matrix with its {which} shifted up by one; check the index base"
        if is_same(matrix, _shifted(other, down, right)):
            return f"{name} is this matrix with its {which} shifted down by one; check the index base"
    return None


def _shifted(matrix: Matrix, down: int, right: int) -> Matrix:
    def shift(band: Band) -> Band:
        listed = None if band.listed_rows is None else band.listed_rows + down
        return band._replace(first_row=band.first_row + down, indices=band.indices + right, listed_rows=listed)

    return derive.edited(matrix, shift)
